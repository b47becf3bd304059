package arrow_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pqfs/decode/format/arrow"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func TestTypesAreSpeltAsPyarrowSpellsThem(t *testing.T) {
	var stored struct {
		Schema string
		Lines  []string // for an extension type, the start of one
	}
	Must(0, json.Unmarshal(Read("arrow-schema.json"), &stored))
	entry := meta.KeyValue{Key: []byte(arrow.Key), Value: []byte(stored.Schema)}
	fields := Must(arrow.Stored(&meta.Footer{KeyValues: []meta.KeyValue{entry}}))
	for i, want := range stored.Lines {
		got := string(fields[i].Append(nil))
		if strings.Contains(want, "extension<") {
			got, _, _ = strings.Cut(strings.TrimSuffix(got, ">"), ", metadata=")
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
