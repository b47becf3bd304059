package text

import (
	"encoding/binary"
	"math"

	"pqfs/decode/format/encoding"
	"pqfs/decode/value"
)

// Integers and doubles are most of what files hold. A loop of their own takes half the time of a call
// through a Format for each. It leaves all but the usual values to that Format.

func addIntegers(f Format, c *Cells, v *encoding.Values, _ Style) {
	const usualSize = 9
	bounds := c.Reserve(v.Len, usualSize*v.Len)
	data := c.Data
	stored := v.Data
	for i := range bounds {
		raw := stored[:v.Width]
		stored = stored[v.Width:]
		if n := value.Unsigned(raw); n < 1e8 { // the sign bit is clear, so a signed type reads the same
			word, size := shortUint(eightDigits(n))
			data = appendWord(data, word, size)
		} else {
			data = f.spell(data, raw)
		}
		data = append(data, '\n')
		bounds[i] = uint32(len(data))
	}
	c.Data = data
}

func addDoubles(f Format, c *Cells, v *encoding.Values, style Style) {
	const usualSize = len("-0.12345678901234567\n")
	bounds := c.Reserve(v.Len, usualSize*v.Len)
	data := c.Data
	stored := v.Data
	for i := range bounds {
		raw := stored[:8]
		stored = stored[8:]
		if x := math.Float64frombits(binary.LittleEndian.Uint64(raw)); isPlain(x, 1<<53) {
			var room *plainRoom
			data, room = roomAfter(data)
			data = data[:len(data)+putDouble(room, x)]
		} else {
			data, _ = f.Append(data, raw, style) // only a geometry can fail
		}
		data = append(data, '\n')
		bounds[i] = uint32(len(data))
	}
	c.Data = data
}
