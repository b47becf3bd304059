package nodes

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pqfs/decode/analyze/salvage"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/dataset"
	"pqfs/decode/file"
	"pqfs/decode/source"
	"pqfs/nodes/describe"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

// recoverFile returns a nil file if there is no one schema to rebuild a footer with.
func (t *Tree) recoverFile(
	ctx context.Context, object source.Object, space *cache.Space,
) (*salvage.Result, *file.File, error) {
	open := func(ctx context.Context, whole source.Object) (*file.File, error) {
		f, _, err := file.Open(ctx, whole, t.cache.NewSpace(), &t.files)
		return f, err
	}
	result, err := salvage.Recover(ctx, object, t.like, open)
	switch {
	case err != nil || result.Trailer == nil:
		return result, nil, err
	case !result.Trailer.Rebuilt:
		return result, result.Files[0].File, nil
	}
	f, err := file.New(object, *result.Trailer, space, &t.files)
	return result, f, err
}

func (t *Tree) salvageMember(ctx context.Context, m dataset.Member) (*file.File, error) {
	object, err := m.Object(ctx)
	if err != nil {
		return nil, err
	}
	result, f, err := t.recoverFile(ctx, object, t.cache.NewSpace())
	if f == nil && err == nil {
		err = whyNoRows(result)
	}
	return f, err
}

// salvaged is the root of a file under --salvage.
type salvaged struct {
	*salvage.Result
	object source.Object
	space  *cache.Space
	tree   *Tree
}

func (t *Tree) loadSalvaged(ctx context.Context, o *opened, object source.Object) error {
	result, f, err := t.recoverFile(ctx, object, o.space)
	if err != nil {
		return err
	}
	s := salvaged{Result: result, object: object, space: o.space, tree: t}
	dir := vfs.Plus{
		Dir: s.asFile(f),
		Extra: []vfs.Entry{
			{Name: "salvage.txt", Node: fixed(o.space, report.Salvage(result))},
			{Name: "salvaged.parquet", Node: s.repairedFile(f), Unlisted: true},
		},
	}
	rootIsOnlyFile := len(result.Files) == 1 && f == result.Files[0].File
	if len(result.Files) > 0 && !rootIsOnlyFile {
		files := &vfs.Indexed{At: vfs.Below(len(result.Files), s.wholeFile)}
		dir.Extra = append(dir.Extra, vfs.Entry{Name: "files", Node: files})
	}
	if len(result.Unassigned) > 0 {
		pages := &vfs.Indexed{At: vfs.Below(len(result.Unassigned), s.loosePage)}
		dir.Extra = append(dir.Extra, vfs.Entry{Name: "pages", Node: pages})
	}
	o.Dir = dir
	o.weight = int64(entryWeight * len(result.Unassigned))
	return nil
}

// asFile is the usual tree of what has been recovered. Where that is no row, it says so: a header
// alone would pass for an empty table.
func (s salvaged) asFile(f *file.File) vfs.Dir {
	if f == nil {
		return &vfs.Open{Dir: vfs.Named(nil, nil), Other: func(_ context.Context, name string) (vfs.Node, error) {
			if rootTable.Has(name) {
				return nil, whyNoRows(s.Result)
			}
			return nil, vfs.ErrNotFound
		}}
	}
	p := s.tree.newParquet(f)
	p.noRows = s.lacksRows(f)
	return rootTable.Of(p)
}

// lacksRows returns why no row was recovered, unless some were or the source is whole files without any.
func (s salvaged) lacksRows(f *file.File) error {
	if f == nil || f.Rows() == 0 && (s.Found > 0 || len(s.Files) == 0) {
		return whyNoRows(s.Result)
	}
	return nil
}

