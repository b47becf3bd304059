package record

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// The basic types of VariantEncoding.md.
const (
	variantPrimitive = iota
	variantShortString
	variantObject
	variantArray
)

// uints is a run of little-endian integers of one width.
type uints struct {
	data  []byte
	width int
}

func (u uints) at(i int) (n int) {
	for shift, b := range u.data[i*u.width : (i+1)*u.width] {
		n |= int(b) << (8 * shift)
	}
	return n
}

func cutUints(raw []byte, count, width int) (u uints, rest []byte, ok bool) {
	if count*width > len(raw) {
		return u, nil, false
	}
	return uints{raw[:count*width], width}, raw[count*width:], true
}

// variantNames is a variant's metadata: the names of its fields.
type variantNames struct {
	count   int
	offsets uints
	bytes   []byte
}

func (v *variantNames) parse(raw []byte) error {
	*v = (variantNames{})
	if len(raw) == 0 {
		return invalidVariant("its metadata is empty")
	}
	if version := raw[0] & 15; version != 1 {
		return fault.Unsupported.New("unsupported variant version %d", version)
	}
	count, rest, ok := cutUints(raw[1:], 1, int(raw[0]>>6)+1)
	if ok && count.at(0) > 0 {
		if v.offsets, v.bytes, ok = cutUints(rest, count.at(0)+1, count.width); ok {
			v.count = count.at(0)
		}
	}
	if !ok {
		return invalidVariant("its metadata ends early")
	}
	return nil
}

// validateNames tests the names that no value uses too, and the claim that they are sorted.
func (a *assembler) validateNames(metadata []byte) {
	const sortedFlag = 1 << 4
	var previous []byte
	for id := range a.names.count {
		name, ok := a.names.at(id)
		switch {
		case !ok:
			a.fail(invalidVariant("the offsets in its metadata are out of order"))
		case !utf8.Valid(name):
			a.fail(invalidVariant("the field name %q is not UTF-8", name))
		case metadata[0]&sortedFlag != 0 && id > 0 && bytes.Compare(previous, name) >= 0 && a.unsorted == "":
			a.unsorted = fmt.Sprintf("%q comes before %q in metadata that is flagged as sorted", previous, name)
		}
		previous = name
	}
}

func (v *variantNames) at(id int) (name []byte, ok bool) {
	if id >= v.count {
		return nil, false
	}
	from := v.offsets.at(id)
	to := v.offsets.at(id + 1)
	if from > to || to > len(v.bytes) {
		return nil, false
	}
	return v.bytes[from:to], true
}

// variantReader writes an encoded variant as JSON.
type variantReader struct {
	*assembler
	// Offsets may point at the same bytes, so that a small value would expand without end.
	budget int
}

func (a *assembler) newVariantReader(encoded []byte) *variantReader {
	return &variantReader{a, 16*len(encoded) + 1024}
}

func (r *variantReader) short() { r.fail(invalidVariant("a value ends early")) }

type container struct {
	count        int
	ids, offsets uints
	data         []byte
	byName       []int // the order of an object's members, if it is not the stored one
}

func (r *variantReader) container(raw []byte) (c container) {
	head := int(raw[0] >> 2)
	isObject := raw[0]&3 == variantObject
	countWidth := 1 + 3*(head>>2&1)
	idWidth := 0
	if isObject {
		countWidth = 1 + 3*(head>>4&1)
		idWidth = head>>2&3 + 1
	}
	count, rest, ok := cutUints(raw[1:], 1, countWidth)
	if ok {
		c.ids, rest, ok = cutUints(rest, count.at(0), idWidth)
	}
	if ok {
		c.offsets, c.data, ok = cutUints(rest, count.at(0)+1, head&3+1)
	}
	if !ok || c.offsets.at(count.at(0)) > len(c.data) {
		r.short()
		return container{}
	}
	c.count = count.at(0)
	c.data = c.data[:c.offsets.at(c.count)]
	if isObject {
		c.byName = r.sortMembers(c)
	}
	return c
}

// sortMembers returns nil if an object's keys are sorted, as the format asks. Some writers keep them
// as they were typed, and the text must not depend on which of them are shredded.
func (r *variantReader) sortMembers(c container) []int {
	compare := func(i, j int) int { return bytes.Compare(r.name(c, i), r.name(c, j)) }
	next := 1
	for next < c.count && compare(next-1, next) < 0 {
		next++
	}
	if next >= c.count {
		return nil
	}
	if r.strict && r.unsorted == "" {
		r.unsorted = fmt.Sprintf("%q comes before %q", r.name(c, next-1), r.name(c, next))
	}
	order := make([]int, c.count)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, compare)
	for i := 1; i < len(order); i++ {
		if compare(order[i-1], order[i]) == 0 {
			r.fail(invalidVariant("an object has the key %q twice", r.name(c, order[i])))
			break
		}
	}
	return order
}

// stored returns the place of a container's ith member.
func (c container) stored(i int) int {
	if c.byName != nil {
		return c.byName[i]
	}
	return i
}

func (r *variantReader) item(c container, i int) []byte {
	return c.data[min(c.offsets.at(c.stored(i)), len(c.data)):]
}

func (r *variantReader) name(c container, i int) []byte {
	id := c.ids.at(c.stored(i))
	name, ok := r.names.at(id)
	if !ok {
		r.fail(invalidVariant("field id %d is not in its metadata", id))
	}
	return name
}

