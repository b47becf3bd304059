package query

import (
	"strings"
	"unicode/utf8"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// patternOperands reads a pattern and, if there is one, the character of its escape clause.
func (p *parser) patternOperands() []word {
	text := p.patternPiece()
	for p.symbol("||") {
		text.text += p.patternPiece().text
	}
	if !p.keyword("escape") {
		return []word{text}
	}
	p.expect(p.symbol("'"), "a character in single quotes")
	if p.err != nil {
		return nil
	}
	escape := p.quoted("'")
	if utf8.RuneCountInString(escape.text) > 1 {
		p.fail(escape.at, "an escape is one character")
	}
	return []word{text, escape}
}

// patternPiece reads text in quotes, or chr(47), which is SQL's way to write a slash without one.
func (p *parser) patternPiece() word {
	p.skipSpace()
	start := p.pos
	if p.keyword("chr") {
		p.expect(p.symbol("(") && p.symbol("47") && p.symbol(")"), "chr(47), which stands for /")
		return word{text: "/", at: start}
	}
	p.expect(p.symbol("'"), "a pattern in single quotes, such as 'ab%'")
	if p.err != nil {
		return word{at: start}
	}
	if !strings.Contains(p.rest(), "'") {
		p.fail(start, "this quote is never closed; a / ends a folder's name, so write 'a' || chr(47) || 'b' for 'a/b'")
		return word{at: start}
	}
	piece := p.quoted("'")
	p.refuseEscapes(start, p.pos)
	return piece
}

// refuseEscapes fails if the quoted pattern between two places of the source was typed with a path's
// escape. Whoever writes '%25%' most likely looks for 25, and a guess would silently find other rows.
func (p *parser) refuseEscapes(from, to int) {
	var asEscapes, asWildcards strings.Builder
	first := -1
	for at := from; at < to; at++ {
		typed, isEscape := p.escapes[at]
		if !isEscape {
			asEscapes.WriteByte(p.source[at])
			asWildcards.WriteByte(p.source[at])
			continue
		}
		if first < 0 {
			first = at
		}
		asWildcards.WriteString("%' || '" + typed[1:])
		if p.source[at] == '/' {
			asEscapes.WriteString("' || chr(47) || '")
		} else {
			asEscapes.WriteByte('%')
		}
	}
	if first < 0 {
		return
	}
	typed := p.escapes[first]
	p.fail(first, "in a pattern, %s may be a path's escape for %c, or the wildcard %% before %s: "+
		"write %s for the escape, or %s for the wildcard",
		typed, p.source[first], typed[1:], asEscapes.String(), asWildcards.String())
}

// bindPattern completes a test of like or ilike.
func (b *binder) bindPattern(t *Test, c *comparison, none Set) {
	t.True = none
	t.False = none
	if !holdsText(t.Column.Type) {
		b.fail(c.column, "like and ilike are for strings and bytes, and column %s holds neither", t.Column.Label())
		return
	}
	escape := ""
	if len(c.values) > 1 {
		escape = c.values[1].text
	}
	compiled, ok := newPattern(c.values[0].text, escape, t.Operator == ILike)
	if !ok {
		b.fail(c.values[0], "the pattern ends in its escape character")
		return
	}
	t.pattern = compiled
	t.True, t.False = compiled.sets(none)
}

// holdsText takes plain bytes too, as older writers store strings so.
func holdsText(t schema.Type) bool { return t.IsString() || t.IsBytes() && t.Kind == meta.Unannotated }

// hasOpenPattern reports whether the test is of a pattern that values within any bounds may satisfy.
func (t *Test) hasOpenPattern() bool { return t.pattern != nil && len(t.True.complement().cuts) == 0 }
