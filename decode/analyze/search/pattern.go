// Package search finds the lines of values that match a pattern, as grep would in their text.
//
// It trusts no statistics, and saves work in three ways: it passes over a column whose type cannot be
// spelt to match, it searches a dictionary once for all its pages, and it looks for a literal that every
// match has before it spells or matches anything. These only pick candidates. A line is reported only
// once its real text has matched.
package search

import (
	"bytes"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// Options are grep's flags that say what matches.
type Options struct {
	Fixed, IgnoreCase, Words, Lines bool
}

// Pattern is one or more patterns, any of which may match. It is safe to share.
type Pattern struct {
	tree    *syntax.Regexp // without what Words and Lines add
	bare    *regexp.Regexp // of the tree
	matcher *regexp.Regexp
	plain   []byte // if a line matches just by having this text

	inText, inBytes literals
}

// Compile takes extended regular expressions. As in grep, each line of one is a pattern of its own.
func Compile(patterns []string, o Options) (*Pattern, error) {
	p := &Pattern{tree: &syntax.Regexp{Op: syntax.OpAlternate}}
	for typed := range strings.SplitSeq(strings.Join(patterns, "\n"), "\n") {
		tree, err := parse(typed, o)
		if err != nil {
			return nil, fault.Invalid.New("the pattern %s: %v", typed, err)
		}
		p.tree.Sub = append(p.tree.Sub, tree)
	}
	frame := "%s"
	if o.Lines {
		frame = "^(?:%s)$"
	} else if o.Words {
		frame = beforeWord + "(?:%s)" + afterWord
	}
	var err error
	p.matcher, err = regexp.Compile(fmt.Sprintf(frame, p.tree))
	if err != nil {
		return nil, fault.Invalid.New("the pattern: %v", err)
	}
	p.bare = regexp.MustCompile(p.tree.String()) // it is a part of the matcher
	p.bare.Longest()
	prefix, isAll := p.bare.LiteralPrefix()
	if isAll && !o.Lines && !o.Words && p.tree.Sub[0].Op == syntax.OpLiteral {
		p.plain = []byte(prefix)
	}
	p.inText = required(p.tree, o.IgnoreCase)
	p.inBytes = p.inText.unescaped()
	return p, nil
}

func parse(typed string, o Options) (*syntax.Regexp, error) {
	if !utf8.ValidString(typed) {
		return nil, fault.Invalid.New(`it is not UTF-8; values spell such bytes as \xNN`)
	}
	translated := regexp.QuoteMeta(typed)
	if !o.Fixed {
		var err error
		translated, err = translate(typed)
		if err != nil {
			return nil, err
		}
	}
	flags := syntax.Perl
	if o.IgnoreCase {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse(translated, flags)
	if err != nil {
		return nil, err
	}
	return tree, replaceBoundaries(tree, o.Words || o.Lines)
}

// Matches takes a line without its line feed.
func (p *Pattern) Matches(line []byte) bool {
	if p.plain != nil {
		return bytes.Contains(line, p.plain)
	}
	return p.matcher.Match(line)
}

// Spans returns the starts and ends of the matches in a line.
func (p *Pattern) Spans(line []byte) [][]int { return p.bare.FindAllIndex(line, -1) }

// mayMatch is false only if no value of a type can match.
func (p *Pattern) mayMatch(t schema.Type) bool {
	alphabet := text.For(t).Alphabet
	return alphabet == "" || canBeSpelt(p.tree, alphabet)
}

// canBeSpelt reports whether some match may have only the characters of an alphabet.
func canBeSpelt(re *syntax.Regexp, alphabet string) bool {
	can := func(sub *syntax.Regexp) bool { return canBeSpelt(sub, alphabet) }
	switch re.Op {
	case syntax.OpLiteral:
		return !slices.ContainsFunc(re.Rune, func(r rune) bool {
			return !strings.ContainsFunc(alphabet, func(a rune) bool {
				return a == r || re.Flags&syntax.FoldCase != 0 && foldsTo(a, r)
			})
		})
	case syntax.OpCharClass:
		for pair := range slices.Chunk(re.Rune, 2) {
			if strings.ContainsFunc(alphabet, func(a rune) bool { return pair[0] <= a && a <= pair[1] }) {
				return true
			}
		}
		return false
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, can)
	default:
		return isOptional(re) || !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !can(sub) })
	}
}

func foldsTo(a, b rune) bool {
	for r := unicode.SimpleFold(a); r != a; r = unicode.SimpleFold(r) {
		if r == b {
			return true
		}
	}
	return false
}
