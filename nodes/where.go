package nodes

import (
	"context"
	_ "embed" // the README file
	"strconv"
	"strings"
	"sync/atomic"

	"pqfs/decode/column"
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
		if strings.HasPrefix(name, ".") && !strings.ContainsAny(name, " =<>") { // tools look for .git and the like everywhere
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
		return filterTable.Of(&filtered{parquet: p, name: name, expr: expr}), nil
	}}
}

// filtered is where/EXPR.
type filtered struct {
	*parquet
	name     string
	expr     query.Expr
	verdicts once[[]*query.Verdict]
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

func (f *filtered) judge(ctx context.Context) ([]*query.Verdict, error) {
	return f.verdicts.get(func() ([]*query.Verdict, error) { return query.JudgeAll(ctx, f.File, f.expr) })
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
	return f.heavy(func(ctx context.Context) vfs.Parts {
		verdicts, err := f.judge(ctx)
		if err != nil {
			return vfs.Failed(err)
		}
		return f.exportMatches(style, verdicts...)
	})
}

// exportMatches writes the matching ones of the rows that some verdicts leave.
func (f *filtered) exportMatches(style text.Style, verdicts ...*query.Verdict) vfs.Parts {
	return f.export(style, &query.Matcher{File: f.File, Expr: f.expr}, func(yield func(int, column.Rows) bool) {
		for _, v := range verdicts {
			for _, span := range v.Rows {
				if !yield(v.Group, column.Rows{From: span.From, To: span.To}) {
					return
				}
			}
		}
	})
}

// narrowed is a row group under where/EXPR.
type narrowed struct {
	filter *filtered
	*query.Verdict
}

func (f *filtered) groupsLeft() vfs.Node {
	return &survivors{find: func(ctx context.Context) (entries []vfs.Entry, err error) {
		verdicts, err := f.judge(ctx)
		for i := 0; err == nil && i < len(verdicts); i++ {
			if verdicts[i].SkippedBy == query.Kept {
				g := group{parquet: f.parquet, index: i, left: &narrowed{f, verdicts[i]}}
				entries = append(entries, vfs.Entry{Name: strconv.Itoa(i), Node: groupTable.Of(g)})
			}
		}
		return entries, err
	}}
}

func (c chunk) pagesLeft() vfs.Node {
	return &survivors{find: func(ctx context.Context) (entries []vfs.Entry, err error) {
		stored, err := c.open(ctx)
		if err != nil {
			return nil, err
		}
		pages, err := c.left.Pages(ctx, stored)
		for _, p := range pages {
			entries = append(entries, vfs.Entry{Name: strconv.Itoa(p.Index), Node: pageTable.Of(page{c, p.Index})})
		}
		return entries, err
	}}
}

// survivors is a folder of some row groups or pages, under their real numbers.
type survivors struct {
	find  func(context.Context) ([]vfs.Entry, error)
	found once[*vfs.Indexed]
}

func (s *survivors) dir(ctx context.Context) (*vfs.Indexed, error) {
	return s.found.get(func() (*vfs.Indexed, error) {
		entries, err := s.find(ctx)
		names := make([]string, len(entries))
		for i, e := range entries {
			names[i] = e.Name
		}
		return vfs.Named(names, func(i int) vfs.Node { return entries[i].Node }), err
	})
}

func (s *survivors) List(ctx context.Context, from int) vfs.Entries {
	dir, err := s.dir(ctx)
	if err != nil {
		return vfs.NoEntries(err)
	}
	return dir.List(ctx, from)
}

func (s *survivors) Lookup(ctx context.Context, name string) (vfs.Node, error) {
	dir, err := s.dir(ctx)
	if err != nil {
		return nil, err
	}
	return dir.Lookup(ctx, name)
}

// once keeps the first result that is no error. Callers who race each compute their own, so that
// none waits on another's context.
type once[T any] struct{ value atomic.Pointer[T] }

func (o *once[T]) get(compute func() (T, error)) (T, error) {
	if o.value.Load() == nil {
		value, err := compute()
		if err != nil {
			return value, err
		}
		o.value.CompareAndSwap(nil, &value)
	}
	return *o.value.Load(), nil
}