// writeKey starts a member of an object that has so many before it.
func (a *assembler) writeKey(before int, name []byte) {
	if before > 0 {
		a.comma()
	}
	if !utf8.Valid(name) {
		a.fail(invalidVariant("the field name %q is not UTF-8", name))
	}
	a.out = append(text.AppendJSON(a.out, name), ':')
	// Names are stored once, so their text is not bounded by the values' size.
	if a.sink == nil && len(a.out) > 2*mostPieceBytes {
		a.fail(errLargePiece)
	}
}

func (r *variantReader) value(raw []byte, depth int) {
	r.budget--
	switch {
	case r.err != nil:
	case len(raw) == 0:
		r.short()
	case depth > fault.MaxNesting:
		r.fail(fault.TooDeep("a variant"))
	case r.budget < 0:
		r.fail(fault.Limit.New("a variant's parts share their bytes, past the limit of 16 times its size"))
	case raw[0]&3 == variantPrimitive:
		r.primitive(int(raw[0]>>2), raw[1:])
	case raw[0]&3 == variantShortString:
		r.spellString(raw[1:], int(raw[0]>>2))
	case raw[0]&3 == variantObject:
		c := r.container(raw)
		r.out = append(r.out, '{')
		for i := 0; i < c.count && r.err == nil; i++ {
			r.writeKey(i, r.name(c, i))
			r.value(r.item(c, i), depth+1)
		}
		r.out = append(r.out, '}')
	default:
		c := r.container(raw)
		r.out = append(r.out, '[')
		for i := 0; i < c.count && r.err == nil; i++ {
			if i > 0 {
				r.comma()
			}
			r.value(r.item(c, i), depth+1)
		}
		r.out = append(r.out, ']')
	}
}

func (r *variantReader) spell(format text.Format, raw []byte, size int) {
	if size > len(raw) {
		r.short()
		return
	}
	r.budget -= size
	if r.sink != nil && size > longRowPiece {
		r.writeLong(longCell{raw: raw[:size], format: format, style: text.JSON})
		return
	}
	r.out, _ = format.Append(r.out, raw[:size], text.JSON) // only geometries fail
}

func (r *variantReader) spellString(raw []byte, size int) {
	r.spell(r.format(stringID), raw, size)
	if r.strict && r.err == nil && !utf8.Valid(raw[:size]) {
		r.fail(invalidVariant("the string %s is not UTF-8", text.Brief(primitives[stringID], raw[:size])))
	}
}

func annotated(physical meta.Type, kind meta.Annotation) schema.Type {
	return schema.NewType(physical, meta.Logical{Kind: kind})
}

func clock(kind meta.Annotation, digits int, utc bool) schema.Type {
	return schema.NewType(meta.Int64, meta.Logical{Kind: kind, Digits: digits, UTC: utc})
}

const stringID = 16

// primitives gives, by type id, those that are stored as their Parquet type is.
var primitives = [64]schema.Type{
	5:        annotated(meta.Int32, meta.Unannotated),
	6:        annotated(meta.Int64, meta.Unannotated),
	7:        annotated(meta.Double, meta.Unannotated),
	11:       annotated(meta.Int32, meta.Date),
	12:       clock(meta.Timestamp, 6, true),
	13:       clock(meta.Timestamp, 6, false),
	14:       annotated(meta.Float, meta.Unannotated),
	15:       annotated(meta.ByteArray, meta.Unannotated),
	stringID: annotated(meta.ByteArray, meta.String),
	17:       clock(meta.Time, 6, false),
	18:       clock(meta.Timestamp, 9, true),
	19:       clock(meta.Timestamp, 9, false),
	20:       {Physical: meta.FixedLenByteArray, Width: 16, Logical: meta.Logical{Kind: meta.UUID}},
}

func (a *assembler) format(id int) text.Format {
	if a.formats[id] == nil {
		a.formats[id] = new(text.For(primitives[id]))
	}
	return *a.formats[id]
}

func (r *variantReader) primitive(id int, raw []byte) {
	const firstInteger, firstDecimal = 3, 8
	switch width := primitives[id].Width; {
	case width > 0:
		r.spell(r.format(id), raw, width)
	case id == stringID && len(raw) >= 4:
		r.spellString(raw[4:], uints{raw, 4}.at(0))
	case width == schema.Variable && len(raw) >= 4:
		r.spell(r.format(id), raw[4:], uints{raw, 4}.at(0))
	case id < firstInteger:
		r.out = append(r.out, [...]string{"null", "true", "false"}[id]...)
	case id == firstInteger && len(raw) >= 1:
		r.out = text.AppendInt(r.out, int64(int8(raw[0])))
	case id == firstInteger+1 && len(raw) >= 2:
		r.out = text.AppendInt(r.out, int64(int16(uints{raw, 2}.at(0))))
	case id >= firstDecimal && id <= firstDecimal+2 && len(raw) > 4<<(id-firstDecimal):
		bigEndian := slices.Clone(raw[1 : 1+4<<(id-firstDecimal)])
		slices.Reverse(bigEndian)
		r.spell(
			text.For(schema.NewType(meta.ByteArray, meta.Logical{Kind: meta.Decimal, Scale: int(raw[0])})),
			bigEndian,
			len(bigEndian),
		)
	case id <= 20:
		r.short()
	default:
		r.fail(fault.Unsupported.New("unsupported variant type %d", id))
	}
}
