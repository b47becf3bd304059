package nodes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"pqfs/decode/analyze/search"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/format/schema"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

// Grep is a search of every values.csv below rowgroups/. Its output is made as a file of the tree is:
// in parts that run side by side, within the cache's budget.
type Grep struct {
	search.Settings
	report.GrepStyle
	Columns []string // all, if there are none
	Rows    bool     // records are printed, and not lines
	// Trouble is told of each page or file that cannot be read, one at a time.
	Trouble func(error)

	matched atomic.Bool
	mu      sync.Mutex // for Trouble

	// Only the goroutine that lists the parts uses these.
	found    map[string]bool // the Columns that some file has
	lastSeen *schema.Schema
}

// Grep writes what the search finds, and reports whether that is anything.
func (t *Tree) Grep(ctx context.Context, g *Grep, w io.Writer) (matched bool, err error) {
	members, err := t.membersFor(ctx, g.Rows)
	if err != nil {
		return false, err
	}
	g.found = map[string]bool{}
	content := func(ctx context.Context, _ *vfs.Reading) vfs.Parts {
		return func(yield func(vfs.Part, error) bool) {
			for _, m := range t.openAll(ctx, members) {
				if !g.yieldFile(ctx, m, yield) {
					return
				}
			}
		}
	}
	err = (&vfs.File{Content: content, Space: t.space}).Stream(ctx, w)
	return g.matched.Load(), cmp.Or(err, g.unknownColumn())
}

func (g *Grep) unknownColumn() error {
	for _, name := range g.Columns {
		if !g.found[name] && g.lastSeen != nil {
			return fault.Invalid.New("there is no column %s; the nearest is %s",
				name, schema.Nearest(name, g.lastSeen.Names().List))
		}
	}
	return nil
}

// chosen returns the columns that are named, or that lie below a group that is.
func (g *Grep) chosen(s *schema.Schema) []*schema.Column {
	if g.Columns == nil {
		return s.Columns
	}
	g.lastSeen = s
	return slices.DeleteFunc(slices.Clone(s.Columns), func(c *schema.Column) bool {
		isNamed := false
		for _, name := range g.Columns {
			if name == c.Label() || strings.HasPrefix(c.DottedPath()+".", name+".") {
				g.found[name] = true
				isNamed = true
			}
		}
		return !isNamed
	})
}

// grepFile is the search of one file.
type grepFile struct {
	*Grep
	openedMember
	query  *search.Query
	failed atomic.Bool  // the file can no longer be read, which has been said
	users  atomic.Int32 // the parts that have not ended, and the goroutine that lists them
}

// yieldFile reports whether to go on.
func (g *Grep) yieldFile(ctx context.Context, m openedMember, yield func(vfs.Part, error) bool) bool {
	f := &grepFile{Grep: g, openedMember: m}
	if m.err != nil {
		f.trouble(m.err)
		return true
	}
	columns := g.chosen(m.file.Schema)
	parts := f.lineParts(ctx, columns)
	if g.Rows {
		parts = f.recordParts(columns)
	}
	f.users.Add(1)
	defer f.leave(ctx)
	for part := range parts {
		f.users.Add(1)
		if !yield(f.guarded(part), nil) {
			return false
		}
	}
	return true
}

func (f *grepFile) trouble(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.Trouble(fmt.Errorf("%s: %w", f.Location, err))
}

// leave has the last user test that the file has not been changed unseen, and free what it holds.
func (f *grepFile) leave(ctx context.Context) {
	if f.users.Add(-1) > 0 {
		return
	}
	if err := f.file.Source.Confirm(ctx); err != nil && ctx.Err() == nil {
		f.fail(err)
	}
	f.file.Release()
}

func (f *grepFile) fail(err error) {
	if !f.failed.Swap(true) {
		f.trouble(err)
	}
}

// guarded lets the search go on to other files when this one has changed or cannot be reached.
func (f *grepFile) guarded(part vfs.Part) vfs.Part {
	return func(ctx context.Context, r *vfs.Reading, dst []byte, from vfs.Position) ([]byte, vfs.Position, error) {
		out := dst
		next := vfs.End
		var err error
		if !f.failed.Load() {
			out, next, err = part(ctx, r, dst, from)
		}
		if errors.Is(err, cache.ErrNoRoom) || ctx.Err() != nil {
			return nil, vfs.End, cmp.Or(err, ctx.Err())
		}
		if err != nil {
			f.fail(err)
			out = dst
			next = vfs.End
		}
		if next == vfs.End {
			f.leave(ctx)
		}
		return out, next, nil
	}
}

// lineParts are streamed once, so each can keep its own position.
func (f *grepFile) lineParts(ctx context.Context, columns []*schema.Column) iter.Seq[vfs.Part] {
	f.query = search.NewQuery(f.file, columns, f.Settings)
	return func(yield func(vfs.Part) bool) {
		for task := range f.query.Tasks(ctx, 0, len(f.file.RowGroups)) {
			part := &grepLines{grepFile: f, task: task}
			if !yield(part.write) {
				return
			}
		}
	}
}

type grepLines struct {
	*grepFile
	task search.Task
}

// write changes nothing unless it succeeds, as it is called again if the cache had no room.
func (l *grepLines) write(
	ctx context.Context,
	r *vfs.Reading,
	dst []byte,
	_ vfs.Position,
) ([]byte, vfs.Position, error) {
	task := l.task
	out := report.GrepLines{
		GrepStyle: l.GrepStyle,
		Pattern:   l.Pattern,
		Folder:    l.Path,
		Out:       dst,
		Limit:     vfs.SegmentSize,
	}
	if err := task.Run(ctx, &r.Hold, &out); err != nil {
		return nil, vfs.End, err
	}
	l.task = task
	for _, err := range out.Damage {
		l.trouble(err)
	}
	if out.Matched {
		l.matched.Store(true)
	}
	if task.Done() {
		return out.Out, vfs.End, nil
	}
	return out.Out, vfs.Position{}, nil
}
