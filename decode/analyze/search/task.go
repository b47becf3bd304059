package search

import (
	"context"
	"iter"

	"pqfs/decode/base/cache"
	"pqfs/decode/file"
	"pqfs/decode/format/schema"
)

// Query is a search of some of one file's columns. It is safe to share.
type Query struct {
	Settings
	File *file.File

	columns     []*schema.Column
	mayHave     map[*schema.Column]bool // a selected line that is not a null's
	selectsNull bool
	verdicts    cache.Kind
}

// Settings are the same for every file of a search.
type Settings struct {
	Pattern   *Pattern
	Invert    bool
	MostLines int64 // of each page
	EveryPage bool  // the sink is told of pages that need no search too
}

// NewQuery searches some columns, in the order given.
func NewQuery(f *file.File, columns []*schema.Column, s Settings) *Query {
	q := &Query{Settings: s, File: f, mayHave: map[*schema.Column]bool{}, verdicts: cache.NewKind()}
	q.selectsNull = q.selects(nil)
	for _, c := range columns {
		q.mayHave[c] = s.Invert || s.Pattern.mayMatch(c.Type)
		if q.mayHave[c] || q.selectsNullsOf(c) || s.EveryPage {
			q.columns = append(q.columns, c)
		}
	}
	return q
}

func (q *Query) selects(line []byte) bool { return q.Pattern.Matches(line) != q.Invert }

func (q *Query) selectsNullsOf(c *schema.Column) bool { return q.selectsNull && c.MaxDefinition > 0 }

// Task is a piece of a search that can run beside the others, with how far it has got. A copy can be run
// again from there.
type Task struct {
	*Query
	// Chunks are numbered through the query's columns, a row group after another.
	nextChunk, endChunk int
	// A task of one large chunk has only a share of its pages.
	share, shares int

	pagesDone int // of the current chunk's share
	position      // in the current page
}

// Done reports whether nothing is left.
func (t *Task) Done() bool { return t.nextChunk == t.endChunk }

// chunkAt returns the chunk that has a task's number.
func (q *Query) chunkAt(number int) (group int, c *schema.Column) {
	return number / len(q.columns), q.columns[number%len(q.columns)]
}

// taskBytes is about how much a task searches.
const taskBytes = 2 << 20

// Tasks cuts the search of some row groups into pieces of about equal work, in the file's order. Small
// chunks are gathered into one task, and a large one is shared among tasks of its own.
func (q *Query) Tasks(ctx context.Context, firstGroup, endGroup int) iter.Seq[Task] {
	const chunkCost = 4 << 10 // what opening a chunk costs, in bytes that take as long to search
	return func(yield func(Task) bool) {
		first := firstGroup * len(q.columns) // of the chunks that no task has yet
		end := endGroup * len(q.columns)
		yieldGathered := func(upTo int) bool {
			return first == upTo || yield(Task{Query: q, nextChunk: first, endChunk: upTo, shares: 1})
		}
		var work int64
		for n := first; n < end; n++ {
			size := q.sizeOf(n)
			work += chunkCost + size
			switch {
			case size > 2*taskBytes:
				if !yieldGathered(n) || !q.yieldShares(ctx, n, size, yield) {
					return
				}
			case work >= taskBytes || n+1 == end:
				if !yieldGathered(n + 1) {
					return
				}
			default:
				continue
			}
			first = n + 1
			work = 0
		}
	}
}

// yieldShares yields the tasks of one large chunk, and reports whether to go on.
func (q *Query) yieldShares(ctx context.Context, chunk int, size int64, yield func(Task) bool) bool {
	shares := q.sharesOf(ctx, chunk, int(size/taskBytes))
	for share := range shares {
		if !yield(Task{Query: q, nextChunk: chunk, endChunk: chunk + 1, share: share, shares: shares}) {
			return false
		}
	}
	return true
}

// sharesOf cuts a local chunk into no more shares than it has pages. Empty ones would take the places of
// those that can run side by side. Errors are left for the task to meet.
func (q *Query) sharesOf(ctx context.Context, chunk, wanted int) int {
	if q.File.Source.Remote() {
		return wanted
	}
	group, column := q.chunkAt(chunk)
	c, err := q.File.Chunk(ctx, group, column.Index)
	if err != nil {
		return 1
	}
	if last, _ := c.Locate(ctx, wanted-1); last != nil {
		return wanted
	}
	pages, _ := c.Count(ctx)
	return max(pages, 1)
}

// sizeOf estimates a chunk's size. If its row group's are small on average it takes that, as parsing each
// here too would slow a wide file down.
func (q *Query) sizeOf(chunk int) int64 {
	const small = taskBytes / 8
	const largest = 4 << 30 // a false size must not make endless shares
	group, column := q.chunkAt(chunk)
	mean := max(q.File.RowGroups[group].TotalByteSize, 0) / int64(len(q.File.Schema.Columns))
	if mean < small {
		return mean
	}
	c := q.File.NewChunk(group, column.Index)
	return min(max(c.UncompressedSize, 0), largest)
}
