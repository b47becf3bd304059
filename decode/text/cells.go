package text

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
	"unsafe"

	"pqfs/decode/base/buffer"
	"pqfs/decode/format/encoding"
	"pqfs/decode/value"
)

// Cells is a run of spelt values, each followed by a line feed. Data is therefore a CSV column. Cell i is
// Data[Bounds[i] : Bounds[i+1]-1]. Call Reset before the first use.
type Cells struct {
	Data   []byte
	Bounds []uint32
}

// Reset forgets all cells. New ones are appended to data.
func (c *Cells) Reset(data []byte) {
	c.Data = data
	c.Bounds = append(c.Bounds[:0], uint32(len(data)))
}

// Len is the number of cells.
func (c *Cells) Len() int { return len(c.Bounds) - 1 }

// At returns cell i.
func (c *Cells) At(i int) []byte { return c.Data[c.Bounds[i] : c.Bounds[i+1]-1] }

// End makes a cell of what has been appended to Data since the last one.
func (c *Cells) End() {
	c.Data = append(c.Data, '\n')
	c.Bounds = append(c.Bounds, uint32(len(c.Data)))
}

// AddNull adds the cell for a null.
func (c *Cells) AddNull(style Style) {
	if style == JSON {
		c.Data = append(c.Data, "null"...)
	}
	c.End()
}

// Pad gives Data the spare capacity that Copy may read. Call it before c is a source of Gather.
func (c *Cells) Pad() { c.Data = slices.Grow(c.Data, buffer.Padding) }

// Reserve makes room for count cells of size bytes in all, and returns their bounds to be filled.
func (c *Cells) Reserve(count, size int) []uint32 {
	c.Data = slices.Grow(c.Data, size+buffer.Padding)
	c.Bounds = slices.Grow(c.Bounds, count)[:len(c.Bounds)+count]
	return c.Bounds[len(c.Bounds)-count:]
}

// Copy copies size bytes, and may read and write up to 32 bytes more. Values are mostly short. A call to
// memmove for each would double the time of an export, and even one that is seldom made costs the
// caller's loop its registers.
func Copy(dst, src unsafe.Pointer, size uintptr) {
	for done := uintptr(0); ; {
		*(*[16]byte)(unsafe.Add(dst, done)) = *(*[16]byte)(unsafe.Add(src, done))
		*(*[16]byte)(unsafe.Add(dst, done+16)) = *(*[16]byte)(unsafe.Add(src, done+16))
		done += 32
		if done >= size {
			return
		}
	}
}

// Start is the address of a slice's first byte, for Copy.
func Start(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }

// Gather adds the cells of src at the given indices. None is longer than longest.
func (c *Cells) Gather(src *Cells, indices []int32, longest int) {
	from := src.Bounds
	// Room for the longest cell at every index saves a pass, but wastes too much if that cell is long.
	const longestAssumed = 64
	size := len(indices) * (longest + 1)
	if longest > longestAssumed {
		size = 0
		for _, i := range indices {
			size += int(from[i+1] - from[i])
		}
	}
	bounds := c.Reserve(len(indices), size)[:len(indices)]
	in := Start(src.Data)
	out := Start(c.Data)
	end := uintptr(len(c.Data))
	if longest < 16 {
		c.Data = c.Data[:gatherShort(out, in, end, from, indices, bounds)]
		return
	}
	for n, i := range indices {
		stop := from[uint32(i)+1]
		start := from[uint32(i)]
		Copy(unsafe.Add(out, end), unsafe.Add(in, start), uintptr(stop-start))
		end += uintptr(stop - start)
		bounds[n] = uint32(end)
	}
	c.Data = c.Data[:end]
}

// gatherShort is Gather's loop for cells that fit one 16-byte move with their line feed. It makes no call,
// so that all its variables stay in registers.
//
//go:noinline
func gatherShort(out, in unsafe.Pointer, end uintptr, from []uint32, indices []int32, bounds []uint32) uintptr {
	bounds = bounds[:len(indices)]
	for n, i := range indices {
		stop := from[uint(uint32(i))+1]
		start := from[uint32(i)]
		*(*[16]byte)(unsafe.Add(out, end)) = *(*[16]byte)(unsafe.Add(in, start))
		end += uintptr(stop - start)
		bounds[n] = uint32(end)
	}
	return end
}

// AddRun adds so many cells of src, from the first on.
func (c *Cells) AddRun(src *Cells, first, count int) {
	from := src.Bounds[first : first+count+1]
	shift := uint32(len(c.Data)) - from[0]
	c.Data = append(c.Data, src.Data[from[0]:from[count]]...)
	for _, end := range from[1:] {
		c.Bounds = append(c.Bounds, end+shift)
	}
}

// Repeat replaces all cells with so many of one text.
func (c *Cells) Repeat(cell string, count int) {
	c.Reset(c.Data[:0])
	bounds := c.Reserve(count, count*(len(cell)+1))
	data := c.Data
	for i := range bounds {
		data = append(append(data, cell...), '\n')
		bounds[i] = uint32(len(data))
	}
	c.Data = data
}

