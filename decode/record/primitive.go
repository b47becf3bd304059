package record

import (
	"slices"
	"unicode/utf8"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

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

// The type ids of VariantEncoding.md that the code names. The others are only rows of primitives.
const (
	nullID      = 0
	trueID      = 1
	falseID     = 2
	int8ID      = 3
	int16ID     = 4
	decimal4ID  = 8
	decimal16ID = 10
	stringID    = 16
	uuidID      = 20
	lastID      = uuidID
)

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
	uuidID:   {Physical: meta.FixedLenByteArray, Width: 16, Logical: meta.Logical{Kind: meta.UUID}},
}

func (a *assembler) format(id int) text.Format {
	if a.formats[id] == nil {
		a.formats[id] = new(text.For(primitives[id]))
	}
	return *a.formats[id]
}

func (r *variantReader) primitive(id int, raw []byte) {
	switch width := primitives[id].Width; {
	case width > 0:
		r.spell(r.format(id), raw, width)
	case id == stringID && len(raw) >= 4:
		r.spellString(raw[4:], uints{raw, 4}.at(0))
	case width == schema.Variable && len(raw) >= 4:
		r.spell(r.format(id), raw[4:], uints{raw, 4}.at(0))
	case id == nullID:
		r.out = append(r.out, "null"...)
	case id == trueID:
		r.out = append(r.out, "true"...)
	case id == falseID:
		r.out = append(r.out, "false"...)
	case id == int8ID && len(raw) >= 1:
		r.out = text.AppendInt(r.out, int64(int8(raw[0])))
	case id == int16ID && len(raw) >= 2:
		r.out = text.AppendInt(r.out, int64(int16(uints{raw, 2}.at(0))))
	case id >= decimal4ID && id <= decimal16ID:
		r.decimal(raw, 4<<(id-decimal4ID))
	case id <= lastID:
		r.short()
	default:
		r.fail(fault.Unsupported.New("unsupported variant type %d", id))
	}
}

// decimal writes a scale and an integer of size bytes, which unlike Parquet's is little-endian.
func (r *variantReader) decimal(raw []byte, size int) {
	if len(raw) < 1+size {
		r.short()
		return
	}
	t := schema.NewType(meta.ByteArray, meta.Logical{Kind: meta.Decimal, Scale: int(raw[0])})
	bigEndian := slices.Clone(raw[1 : 1+size])
	slices.Reverse(bigEndian)
	r.spell(text.For(t), bigEndian, size)
}
