package query

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"pqfs/decode/base/fault"
)

// Filter is a parsed filter. It needs no file: Bind gives its names and values their meaning.
type Filter struct {
	source  string
	root    syntax
	columns []string
}

// syntax is a part of a filter as it was typed.
type syntax interface {
	bind(b *binder) Expr
}

type (
	anyOf    []syntax
	allOf    []syntax
	negation struct{ inner syntax }
)

// comparison is one test as it was typed.
type comparison struct {
	text     string
	column   word
	operator Operator
	values   []word
}

// word is a column's name or a value.
type word struct {
	text  string
	at    int    // where it starts in the filter
	quote string // the mark around it, if any
}

func (w word) isNull() bool { return w.quote == "" && strings.EqualFold(w.text, "null") }

// unescape lets a filter, which is the name of a folder, hold a slash.
var unescape = strings.NewReplacer("%2F", "/", "%2f", "/", "%25", "%")

// Parse parses the text of a filter. Its errors are fault.Invalid.
func Parse(text string) (*Filter, error) {
	p := newParser(text)
	root := p.or()
	p.skipSpace()
	if p.pos < len(p.source) {
		p.fail(p.pos, "expected and, or, or the end")
	}
	if p.err != nil {
		return nil, p.err
	}
	return &Filter{source: p.source, root: root, columns: p.columns}, nil
}

// badFilter is the error for what stands at a byte offset of the source.
func badFilter(source string, at int, format string, args ...any) error {
	position := utf8.RuneCountInString(source[:at]) + 1
	return fault.Invalid.New("bad filter at position %d: %s", position, fmt.Sprintf(format, args...))
}

// parser is written by hand because a bare value may hold operators, so that tokens depend on
// where they stand. Its first error sticks.
type parser struct {
	source  string
	escapes map[int]string // by place in source: how a character was typed, if it was as %XX
	columns []string
	pos     int
	depth   int
	err     error
}

func newParser(typed string) *parser {
	const escapeLength = len("%2F")
	p := &parser{escapes: map[int]string{}}
	var source strings.Builder
	for typed != "" {
		next := typed[:min(len(typed), escapeLength)]
		meant := typed[:1]
		if decoded := unescape.Replace(next); decoded != next {
			p.escapes[source.Len()] = next
			meant = decoded
		} else {
			next = meant
		}
		source.WriteString(meant)
		typed = typed[len(next):]
	}
	p.source = source.String()
	return p
}

func (p *parser) fail(at int, format string, args ...any) {
	if p.err == nil {
		p.err = badFilter(p.source, at, format, args...)
	}
	p.pos = len(p.source)
}

func (p *parser) rest() string { return p.source[p.pos:] }

func (p *parser) skipSpace() {
	p.pos = len(p.source) - len(strings.TrimLeftFunc(p.rest(), unicode.IsSpace))
}

// symbol consumes s, if that comes next.
func (p *parser) symbol(s string) bool {
	p.skipSpace()
	found := strings.HasPrefix(p.rest(), s)
	if found {
		p.pos += len(s)
	}
	return found
}

func startsWithKeyword(s, keyword string) bool {
	if len(s) < len(keyword) || !strings.EqualFold(s[:len(keyword)], keyword) {
		return false
	}
	next, _ := utf8.DecodeRuneInString(s[len(keyword):])
	return len(s) == len(keyword) || unicode.IsSpace(next) || strings.ContainsRune(`()'"`, next)
}

// keyword consumes a word in any case, if that comes next.
func (p *parser) keyword(keyword string) bool {
	p.skipSpace()
	found := startsWithKeyword(p.rest(), keyword)
	if found {
		p.pos += len(keyword)
	}
	return found
}

func (p *parser) expect(found bool, what string) {
	if !found {
		p.fail(p.pos, "expected %s", what)
	}
}

