package record_test

import (
	"strings"
	"testing"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

// Variants are built here by VariantEncoding.md, and shredded by VariantShredding.md.

// metadata has the names a, b, c and d, whose ids are 0 to 3.
const metadata = "\x01\x04\x00\x01\x02\x03\x04abcd"

func primitive(id byte, data string) string { return string([]byte{id << 2}) + data }
func int8Of(n int8) string                  { return primitive(3, string([]byte{byte(n)})) }
func shortString(s string) string           { return string([]byte{byte(len(s))<<2 | 1}) + s }
func longString(s string) string            { return primitive(16, string(Strings(s))) }

// items returns offsets of four bytes, and the values after them.
func items(values []string) string {
	offsets := []int32{0}
	for i, value := range values {
		offsets = append(offsets, offsets[i]+int32(len(value)))
	}
	return string(Ints(offsets...)) + strings.Join(values, "")
}

func array(values ...string) string {
	return string([]byte{3<<2 | 3, byte(len(values))}) + items(values)
}

// object takes a letter for the name of each value.
func object(names string, values ...string) string {
	head := []byte{3<<2 | 2, byte(len(values))}
	for _, name := range []byte(names) {
		head = append(head, name-'a')
	}
	return string(head) + items(values)
}

func variantFile(rows int, elements []Struct, children int, pages ...Page) []byte {
	names := DataPage(rows, meta.Plain, []byte(strings.Repeat(string(Strings(metadata)), rows)))
	chunks := [][]Page{{names}}
	for _, page := range pages {
		chunks = append(chunks, []Page{page})
	}
	head := []Struct{Group("v", meta.Required, children, meta.Variant), Leaf("metadata", meta.Required, meta.ByteArray)}
	return Build(int64(rows), 1, append(head, elements...), chunks...)
}

func valueLeaf() Struct { return Leaf("value", meta.Optional, meta.ByteArray) }
func typedLeaf() Struct { return Leaf("typed_value", meta.Optional, meta.Int32) }

func unshredded(value string) []byte {
	return variantFile(1, []Struct{valueLeaf()}, 2, DataPage(1, meta.Plain, Levels(1), Strings(value)))
}

func expectVariants(t *testing.T, data []byte, values ...string) {
	t.Helper()
	want := `{"v":` + strings.Join(values, "}\n"+`{"v":`) + "}\n"
	got, err := jsonLines(t, data)
	if got != want || err != nil {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}

func TestEncodedVariants(t *testing.T) {
	for want, value := range map[string]string{
		"null":                          primitive(0, ""),
		"true":                          primitive(1, ""),
		"false":                         primitive(2, ""),
		"-1":                            int8Of(-1),
		"-128":                          int8Of(-128),
		"127":                           int8Of(127),
		"-2":                            primitive(4, "\xFE\xFF"),
		"-32768":                        primitive(4, "\x00\x80"),
		"32767":                         primitive(4, "\xFF\x7F"),
		"-70000":                        primitive(5, string(Ints(-70000))),
		"-3":                            primitive(6, string(Ints(-3, -1))),
		"1.5":                           primitive(7, string(Ints(0, 0x3FF80000))),
		`"-12.34"`:                      primitive(8, "\x02"+string(Ints(-1234))),
		`"-0.5"`:                        primitive(9, "\x01"+string(Ints(-5, -1))),
		`"0.007"`:                       primitive(10, "\x03"+string(Ints(7, 0, 0, 0))),
		`"1970-01-02"`:                  primitive(11, string(Ints(1))),
		`"1970-01-01T00:00:00.000001Z"`: primitive(12, string(Ints(1, 0))),
		`"1970-01-01T00:00:00.000001"`:  primitive(13, string(Ints(1, 0))),
		`"short"`:                       shortString("short"),
		`"long"`:                        longString("long"),
		`[1,[],{}]`:                     array(int8Of(1), array(), object("")),
		`{"a":2,"c":1}`:                 object("ca", int8Of(1), int8Of(2)),
	} {
		expectVariants(t, unshredded(value), want)
	}
}

func TestContainersOfEveryWidth(t *testing.T) {
	number := func(n int32, width int) string { return string(Ints(n)[:width]) }
	for isLarge, countWidth := range []int{1, 4} {
		for offsetWidth := 1; offsetWidth <= 4; offsetWidth++ {
			count := number(1, countWidth)
			members := number(0, offsetWidth) + number(2, offsetWidth) + int8Of(7)
			arrayHead := byte(isLarge<<2|(offsetWidth-1))<<2 | 3
			expectVariants(t, unshredded(string([]byte{arrayHead})+count+members), "[7]")
			for idWidth := 1; idWidth <= 4; idWidth++ {
				objectHead := byte(isLarge<<4|(idWidth-1)<<2|(offsetWidth-1))<<2 | 2
				expectVariants(t, unshredded(string([]byte{objectHead})+count+number(1, idWidth)+members), `{"b":7}`)
			}
		}
	}
}

func TestInvalidVariantsAreCorrupt(t *testing.T) {
	for name, value := range map[string]string{
		"no bytes":        "",
		"a short int8":    primitive(3, ""),
		"a short int16":   primitive(4, "\x01"),
		"a short decimal": primitive(8, "\x00\x01\x02\x03"),
		"a short string":  shortString("abc")[:3],
		"an unknown name": object("e", int8Of(1)),
		"a key twice":     object("aa", int8Of(1), int8Of(2)),
	} {
		if _, err := jsonLines(t, unshredded(value)); fault.KindOf(err) != fault.Corrupt {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// shreddedObject has the field b shredded as an INT32.
func shreddedObject(rows int, value, bValue, bTyped Page) []byte {
	elements := []Struct{
		valueLeaf(),
		Group("typed_value", meta.Optional, 1, 0),
		Group("b", meta.Required, 2, 0),
		valueLeaf(),
		typedLeaf(),
	}
	return variantFile(rows, elements, 3, value, bValue, bTyped)
}

func TestShreddedFieldsMergeWithTheRest(t *testing.T) {
	rest := Strings(object("ac", int8Of(-1), int8Of(3)), object("d", int8Of(4)), shortString("no object"))
	data := shreddedObject(6,
		DataPage(6, meta.Plain, Levels(0, 1, 0, 0, 1, 1), rest),
		DataPage(6, meta.Plain, Levels(1, 1, 2, 1, 1, 0), Strings(shortString("no integer"))),
		DataPage(6, meta.Plain, Levels(2, 2, 1, 1, 1, 0), Ints(7, 2)),
	)
	expectVariants(t, data, `{"b":7}`, `{"a":-1,"b":2,"c":3}`, `{"b":"no integer"}`, `{}`, `{"d":4}`, `"no object"`)
}

func TestConflictingShreddingIsCorrupt(t *testing.T) {
	noRest := DataPage(1, meta.Plain, Levels(0))
	noValue := DataPage(1, meta.Plain, Levels(1))
	typed := DataPage(1, meta.Plain, Levels(2), Ints(1))
	untyped := DataPage(1, meta.Plain, Levels(2), Strings(int8Of(1)))
	rest := func(value string) Page { return DataPage(1, meta.Plain, Levels(1), Strings(value)) }
	for name, data := range map[string][]byte{
		"a field in both":       shreddedObject(1, rest(object("b", int8Of(1))), noValue, typed),
		"fields of no object":   shreddedObject(1, rest(int8Of(1)), noValue, typed),
		"value and typed_value": shreddedObject(1, noRest, untyped, typed),
	} {
		if _, err := jsonLines(t, data); fault.KindOf(err) != fault.Corrupt {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestShreddedArrays(t *testing.T) {
	elements := []Struct{
		valueLeaf(),
		Group("typed_value", meta.Optional, 1, meta.List),
		Group("list", meta.Repeated, 1, 0),
		Group("element", meta.Required, 2, 0),
		valueLeaf(),
		typedLeaf(),
	}
	repetition := Levels(0, 1, 1, 0, 0, 0)
	data := variantFile(4, elements, 3,
		DataPage(4, meta.Plain, Levels(0, 0, 1, 0), Strings(int8Of(-5))),
		DataPage(6, meta.Plain, repetition, Levels(2, 3, 3, 1, 0, 0), Strings(shortString("x"), primitive(0, ""))),
		DataPage(6, meta.Plain, repetition, Levels(3, 2, 2, 1, 0, 0), Ints(1)),
	)
	expectVariants(t, data, `[1,"x",null]`, `[]`, `-5`, `null`)
}
