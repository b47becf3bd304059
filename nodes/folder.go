package nodes

import (
	"context"
	_ "embed" // the README file
	"slices"

	"pqfs/decode/dataset"
	"pqfs/decode/source"
	"pqfs/nodes/vfs"
)

//go:embed readme/dataset.txt
var datasetReadme []byte

// folder mirrors a folder, and adds the names of datasetTable. Each member is opened only when it is entered.
func (t *Tree) folder(listing dataset.Listing, folder *source.Folder) vfs.Dir {
	place := listing.Place
	names := make([]string, len(folder.Entries))
	used := make(map[string]int, len(names))
	for i, entry := range folder.Entries {
		names[i] = freeName(entry.Name(), used) // a store allows an object and a prefix of one name
		used[names[i]] = i
	}
	members := vfs.Named(names, func(i int) vfs.Node {
		entry := folder.Entries[i]
		return t.newSourceFolder(entry, place.Below(entry, names[i]))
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
	return t.withDead(vfs.Plus{Dir: &vfs.Open{Dir: members, Other: lookup}, Extra: ours}, listing)
}

// withDead lets a table's dead files, and the folders that have only such, open by name.
func (t *Tree) withDead(dir vfs.Dir, listing dataset.Listing) vfs.Dir {
	if len(listing.Dead) == 0 {
		return dir
	}
	lookup := func(_ context.Context, name string) (vfs.Node, error) {
		i, found := dataset.FindEntry(listing.Dead, name)
		if !found {
			return nil, vfs.ErrNotFound
		}
		entry := listing.Dead[i]
		return t.newSourceFolder(entry, listing.Place.Below(entry, name)), nil
	}
	return &vfs.Open{Dir: dir, Other: lookup}
}
