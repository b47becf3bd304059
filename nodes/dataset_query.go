package nodes

import (
	"cmp"
	"context"

	"pqfs/decode/base/cache"
	"pqfs/decode/query"
	"pqfs/decode/text"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

// datasetQuery is a folder at or below a dataset's rows/, where/ and select/. Its names are checked
// against the columns only when a file is read, as that takes the footers.
type datasetQuery struct {
	*datasetView
	selected   string        // as it was typed; empty for all fields
	filter     *query.Filter // nil for all rows
	filterName string
	explains   bool // the files that statistics rule out are wanted too
}

func (v *datasetView) selections() vfs.Node {
	return &vfs.Open{
		Dir: vfs.Named([]string{"README.txt"}, func(int) vfs.Node { return fixed(v.space, selectReadme) }),
		Other: func(_ context.Context, list string) (vfs.Node, error) {
			if isProbe(list) {
				return nil, vfs.ErrNotFound
			}
			return datasetSelectionTable.Of(datasetQuery{datasetView: v, selected: list}), nil
		},
	}
}

var datasetSelectionTable = vfs.Table[datasetQuery]{
	{Name: "rows", Make: datasetQuery.rows},
	{Name: "where", Make: datasetQuery.where},
}

var datasetRowsTable = vfs.Table[datasetQuery]{
	{Name: "head.csv", Make: datasetQuery.head},
	{Name: "all.csv", Unlisted: true, Make: datasetQuery.rowsCSV},
	{Name: "all.jsonl", Unlisted: true, Make: datasetQuery.rowsJSON},
}

func (q datasetQuery) rows() vfs.Node     { return datasetRowsTable.Of(q) }
func (q datasetQuery) rowsCSV() vfs.Node  { return q.rowsFile(text.CSV) }
func (q datasetQuery) rowsJSON() vfs.Node { return q.rowsFile(text.JSON) }

func (q datasetQuery) where() vfs.Node {
	return &vfs.Open{
		Dir: vfs.Named([]string{"README.txt"}, func(int) vfs.Node { return fixed(q.space, whereReadme) }),
		Other: func(_ context.Context, name string) (_ vfs.Node, err error) {
			filtered := q
			filtered.filterName = name
			filtered.filter, err = parseFilter(name)
			if err != nil {
				return nil, err
			}
			return datasetFilterTable.Of(filtered), nil
		},
	}
}

var datasetFilterTable = vfs.Table[datasetQuery]{
	{Name: "plan.txt", Make: datasetQuery.planText},
	{Name: "plan.json", Make: datasetQuery.planJSON},
	{Name: "files.csv", Unlisted: true, Make: datasetQuery.matchingFiles},
	{Name: "rows.csv", Unlisted: true, Make: datasetQuery.rowsCSV},
	{Name: "rows.jsonl", Unlisted: true, Make: datasetQuery.rowsJSON},
}

func (q datasetQuery) planText() vfs.Node {
	return q.plan(func(p *report.DatasetPlan) ([]byte, error) { return p.Text(), nil })
}

func (q datasetQuery) planJSON() vfs.Node {
	return q.plan(func(p *report.DatasetPlan) ([]byte, error) { return report.JSON(p) })
}

func (q datasetQuery) plan(render func(*report.DatasetPlan) ([]byte, error)) vfs.Node {
	q.explains = true
	return q.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
		s, err := q.newScan(ctx, text.CSV, q.Parts())
		if err != nil {
			return nil, err
		}
		plan := report.NewDatasetPlan(q.filterName, q.Parts())
		planOf := func(p *scannedPart) (*report.Plan, error) {
			if p.excluded {
				return nil, nil
			}
			expr := cmp.Or(p.expr, query.Expr(query.And{}))
			found, err := query.NewPlan(ctx, p.File, expr, p.writer.Columns())
			if err != nil {
				return nil, err
			}
			return report.NewPlan(p.File, q.filterName, found), nil
		}
		err = s.eachScanned(ctx, planOf, func(i int, p *report.Plan) bool {
			plan.Add(*s.members[i], p)
			return true
		})
		if err != nil {
			return nil, err
		}
		return render(plan)
	}))
}

// matchingFiles is where/EXPR/files.csv. It reads only the filter's columns.
func (q datasetQuery) matchingFiles() vfs.Node {
	return q.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
		s, err := q.newScan(ctx, text.CSV, q.Parts())
		if err != nil {
			return nil, err
		}
		out := []byte("path,rows\n")
		count := func(p *scannedPart) (int64, error) { return p.count(ctx) }
		err = s.eachScanned(ctx, count, func(i int, rows int64) bool {
			if rows > 0 {
				out = append(text.AppendSheetCell(out, s.members[i].Path), ',')
				out = append(text.AppendInt(out, rows), '\n')
			}
			return true
		})
		return out, err
	}))
}

func (s *rowSource) count(ctx context.Context) (count int64, err error) {
	var hold cache.Hold
	defer hold.Close()
	for run := range s.runs(query.Span{To: s.Rows()}) {
		for from := run.From; from < run.To; {
			rows, err := s.wanted(ctx, run, from, &hold)
			if err != nil {
				return 0, err
			}
			count += int64(rows.Len())
			from = s.FirstRow(run.group) + rows.To
		}
	}
	return count, nil
}