func (p *parser) or() syntax {
	parts := anyOf{p.and()}
	for p.keyword("or") {
		parts = append(parts, p.and())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return parts
}

func (p *parser) and() syntax {
	parts := allOf{p.unary()}
	for p.keyword("and") {
		parts = append(parts, p.unary())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return parts
}

func (p *parser) unary() syntax {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > fault.MaxNesting:
		p.fail(p.pos, "%v", fault.TooDeep("the filter"))
		return nil
	case p.keyword("not"):
		return negation{p.unary()}
	case p.symbol("("):
		inner := p.or()
		p.expect(p.symbol(")"), "a closing bracket")
		return inner
	}
	c := &comparison{column: p.column()}
	p.columns = append(p.columns, c.column.text)
	c.operator = p.operator()
	c.values = p.operands(c.operator)
	c.text = strings.TrimSpace(p.source[c.column.at:p.pos])
	return c
}

// quoted reads the text after an opening mark, in which a doubled mark stands for one.
func (p *parser) quoted(mark string) word {
	start := p.pos - len(mark)
	var text strings.Builder
	for {
		part, rest, closed := strings.Cut(p.rest(), mark)
		if !closed {
			p.fail(start, "this quote is never closed")
			return word{at: start}
		}
		text.WriteString(part)
		p.pos = len(p.source) - len(rest)
		if !strings.HasPrefix(rest, mark) {
			return word{text: text.String(), at: start, quote: mark}
		}
		text.WriteString(mark)
		p.pos += len(mark)
	}
}

func (p *parser) column() word {
	if p.symbol(`"`) {
		return p.quoted(`"`)
	}
	name := word{text: p.rest(), at: p.pos}
	if end := strings.IndexFunc(name.text, endsColumn); end >= 0 {
		name.text = name.text[:end]
	}
	p.pos += len(name.text)
	p.expect(name.text != "", "a column")
	return name
}

func endsColumn(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`=!<>(),'"`, r) }

// symbols are tried in order, so "<=" must come before "<".
var symbols = []struct {
	text     string
	operator Operator
}{
	{"<=", AtMost},
	{">=", AtLeast},
	{"<>", NotEqual},
	{"!=", NotEqual},
	{"==", Equal},
	{"=", Equal},
	{"<", Less},
	{">", Greater},
}

func (p *parser) operator() Operator {
	for _, s := range symbols {
		if p.symbol(s.text) {
			return s.operator
		}
	}
	switch {
	case p.keyword("in"):
		return In
	case p.keyword("between"):
		return Between
	case p.keyword("like"):
		return Like
	case p.keyword("ilike"):
		return ILike
	case p.keyword("is"):
		operator := IsNull
		if p.keyword("not") {
			operator = IsNotNull
		}
		p.expect(p.keyword("null"), "null")
		return operator
	case p.keyword("not"):
		return p.operatorAfterNot()
	}
	p.fail(p.pos, "expected one of = != <> < <= > >= in between like ilike is")
	return Equal
}

func (p *parser) operatorAfterNot() Operator {
	switch {
	case p.keyword("in"):
		return NotIn
	case p.keyword("like"):
		return NotLike
	case p.keyword("ilike"):
		return NotILike
	}
	p.expect(p.keyword("between"), "in, between, like or ilike")
	return NotBetween
}

func (p *parser) operands(operator Operator) []word {
	switch operator {
	case IsNull, IsNotNull:
		return nil
	case Like, NotLike, ILike, NotILike:
		return p.patternOperands()
	case In, NotIn:
		p.expect(p.symbol("("), "an opening bracket")
		values := []word{p.value(true)}
		for p.symbol(",") {
			values = append(values, p.value(true))
		}
		p.expect(p.symbol(")"), "a comma or a closing bracket")
		return values
	case Between, NotBetween:
		low := p.value(false)
		p.expect(p.keyword("and"), "and")
		return []word{low, p.value(false)}
	default:
		return []word{p.value(false)}
	}
}

func (p *parser) value(inList bool) word {
	p.skipSpace()
	p.skipTypeName()
	switch {
	case p.symbol("'"):
		return p.quoted("'")
	case p.symbol(`"`): // as CSV quotes it
		return p.quoted(`"`)
	}
	start := p.pos
	p.pos += bareLength(p.rest(), inList)
	text := strings.TrimSpace(p.source[start:p.pos])
	if offset, problem := bareProblem(text); problem != "" {
		p.fail(start+offset, "%s", problem)
	}
	return word{text: text, at: start}
}

// skipTypeName passes over the DATE of DATE '2024-03-09'. The column says what the type is.
func (p *parser) skipTypeName() {
	for _, name := range []string{"date", "time", "timestamp", "timestamptz"} {
		if !startsWithKeyword(p.rest(), name) {
			continue
		}
		if after := strings.TrimLeftFunc(p.rest()[len(name):], unicode.IsSpace); strings.HasPrefix(after, "'") {
			p.pos += len(name)
		}
	}
}
