package record

import (
	"slices"
	"unsafe"

	"pqfs/decode/base/buffer"
	"pqfs/decode/text"
)

// joiner turns columns of cells into lines.
type joiner struct {
	prefixes [][]byte // for JSON: what precedes each field
	isObject bool     // a line is in braces
	fixed    int      // the bytes of a line that are in no cell
}

func newJoiner(names []string, style text.Style) (j joiner) {
	if style != text.JSON {
		return j
	}
	j.prefixes = make([][]byte, len(names))
	j.isObject = true
	j.fixed = len("{}\n")
	for i, name := range names {
		j.prefixes[i] = slices.Grow(jsonPrefix(i, name), buffer.Padding)
		j.fixed += len(j.prefixes[i])
	}
	return j
}

// ofFields returns the joiner for a band, whose lines are the part of j's that has the fields from from to to.
func (j joiner) ofFields(from, to int) (part joiner) {
	if j.prefixes == nil {
		return part
	}
	part.prefixes = j.prefixes[from:to]
	for _, prefix := range part.prefixes {
		part.fixed += len(prefix)
	}
	return part
}

// ofBands returns the joiner that makes j's lines from those of its bands, which have the prefixes already.
func (j joiner) ofBands() joiner {
	if !j.isObject {
		return j
	}
	return joiner{isObject: true, fixed: len("{}\n")}
}

// strip is one field's cells, laid out for the inner loops.
type strip struct {
	data, prefix unsafe.Pointer
	bounds       []uint32
	prefixSize   uintptr
}

// noPrefix is empty, and may be the source of a text.Copy.
var noPrefix = make([]byte, 0, buffer.Padding)

// size is at least that of the lines.
func (j joiner) size(fields []*text.Cells, rows int) int {
	size := rows * (j.fixed + 1)
	for _, cells := range fields {
		size += len(cells.Data)
	}
	return size
}

// join adds a cell to lines for each row.
func (j joiner) join(lines *text.Cells, fields []*text.Cells, rows int) {
	strips := make([]strip, len(fields))
	for i, cells := range fields {
		cells.Pad()
		prefix := noPrefix
		if j.prefixes != nil {
			prefix = j.prefixes[i]
		}
		strips[i] = strip{
			data:       text.Start(cells.Data),
			bounds:     cells.Bounds[:rows+1],
			prefix:     text.Start(prefix),
			prefixSize: uintptr(len(prefix)),
		}
	}
	ends := lines.Reserve(rows, j.size(fields, rows))
	out := text.Start(lines.Data)
	end := uintptr(len(lines.Data))
	if j.isObject || j.prefixes != nil {
		end = joinJSON(out, end, strips, ends, j.isObject)
	} else {
		end = joinCSV(out, end, strips, ends)
	}
	lines.Data = lines.Data[:end]
}

// joinCSV copies each cell with its line feed, and turns all but a row's last into commas.
func joinCSV(out unsafe.Pointer, end uintptr, strips []strip, ends []uint32) uintptr {
	for row := range ends {
		if len(strips) == 0 { // there is no cell whose last byte could become the line feed
			end++
		}
		for i := range strips {
			s := &strips[i]
			stop := s.bounds[row+1]
			start := s.bounds[row]
			text.Copy(unsafe.Add(out, end), unsafe.Add(s.data, start), uintptr(stop-start))
			end += uintptr(stop - start)
			*(*byte)(unsafe.Add(out, end-1)) = ','
		}
		*(*byte)(unsafe.Add(out, end-1)) = '\n'
		ends[row] = uint32(end)
	}
	return end
}

func joinJSON(out unsafe.Pointer, end uintptr, strips []strip, ends []uint32, isObject bool) uintptr {
	for row := range ends {
		if isObject {
			*(*byte)(unsafe.Add(out, end)) = '{'
			end++
		}
		for i := range strips {
			s := &strips[i]
			text.Copy(unsafe.Add(out, end), s.prefix, s.prefixSize)
			end += s.prefixSize
			stop := s.bounds[row+1]
			start := s.bounds[row]
			text.Copy(unsafe.Add(out, end), unsafe.Add(s.data, start), uintptr(stop-start-1))
			end += uintptr(stop - start - 1)
		}
		if isObject {
			*(*byte)(unsafe.Add(out, end)) = '}'
			end++
		}
		*(*byte)(unsafe.Add(out, end)) = '\n'
		end++
		ends[row] = uint32(end)
	}
	return end
}