// Longest is the length of the longest cell.
func (c *Cells) Longest() int {
	longest := uint32(1)
	for i := range c.Len() {
		longest = max(longest, c.Bounds[i+1]-c.Bounds[i])
	}
	return int(longest - 1)
}

// AddCells adds a cell for each value.
func (f Format) AddCells(c *Cells, v *encoding.Values, style Style) error {
	switch {
	case style == Raw:
		c.addVerbatim(v, false)
	case f.bulk != nil:
		f.bulk(f, c, v, style)
	case f.class == literal, f.class <= token && style != JSON:
		c.addSpelt(v, f.spell, false)
	case f.class == token:
		c.addSpelt(v, f.spell, true)
	case f.class == utf8Text || f.class == anyBytes:
		return f.addStrings(c, v, style)
	default:
		return f.addEach(c, v, style)
	}
	return nil
}

func (c *Cells) addSpelt(v *encoding.Values, spell func(dst, raw []byte) []byte, quoted bool) {
	const usualSize = 32 // it holds any timestamp
	bounds := c.Reserve(v.Len, usualSize*v.Len)
	data := c.Data
	for i := range bounds {
		if quoted {
			data = append(spell(append(data, '"'), v.At(i)), '"', '\n')
		} else {
			data = append(spell(data, v.At(i)), '\n')
		}
		bounds[i] = uint32(len(data))
	}
	c.Data = data
}

func (f Format) addEach(c *Cells, v *encoding.Values, style Style) (err error) {
	for i := 0; i < v.Len && err == nil; i++ {
		c.Data, err = f.Append(c.Data, v.At(i), style)
		c.End()
	}
	return err
}

// addStrings copies a block of strings as they are, and then checks the whole block at once.
// Only a block that turns out to need quotes or escapes is done again, value by value.
func (f Format) addStrings(c *Cells, v *encoding.Values, style Style) error {
	const blockSize, blocksToSitOut = 128, 15
	// In a column where most blocks fail, trying is wasted. sitOut is how many blocks are still to go
	// untried, and falls below zero while tries succeed.
	sitOut := 0
	for from := 0; from < v.Len; from += blockSize {
		block := v.Slice(from, min(from+blockSize, v.Len))
		sitOut--
		if sitOut < 0 {
			start := len(c.Data)
			cells := len(c.Bounds)
			shortest := c.addVerbatim(&block, style == JSON)
			// In CSV an empty string needs quotes, or it would read as a null.
			if (shortest > 0 || style == JSON) && f.standsAsItIs(c.Data[start:], block.Len, style) {
				continue
			}
			c.Data = c.Data[:start]
			c.Bounds = c.Bounds[:cells]
			if sitOut == -1 { // no try has succeeded since the last failure, or the start
				sitOut = blocksToSitOut
			} else {
				sitOut = 0
			}
		}
		if err := f.addEach(c, &block, style); err != nil {
			return err
		}
	}
	return nil
}

// addVerbatim adds each value as it is, perhaps between quotes. It returns 0 if any is empty, and else 1.
// The opening quote is always stored, and the value overwrites it if it is not wanted.
func (c *Cells) addVerbatim(v *encoding.Values, quoted bool) (shortest int) {
	var quote uintptr
	if quoted {
		quote = 1
	}
	if cap(v.Data)-len(v.Data) < buffer.Padding {
		v.Data = slices.Grow(v.Data, buffer.Padding)
	}
	bounds := c.Reserve(v.Len, v.Size()+3*v.Len)
	out := Start(c.Data)
	end := uintptr(len(c.Data))
	shortest = 1
	for i := range bounds {
		value := v.At(i)
		*(*byte)(unsafe.Add(out, end)) = '"'
		Copy(unsafe.Add(out, end+quote), Start(value), uintptr(len(value)))
		end += uintptr(len(value)) + 2*quote + 1
		if quoted {
			*(*byte)(unsafe.Add(out, end-2)) = '"'
		}
		*(*byte)(unsafe.Add(out, end-1)) = '\n'
		bounds[i] = uint32(end)
		shortest = min(shortest, len(value))
	}
	c.Data = c.Data[:end]
	return shortest
}

// standsAsItIs reports whether count cells from addVerbatim need nothing more. Each cell brings one line
// feed, and in JSON two quotes, so any more of those are within values.
func (f Format) standsAsItIs(cells []byte, count int, style Style) bool {
	switch {
	case f.class == anyBytes && (containsAny(cells, "\\\x7F") || controls(cells) != count):
		return false
	case style == JSON:
		return bytes.Count(cells, []byte{'"'}) == 2*count && !containsAny(cells, `\`) && controls(cells) == count &&
			utf8.Valid(cells)
	case containsAny(cells, ",\"\r") || bytes.Count(cells, []byte{'\n'}) != count:
		return false
	}
	return style == CSV && f.class == utf8Text || value.IsText(cells)
}

// controls counts the bytes below a space.
func controls(text []byte) (count int) {
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		// Adding 0x60 sets a byte's high bit if it is a space or above. The bytes that stay clear are
		// counted.
		count += bits.OnesCount64(^(word&^highBits + 0x60*lowBits | word) & highBits)
	}
	for _, b := range text {
		if b < ' ' {
			count++
		}
	}
	return count
}
