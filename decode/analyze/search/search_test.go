package search

import (
	"context"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

// cmd/pqfs holds whole searches against grep on a mount.

func TestPatternsMeanWhatTheyDoInGrep(t *testing.T) {
	_, err := exec.LookPath("grep")
	Need(t, "grep", err)
	lines := []string{
		"", "a", "aa", "aaa", "ab", "b", "d", "1", `\`, "]", "a]", "a{", "a{x}", "a)", "-", "^", "café",
		"caf é", "CAFÉ", "a b", "a_b", "a-b", "x 12 y", "x12", ".", "ſ", "\u00a0", "\t",
	}
	patterns := []string{
		"", "a+?", "^a+?$", "^a{2}$", "^a{,2}$", "^a{2,}$", "a{", "a{x}", "a)", "^(a|b)*$", "^(ab?){2}",
		"a**b", "()", `[\d]`, `\d`, "[]a]", "[^]a]", "[a-]", "[+--]", "[a^]", `\.`, `\\`, `^\w+$`, `\W`,
		`\s`, `^\S$`, "^[[:alpha:]]+$", "[[:digit:][:space:]]", "[[:punct:]]", "caf.$", `\bcaf\b`, `\<a`,
		`b\>`, `\b[0-9]+\b`, `\<(a|12)\>`, `\bab*\b`, "a\nd", "a|", "^^a", "É", "s",
	}
	for flag, options := range map[string]Options{
		"-E": {}, "-Ei": {IgnoreCase: true}, "-Ew": {Words: true}, "-Ex": {Lines: true}, "-F": {Fixed: true},
	} {
		for _, typed := range patterns {
			if typed == "a)" && (options.Words || options.Lines) { // grep's own brackets close on it
				continue
			}
			cmd := exec.Command("grep", flag, "-e", typed)
			cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
			cmd.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
			want, _ := cmd.Output()
			pattern := Must(Compile([]string{typed}, options))
			got := ""
			for _, line := range lines {
				if pattern.Matches([]byte(line)) {
					got += line + "\n"
				}
			}
			if got != string(want) {
				t.Errorf("%s %q: got %q, want %q", flag, typed, got, want)
			}
		}
	}
}

func TestWhatCannotBeMatchedRightlyIsRefused(t *testing.T) {
	for _, typed := range []string{`(a)\1`, `a\B`, `a\b b`, `\b-`, "(a", "[a", `a\`, "*a", "[[:word:]]", "[z-a]", "\xff"} {
		if _, err := Compile([]string{typed}, Options{}); err == nil {
			t.Errorf("%q was taken", typed)
		}
	}
}

type collector struct {
	lines  []string
	damage []error
}

func (c *collector) Line(_ context.Context, hit *Hit) error {
	c.lines = append(c.lines, string(hit.Text))
	return nil
}
func (c *collector) PageDone(Place, int64) {}
func (c *collector) Damaged(err error)     { c.damage = append(c.damage, err) }
func (c *collector) Full() bool            { return false }

// find returns what a search finds, and how many pages it decompressed.
func find(t *testing.T, data []byte, typed string) (*collector, int64) {
	f := Open(data)
	pattern := Must(Compile([]string{typed}, Options{}))
	q := NewQuery(f, f.Schema.Columns, Settings{Pattern: pattern, MostLines: math.MaxInt64})
	found := &collector{}
	for task := range q.Tasks(t.Context(), 0, len(f.RowGroups)) {
		Must(0, task.Run(t.Context(), nil, found))
	}
	return found, f.Options.Decompressed.Load()
}

func TestOnlyPagesThatMayMatchAreRead(t *testing.T) {
	data := Build(3, 2, []Struct{Leaf("n", meta.Required, meta.Int32), Text("s", meta.Required)},
		[]Page{DataPage(3, meta.Plain, Ints(1, 2, 3))},
		[]Page{
			DictionaryPage(2, Strings("hay", "straw")),
			DataPage(2, meta.RLEDictionary, Indices(0, 1)),
			DataPage(1, meta.Plain, Strings("needle")),
		})
	for typed, want := range map[string]struct {
		line  string
		pages int64
	}{"needle": {"needle", 2}, "straw": {"straw", 3}, "2": {"2", 3}, "y|3": {"3 hay", 4}} {
		found, pages := find(t, data, typed)
		if strings.Join(found.lines, " ") != want.line || pages != want.pages {
			t.Errorf("%s: found %q in %d pages", typed, found.lines, pages)
		}
	}
}

func TestIgnoringCaseFindsALetterWhoseLowerCaseIsASCII(t *testing.T) {
	pattern := Must(Compile([]string{"İzmir"}, Options{IgnoreCase: true}))
	f := Open(Build(2, 1, []Struct{Text("city", meta.Required)},
		[]Page{DataPage(2, meta.Plain, Strings("Ankara", "İZMIR"))}))
	q := NewQuery(f, f.Schema.Columns, Settings{Pattern: pattern, MostLines: math.MaxInt64})
	rows := Must(q.Rows(t.Context(), 0, nil)).Pick(0, 2, false)
	if !slices.Equal(rows.Picked, []int32{1}) {
		t.Errorf("found the rows %v", rows.Picked)
	}
}

func TestTheSearchGoesOnAfterDamage(t *testing.T) {
	found, _ := find(t, Column(meta.Int32,
		DataPage(2, meta.Plain, Ints(71)),
		DataPage(1, meta.RLEDictionary, Indices(0)),
		DataPage(1, meta.Plain, Ints(72))), "7")
	if len(found.damage) != 2 || strings.Join(found.lines, " ") != "72" {
		t.Errorf("found %q, with %v", found.lines, found.damage)
	}
}

func TestAHugePageIsOneTask(t *testing.T) {
	const count = 2 << 20
	f := Open(Column(meta.Int32, DataPage(count, meta.Plain, make([]byte, 4*count))))
	q := NewQuery(f, f.Schema.Columns, Settings{Pattern: Must(Compile([]string{"1"}, Options{}))})
	if got := slices.Collect(q.Tasks(t.Context(), 0, 1)); len(got) != 1 {
		t.Errorf("got %d tasks", len(got))
	}
}
