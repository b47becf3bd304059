package salvage

import (
	"context"
	"encoding/binary"
	"sort"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/source"
)

// Repair is a sound file that is made of the source's own bytes and a new footer. It holds only where those
// bytes are, and reads them when it is read. It is safe to share.
type Repair struct {
	object  source.Object
	pieces  []piece
	trailer []byte // all that follows the pieces
}

// piece is a stretch of the source, and its place in the repaired file.
type piece struct {
	Stretch
	at int64
}

const magic = "PAR1"

// NewRepair returns a file of the row groups of recovered, which is the file that the result's trailer describes.
func (r *Result) NewRepair(ctx context.Context, recovered *file.File) (*Repair, error) {
	if !recovered.Trailer.Rebuilt { // it is whole, and only has other bytes round it
		return &Repair{object: recovered.Source, pieces: []piece{{Stretch: Stretch{Length: recovered.Source.Size()}}}}, nil
	}
	repair := &Repair{object: recovered.Source}
	footer := meta.NewFooter{
		Version:   r.Like.Version,
		Schema:    r.Like.Footer.Schema,
		KeyValues: r.KeyValues(),
		CreatedBy: r.Like.CreatedBy, // readers must know whose quirks the pages have
	}
	for group := range recovered.RowGroups {
		if recovered.RowsIn(group) == 0 { // it is partial
			continue
		}
		added := meta.NewRowGroup{Rows: recovered.RowsIn(group)}
		for column := range recovered.Schema.Columns {
			chunk, err := repair.addChunk(ctx, recovered.NewChunk(group, column))
			if err != nil {
				return nil, err
			}
			added.Chunks = append(added.Chunks, chunk)
		}
		footer.RowGroups = append(footer.RowGroups, added)
	}
	encoded := footer.Encode()
	repair.trailer = append(binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded))), magic...)
	return repair, nil
}

// addChunk goes by a chunk's pages, as some writers' sizes are false.
func (r *Repair) addChunk(ctx context.Context, c *file.Chunk) (meta.NewChunk, error) {
	chunk := emptyChunk(c.Column)
	chunk.Codec = c.Codec
	pages, err := c.AllPages(ctx)
	if err != nil {
		return chunk, err
	}
	for _, p := range pages {
		if p.Err != nil {
			return chunk, p.Err
		}
		addPage(&chunk, p, r.piecesEnd())
		r.add(Stretch{p.Offset, p.Size})
	}
	return chunk, nil
}

func (r *Repair) add(s Stretch) {
	if n := len(r.pieces); n > 0 && r.pieces[n-1].End() == s.Offset {
		r.pieces[n-1].Length += s.Length
		return
	}
	r.pieces = append(r.pieces, piece{Stretch: s, at: r.piecesEnd()})
}

func (r *Repair) piecesEnd() int64 {
	if len(r.pieces) == 0 {
		return file.MagicSize
	}
	last := r.pieces[len(r.pieces)-1]
	return last.at + last.Length
}

// Size is that of the repaired file.
func (r *Repair) Size() int64 { return r.piecesEnd() + int64(len(r.trailer)) }

// ReadAt fills p, which must lie within the repaired file.
func (r *Repair) ReadAt(ctx context.Context, p []byte, offset int64) error {
	for len(p) > 0 {
		n, err := r.readSome(ctx, p, offset)
		if err != nil {
			return err
		}
		p = p[n:]
		offset += n
	}
	return nil
}

// readSome reads no further than the end of the magic, the piece or the trailer that offset lies in.
func (r *Repair) readSome(ctx context.Context, p []byte, offset int64) (int64, error) {
	i := sort.Search(len(r.pieces), func(i int) bool { return r.pieces[i].at+r.pieces[i].Length > offset })
	switch {
	case offset < file.MagicSize && r.trailer != nil:
		return int64(copy(p, magic[offset:])), nil
	case i == len(r.pieces):
		return int64(copy(p, r.trailer[offset-r.piecesEnd():])), nil
	}
	within := offset - r.pieces[i].at
	size := min(int64(len(p)), r.pieces[i].Length-within)
	return size, r.object.ReadAt(ctx, p[:size], r.pieces[i].Offset+within)
}
