package schema_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	. "pqfs/decode/pqtest"
)

// withField is a file without rows, whose one field is made of these elements.
func withField(elements ...Struct) []byte {
	return Build(0, 1, elements, make([][]Page, len(elements))...)
}

func annotated(physical meta.Type, kind meta.Annotation, parameters Struct) Struct {
	return Annotated(Leaf("x", meta.Optional, physical), kind, parameters)
}

func converted(physical meta.Type, convertedType int32) Struct {
	element := Leaf("x", meta.Optional, physical)
	element[6] = convertedType
	return element
}

func TestPathsAndLevelsAgreeWithParquetGo(t *testing.T) {
	for _, name := range []string{"indexed.parquet", "spark.parquet", "duckdb.parquet"} {
		data := Read(name)
		peer := Must(parquet.OpenFile(bytes.NewReader(data), int64(len(data)))).Schema()
		columns := Open(data).Schema.Columns
		for _, path := range peer.Columns() {
			want, _ := peer.Lookup(path...)
			got := columns[want.ColumnIndex]
			levels := [2]int{int(got.MaxDefinition), int(got.MaxRepetition)}
			if !slices.Equal(got.Path(), path) || levels != [2]int{want.MaxDefinitionLevel, want.MaxRepetitionLevel} {
				t.Errorf("%s, %v: got %v with levels %v", name, path, got.Path(), levels)
			}
		}
	}
}

func TestABrokenTreeIsRefused(t *testing.T) {
	group := meta.SchemaElement{NumChildren: 1}
	nested := slices.Repeat([]meta.SchemaElement{group}, fault.MaxNesting)
	for name, c := range map[string]struct {
		elements []meta.SchemaElement
		want     fault.Kind
	}{
		"too few":               {[]meta.SchemaElement{{NumChildren: 2}, {}}, fault.Corrupt},
		"too many":              {[]meta.SchemaElement{group, {}, {}}, fault.Corrupt},
		"too deep":              {append(nested, meta.SchemaElement{}), fault.Limit},
		"an unknown repetition": {[]meta.SchemaElement{group, {Repetition: 3}}, fault.Unsupported},
	} {
		if _, err := schema.New(c.elements); fault.KindOf(err) != c.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOnlyOneLevelOfAListMeansEmpty(t *testing.T) {
	list := Group("l", meta.Optional, 1, meta.List)
	c := Open(withField(list, Group("list", meta.Repeated, 1, 0), Text("element", meta.Optional))).Schema.Columns[0]
	for level := range uint8(4) {
		if c.MeansEmptyList(level) != (level == 1) {
			t.Errorf("level %d: got %t", level, c.MeansEmptyList(level))
		}
	}
}

func TestAnAnnotationThatCannotApplyIsSetAside(t *testing.T) {
	for name, element := range map[string]Struct{
		"a string":         annotated(meta.Int32, meta.String, nil),
		"a date":           annotated(meta.Int64, meta.Date, nil),
		"a UUID":           annotated(meta.ByteArray, meta.UUID, nil),
		"a negative scale": annotated(meta.Int32, meta.Decimal, Struct{1: int32(-1), 2: int32(9)}),
		"an unknown unit":  annotated(meta.Int64, meta.Timestamp, Struct{1: true, 2: Struct{9: Struct{}}}),
		"an unknown type":  annotated(meta.Int32, 99, nil),
	} {
		got := Open(withField(element)).Schema.Columns[0].Type
		if !got.Misannotated || got.Logical != (meta.Logical{}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestConvertedTypesMeanWhatTheSpecificationSays(t *testing.T) {
	for convertedType, want := range map[int32]meta.Logical{
		8:  {Kind: meta.Time, Digits: 6, UTC: true},
		9:  {Kind: meta.Timestamp, Digits: 3, UTC: true},
		10: {Kind: meta.Timestamp, Digits: 6, UTC: true},
		14: {Kind: meta.Integer, Bits: 64, Unsigned: true},
		18: {Kind: meta.Integer, Bits: 64},
	} {
		if got := Open(withField(converted(meta.Int64, convertedType))).Schema.Columns[0].Type.Logical; got != want {
			t.Errorf("%d: got %+v", convertedType, got)
		}
	}
}

func TestNamesAreDistinctAndSafeInAPath(t *testing.T) {
	long := "a" + strings.Repeat("é", 200)
	texts := []string{"a", "a", "a~1", "", ".", "..", "-rf", "a/b", "a%2Fb", "\x00", "\x1B", "\xFF", long, long + "x"}
	var names schema.Names
	for i, text := range texts {
		names.Add(text)
		name := names.List[i]
		if name == "" || len(name) > 255 || !utf8.ValidString(name) {
			t.Fatalf("%q is no file name", name)
		}
		if strings.ContainsAny(name, "/\x00\x1B") || strings.ContainsAny(name[:1], ".-") {
			t.Errorf("%q is not safe", name)
		}
		if slices.Index(names.List, name) != i || names.Index[name] != i {
			t.Errorf("%q is not only name %d", name, i)
		}
	}
}

func TestNearestIsTheFewestEditsAway(t *testing.T) {
	if got := schema.Nearest("cit", []string{"id", "city1", "city", "note"}); got != "city" {
		t.Errorf("got %q", got)
	}
}
