package salvage

import (
	"context"
	"fmt"
	"slices"

	"pqfs/decode/file"
	"pqfs/decode/format/schema"
	"pqfs/decode/source"
)

// Whole is a file within the object that has its own footer.
type Whole struct {
	Stretch
	*file.File
}

// findWholeFiles takes the files that follow each other from the object's start, and those that
// lead up to its end. One that stands anywhere else may be a value in a page.
func (r *Result) findWholeFiles(ctx context.Context, object source.Object, open Opener) error {
	var found []file.Embedded
	for end := object.Size(); end > 0; {
		e, err := file.LastEmbedded(ctx, object, 0, end)
		if err != nil {
			return err
		}
		if e.Length == object.Size() { // the user does not trust its footer
			break
		}
		if e.Length > 0 {
			found = append(found, e)
		}
		end = e.Offset
	}
	slices.Reverse(found)

	start := int64(0)
	end := object.Size()
	leading := 0
	trailing := len(found)
	for leading < trailing && found[leading].Offset == start {
		start = found[leading].End()
		leading++
	}
	for trailing > leading && found[trailing-1].End() == end {
		trailing--
		end = found[trailing].Offset
	}
	r.Scanned = Stretch{Offset: start, Length: end - start}
	for _, e := range slices.Concat(found[:leading], found[trailing:]) {
		f, err := open(ctx, source.Section(object, e.Offset, e.Length))
		if err != nil {
			return fmt.Errorf("the whole file at offset %d: %w", e.Offset, err)
		}
		r.Files = append(r.Files, Whole{Stretch(e), f})
	}
	return nil
}

func (r *Result) filesEnd() int64 {
	if len(r.Files) == 0 {
		return 0
	}
	return r.Files[len(r.Files)-1].End()
}

// filesAreLike reports whether the whole files can be read as one table with a schema.
func (r *Result) filesAreLike(like *file.File) bool {
	for _, whole := range r.Files {
		if !sameFields(whole.Schema.Root, like.Schema.Root) {
			return false
		}
	}
	return true
}

func sameFields(a, b *schema.Node) bool {
	return slices.EqualFunc(a.Children, b.Children, func(a, b *schema.Node) bool {
		if a.Column != nil && b.Column != nil {
			return a.Name == b.Name && a.Repetition == b.Repetition && a.Column.Type == b.Column.Type
		}
		return a.Declaration(a.Name) == b.Declaration(b.Name) && sameFields(a, b)
	})
}
