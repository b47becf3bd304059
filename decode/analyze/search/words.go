package search

import (
	"errors"
	"regexp/syntax"
	"slices"
	"unicode"
)

// Go's \b takes only ASCII for letters, so it would find the word "caf" in "café". At an edge of a pattern,
// a boundary can be spelt with the character beyond it instead.
const (
	beforeWord = `(?:^|[^` + wordMembers + `])`
	afterWord  = `(?:$|[^` + wordMembers + `])`
)

// Go has no \< and \>. Until they are replaced, two assertions that grep lacks stand for them.
const (
	wordStart = `(?m:^)`
	wordEnd   = `(?m:$)`
)

var errBoundary = errors.New(`\b, \< and \> are supported only next to a letter or digit at either end of a pattern`)

// edge is the start or the end of a pattern.
type edge struct {
	assertion syntax.Op // besides \b
	beyond    string
	isEnd     bool
}

var edges = []edge{
	{assertion: syntax.OpBeginLine, beyond: beforeWord},
	{assertion: syntax.OpEndLine, beyond: afterWord, isEnd: true},
}

// index returns where the nth of some items from the edge is.
func (e edge) index(n, count int) int {
	if e.isEnd {
		return count - 1 - n
	}
	return n
}

// replaceBoundaries respells a pattern's word boundaries in place. In one that must match whole words
// anyway, they say nothing more.
func replaceBoundaries(re *syntax.Regexp, isWhole bool) error {
	for _, e := range edges {
		if isWhole {
			e.beyond = ""
		}
		if err := e.replace(re); err != nil {
			return err
		}
	}
	if hasBoundary(re) {
		return errBoundary
	}
	return nil
}

func (e edge) replace(re *syntax.Regexp) (err error) {
	switch re.Op {
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			err = errors.Join(err, e.replace(sub))
		}
	case syntax.OpConcat:
		at := e.index(0, len(re.Sub))
		outer := re.Sub[at]
		isBoundary := outer.Op == syntax.OpWordBoundary || outer.Op == e.assertion
		inner := &syntax.Regexp{Op: syntax.OpConcat, Sub: slices.Delete(slices.Clone(re.Sub), at, at+1)}
		if !isBoundary || !e.isInWord(inner) {
			return e.replace(outer)
		}
		re.Sub[at], err = syntax.Parse(e.beyond, syntax.Perl)
	}
	return err
}

// isInWord reports whether every match has a word's character at this edge.
func (e edge) isInWord(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return isOfWord(re.Rune[e.index(0, len(re.Rune))])
	case syntax.OpCharClass:
		for pair := range slices.Chunk(re.Rune, 2) {
			for r := pair[0]; r <= pair[1]; r++ {
				if !isOfWord(r) {
					return false
				}
			}
		}
		return true
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !e.isInWord(sub) })
	case syntax.OpConcat:
		// What may be empty, as in ab*, leaves the edge to its neighbour.
		for n := range re.Sub {
			sub := re.Sub[e.index(n, len(re.Sub))]
			if !isOptional(sub) || !e.isInWord(sub.Sub[0]) {
				return e.isInWord(sub)
			}
		}
		return false
	case syntax.OpPlus, syntax.OpRepeat:
		return !isOptional(re) && e.isInWord(re.Sub[0])
	default:
		return false
	}
}

func isOptional(re *syntax.Regexp) bool {
	return re.Op == syntax.OpStar || re.Op == syntax.OpQuest || re.Op == syntax.OpRepeat && re.Min == 0
}

func isOfWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func hasBoundary(re *syntax.Regexp) bool {
	return re.Op == syntax.OpWordBoundary || re.Op == syntax.OpBeginLine || re.Op == syntax.OpEndLine ||
		slices.ContainsFunc(re.Sub, hasBoundary)
}
