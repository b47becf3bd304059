package query

import (
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/schema"
)

// Scope says what a filter's names stand for.
type Scope interface {
	// Find returns the zero Operand for a name that it does not have.
	Find(name string) Operand
	// Names are offered for a mistyped one.
	Names() []string
}

// Operand is a column of the file, or a constant of a column's type: a partition's value, or the null of
// a column that only other files have.
type Operand struct {
	Column     *schema.Column
	IsConstant bool
	Value      []byte // nil for null
}

type schemaScope struct {
	schema  *schema.Schema
	columns map[string]*schema.Column
}

func (s schemaScope) Find(name string) Operand { return Operand{Column: s.columns[name]} }
func (s schemaScope) Names() []string          { return s.schema.Names().List }

// BindIn is Bind for one file of many. The tests of constants are decided at once, and so it returns an
// empty And if every row matches, and nil if none can.
func (f *Filter) BindIn(scope Scope) (Expr, error) {
	expr, err := f.bind(&binder{scope: scope})
	return decided(expr), err
}

// MayMatch reports whether a row may match, by some constants alone.
func (f *Filter) MayMatch(constants Scope) (bool, error) {
	expr, err := f.bind(&binder{scope: constants, isPartial: true})
	return decided(expr) != nil, err
}

// Columns returns the names that the filter tests, as they were typed.
func (f *Filter) Columns() []string { return f.columns }

// MatchesAll reports whether BindIn has left nothing to test.
func MatchesAll(e Expr) bool {
	parts, isAnd := e.(And)
	return isAnd && len(parts) == 0
}

// undecided stands for a test of a column that is not known yet. It may be true, and so may its opposite.
type undecided struct{}

func (undecided) Tests() []*Test  { return nil }
func (u undecided) negated() Expr { return u }

// decided takes the constants out. As no NOT is left, a test that is not true counts as false.
func decided(e Expr) Expr {
	switch e := e.(type) {
	case And:
		left := And{}
		for _, part := range e {
			part = decided(part)
			if part == nil {
				return nil
			}
			if !MatchesAll(part) {
				left = append(left, part)
			}
		}
		return left
	case Or:
		return decidedOr(e)
	case *Test:
		if e.operand.IsConstant && e.holdsFor(e.operand.Value) {
			return And{}
		}
		if e.operand.IsConstant {
			return nil
		}
	}
	return e
}

func decidedOr(parts Or) Expr {
	var left Or
	for _, part := range parts {
		part = decided(part)
		if MatchesAll(part) {
			return part
		}
		if part != nil {
			left = append(left, part)
		}
	}
	if left == nil {
		return nil
	}
	return left
}

func (t *Test) holdsFor(raw []byte) bool {
	if raw == nil && t.None {
		return t.NullFalse
	}
	if raw == nil {
		return t.NullTrue
	}
	values := encoding.NewValues(t.Column.Type)
	values.Append(raw)
	var hit [1]uint8
	t.test(t.True, hit[:], &values)
	return hit[0] == 1
}
