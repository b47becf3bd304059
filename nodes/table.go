package nodes

import (
	"context"

	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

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
