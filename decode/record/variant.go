package record

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"pqfs/decode/base/fault"
	"pqfs/decode/text"
)

// The basic types of VariantEncoding.md.
const (
	variantPrimitive = iota
	variantShortString
	variantObject
	variantArray
)

// A value's first byte has its basic type in the low two bits. The other six are its header, whose meaning
// depends on that type.
func basicType(raw []byte) byte  { return raw[0] & 3 }
func valueHeader(raw []byte) int { return int(raw[0] >> 2) }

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
	*v = variantNames{}
	if len(raw) == 0 {
		return invalidVariant("its metadata is empty")
	}
	if version := raw[0] & 15; version != 1 {
		return fault.Unsupported.New("unsupported variant version %d", version)
	}
	width := int(raw[0]>>6) + 1
	count, rest, ok := cutUints(raw[1:], 1, width)
	if ok && count.at(0) > 0 {
		v.offsets, v.bytes, ok = cutUints(rest, count.at(0)+1, width)
	}
	if !ok {
		return invalidVariant("its metadata ends early")
	}
	v.count = count.at(0)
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
	// Offsets may point at the same bytes, so that a small value would expand without end. Each value and
	// each byte that is spelt therefore takes one from the budget.
	budget int
}

func (a *assembler) newVariantReader(encoded []byte) *variantReader {
	const mostExpansion, slack = 16, 1024 // a value whose parts share nothing needs about its own size
	return &variantReader{assembler: a, budget: mostExpansion*len(encoded) + slack}
}

func (r *variantReader) short() { r.fail(invalidVariant("a value ends early")) }

// container is an object or an array. Member i starts at offsets.at(i) in data, and in an object ids.at(i)
// is its name's place in the metadata.
type container struct {
	count        int
	ids, offsets uints
	data         []byte
	byName       []int // the order of an object's members, if it is not the stored one
}

func (r *variantReader) container(raw []byte) (c container) {
	// From its lowest bit, the header has the offsets' width, an object's ids' width, and a flag for a
	// count of four bytes.
	head := valueHeader(raw)
	isObject := basicType(raw) == variantObject
	offsetWidth := head&3 + 1
	idWidth := 0
	isLarge := head>>2&1 == 1
	if isObject {
		idWidth = head>>2&3 + 1
		isLarge = head>>4&1 == 1
	}
	countWidth := 1
	if isLarge {
		countWidth = 4
	}
	count, rest, ok := cutUints(raw[1:], 1, countWidth)
	if ok {
		c.ids, rest, ok = cutUints(rest, count.at(0), idWidth)
	}
	if ok {
		c.offsets, c.data, ok = cutUints(rest, count.at(0)+1, offsetWidth)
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
	case basicType(raw) == variantPrimitive:
		r.primitive(valueHeader(raw), raw[1:])
	case basicType(raw) == variantShortString:
		r.spellString(raw[1:], valueHeader(raw))
	case basicType(raw) == variantObject:
		r.object(raw, depth)
	default:
		r.array(raw, depth)
	}
}

func (r *variantReader) object(raw []byte, depth int) {
	c := r.container(raw)
	r.out = append(r.out, '{')
	for i := 0; i < c.count && r.err == nil; i++ {
		r.writeKey(i, r.name(c, i))
		r.value(r.item(c, i), depth+1)
	}
	r.out = append(r.out, '}')
}

func (r *variantReader) array(raw []byte, depth int) {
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
