package report

import "testing"

func TestGrepEscapesOnlyForATerminal(t *testing.T) {
	record := []byte("{\"a\":\"\u009b2J\u202eé\"}\n")
	terminal := GrepStyle{Terminal: true, Shows: ShowNames}
	for _, c := range []struct{ got, want string }{
		{string(terminal.AppendRecord(nil, "f", 1, record)), `{"file":"f","row":1,"record":{"a":"\u009b2J\u202eé"}}`},
		{string(GrepStyle{}.AppendRecord(nil, "f", 1, record)), "{\"file\":\"f\",\"row\":1,\"record\":{\"a\":\"\u009b2J\u202eé\"}}"},
		{string(terminal.AppendCount(nil, "\x1b[2J", 1)), `\x1B[2J`},
	} {
		if c.got != c.want+"\n" {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
