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
	a := number("a", required)
	b := number("b", required)
	size := number("size", required)
	check := func(want string, level byte, elements ...Struct) {
		t.Helper()
		chunk := []Page{DataPage(2, meta.Plain, Levels(0, 1), Levels(level, level), Ints(1, 2))}
		openBytes(t, Build(1, 1, elements, chunk, chunk)).wants("rows/all.jsonl", `{"l":`+want+"}\n")
	}
	check(`[1,2]`, 1, number("l", repeated))
	check(`[1,2]`, 2, list, number("element", repeated))
	check(`[{"a":1,"b":1},{"a":2,"b":2}]`, 2, list, Group("element", repeated, 2, 0), a, b)
	check(`[[1],[2]]`, 3, list, Group("array", repeated, 1, meta.List), number("array", repeated))
	check(`[{"a":1},{"a":2}]`, 2, list, Group("array", repeated, 1, 0), a)
	check(`[{"a":1},{"a":2}]`, 2, list, Group("l_tuple", repeated, 1, 0), a)
	check(`[1,2]`, 3, list, Group("element", repeated, 1, 0), number("a", optional))
	check(`[1,2]`, 2,
		Group("l", optional, 1, meta.FiniteVector), Group("list", repeated, 1, 0), number("element", required))
	check(`[{"key":1,"value":1},{"key":2,"value":2}]`, 2, legacyMap, Group("map", repeated, 2, 0), a, b)
	check(`[{"key":1,"value":null},{"key":2,"value":null}]`, 2,
		Group("l", optional, 1, meta.Map), Group("key_value", repeated, 1, 0), number("key", required))
	check(`[{"size":1,"size~1":1},{"size":2,"size~1":2}]`, 1, Group("l", repeated, 2, meta.File), size, size)
}

// The rows are [1, 2, 3, 4], null, [], [null] and [5]. The first runs over three pages.
func TestRowsThatCrossPages(t *testing.T) {
	elements := []Struct{
		Group("l", meta.Optional, 1, meta.List),
		Group("list", meta.Repeated, 1, 0),
		Leaf("e", meta.Optional, meta.Int32),
	}
	v := openBytes(t, Build(5, 1, elements, []Page{
		DataPage(2, meta.Plain, Levels(0, 1), Levels(3, 3), Ints(1, 2)),
		DataPage(1, meta.Plain, Levels(1), Levels(3), Ints(3)),
		DataPage(5, meta.Plain, Levels(1, 0, 0, 0, 0), Levels(3, 0, 1, 2, 3), Ints(4, 5)),
	}))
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

// variantFile has one variant, without keys.
func variantFile(t *testing.T, value string) *view { return variantFileWith(t, "\x01\x00\x00", value) }

func variantFileWith(t *testing.T, metadata, value string) *view {
	elements := []Struct{
		Group("v", meta.Required, 2, meta.Variant),
		Leaf("metadata", meta.Required, meta.ByteArray),
		Leaf("value", meta.Required, meta.ByteArray),
	}
	chunk := func(stored string) []Page { return []Page{DataPage(1, meta.Plain, Strings(stored))} }
	return openBytes(t, Build(1, 1, elements, chunk(metadata), chunk(value)))
}

func TestVariantsAndGeometries(t *testing.T) {
	openTestdata(t, "special").wants("rows/0-1.jsonl",
		`{"id":0,"place":"POINT (0 2)","span":"P0M0DT0.000S","document":{"a":0,"b":[1,2]}}`+"\n"+
			`{"id":1,"place":"POINT (1 2)","span":"P0M1DT0.000S","document":"text"}`+"\n")
	variantFile(t, "\x00").wants("rows/all.csv", "v\nnull\n")
	variantFile(t, "\x03\x01\x00\x09").fails("rows/all.csv", "invalid variant")
}
