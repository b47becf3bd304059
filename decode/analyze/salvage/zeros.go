package salvage

import (
	"bytes"
	"slices"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
)

// A failed disk or transfer leaves blocks of zeros. Inside a page without a checksum they may still
// decode, to values that the file never had.

// hasZeroBlock reports whether a page's stored body has more zeros in a row than its kind should.
func hasZeroBlock(p *Page, body []byte) bool {
	// A codec, a dictionary and the encoding of indices all store a repeat only once.
	const (
		unlikely              = 32
		unlikelyInPlainValues = 128
	)
	var zeros [unlikelyInPlainValues]byte
	if p.Encoding == meta.DeltaBinaryPacked { // zeros fill up its last block
		body = bytes.TrimRight(body, "\x00")
	}
	isCompressed := file.Compressed(&p.PageHeader, p.Codec.Value)
	if isCompressed || p.Type == meta.DictionaryPage || p.Encoding.UsesDictionary() {
		return bytes.Contains(body, zeros[:unlikely])
	}
	return bytes.Contains(body, zeros[:])
}

// withoutZeroed drops the row groups that have a page with a block of zeros, unless such pages are
// usual in its column.
func (r *Result) withoutZeroed(groups []foundGroup, columns int) []foundGroup {
	all := make([]int, columns)
	zeroed := make([]int, columns)
	for _, g := range groups {
		for column, pages := range g.chunks {
			all[column] += len(pages)
			for _, p := range pages {
				if p.hasZeros {
					zeroed[column]++
				}
			}
		}
	}
	return slices.DeleteFunc(groups, func(g foundGroup) bool {
		before := len(r.Zeroed)
		for column, pages := range g.chunks {
			for _, p := range pages {
				if p.hasZeros && !zerosAreUsual(zeroed[column], all[column]) {
					r.Zeroed = append(r.Zeroed, Stretch{p.Offset, p.Size})
				}
			}
		}
		return len(r.Zeroed) > before
	})
}

// zerosAreUsual tells a column of mostly zeros from a few blocks of damage.
func zerosAreUsual(zeroed, pages int) bool {
	const fewestUsual = 4 // in a short column, one stretch of damage could reach most pages
	return zeroed >= fewestUsual && 2*zeroed > pages
}
