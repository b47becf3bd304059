package search

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// literals are texts of which every match has one. Without any, nothing is known.
type literals struct {
	texts []string
	fold  bool // they are in lower case, and so must the text be in which they are sought
}

// mostLiterals bounds the passes over a text, of which each literal takes one.
const mostLiterals = 32

// required finds the literals of a pattern. Of parts that must all match, it takes those of the one whose
// shortest literal is longest, as they leave the fewest candidates.
func required(re *syntax.Regexp, fold bool) literals {
	found := literals{fold: fold}
	switch {
	case isOptional(re):
	case re.Op == syntax.OpLiteral:
		return ofLiteral(re, fold)
	case re.Op == syntax.OpAlternate:
		for _, sub := range re.Sub {
			texts := required(sub, fold).texts
			found.texts = append(found.texts, texts...)
			if texts == nil || len(found.texts) > mostLiterals {
				return literals{}
			}
		}
	default: // each part must match
		for _, sub := range re.Sub {
			if other := required(sub, fold); other.shortest() > found.shortest() {
				found = other
			}
		}
	}
	return found
}

func ofLiteral(re *syntax.Regexp, fold bool) literals {
	whole := string(re.Rune)
	if !fold && re.Flags&syntax.FoldCase != 0 { // the parser has made it from a class such as [Aa]
		return literals{}
	}
	if fold {
		// Only ASCII is folded in the text, and K and S have forms outside it. The cut comes first, as
		// lowering makes ASCII of İ.
		isUnsafe := func(r rune) bool { return r >= utf8.RuneSelf || strings.ContainsRune("KkSs", r) }
		whole = strings.ToLower(longest(strings.FieldsFunc(whole, isUnsafe)))
	}
	if whole == "" {
		return literals{}
	}
	return literals{texts: []string{whole}, fold: fold}
}

func longest(texts []string) (best string) {
	for _, t := range texts {
		if len(t) > len(best) {
			best = t
		}
	}
	return best
}

func (l literals) shortest() int {
	if l.texts == nil {
		return 0
	}
	return len(slices.MinFunc(l.texts, func(a, b string) int { return len(a) - len(b) }))
}

// notStored matches what spelling may have added to a string: a quote, an escape such as \x1F, or the
// end of an escape that began before the literal.
var notStored = regexp.MustCompile(`(?i)^x?[0-9A-F]{1,2}|^x|"|\\(x[0-9A-F]{0,2})?`)

// unescaped returns literals of which the stored bytes of a matching string have one.
func (l literals) unescaped() literals {
	stored := literals{fold: l.fold}
	for _, t := range l.texts {
		piece := longest(notStored.Split(t, -1))
		if piece == "" {
			return literals{}
		}
		stored.texts = append(stored.texts, piece)
	}
	return stored
}

// mark sets found for the items in which a literal starts. Item i ends at end(i) in data, which is
// lowered into scratch if need be.
func (l literals) mark(found []bool, data []byte, end func(i int) int, scratch *[]byte) {
	if l.fold {
		*scratch = appendLower((*scratch)[:0], data)
		data = *scratch
	}
	for _, t := range l.texts {
		literal := []byte(t)
		for item, from := 0, 0; from < len(data); {
			distance := bytes.Index(data[from:], literal)
			if distance < 0 {
				break
			}
			for end(item) <= from+distance {
				item++
			}
			found[item] = true
			from = end(item)
		}
	}
}

// appendLower lowers ASCII eight bytes at a time, and keeps every other byte in its place.
func appendLower(dst, data []byte) []byte {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	var padding [8]byte
	dst = append(append(dst, data...), padding[:]...)
	for rest := dst; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		low := word &^ highBits
		// A byte's high bit is set by the first sum from A on, and by the second after Z. Shifted, it is the case bit.
		upper := (low + (0x80-'A')*ones) &^ (low + (0x7F-'Z')*ones) &^ word & highBits
		binary.LittleEndian.PutUint64(rest, word|upper>>2)
	}
	return dst[:len(dst)-len(padding)]
}
