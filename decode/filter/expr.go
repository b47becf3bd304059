package filter

import (
	"sync/atomic"

	"pqfs/decode/schema"
)

// Expr is a filter with every NOT pushed down to its tests. It is one of And, Or and *Test.
type Expr any

// And matches a row if all its parts do.
type And []Expr

// Or matches a row if any of its parts does.
type Or []Expr

// Test is one comparison of a column. As in SQL, an entry may be neither true nor false.
type Test struct {
	Column *schema.Column
	Text   string // as it was typed

	True, False         Set  // the values for which it is so
	NullTrue, NullFalse bool // and for a null; an empty list is always false

	// None makes a row match if the test is false for all its entries, and not if true for any.
	// It stands for NOT on a repeated column.
	None bool

	last *atomic.Pointer[tested]
}

// opposite negates the test of each entry.
func (t Test) opposite() *Test {
	t.True, t.False, t.NullTrue, t.NullFalse = t.False, t.True, t.NullFalse, t.NullTrue
	return &t
}

func negate(e Expr) Expr {
	switch e := e.(type) {
	case And:
		return Or(negateAll(e))
	case Or:
		return And(negateAll(e))
	}
	test := *e.(*Test)
	if test.Text = "not " + test.Text; test.Column.MaxRepetition == 0 {
		return test.opposite()
	}
	test.None = !test.None
	return &test
}

func negateAll(parts []Expr) []Expr {
	negated := make([]Expr, len(parts))
	for i, part := range parts {
		negated[i] = negate(part)
	}
	return negated
}
