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
	fixed    int      // the bytes of a line that are in no cell
}

func newJoiner(names []string, style text.Style) (j joiner) {
	if style != text.JSON {
		return j
	}
	j.prefixes = make([][]byte, len(names))
	j.fixed = len("{}\n")
	for i, name := range names {
		j.prefixes[i] = slices.Grow(jsonPrefix(i, name), buffer.Padding)
		j.fixed += len(j.prefixes[i])
	}
	return j
}

// strip is one field's cells, laid out for the inner loops.
type strip struct {
	data, prefix unsafe.Pointer
	bounds       []uint32
	prefixSize   uintptr
}

func (j joiner) join(dst []byte, fields []*text.Cells, rows int) []byte {
	strips := make([]strip, len(fields))
	size := rows * (j.fixed + 1)
	for i, cells := range fields {
		cells.Pad()
		strips[i] = strip{data: text.Start(cells.Data), bounds: cells.Bounds[:rows+1]}
		size += len(cells.Data)
		if j.prefixes != nil {
			strips[i].prefix = text.Start(j.prefixes[i])
			strips[i].prefixSize = uintptr(len(j.prefixes[i]))
		}
	}
	dst = slices.Grow(dst, size+buffer.Padding)
	if j.prefixes != nil {
		return dst[:joinJSON(text.Start(dst), uintptr(len(dst)), strips, rows)]
	}
	return dst[:joinCSV(text.Start(dst), uintptr(len(dst)), strips, rows)]
}

// joinCSV copies each cell with its line feed, and turns all but a row's last into commas.
func joinCSV(out unsafe.Pointer, end uintptr, strips []strip, rows int) uintptr {
	for row := range rows {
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
	}
	return end
}

func joinJSON(out unsafe.Pointer, end uintptr, strips []strip, rows int) uintptr {
	for row := range rows {
		*(*byte)(unsafe.Add(out, end)) = '{'
		end++
		for i := range strips {
			s := &strips[i]
			text.Copy(unsafe.Add(out, end), s.prefix, s.prefixSize)
			end += s.prefixSize
			stop := s.bounds[row+1]
			start := s.bounds[row]
			text.Copy(unsafe.Add(out, end), unsafe.Add(s.data, start), uintptr(stop-start-1))
			end += uintptr(stop - start - 1)
		}
		*(*[2]byte)(unsafe.Add(out, end)) = [2]byte{'}', '\n'}
		end += 2
	}
	return end
}
