package record

import (
	"slices"
	"strings"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// variantShape is a VARIANT group, or a group below one that has value and typed_value.
type variantShape struct {
	metadata, value *shape // leaves; either may be nil
	typed           *shape // its extent and its definition level; nil if nothing is shredded
	name            string
	invalid         error

	// What typed is: a primitive, unless one of these is set.
	elements *shape
	element  *variantShape
	fields   []*variantShape // by name
	isObject bool
}

// hasField reports whether an object has a shredded field of this name.
func (v *variantShape) hasField(name []byte) bool {
	_, found := slices.BinarySearchFunc(v.fields, name, func(f *variantShape, name []byte) int {
		return strings.Compare(f.name, string(name))
	})
	return found
}

func invalidVariant(format string, args ...any) error {
	return fault.Corrupt.New("invalid variant: "+format, args...)
}

func (p *planner) variant(n *schema.Node) *shape {
	s := &shape{kind: variant, first: p.next}
	s.variant = p.shredded(n)
	if s.variant.metadata == nil {
		s.variant.invalid = invalidVariant("the group has no metadata column")
	}
	s.end = p.next
	return s
}

func (p *planner) shredded(n *schema.Node) *variantShape {
	v := &variantShape{name: n.Name}
	if len(n.Children) == 0 {
		v.invalid = invalidVariant("field %q is not a group of value and typed_value", n.Name)
		p.item(n)
	}
	for _, child := range n.Children {
		binary := child.Column != nil && child.Column.Type.Physical == meta.ByteArray &&
			child.Repetition != meta.Repeated
		switch {
		case child.Name == "metadata" && binary && n.Logical.Kind == meta.Variant && v.metadata == nil:
			v.metadata = p.leaf(text.Raw)
			v.metadata.definition = child.MaxDefinition
		case child.Name == "value" && binary && v.value == nil:
			v.value = p.leaf(text.Raw)
			v.value.definition = child.MaxDefinition
		case child.Name == "typed_value" && child.Repetition != meta.Repeated && v.typed == nil:
			p.typedValue(v, child)
		default:
			v.invalid = invalidVariant("the group %q has a field %q that does not belong there", n.Name, child.Name)
			p.item(child)
		}
	}
	return v
}

func (p *planner) typedValue(v *variantShape, n *schema.Node) {
	typed := &shape{first: p.next, definition: n.MaxDefinition}
	switch {
	case n.Column != nil:
		p.leaf(text.JSON)
		t := n.Column.Type
		otherFixed := t.Physical == meta.FixedLenByteArray && t.Kind != meta.UUID && t.Kind != meta.Decimal
		if t.Unsigned || otherFixed {
			v.invalid = invalidVariant("no variant type is shredded as %s", n.Declaration(n.Name))
		}
	case n.Logical.Kind == meta.List && len(n.Children) == 1 && n.Children[0].Repetition == meta.Repeated:
		repeated := n.Children[0]
		v.elements = &shape{first: p.next, definition: repeated.MaxDefinition, repetition: repeated.MaxRepetition}
		v.element = p.shredded(n.ListElement())
		v.elements.end = p.next
	default:
		v.isObject = true
		for _, child := range n.Children {
			v.fields = append(v.fields, p.shredded(child))
		}
		slices.SortStableFunc(v.fields, func(a, b *variantShape) int { return strings.Compare(a.name, b.name) })
	}
	typed.end = p.next
	if typed.end > typed.first {
		v.typed = typed
	}
}

func (a *assembler) writeVariant(v *variantShape, repetition uint8) {
	if v.invalid != nil {
		a.fail(v.invalid)
		return
	}
	metadata := a.next(v.metadata.first, repetition)
	a.fail(a.names.parse(metadata))
	if a.strict && a.err == nil {
		a.validateNames(metadata)
	}
	a.writeOrNull(v, repetition)
}

func (a *assembler) writeOrNull(v *variantShape, repetition uint8) {
	if !a.writeShredded(v, repetition) {
		a.out = append(a.out, "null"...)
	}
}

// isPresent reports whether writeShredded would write anything.
func (a *assembler) isPresent(v *variantShape) bool {
	return v.value != nil && a.reaches(v.value, v.value.definition) ||
		v.typed != nil && a.reaches(v.typed, v.typed.definition)
}

// writeShredded follows VariantShredding.md. It writes nothing for a missing value.
func (a *assembler) writeShredded(v *variantShape, repetition uint8) (present bool) {
	a.fail(v.invalid)
	if a.err != nil {
		return false
	}
	var encoded []byte
	hasValue := v.value != nil && a.reaches(v.value, v.value.definition)
	if v.value != nil {
		encoded = a.next(v.value.first, repetition)
	}
	switch {
	case v.typed == nil || !a.reaches(v.typed, v.typed.definition):
		if v.typed != nil {
			a.skip(v.typed, repetition)
		}
		if hasValue {
			a.newVariantReader(encoded).value(encoded, 1)
		}
		return hasValue
	case v.isObject:
		a.writeShreddedObject(v, encoded, hasValue, repetition)
	case hasValue:
		a.fail(invalidVariant("both value and typed_value are set"))
	case v.element != nil:
		a.writeList(v.elements, repetition, func(repetition uint8) { a.writeOrNull(v.element, repetition) })
	default:
		a.writeCell(v.typed.first, repetition)
	}
	return true
}

// writeShreddedObject merges the shredded fields with the rest, by name, so that the text is the
// same as without shredding.
func (a *assembler) writeShreddedObject(v *variantShape, encoded []byte, hasValue bool, repetition uint8) {
	r := a.newVariantReader(encoded)
	var rest container
	if hasValue {
		if len(encoded) == 0 || basicType(encoded) != variantObject {
			a.fail(invalidVariant("a value that is no object has shredded fields"))
			return
		}
		rest = r.container(encoded)
	}
	a.out = append(a.out, '{')
	var written, done int // members in all, and of the rest
	// writeRest writes the members that are not shredded, up to a shredded field or, given nil, to the
	// end.
	writeRest := func(before *variantShape) {
		for ; done < rest.count && a.err == nil; done++ {
			name := r.name(rest, done)
			if before != nil && string(name) > before.name {
				return
			}
			if v.hasField(name) {
				a.fail(invalidVariant("the shredded field %q is in value too", name))
			}
			a.writeKey(written, name)
			written++
			r.value(r.item(rest, done), 2)
		}
	}
	for _, field := range v.fields {
		writeRest(field)
		if a.isPresent(field) {
			a.writeKey(written, []byte(field.name))
			written++
		}
		a.writeShredded(field, repetition)
	}
	writeRest(nil)
	a.out = append(a.out, '}')
}
