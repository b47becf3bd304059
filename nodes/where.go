package nodes

import (
	"context"
	_ "embed" // the README file
	"math"
	"strings"

	"pqfs/decode/base/cache"
	"pqfs/decode/file"
	"pqfs/decode/query"
	"pqfs/decode/record"
	"pqfs/decode/text"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

//go:embed readme/where.txt
var whereReadme []byte

var whereTable = vfs.Table[*parquet]{
	{Name: "README.txt", Make: readme(whereReadme)},
}

// where is where/, in which any filter is the name of a folder.
func (s *selection) where() vfs.Node {
	return &vfs.Open{Dir: whereTable.Of(s.parquet), Other: s.lookupFilter}
}

func parseFilter(name string) (*query.Filter, error) {
	if isProbe(name) && !strings.ContainsAny(name, " =<>") { // the tool should not be told of a bad filter
		return nil, vfs.ErrNotFound
	}
	return query.Parse(name)
}

func (s *selection) lookupFilter(_ context.Context, name string) (vfs.Node, error) {
	parsed, err := parseFilter(name)
	if err != nil {
		return nil, err
	}
	expr, err := parsed.Bind(s.Schema)
	if err != nil {
		return nil, err
	}
	return filterTable.Of(&filterFolder{selection: s, name: name, expr: expr, key: cache.NewKind().Key()}), nil
}

// filterFolder is where/EXPR.
type filterFolder struct {
	*selection
	name string
	expr query.Expr
	key  cache.Key // of the rows that are left
}

var filterTable = vfs.Table[*filterFolder]{
	{Name: "plan.txt", Make: (*filterFolder).planText},
	{Name: "plan.json", Make: (*filterFolder).planJSON},
	{Name: "rowgroups", Make: (*filterFolder).groupsLeft},
	{Name: "rows.csv", Unlisted: true, Make: (*filterFolder).rowsCSV},
	{Name: "rows.jsonl", Unlisted: true, Make: (*filterFolder).rowsJSON},
}

func (f *filterFolder) planText() vfs.Node {
	return f.plan(func(p *report.Plan) ([]byte, error) { return p.Text(), nil })
}

func (f *filterFolder) planJSON() vfs.Node {
	return f.plan(func(p *report.Plan) ([]byte, error) { return report.JSON(p) })
}

func (f *filterFolder) rowsCSV() vfs.Node  { return f.matches(text.CSV) }
func (f *filterFolder) rowsJSON() vfs.Node { return f.matches(text.JSON) }

// rowsLeft returns the rows that statistics cannot rule out. Without a filter, that is all.
func (f *filterFolder) rowsLeft(ctx context.Context, hold *cache.Hold) (query.Spans, error) {
	if f == nil {
		return query.Spans{{From: 0, To: math.MaxInt64}}, nil
	}
	prune := func() (query.Spans, error) { return query.RowsLeft(ctx, f.File, f.expr) }
	left, pin, err := f.Space.Get(ctx, f.key, prune)
	hold.Keep(f.key, &pin)
	return left, err
}

func (f *filterFolder) plan(render func(*report.Plan) ([]byte, error)) vfs.Node {
	return f.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
		plan, err := query.NewPlan(ctx, f.File, f.expr, record.Columns(f.fields()))
		if err != nil {
			return nil, err
		}
		return render(report.NewPlan(f.File, f.name, plan))
	}))
}

func (f *filterFolder) matches(style text.Style) vfs.Node {
	return f.rowsFile(style, query.Span{To: f.Rows()}, f)
}

func (f *filterFolder) groupsLeft() vfs.Node {
	return vfs.Subset(func(ctx context.Context) (int, func(int) vfs.Node, error) {
		left, err := f.rowsLeft(ctx, nil)
		groupAt := func(i int) vfs.Node {
			if f.RowsIn(i) == 0 || !left.Meets(f.FirstRow(i), f.FirstRow(i+1)) {
				return nil
			}
			return groupTable.Of(groupFolder{parquet: f.parquet, index: i, filter: f})
		}
		return len(f.RowGroups), groupAt, err
	})
}

// shownPages returns a test for the row group's pages: whether the filter, if there is one, leaves them.
func (g groupFolder) shownPages(ctx context.Context) (func(*file.Page) bool, error) {
	if g.filter == nil {
		return func(*file.Page) bool { return true }, nil
	}
	left, err := g.filter.rowsLeft(ctx, nil)
	return func(p *file.Page) bool { return left.MeetPage(p, g.FirstRow(g.index)) }, err
}

func (c chunkFolder) pagesLeft() vfs.Node {
	return vfs.Subset(func(ctx context.Context) (int, func(int) vfs.Node, error) {
		stored, err := c.open(ctx)
		if err != nil {
			return 0, nil, err
		}
		isShown, err := c.shownPages(ctx)
		if err != nil {
			return 0, nil, err
		}
		count, err := stored.Count(ctx)
		pageAt := func(k int) vfs.Node {
			// Count has found all pages, so this waits for nothing and cannot fail.
			located, _ := stored.Locate(context.WithoutCancel(ctx), k)
			if !isShown(located) {
				return nil
			}
			return pageTable.Of(pageFolder{c, k})
		}
		return count, pageAt, err
	})
}
