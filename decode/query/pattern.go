package query

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// anyCharacter stands for _ among a pattern's characters. Bytes that are not UTF-8 take the numbers
// below it, so that each counts as one character and equals only itself.
const anyCharacter rune = -1

// pattern is what follows like or ilike, cut into stretches at each %. It is safe to share.
//
// The first stretch must start a value, and the last must end it. Taking each of the others where it
// first occurs leaves the most room for the rest, so no choice is ever undone, and one pass will do.
type pattern struct {
	stretches []stretch
	foldsCase bool
	hasEscape bool
}

// stretch is a part of a pattern without %, and so of a fixed number of characters.
type stretch struct {
	characters []rune
	start      []byte // the bytes before the first _
	isPlain    bool   // it is matched by comparing bytes: start is all of it, and case counts

	// For a search: which places of the stretch each character fits, as a bit for each.
	asciiFits [utf8.RuneSelf][]uint64
	otherFits map[rune][]uint64
	anyFits   []uint64
}

// newPattern takes an escape of one character, or none. It fails if the text ends in that.
func newPattern(text, escape string, foldsCase bool) (_ *pattern, ok bool) {
	p := &pattern{foldsCase: foldsCase, hasEscape: escape != ""}
	s := stretch{start: []byte{}, isPlain: !foldsCase}
	for rest := []byte(text); len(rest) > 0; {
		isEscaped := p.hasEscape && bytes.HasPrefix(rest, []byte(escape))
		if isEscaped {
			rest = rest[len(escape):]
		}
		if len(rest) == 0 {
			return nil, false
		}
		r, size := p.first(rest)
		switch {
		case r == '%' && !isEscaped:
			p.stretches = append(p.stretches, s)
			s = stretch{start: []byte{}, isPlain: !foldsCase}
		case r == '_' && !isEscaped:
			s.characters = append(s.characters, anyCharacter)
			s.isPlain = false
		default:
			s.characters = append(s.characters, r)
			if s.isPlain {
				s.start = append(s.start, rest[:size]...)
			}
		}
		rest = rest[size:]
	}
	p.stretches = append(p.stretches, s)
	for i := 1; i < len(p.stretches)-1; i++ {
		p.stretches[i].prepareSearch()
	}
	return p, true
}

func (s *stretch) prepareSearch() {
	s.anyFits = make([]uint64, (len(s.characters)+63)/64)
	for place, r := range s.characters {
		if r == anyCharacter {
			s.anyFits[place/64] |= 1 << (place % 64)
		}
	}
	s.otherFits = map[rune][]uint64{}
	for place, r := range s.characters {
		if s.otherFits[r] == nil {
			s.otherFits[r] = slices.Clone(s.anyFits)
		}
		s.otherFits[r][place/64] |= 1 << (place % 64)
	}
	for r := range s.asciiFits {
		s.asciiFits[r] = s.otherFits[rune(r)]
	}
}

func (s *stretch) fits(r rune) (places []uint64) {
	if r >= 0 && r < utf8.RuneSelf {
		places = s.asciiFits[r]
	} else {
		places = s.otherFits[r]
	}
	if places == nil {
		return s.anyFits
	}
	return places
}

// first and last return a value's character at one end, as the pattern compares it.
func (p *pattern) first(value []byte) (rune, int) {
	r, size := utf8.DecodeRune(value)
	return p.compared(r, size, value[0]), size
}

func (p *pattern) last(value []byte) (rune, int) {
	r, size := utf8.DecodeLastRune(value)
	return p.compared(r, size, value[len(value)-1]), size
}

func (p *pattern) compared(r rune, size int, onlyByte byte) rune {
	switch {
	case r == utf8.RuneError && size == 1:
		return anyCharacter - rune(onlyByte)
	case p.foldsCase:
		return unicode.ToLower(r)
	}
	return r
}

func (p *pattern) matches(value []byte) bool {
	rest, found := p.cutStart(value, &p.stretches[0])
	last := len(p.stretches) - 1
	if !found || last == 0 {
		return found && len(rest) == 0
	}
	rest, found = p.cutEnd(rest, &p.stretches[last])
	for i := 1; i < last && found; i++ {
		rest, found = p.cutThrough(rest, &p.stretches[i])
	}
	return found
}

func (p *pattern) cutStart(value []byte, s *stretch) (rest []byte, found bool) {
	if s.isPlain {
		return bytes.CutPrefix(value, s.start)
	}
	for _, wanted := range s.characters {
		if len(value) == 0 {
			return nil, false
		}
		r, size := p.first(value)
		if r != wanted && wanted != anyCharacter {
			return nil, false
		}
		value = value[size:]
	}
	return value, true
}

func (p *pattern) cutEnd(value []byte, s *stretch) (rest []byte, found bool) {
	if s.isPlain {
		return bytes.CutSuffix(value, s.start)
	}
	for _, wanted := range slices.Backward(s.characters) {
		if len(value) == 0 {
			return nil, false
		}
		r, size := p.last(value)
		if r != wanted && wanted != anyCharacter {
			return nil, false
		}
		value = value[:len(value)-size]
	}
	return value, true
}

// cutThrough returns what follows a stretch's first occurrence. It is the shift-and search: bit n of
// matched says that the last n+1 characters read are the stretch's first.
func (p *pattern) cutThrough(value []byte, s *stretch) (rest []byte, found bool) {
	if s.isPlain || len(s.characters) == 0 {
		_, rest, found = bytes.Cut(value, s.start)
		return rest, found
	}
	var room [4]uint64 // spares an allocation up to 256 characters
	matched := append(room[:0], make([]uint64, len(s.anyFits))...)
	whole := uint64(1) << ((len(s.characters) - 1) % 64)
	for len(value) > 0 {
		r, size := p.first(value)
		value = value[size:]
		carry := uint64(1)
		for i, places := range s.fits(r) {
			shifted := matched[i]<<1 | carry
			carry = matched[i] >> 63
			matched[i] = shifted & places
		}
		if matched[len(matched)-1]&whole != 0 {
			return value, true
		}
	}
	return nil, false
}

// isPrefix reports whether the pattern asks only how a value starts, as 'ab%' does.
func (p *pattern) isPrefix() bool {
	return len(p.stretches) == 2 && p.stretches[0].isPlain && len(p.stretches[1].characters) == 0
}

// sets returns, for skipping, sets that hold all the values which match, and all those which do not.
// none is the empty set in the column's order, which must be that of bytes.
func (p *pattern) sets(none Set) (mayMatch, mayDiffer Set) {
	start := p.stretches[0].start
	mayMatch = none
	if len(p.stretches) == 1 && p.stretches[0].isPlain {
		mayMatch.cuts = []cut{{value: start}, {value: start, after: true}}
		return mayMatch, mayMatch.complement()
	}
	mayMatch = none.complement()
	if len(start) > 0 {
		mayMatch.cuts = []cut{{value: start}}
	}
	// The least value past all that start so has one more in the last byte that can be raised.
	past := slices.Clone(start)
	for bytes.HasSuffix(past, []byte{0xFF}) {
		past = past[:len(past)-1]
	}
	if len(past) > 0 {
		past[len(past)-1]++
		mayMatch.cuts = append(mayMatch.cuts, cut{value: past})
	}
	if p.isPrefix() {
		return mayMatch, mayMatch.complement()
	}
	return mayMatch, none.complement()
}
