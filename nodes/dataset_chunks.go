package nodes

import (
	"context"
	"slices"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset"
	"pqfs/decode/file"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

func (v *datasetView) chunksCSV() vfs.Node {
	return v.heavy(func(context.Context, *vfs.Reading) vfs.Parts {
		parts := func(yield func(vfs.Part, error) bool) {
			// A part has as many files as a remote store is asked for at once.
			for members := range slices.Chunk(v.Parts(), parallel.Requests) {
				if !yield(memberRange{v, members}.write, nil) {
					return
				}
			}
		}
		return vfs.Headed([]byte(report.DatasetChunksHeader), parts)
	})
}

// memberRange is a part of a dataset's chunks.csv.
type memberRange struct {
	view    *datasetView
	members []dataset.Member
}

// write is a vfs.Part. A position's Page is the number of files that are done, and its Entry that of the
// next file's chunks.
func (r memberRange) write(
	ctx context.Context, _ *vfs.Reading, dst []byte, from vfs.Position,
) ([]byte, vfs.Position, error) {
	lines := chunkWriter{out: dst, start: len(dst), next: int(from.Entry)}
	members := r.members[from.Page:]
	if from.Entry > 0 { // the file has more than a segment of lines, so the next ones may not be needed yet
		members = members[:1]
	}
	done := from.Page
	for _, o := range r.view.tree.openAll(ctx, members) {
		if err := endsPass(ctx, o.err); err != nil {
			return dst, vfs.End, err
		}
		if o.err != nil {
			lines.out = report.UnreadableChunksLine(lines.out, r.view.pathOf(o.Member), o.err)
		} else {
			isWhole := lines.addFile(compare.Part{File: o.file, Path: o.Path})
			if !isWhole {
				break
			}
		}
		lines.next = 0
		done++
		if len(lines.out)-lines.start >= vfs.SegmentSize {
			break
		}
	}
	if done == len(r.members) {
		return lines.out, vfs.End, nil
	}
	return lines.out, vfs.Position{Page: done, Entry: int64(lines.next)}, nil
}

// chunkWriter makes one segment.
type chunkWriter struct {
	out   []byte
	start int // of the segment in out
	next  int // the current file's first chunk without a line
	namer compare.Namer
}

// addFile frees the file, and reports whether all its lines are written. Each segment parses the footer
// again, so a large footer makes them larger.
func (w *chunkWriter) addFile(p compare.Part) (whole bool) {
	const footerPerText = 8 // the most bytes of footer that are parsed for one byte of lines
	defer p.Release()
	full := len(w.out) + max(vfs.SegmentSize, len(p.Trailer.Stored)/footerPerText)
	names := w.namer.Names(p.Schema)
	var c file.Chunk
	for ; w.next < len(p.RowGroups)*len(names); w.next++ {
		if len(w.out) >= full {
			return false
		}
		p.ParseChunk(&c, w.next/len(names), w.next%len(names))
		w.out = report.DatasetChunkLine(w.out, p.Path, names[c.Column.Index], &c)
	}
	return true
}