// repairedFile is salvaged.parquet.
func (s salvaged) repairedFile(f *file.File) *vfs.File {
	content := func(ctx context.Context, _ *vfs.Reading) vfs.Parts {
		if err := s.lacksRows(f); err != nil {
			return vfs.Failed(err)
		}
		repair, err := s.NewRepair(ctx, f)
		if err != nil {
			return vfs.Failed(err)
		}
		return partsOf(repair)
	}
	return &vfs.File{Content: content, Space: s.space, Source: s.object}
}

// partsOf cuts a repaired file into parts of one segment each.
func partsOf(repair *salvage.Repair) vfs.Parts {
	return func(yield func(vfs.Part, error) bool) {
		for offset := int64(0); offset < repair.Size(); offset += vfs.SegmentSize {
			size := int(min(repair.Size()-offset, vfs.SegmentSize))
			part := func(ctx context.Context, _ *vfs.Reading, dst []byte, _ vfs.Position) ([]byte, vfs.Position, error) {
				out := slices.Grow(dst, size)[:len(dst)+size]
				return out, vfs.End, repair.ReadAt(ctx, out[len(dst):], offset)
			}
			if !yield(part, nil) {
				return
			}
		}
	}
}

func whyNoRows(r *salvage.Result) error {
	switch {
	case r.Trailer == nil && len(r.Files) > 0:
		return fault.Unsupported.New(
			"its whole files differ in schema or are encrypted, so they make no one table; each is under files/",
		)
	case r.Trailer == nil:
		return fault.Unsupported.New(
			"pages carry no names or types: give --like FILE, a sound file with the same schema",
		)
	}
	var places []string
	if placed := r.Found - len(r.Unassigned); placed > 0 {
		places = append(places, fmt.Sprintf("%d under rowgroups/0/columns/", placed))
	}
	if len(r.Unassigned) > 0 {
		places = append(places, fmt.Sprintf("%d under pages/", len(r.Unassigned)))
	}
	return fault.Corrupt.New("no whole row was recovered; the pages that survive are %s, and salvage.txt says why",
		strings.Join(places, " and "))
}

func (s salvaged) wholeFile(i int) vfs.Node { return rootTable.Of(s.tree.newParquet(s.Files[i].File)) }

func (s salvaged) loosePage(k int) vfs.Node {
	return looseTable.Of(loosePageFolder{Page: s.Unassigned[k], object: s.object, space: s.space, tree: s.tree})
}

// loosePageFolder is a salvaged page whose column is not known.
type loosePageFolder struct {
	*salvage.Page
	object source.Object
	space  *cache.Space
	tree   *Tree
}

var looseTable = vfs.Table[loosePageFolder]{
	{Name: "metadata.json", Make: loosePageFolder.metadata},
	{Name: "raw.bin", Unlisted: true, Make: loosePageFolder.rawFile},
	{Name: "data.bin", Unlisted: true, If: loosePageFolder.expands, Make: loosePageFolder.dataFile},
}

func (l loosePageFolder) metadata() vfs.Node {
	return fixed(l.space, describe.LoosePage(nil, &l.Page.Page, l.Codec))
}

func (l loosePageFolder) rawFile() vfs.Node {
	return &vfs.File{Content: vfs.Large(l.raw), Space: l.space}
}

func (l loosePageFolder) dataFile() vfs.Node {
	return &vfs.File{Content: vfs.Large(l.data), Space: l.space}
}

// expands reports whether the page can be decompressed: its codec has been found, or it needs none.
func (l loosePageFolder) expands(context.Context) (bool, error) {
	return l.Codec.Set || l.CompressedSize == l.UncompressedSize, nil
}

func (l loosePageFolder) raw(ctx context.Context) ([]byte, error) {
	stored := make([]byte, l.Size)
	return stored, l.object.ReadAt(ctx, stored, l.Offset)
}

func (l loosePageFolder) data(ctx context.Context) ([]byte, error) {
	stored, err := l.raw(ctx)
	if err != nil {
		return nil, err
	}
	l.tree.files.Decompressed.Add(1)
	return file.Expand(nil, &l.PageHeader, l.Codec.Value, stored[l.HeaderSize:])
}
