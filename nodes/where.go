package nodes

import (
	"context"
	_ "embed" // the README file
	"math"
	"strings"

	"pqfs/decode/base/cache"
	"pqfs/decode/file"
	"pqfs/decode/query"
	"pqfs/decode/text"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

//go:embed readme/where.txt
var whereReadme []byte

var whereTable = vfs.Table[*parquet]{
	{Name: "README.txt", Make: func(p *parquet) vfs.Node { return fixed(p.Space, whereReadme) }},
}

func (p *parquet) where() vfs.Node {
	return &vfs.Open{Dir: whereTable.Of(p), Other: func(_ context.Context, name string) (vfs.Node, error) {
		if strings.HasPrefix(name, ".") &&
			!strings.ContainsAny(name, " =<>") { // tools look for .git and the like everywhere
			return nil, vfs.ErrNotFound
		}
		parsed, err := query.Parse(name)
		if err != nil {
			return nil, err
		}
		expr, err := parsed.Bind(p.Schema)
		if err != nil {
			return nil, err
		}
		return filterTable.Of(&filtered{parquet: p, name: name, expr: expr, key: cache.NewKind().Key()}), nil
	}}
}

// filtered is where/EXPR.
type filtered struct {
	*parquet
	name string
	expr query.Expr
	key  cache.Key // of the rows that are left
}

var filterTable = vfs.Table[*filtered]{
	{Name: "plan.txt", Make: func(f *filtered) vfs.Node {
		return f.plan(func(p *report.Plan) ([]byte, error) { return p.Text(), nil })
	}},
	{Name: "plan.json", Make: func(f *filtered) vfs.Node {
		return f.plan(func(p *report.Plan) ([]byte, error) { return report.JSON(p) })
	}},
	{Name: "rowgroups", Make: (*filtered).groupsLeft},
	{Name: "rows.csv", Unlisted: true, Make: func(f *filtered) vfs.Node { return f.matches(text.CSV) }},
	{Name: "rows.jsonl", Unlisted: true, Make: func(f *filtered) vfs.Node { return f.matches(text.JSON) }},
}

// rowsLeft returns the rows that statistics cannot rule out. Without a filter, that is all.
func (f *filtered) rowsLeft(ctx context.Context, hold *cache.Hold) (query.Spans, error) {
	if f == nil {
		return query.Spans{{From: 0, To: math.MaxInt64}}, nil
	}
	left, pin, err := cache.Get(
		ctx,
		f.Space,
		f.key,
		func() (query.Spans, error) { return query.RowsLeft(ctx, f.File, f.expr) },
	)
	hold.Keep(f.key, &pin)
	return left, err
}

func (f *filtered) plan(render func(*report.Plan) ([]byte, error)) vfs.Node {
	return f.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
		plan, err := query.NewPlan(ctx, f.File, f.expr)
		if err != nil {
			return nil, err
		}
		return render(report.NewPlan(f.File, f.name, plan))
	}))
}

func (f *filtered) matches(style text.Style) vfs.Node {
	return f.rowsFile(style, query.Span{To: f.Rows()}, f)
}

func (f *filtered) groupsLeft() vfs.Node {
	return vfs.Subset(func(ctx context.Context) (int, func(int) vfs.Node, error) {
		left, err := f.rowsLeft(ctx, nil)
		return len(f.RowGroups), func(i int) vfs.Node {
			if f.RowsIn(i) == 0 || !left.Meets(f.FirstRow(i), f.FirstRow(i+1)) {
				return nil
			}
			return groupTable.Of(group{parquet: f.parquet, index: i, filter: f})
		}, err
	})
}

// shownPages returns a test for the row group's pages: whether the filter, if there is one, leaves them.
func (g group) shownPages(ctx context.Context) (func(*file.Page) bool, error) {
	if g.filter == nil {
		return func(*file.Page) bool { return true }, nil
	}
	left, err := g.filter.rowsLeft(ctx, nil)
	return func(p *file.Page) bool { return left.MeetPage(p, g.FirstRow(g.index)) }, err
}

func (c chunk) pagesLeft() vfs.Node {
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
		return count, func(k int) vfs.Node {
			// All pages have been found, so this waits for nothing and cannot fail.
			if located, _ := stored.Locate(context.WithoutCancel(ctx), k); !isShown(located) {
				return nil
			}
			return pageTable.Of(page{c, k})
		}, err
	})
}
