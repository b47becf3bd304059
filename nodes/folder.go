package nodes

import (
	"context"
	_ "embed" // the README file
	"path"
	"slices"

	"pqfs/decode/dataset"
	"pqfs/decode/source"
	"pqfs/nodes/vfs"
)

//go:embed readme/dataset.txt
var datasetReadme []byte

// folder mirrors a folder, and adds the names of datasetTable. Each member is opened only when it is entered.
func (t *Tree) folder(place dataset.Place, folder *source.Folder) vfs.Dir {
	names := make([]string, len(folder.Entries))
	used := make(map[string]int, len(names))
	for i, entry := range folder.Entries {
		names[i] = freeName(entry.Name(), used) // a store allows an object and a prefix of one name
		used[names[i]] = i
	}
	members := vfs.Named(names, func(i int) vfs.Node {
		entry := folder.Entries[i]
		below := dataset.Place{Location: entry.Location, Root: place.Root, Path: path.Join(place.Path, names[i])}
		return t.newSourceFolder(entry, below)
	})
	var ours []vfs.Entry
	if place.Path == "" {
		ours = append(ours, vfs.Entry{Name: freeName("README.txt", used), Node: fixed(t.space, datasetReadme)})
	}
	first := len(ours)
	for _, row := range datasetTable {
		ours = append(ours, vfs.Entry{Name: freeName(row.Name, used), Unlisted: true})
	}
	current := &currentDataset{tree: t, place: place}
	lookup := func(ctx context.Context, name string) (vfs.Node, error) {
		i := slices.IndexFunc(ours[first:], func(e vfs.Entry) bool { return e.Name == name })
		if i < 0 {
			return nil, vfs.ErrNotFound
		}
		return freshDir{current: current}.Lookup(ctx, datasetTable[i].Name)
	}
	return vfs.Plus{Dir: &vfs.Open{Dir: members, Other: lookup}, Extra: ours}
}
