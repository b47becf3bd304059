package record

import (
	"context"
	"errors"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/text"
)

// A piece of a table with thousands of columns has few rows. Each piece would visit every page again, and
// a page of each column may be more than the cache holds. So such a table is cut into bands of
// neighbouring fields, and a band's text is made for many pieces at once: a tile. A row is then joined
// from a line of each band.

const (
	// bandFields is few enough for a band's cells to stay in the processor's cache until they are joined.
	bandFields = 64
	// fewestBandFields is the width from which a table is cut into bands.
	fewestBandFields = 8 * bandFields
	// largestTile bounds a tile's estimated text.
	largestTile = 4 << 20
	// longLine is the size of a row from which a piece has too few to repay its visit to every page: a few
	// hundred.
	longLine = 32 << 10
)

// band writes some neighbouring fields as a part of each line.
type band struct {
	*Writer
	tileKind cache.Kind
}

// newBands cuts a wide table's fields into bands.
func (w *Writer) newBands(fields []Field) (bands []band) {
	for from := 0; from < len(fields); from += bandFields {
		to := min(from+bandFields, len(fields))
		b := band{Writer: NewFieldWriter(w.file, w.style, fields[from:to]), tileKind: cache.NewKind()}
		b.joiner = w.joiner.ofFields(from, to)
		bands = append(bands, b)
	}
	return bands
}

// IsWide reports whether the table is cut into bands.
func (w *Writer) IsWide() bool { return len(w.fields) >= fewestBandFields }

// needsTiles reports whether pieces that are made from the pages would be slow.
func (w *Writer) needsTiles(group int) bool {
	return w.RowSize(group) > longLine || !w.PagesFit(group)
}

// tiling is how one row group's bands are cut into tiles.
type tiling struct {
	rows       int64 // of each tile but the last
	mostPerRow int64 // the text that the tiles of all bands may have for each row
	rowSize    int64 // the estimate of that text
}

// tilingOf cuts a row group into as few equal tiles as let one of every band be held.
func (w *Writer) tilingOf(group int) tiling {
	room := w.file.Space.Budget() + cache.WorkRoom/2 // the other half is for the pieces
	rowSize := w.RowSize(group)
	mostRows := max(min(room, largestTile*int64(len(w.bands())))/rowSize, 1)
	all := max(w.file.RowsIn(group), 1)
	tiles := (all-1)/mostRows + 1
	rows := (all-1)/tiles + 1
	return tiling{rows: rows, mostPerRow: room / rows, rowSize: rowSize}
}

// tilingFor reports whether some rows are to be taken from tiles, and how those are cut.
func (p *piece) tilingFor(rows column.Rows) (cut tiling, usesTiles bool) {
	// Rows that are picked are too few to repay a tile. So are those without a hold, which no other piece follows.
	if rows.Picked != nil || p.hold == nil || !p.needsTiles(p.group) {
		return cut, false
	}
	cut = p.tilingOf(p.group)
	return cut, cut.rows > int64(rows.Len())
}

// tile has a band's line for each of some rows. It has none if they are too long to be held.
type tile struct{ text.Cells }

func (t *tile) Weight() int64 { return int64(cap(t.Data) + 4*cap(t.Bounds)) }
func (t *tile) Recycle()      { buffer.Free(t.Data) }

// allBands makes a cell for each band and row.
func (p *piece) allBands(ctx context.Context, rows column.Rows, pace Pace) error {
	bands := p.bands()
	p.cells = p.cells[:len(bands)]
	cut, usesTiles := p.tilingFor(rows)
	return p.each(len(bands), pace, func(i int) (err error) {
		lines := &p.nested[i]
		p.cells[i] = lines
		lines.Reset(lines.Data[:0])
		rest := rows
		if usesTiles {
			rest, err = bands[i].addFromTiles(ctx, lines, p.group, rows, cut, p.hold)
		}
		if err == nil && rest.Len() > 0 {
			err = bands[i].addLines(ctx, lines, p.group, rest, p.hold)
		}
		if err != nil {
			return err
		}
		return p.grow(ctx, int64(len(lines.Data)))
	})
}

// addFromTiles adds the lines of a run of rows, and returns those that it has no tile for.
func (b band) addFromTiles(
	ctx context.Context, lines *text.Cells, group int, rows column.Rows, cut tiling, hold *cache.Hold,
) (rest column.Rows, err error) {
	for rows.Len() > 0 {
		number := rows.From / cut.rows
		covered := column.Rows{From: number * cut.rows, To: min((number+1)*cut.rows, b.file.RowsIn(group))}
		t, pin, err := b.file.Space.Get(ctx, b.tileKind.Key(group, int(number)), func() (*tile, error) {
			share := cut.mostPerRow * b.RowSize(group) / cut.rowSize // this band's, of each row's text
			return b.makeTile(ctx, group, covered, share*int64(covered.Len()))
		})
		if err != nil {
			return rows, err
		}
		count := 0 // the rows that the tile has
		if t.Data != nil {
			count = int(min(rows.To, covered.To) - rows.From)
			lines.AddRun(&t.Cells, int(rows.From-covered.From), count)
		}
		hold.Keep(b.tileKind.Key(), &pin)
		if count == 0 {
			break
		}
		_, rows = rows.Split(count)
	}
	return rows, nil
}

// makeTile returns an empty tile if the lines would take more than mostBytes. It does so too if a row cannot be
// read, so that the others still can.
func (b band) makeTile(ctx context.Context, group int, rows column.Rows, mostBytes int64) (*tile, error) {
	p := b.newPiece(group, nil)
	defer p.close()
	err := p.allFields(ctx, rows, Forward)
	if fault.Passing(err) && !errors.Is(err, errLargePiece) {
		return nil, err
	}
	t := &tile{}
	if err != nil {
		return t, nil //nolint:nilerr // addLines meets it again
	}
	if size := b.joiner.size(p.cells, rows.Len()); int64(size) <= mostBytes {
		t.Reset(buffer.Get(size)[:0])
		b.joiner.join(&t.Cells, p.cells, rows.Len())
	}
	return t, nil
}

// addLines makes the lines of some rows from their pages.
func (b band) addLines(ctx context.Context, lines *text.Cells, group int, rows column.Rows, hold *cache.Hold) error {
	p := b.newPiece(group, hold)
	defer p.close()
	if err := p.allFields(ctx, rows, Forward); err != nil {
		return err
	}
	b.joiner.join(lines, p.cells, rows.Len())
	return nil
}
