package nodes

import (
	"context"

	"pqfs/decode/cache"
	"pqfs/decode/fault"
	"pqfs/decode/file"
	"pqfs/decode/salvage"
	"pqfs/decode/source"
	"pqfs/nodes/describe"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

// recoverFile returns a nil file if there is no schema to rebuild a footer with.
func (t *Tree) recoverFile(ctx context.Context, object source.Object, space *cache.Space) (*salvage.Result, *file.File, error) {
	result, err := salvage.Recover(ctx, object, t.like)
	if err != nil || result.Trailer == nil {
		return result, nil, err
	}
	f, err := file.New(object, *result.Trailer, space, &t.files)
	return result, f, err
}

func (t *Tree) salvageMember(ctx context.Context, m member) (*file.File, error) {
	object, err := m.object(ctx)
	if err != nil {
		return nil, err
	}
	_, f, err := t.recoverFile(ctx, object, t.cache.NewSpace())
	if f == nil && err == nil {
		err = fault.Unsupported.New("salvaged pages cannot be checked without --like")
	}
	return f, err
}

func (t *Tree) loadSalvaged(ctx context.Context, o *opened, object source.Object) error {
	result, f, err := t.recoverFile(ctx, object, o.space)
	if err != nil {
		return err
	}
	dir := vfs.Plus{Dir: vfs.Named(nil, nil), Extra: []vfs.Entry{{Name: "salvage.txt", Node: fixed(o.space, report.Salvage(result))}}}
	if len(result.Unassigned) > 0 {
		dir.Extra = append(dir.Extra, vfs.Entry{Name: "pages", Node: &vfs.Indexed{At: vfs.Below(len(result.Unassigned), func(k int) vfs.Node {
			return looseTable.Of(loose{result.Unassigned[k], object, o.space, t})
		})}})
	}
	if f != nil {
		dir.Dir = rootTable.Of(t.newParquet(f))
	}
	o.Dir, o.weight = dir, int64(300*len(result.Unassigned))
	return nil
}

// loose is a salvaged page whose column is not known.
type loose struct {
	*salvage.Page
	object source.Object
	space  *cache.Space
	tree   *Tree
}

var looseTable = vfs.Table[loose]{
	{Name: "metadata.json", Make: func(l loose) vfs.Node { return fixed(l.space, describe.LoosePage(nil, &l.Page.Page, l.Codec)) }},
	{Name: "raw.bin", Unlisted: true, Make: func(l loose) vfs.Node { return &vfs.File{Content: vfs.Large(l.raw), Space: l.space} }},
	{Name: "data.bin", Unlisted: true, If: loose.expands, Make: func(l loose) vfs.Node { return &vfs.File{Content: vfs.Large(l.data), Space: l.space} }},
}

func (l loose) expands(context.Context) (bool, error) {
	return l.Codec.Set || l.CompressedSize == l.UncompressedSize, nil
}

func (l loose) raw(ctx context.Context) ([]byte, error) {
	stored := make([]byte, l.Size)
	return stored, l.object.ReadAt(ctx, stored, l.Offset)
}

func (l loose) data(ctx context.Context) ([]byte, error) {
	stored, err := l.raw(ctx)
	if err != nil {
		return nil, err
	}
	l.tree.files.Decompressed.Add(1)
	return file.Expand(nil, &l.PageHeader, l.Codec.Value, stored[l.HeaderSize:])
}
