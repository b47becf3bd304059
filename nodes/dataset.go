package nodes

import (
	"context"
	"slices"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset"
	"pqfs/decode/source"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

// datasetView is the files below a folder at one time, which answer as one file does. Looking a name up in
// it reads nothing: only a file's content does. It is safe to share.
type datasetView struct {
	*dataset.Dataset
	tree  *Tree
	place dataset.Place
	space *cache.Space
}

func (t *Tree) newDatasetView(place dataset.Place, found *dataset.Dataset) *datasetView {
	return &datasetView{Dataset: found, tree: t, place: place, space: t.cache.NewSpace()}
}

// datasetTable has the unlisted names of every dataset folder.
var datasetTable = vfs.Table[*datasetView]{
	{Name: "files.csv", Make: (*datasetView).filesCSV},
	{Name: "reports", Make: (*datasetView).reports},
	{Name: "rows", Make: func(v *datasetView) vfs.Node { return datasetQuery{datasetView: v}.rows() }},
	{Name: "where", Make: func(v *datasetView) vfs.Node { return datasetQuery{datasetView: v}.where() }},
	{Name: "select", Make: (*datasetView).selections},
}

// heavy is a file that is made only for a reader who asks for it.
func (v *datasetView) heavy(content vfs.Content) *vfs.File {
	return &vfs.File{Content: content, Space: v.space}
}

func (v *datasetView) filesCSV() vfs.Node {
	return v.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
		lines := make([][]byte, len(v.Members)+1)
		lines[0] = []byte(report.FilesHeader)
		err := parallel.Each(len(v.Members), source.Workers(v.place.Location), func(i int) error {
			f, size, err := v.tree.openMember(ctx, v.Members[i])
			lines[i+1] = report.FileLine(nil, v.Members[i].Path, size, f, err)
			return ctx.Err()
		})
		return slices.Concat(lines...), err
	}))
}
