package nodes

import (
	"context"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/analyze/layout"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

var datasetReportsTable = vfs.Table[*datasetView]{
	{Name: "summary.txt", Make: ofDataset((*datasetView).summaryText)},
	{Name: "columns.txt", Make: ofDataset((*datasetView).columnsText)},
	{Name: "schemas.txt", Make: ofDataset((*datasetView).schemasText)},
	{Name: "chunks.csv", Make: (*datasetView).chunksCSV},
	{Name: "findings.txt", Make: ofDataset((*datasetView).findingsText)},
	{Name: "findings.json", Make: ofDataset((*datasetView).findingsJSON)},
	{Name: "table.txt", Make: (*datasetView).tableText, If: (*datasetView).isTable},
	{Name: "tuning.txt", Unlisted: true, Make: ofDataset((*datasetView).tuningText)},
	{Name: "tuning.json", Unlisted: true, Make: ofDataset((*datasetView).tuningJSON)},
	{Name: "profile.txt", Unlisted: true, Make: ofDataset((*datasetView).profileText)},
}

func (v *datasetView) reports() vfs.Node { return datasetReportsTable.Of(v) }

// ofDataset is a report that is made in one go, when it is read.
func ofDataset(render func(*datasetView, context.Context) ([]byte, error)) func(*datasetView) vfs.Node {
	return func(v *datasetView) vfs.Node {
		return v.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) { return render(v, ctx) }))
	}
}

func (v *datasetView) summaryText(ctx context.Context) ([]byte, error) {
	var summary compare.Summary
	coverage, err := v.eachPart(ctx, summary.Add)
	if err != nil {
		return nil, err
	}
	return report.Summary(&summary, coverage), nil
}

// columnsText goes by the footers alone: walking the page headers would read most of each small file.
func (v *datasetView) columnsText(ctx context.Context) ([]byte, error) {
	var sizes layout.Sizes
	var namer compare.Namer
	coverage, err := v.eachPart(ctx, func(p compare.Part) error {
		sizes.AddFooter(p.File, namer.Names(p.Schema))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return report.DatasetColumns(&sizes, coverage), nil
}

func (v *datasetView) schemasText(ctx context.Context) ([]byte, error) {
	census, err := v.census(ctx)
	if err != nil {
		return nil, err
	}
	return report.Schemas(&census.Schemas, census.Coverage), nil
}

func (v *datasetView) isTable(context.Context) (bool, error) { return v.Table != nil, nil }

func (v *datasetView) tableText() vfs.Node {
	return v.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
		stock, err := v.TakeStock(ctx)
		if err != nil {
			return nil, err
		}
		return report.Table(v.Dataset, stock), nil
	}))
}
