package query

import (
	"pqfs/decode/base/cache"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

// Expr is a filter bound to a file's columns, with every NOT pushed down to its tests. It is one
// of And, Or and *Test.
type Expr interface {
	// Tests lists the tests, from left to right.
	Tests() []*Test
	negated() Expr
}

// And matches a row if all its parts do.
type And []Expr

// Or matches a row if any of its parts does.
type Or []Expr

// Operator is the kind of a test. Each stands next to its opposite.
type Operator uint8

// The operators.
const (
	Equal Operator = iota
	NotEqual
	Less
	AtLeast
	Greater
	AtMost
	In
	NotIn
	Between
	NotBetween
	IsNull
	IsNotNull
	Like
	NotLike
	ILike
	NotILike
)

// opposite flips the lowest bit, as the operators come in pairs.
func (o Operator) opposite() Operator { return o ^ 1 }

// Test is one comparison of a column. As in SQL, an entry may be neither true nor false.
type Test struct {
	Column   *schema.Column
	Text     string // as it was typed
	Operator Operator

	// True and False are the values for which the test is true, and false. With a pattern they
	// may hold more, and serve only for skipping.
	True, False Set
	// NullTrue and NullFalse say the same of a null. For an empty list, a test is always false.
	NullTrue, NullFalse bool

	// A row of a repeated column has many entries, and usually matches if the test is true for any.
	// None stands for NOT on such a column: the row matches if the test is false for all.
	None bool

	// InNegatedGroup is set below a NOT that stands before brackets. Some readers do not look there.
	InNegatedGroup bool
	// IsAlternative is set on a part of an OR. Some readers are less exact there.
	IsAlternative bool

	operand Operand
	pattern *pattern   // for like and ilike
	kind    cache.Kind // under which its outcomes for dictionaries are cached
}

// Tests lists the tests of all parts.
func (e And) Tests() []*Test { return testsOf(e) }

// Tests lists the tests of all parts.
func (e Or) Tests() []*Test { return testsOf(e) }

// Tests lists the test itself.
func (t *Test) Tests() []*Test { return []*Test{t} }

func testsOf(parts []Expr) (tests []*Test) {
	for _, part := range parts {
		tests = append(tests, part.Tests()...)
	}
	return tests
}

// opposite negates the test of each entry.
func (t *Test) opposite() *Test {
	o := *t
	o.Operator = t.Operator.opposite()
	o.True = t.False
	o.False = t.True
	o.NullTrue = t.NullFalse
	o.NullFalse = t.NullTrue
	return &o
}

func (e And) negated() Expr { return Or(negateAll(e)) }
func (e Or) negated() Expr  { return And(negateAll(e)) }

func (t *Test) negated() Expr {
	test := *t
	test.Text = "not " + t.Text
	if t.Column.MaxRepetition == 0 {
		return test.opposite()
	}
	test.None = !t.None
	return &test
}

func negateAll(parts []Expr) []Expr {
	negated := make([]Expr, len(parts))
	for i, part := range parts {
		negated[i] = part.negated()
		if test, ok := negated[i].(*Test); ok {
			test.InNegatedGroup = true
		}
	}
	return negated
}

// Allowed returns the values that a column can have in a matching row, and whether it can be null.
func Allowed(e Expr, column *schema.Column) (values Set, null bool) {
	none := Set{order: value.OrderOf(column.Type)}
	switch e := e.(type) {
	case And:
		values = none.complement()
		null = true
		for _, part := range e {
			partValues, partNull := Allowed(part, column)
			values = values.intersection(partValues)
			null = null && partNull
		}
		return values, null
	case Or:
		sets := []Set{none}
		for _, part := range e {
			partValues, partNull := Allowed(part, column)
			sets = append(sets, partValues)
			null = null || partNull
		}
		return unionOf(sets), null
	case *Test:
		if e.Column == column && column.MaxRepetition == 0 {
			return e.True, e.NullTrue
		}
	}
	return none.complement(), true
}
