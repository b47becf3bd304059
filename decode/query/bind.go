package query

import (
	"strings"

	"pqfs/decode/base/cache"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// Bind looks the filter's columns up in a schema, and reads each value as its column's type.
// Its errors are fault.Invalid.
func (f *Filter) Bind(s *schema.Schema) (Expr, error) {
	return f.bind(&binder{scope: schemaScope{s, ColumnsByName(s)}})
}

func (f *Filter) bind(b *binder) (Expr, error) {
	b.source = f.source
	expr := f.root.bind(b)
	if b.err != nil {
		return nil, b.err
	}
	return expr, nil
}

// binder turns syntax into an Expr. Its first error sticks.
type binder struct {
	source    string
	scope     Scope
	isPartial bool // the scope has only some of the columns
	err       error
}

func (b *binder) isColumn(name string) bool { return b.scope.Find(name).Column != nil }

func (b *binder) fail(w word, format string, args ...any) {
	if b.err == nil {
		b.err = badFilter(b.source, w.at, format, args...)
	}
}

// ColumnsByName has every way to name a column. If two clash, the earlier of these wins: its
// NAME, its true path, and the path of a group that has no other column.
func ColumnsByName(s *schema.Schema) map[string]*schema.Column {
	columns := make(map[string]*schema.Column, len(s.Columns))
	add := func(name string, c *schema.Column) {
		if columns[name] == nil {
			columns[name] = c
		}
	}
	for _, c := range s.Columns {
		add(unescape.Replace(c.Label()), c)
	}
	for _, c := range s.Columns {
		add(c.DottedPath(), c)
	}
	for _, c := range s.Columns {
		for group := c.Parent; group.Parent != nil && len(group.Children) == 1; group = group.Parent {
			add(group.DottedPath(), c)
		}
	}
	return columns
}

func (b *binder) all(parts []syntax) []Expr {
	bound := make([]Expr, len(parts))
	for i, part := range parts {
		bound[i] = part.bind(b)
	}
	return bound
}

func (parts anyOf) bind(b *binder) Expr {
	alternatives := b.all(parts)
	for _, part := range alternatives {
		if t, isTest := part.(*Test); isTest {
			t.IsAlternative = true
		}
	}
	return Or(alternatives)
}

func (parts allOf) bind(b *binder) Expr { return And(b.all(parts)) }
func (n negation) bind(b *binder) Expr  { return n.inner.bind(b).negated() }

func (c *comparison) bind(b *binder) Expr {
	if b.err != nil {
		return And{}
	}
	operand := b.scope.Find(c.column.text)
	if operand.Column == nil && b.isPartial {
		return undecided{}
	}
	if operand.Column == nil {
		nearest := schema.Nearest(c.column.text, b.scope.Names())
		b.fail(c.column, "there is no column %q; the nearest is %q", c.column.text, nearest)
		return And{}
	}
	switch c.operator {
	case NotEqual, NotIn, NotBetween, IsNotNull, NotLike, NotILike:
		return b.test(c, operand, c.operator.opposite()).opposite()
	default:
		return b.test(c, operand, c.operator)
	}
}

// test takes an operator that has no "not" in it.
func (b *binder) test(c *comparison, operand Operand, operator Operator) *Test {
	column := operand.Column
	none := Set{order: value.OrderOf(column.Type)}
	t := &Test{Column: column, Text: abridged(c.text), Operator: operator, operand: operand, kind: cache.NewKind()}
	switch operator {
	case IsNull:
		t.True = none
		t.False = none.complement()
		t.NullTrue = true
	case Like, ILike:
		b.bindPattern(t, c, none)
	case Between:
		atLeast, below := b.compare(column, AtLeast, c.values[:1])
		atMost, above := b.compare(column, AtMost, c.values[1:])
		t.True = atLeast.intersection(atMost)
		t.False = below.union(above)
	default:
		t.True, t.False = b.compare(column, operator, c.values)
	}
	return t
}

// abridged cuts the text of a long list, which a plan repeats for each row group.
func abridged(text string) string {
	const longest = 100
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}

// compare returns the values for which a comparison is true with any of the literals, and those
// for which it is false with all. A comparison with null is neither.
func (b *binder) compare(column *schema.Column, operator Operator, literals []word) (yes, no Set) {
	none := Set{order: value.OrderOf(column.Type)}
	matches := []Set{none}
	hasNull := false
	for _, literal := range literals {
		if literal.isNull() {
			hasNull = true
		} else {
			matches = append(matches, b.matching(column, operator, literal))
		}
	}
	yes = unionOf(matches)
	if hasNull {
		return yes, none
	}
	return yes, yes.complement()
}

// matching returns the values for which a comparison with one literal is true.
func (b *binder) matching(column *schema.Column, operator Operator, literal word) Set {
	o := value.OrderOf(column.Type)
	b.refuseColumn(literal)
	floor, exact, err := value.Floor(column.Type, literal.text)
	if err != nil {
		b.fail(literal, "%q is not %v, as column %s needs", literal.text, err, column.Label())
		return Set{order: o}
	}
	// The literal may lie between two values of the type, as 1.5 does for integers. Floor is the one below.
	below := Set{order: o} // the values that are less than the literal
	upTo := Set{order: o}  // and those that are no greater
	if floor != nil {
		below.cuts = []cut{{}, {value: floor, after: !exact}}
		upTo.cuts = []cut{{}, {value: floor, after: true}}
	}
	if !o.Defined() && operator != Equal && operator != In {
		b.fail(literal, "the type of column %s has no order: use = or in", column.Label())
	}
	switch operator {
	case Less:
		return below
	case AtMost:
		return upTo
	case Greater:
		return upTo.complement()
	case AtLeast:
		return below.complement()
	default:
		equal := upTo.intersection(below.complement())
		if value.HasTwoReadings(column.Type, literal.text) {
			typed := []byte(literal.text)
			onlyTyped := Set{order: o, cuts: []cut{{value: typed}, {value: typed, after: true}}}
			return equal.union(onlyTyped)
		}
		return equal
	}
}

// refuseColumn fails on a value that was probably meant as a column, or as a further test.
func (b *binder) refuseColumn(literal word) {
	if literal.quote == "'" {
		return
	}
	if b.isColumn(literal.text) && !isSQLConstant(literal.text) {
		b.fail(literal, "%s is a column, and a filter compares only with values; write %s for the text",
			literal.text, singleQuoted(literal.text))
	}
	if literal.quote != "" {
		return
	}
	// In a=1&b=2, the value 1&b=2 hides a second test.
	parts := strings.FieldsFunc(literal.text, func(r rune) bool { return r == '&' || r == '|' })
	for i, part := range parts {
		if end := strings.IndexAny(part, "=!<>"); i > 0 && end > 0 && b.isColumn(part[:end]) {
			b.fail(literal, "%s", holdsOperator(literal.text))
		}
	}
}
