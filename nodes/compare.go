package nodes

import (
	"context"

	"pqfs/decode/analyze/compare"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

func (p *parquet) summaryText() vfs.Node {
	return p.heavy(vfs.Large(func(context.Context) ([]byte, error) {
		var s compare.Summary
		if err := s.Add(p.File); err != nil {
			return nil, err
		}
		return report.Summary(&s), nil
	}))
}
