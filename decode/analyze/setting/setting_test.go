package setting

import (
	"encoding/hex"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pqfs/decode/format/meta"
	"pqfs/decode/pqtest"
)

func TestSpellings(t *testing.T) {
	o := Options{{"b", false}, {"a", []string{"x", "y"}}}.With("c", Options{{"k", 1}}).With("d", []string{})
	if got, want := o.Keywords(), `b=False, a=["x", "y"], c={"k": 1}, d=[]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := string(pqtest.Must(json.Marshal(o))), `{"b":false,"a":["x","y"],"c":{"k":1},"d":[]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := SQLName(`a"b`)+SparkName("a.`b"), "\"a\"\"b\"\"`a.``b`\""; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPythonReadsEachNameBack(t *testing.T) {
	python, err := exec.LookPath("python3")
	pqtest.Need(t, "python3", err)
	names := []string{
		`"); print("x`,
		`a\`,
		"it's",
		"line\nbreak\r",
		"\x1b[31m\x00\x7f",
		"größe\u2028\u202e",
		"😀",
		"{x}",
	}
	literal := Python(names)
	if strings.ContainsAny(literal, "\n\r\x1b\x00\u2028\u202e") {
		t.Errorf("%q is not plain text", literal)
	}
	const program = "import ast, sys; print(*(s.encode().hex() for s in ast.literal_eval(sys.argv[1])))"
	var got []string
	for field := range strings.FieldsSeq(string(pqtest.Must(exec.Command(python, "-X", "utf8", "-c", program, literal).Output()))) {
		got = append(got, string(pqtest.Must(hex.DecodeString(field))))
	}
	if !slices.Equal(got, names) {
		t.Errorf("got %q, want %q", got, names)
	}
}

func TestPathsAreThoseOfTheStandardListsAndMaps(t *testing.T) {
	leaf := func(name string, r meta.Repetition) pqtest.Struct { return pqtest.Leaf(name, r, meta.Int32) }
	elements := []pqtest.Struct{
		pqtest.Group("a", meta.Optional, 1, meta.List),
		pqtest.Group("bag", meta.Repeated, 1, 0),
		leaf("item", meta.Optional),
		pqtest.Group("b", meta.Optional, 1, meta.List),
		leaf("array", meta.Repeated),
		leaf("c", meta.Repeated),
		pqtest.Group("d", meta.Optional, 1, meta.Map),
		pqtest.Group("map", meta.Repeated, 2, 0),
		leaf("k", meta.Required),
		leaf("v", meta.Optional),
		pqtest.Group("e", meta.Optional, 1, 0),
		leaf("list", meta.Optional),
	}
	var got []string
	for _, c := range pqtest.Open(pqtest.Build(0, 5, elements, make([][]pqtest.Page, 6)...)).Schema.Columns {
		got = append(got, Path(c))
	}
	want := []string{
		"a.list.element",
		"b.list.element",
		"c.list.element",
		"d.key_value.key",
		"d.key_value.value",
		"e.list",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
