package nodes

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// spot is the address of a data page.
type spot struct{ group, column, page int }

// sequence is a way through the numbers below count. Given -1 it returns the first, and after
// the last it returns -1.
type sequence func(i, count int) int

// ascending is how grep, find and tar go through a folder.
func ascending(i, count int) int {
	if i+1 >= count {
		return -1
	}
	return i + 1
}

// descending is how rg does.
func descending(i, count int) int {
	if i < 0 {
		return count - 1
	}
	return i - 1
}

// byDigits is how globs, diff and rsync do: 0, 1, 10, 11, 2.
func byDigits(i, count int) int {
	if i < 1 {
		return ascending(i, count)
	}
	if i*10 < count {
		return i * 10
	}
	for i > 0 && (i%10 == 9 || i+1 >= count) { // drop the last digits that cannot be raised
		i /= 10
	}
	if i == 0 {
		return -1
	}
	return i + 1
}

// byName is how globs, diff and rsync go through columns/: in the order of the names.
func byName(names func() []string) sequence {
	successors := sync.OnceValue(func() []int {
		list := names()
		sorted := make([]int, len(list))
		for i := range sorted {
			sorted[i] = i
		}
		slices.SortFunc(sorted, func(a, b int) int { return strings.Compare(list[a], list[b]) })
		next := make([]int, len(list)+1) // next[i+1] follows i, so that -1 has a place too
		last := -1
		for _, i := range append(sorted, -1) {
			next[last+1] = i
			last = i
		}
		return next
	})
	return func(i, _ int) int { return successors()[i+1] }
}

// pageOrder is a way through a file's pages that some tool takes.
type pageOrder struct {
	source  *parquet
	numbers sequence // through row groups, and through pages
	columns sequence // nil if the reader stays in one column
}

func newOrders(p *parquet) []pageOrder {
	names := byName(func() []string { return p.Schema.Names().List })
	return []pageOrder{
		{source: p, numbers: ascending, columns: ascending},
		{source: p, numbers: descending, columns: descending},
		{source: p, numbers: byDigits, columns: names},
		{source: p, numbers: ascending, columns: nil},
		{source: p, numbers: descending, columns: nil},
		{source: p, numbers: byDigits, columns: nil},
	}
}

// nextPage is the page after at within its chunk, or -1.
func (o pageOrder) nextPage(ctx context.Context, at spot) int {
	c, err := o.source.Chunk(ctx, at.group, at.column)
	if err != nil {
		return -1
	}
	count, _ := c.Count(ctx) // none, if it fails
	return o.numbers(at.page, count)
}

// nextChunk is the chunk after at, before its first page.
func (o pageOrder) nextChunk(at spot) (spot, bool) {
	at.page = -1
	if o.columns != nil {
		count := len(o.source.Schema.Columns)
		at.column = o.columns(at.column, count)
		if at.column >= 0 {
			return at, true
		}
		at.column = o.columns(-1, count)
	}
	at.group = o.numbers(at.group, len(o.source.RowGroups))
	return at, at.group >= 0
}

func (o pageOrder) next(ctx context.Context, at spot) (spot, bool) {
	if page := o.nextPage(ctx, at); page >= 0 {
		return spot{group: at.group, column: at.column, page: page}, true
	}
	at, ok := o.nextChunk(at)
	if ok {
		at.page = o.nextPage(ctx, at)
	}
	return at, at.page >= 0
}

// leadsTo reports whether to is next after from. It reads nothing of any other chunk.
func (o pageOrder) leadsTo(ctx context.Context, from, to spot) bool {
	if from.group == to.group && from.column == to.column {
		return o.nextPage(ctx, from) == to.page
	}
	chunk, ok := o.nextChunk(from)
	if !ok || chunk.group != to.group || chunk.column != to.column {
		return false
	}
	return o.nextPage(ctx, from) < 0 && o.nextPage(ctx, chunk) == to.page
}
