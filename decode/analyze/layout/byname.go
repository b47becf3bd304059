package layout

// ByName holds totals that many files add to, such as those of a column. The zero ByName is empty.
type ByName[T any] map[string]*T

// Ensure returns the totals of a name. If it has had none, they are zero, and isNew is set.
func (m *ByName[T]) Ensure(name string) (totals *T, isNew bool) {
	if known := (*m)[name]; known != nil {
		return known, false
	}
	if *m == nil {
		*m = ByName[T]{}
	}
	totals = new(T)
	(*m)[name] = totals
	return totals, true
}
