// Package salvage finds the pages of a file without its footer, and rebuilds a footer for those
// whose column is certain. It would sooner lose a row than give one that the file did not have.
//
// There are four steps. Whole files at the object's start and end are set aside (whole.go). The rest is
// scanned for page headers (scan.go), and each page is tried as each kind of column of a known schema
// (fit.go). Runs of pages are cut into chunks wherever only one cut is possible (groups.go, assign.go), with
// more evidence where several are (evidence.go). Last, a footer is written for those chunks (footer.go), so
// that the rest of pqfs reads them as any file. A Repair makes a file of its own from them.
package salvage

import (
	"context"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/source"
)

// Result is what could be recovered.
type Result struct {
	// Files are the whole files that the object starts or ends with, if it is not just one.
	Files []Whole
	// Scanned is the rest of the object, in which pages were looked for.
	Scanned Stretch

	Found      int     // whole pages in Scanned
	Unassigned []*Page // whose column is not known
	Damage     []Stretch
	Tail       Stretch // after the last whole page
	Codecs     []meta.Codec
	Exhausted  bool // the search gave up before the end

	// These are set only if there is a schema: a sibling's, or that of the whole files.
	Like      *file.File // whose schema it is
	Trailer   *file.Trailer
	Groups    []Group
	Zeroed    []Stretch // pages that seem to hold a block of zeros, whose row groups are left out
	Evidence  Evidence  // what it took, beyond the format's rules, to tell the chunks apart
	Ambiguous bool      // some pages could be cut into chunks in more than one way
	Misfit    bool      // the schema is not that of the pages
}

// Stretch is a run of the object's bytes.
type Stretch struct{ Offset, Length int64 }

// End is the offset after it.
func (s Stretch) End() int64 { return s.Offset + s.Length }

// Group is a row group found by its pages. One that is not whole comes last, and counts as having no rows.
type Group struct {
	Stretch
	Rows  int64
	Pages int
	Whole bool
}

// Opener opens a whole file by its footer.
type Opener func(context.Context, source.Object) (*file.File, error)

// Recover scans an object. Like is a file with the same schema, or nil.
func Recover(ctx context.Context, object source.Object, like *file.File, open Opener) (*Result, error) {
	if err := rememberEnd(ctx, object); err != nil {
		return nil, err
	}
	r := &Result{}
	if err := r.findWholeFiles(ctx, object, open); err != nil {
		return nil, err
	}
	if like == nil && len(r.Files) > 0 {
		like = r.Files[0].File
	}
	s := newScanner(source.Section(object, 0, r.Scanned.End()), like)
	if err := s.run(ctx, r.Scanned.Offset); err != nil {
		return nil, err
	}
	if len(s.pages) == 0 && len(r.Files) == 0 {
		return nil, fault.Corrupt.New(
			"nothing to salvage: no whole page was found; it may be encrypted, or not Parquet",
		)
	}
	r.Found = len(s.pages)
	r.Unassigned = s.pages
	r.Damage = s.damage
	r.Tail = s.tail
	r.Exhausted = s.budget <= 0
	for _, p := range s.pages {
		if p.Codec.Set && !slices.Contains(r.Codecs, p.Codec.Value) {
			r.Codecs = append(r.Codecs, p.Codec.Value)
		}
	}
	if like != nil && len(like.Schema.Columns) > 0 && r.filesAreLike(like) {
		r.Like = like
		groups, err := r.assign(ctx, s)
		if err != nil {
			return nil, err
		}
		r.rebuild(object, groups)
	}
	return r, nil
}

// rememberEnd has the object keep its last bytes, by which it can tell later that it has changed.
// A sound file's footer serves for that.
func rememberEnd(ctx context.Context, object source.Object) error {
	const witnessSize = 64 << 10
	end := make([]byte, min(object.Size(), witnessSize))
	offset := object.Size() - int64(len(end))
	if err := object.ReadAt(ctx, end, offset); err != nil {
		return err
	}
	object.Remember(offset, end)
	return nil
}
