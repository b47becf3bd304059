package nodes

import (
	"testing"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

// The examples of LogicalTypes.md, each with a row of two elements.
func TestEveryFormOfListAndMap(t *testing.T) {
	const required, optional, repeated = meta.Required, meta.Optional, meta.Repeated
	number := func(name string, r meta.Repetition) Struct { return Leaf(name, r, meta.Int32) }
	list := Group("l", optional, 1, meta.List)
	legacyMap := Struct{3: int32(optional), 4: "l", 5: int32(1), 6: int32(2)}
	for _, c := range []struct {
		elements []Struct
		level    byte
		want     string
	}{
		{[]Struct{number("l", repeated)}, 1, `[1,2]`},
		{[]Struct{list, number("element", repeated)}, 2, `[1,2]`},
		{[]Struct{list, Group("element", repeated, 2, 0), number("a", required), number("b", required)}, 2, `[{"a":1,"b":1},{"a":2,"b":2}]`},
		{[]Struct{list, Group("array", repeated, 1, meta.List), number("array", repeated)}, 3, `[[1],[2]]`},
		{[]Struct{list, Group("array", repeated, 1, 0), number("a", required)}, 2, `[{"a":1},{"a":2}]`},
		{[]Struct{list, Group("l_tuple", repeated, 1, 0), number("a", required)}, 2, `[{"a":1},{"a":2}]`},
		{[]Struct{list, Group("element", repeated, 1, 0), number("a", optional)}, 3, `[1,2]`},
		{[]Struct{Group("l", optional, 1, meta.FiniteVector), Group("list", repeated, 1, 0), number("element", required)}, 2, `[1,2]`},
		{[]Struct{legacyMap, Group("map", repeated, 2, 0), number("a", required), number("b", required)}, 2, `[{"key":1,"value":1},{"key":2,"value":2}]`},
		{[]Struct{Group("l", optional, 1, meta.Map), Group("key_value", repeated, 1, 0), number("key", required)}, 2, `[{"key":1,"value":null},{"key":2,"value":null}]`},
		{[]Struct{Group("l", repeated, 2, meta.File), number("size", required), number("size", required)}, 1, `[{"size":1,"size~1":1},{"size":2,"size~1":2}]`},
	} {
		chunk := []Page{DataPage(2, meta.Plain, Levels(0, 1), Levels(c.level, c.level), Ints(1, 2))}
		openBytes(t, Build(1, 1, c.elements, chunk, chunk)).wants("rows/all.jsonl", `{"l":`+c.want+"}\n")
	}
}

// The rows are [1, 2, 3, 4], null, [], [null] and [5]. The first runs over three pages.
func TestRowsThatCrossPages(t *testing.T) {
	v := openBytes(
		t,
		Build(
			5,
			1,
			[]Struct{
				Group("l", meta.Optional, 1, meta.List),
				Group("list", meta.Repeated, 1, 0),
				Leaf("e", meta.Optional, meta.Int32),
			},
			[]Page{
				DataPage(2, meta.Plain, Levels(0, 1), Levels(3, 3), Ints(1, 2)),
				DataPage(1, meta.Plain, Levels(1), Levels(3), Ints(3)),
				DataPage(5, meta.Plain, Levels(1, 0, 0, 0, 0), Levels(3, 0, 1, 2, 3), Ints(4, 5)),
			},
		),
	)
	const pages = "rowgroups/0/columns/l.list.e/pages/"
	v.wants("rows/all.csv", "l\n\"[1,2,3,4]\"\n\n[]\n[null]\n[5]\n")
	v.wants("rows/0.jsonl", `{"l":[1,2,3,4]}`+"\n")
	v.wants("where/l=4 or l=5/rows.csv", "l\n\"[1,2,3,4]\"\n[5]\n")
	v.wants(pages+"1/rows.csv", "l\n\"[1,2,3,4]\"\n")
	v.wants(
		pages+"2/levels.csv",
		"row,repetition,definition,dictionary_index,value\n0,1,3,,4\n1,0,0,,\n2,0,1,,\n3,0,2,,\n4,0,3,,5\n",
	)
}

func variantFile(t *testing.T, value string) *view {
	elements := []Struct{
		Group("v", meta.Required, 2, meta.Variant),
		Leaf("metadata", meta.Required, meta.ByteArray),
		Leaf("value", meta.Required, meta.ByteArray),
	}
	return openBytes(
		t,
		Build(
			1,
			1,
			elements,
			[]Page{DataPage(1, meta.Plain, Strings("\x01\x00\x00"))},
			[]Page{DataPage(1, meta.Plain, Strings(value))},
		),
	)
}

func TestVariantsAndGeometries(t *testing.T) {
	openTestdata(t, "special").wants("rows/0-1.jsonl",
		`{"id":0,"place":"POINT (0 2)","span":"P0M0DT0.000S","document":{"a":0,"b":[1,2]}}`+"\n"+
			`{"id":1,"place":"POINT (1 2)","span":"P0M1DT0.000S","document":"text"}`+"\n")
	variantFile(t, "\x00").wants("rows/all.csv", "v\nnull\n")
	variantFile(t, "\x03\x01\x00\x09").fails("rows/all.csv", "invalid variant")
}
