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
	chunk, end int
	// A task of one large chunk has only a share of its pages.
	share, shares int

	pagesDone int // of the current chunk's share
	position      // in the current page
}

// Done reports whether nothing is left.
func (t *Task) Done() bool { return t.chunk == t.end }

// Tasks cuts the search of some row groups into pieces of about equal work, in the file's order.
func (q *Query) Tasks(ctx context.Context, firstGroup, endGroup int) iter.Seq[Task] {
	const (
		taskBytes = 2 << 20
		chunkCost = 4 << 10 // what opening a chunk costs, in bytes that take as long to search
	)
	return func(yield func(Task) bool) {
		task := Task{Query: q, chunk: firstGroup * len(q.columns), shares: 1}
		var work int64
		for n := task.chunk; n < endGroup*len(q.columns); n++ {
			size := q.sizeOf(n, taskBytes/8)
			isShared := size > 2*taskBytes // among tasks of its own
			task.end = n + 1
			if isShared {
				task.end = n
			}
			work += chunkCost + size
			if work < taskBytes && n+1 < endGroup*len(q.columns) {
				continue
			}
			if !task.Done() && !yield(task) {
				return
			}
			shares := 0
			if isShared {
				shares = q.sharesOf(ctx, n, int(size/taskBytes))
			}
			for share := range shares {
				if !yield(Task{Query: q, chunk: n, end: n + 1, share: share, shares: shares}) {
					return
				}
			}
			task.chunk = n + 1
			work = 0
		}
	}
}

// sharesOf cuts a local chunk into no more shares than it has pages. Empty ones would take the places of
// those that can run side by side. Errors are left for the task to meet.
func (q *Query) sharesOf(ctx context.Context, chunk, wanted int) int {
	if q.File.Source.Remote() {
		return wanted
	}
	c, err := q.File.Chunk(ctx, chunk/len(q.columns), q.columns[chunk%len(q.columns)].Index)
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
func (q *Query) sizeOf(chunk int, small int64) int64 {
	const largest = 4 << 30 // a false size must not make endless shares
	group := chunk / len(q.columns)
	mean := max(q.File.RowGroups[group].TotalByteSize, 0) / int64(len(q.File.Schema.Columns))
	if mean < small {
		return mean
	}
	c := q.File.NewChunk(group, q.columns[chunk%len(q.columns)].Index)
	return min(max(c.UncompressedSize, 0), largest)
}
