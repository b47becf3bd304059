package nodes

import "pqfs/nodes/vfs"

var datasetReportsTable = vfs.Table[*datasetView]{}

func (v *datasetView) reports() vfs.Node { return datasetReportsTable.Of(v) }
