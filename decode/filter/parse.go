package filter

import (
	"fmt"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"pqfs/decode/fault"
	"pqfs/decode/order"
	"pqfs/decode/schema"
)

var unescape = strings.NewReplacer("%2F", "/", "%2f", "/", "%25", "%")

// parser is written by hand because a bare literal may hold spaces, brackets and operators, so
// that tokens depend on where they stand. Its first error sticks.
type parser struct {
	schema *schema.Schema
	src    string
	pos    int
	depth  int
	err    error
}

// Parse parses the name of a folder of where/. Its errors are fault.Invalid.
func Parse(name string, s *schema.Schema) (Expr, error) {
	p := &parser{schema: s, src: unescape.Replace(name)}
	e := p.or()
	if p.skipSpace(); p.pos < len(p.src) {
		p.fail(p.pos, "expected and, or, or the end")
	}
	return e, p.err
}

func (p *parser) fail(at int, format string, args ...any) {
	if p.err == nil {
		p.err = fault.Invalid.New("bad filter at position %d: %s", utf8.RuneCountInString(p.src[:at])+1, fmt.Sprintf(format, args...))
	}
	p.pos = len(p.src)
}

func (p *parser) skipSpace() {
	p.pos = len(p.src) - len(strings.TrimLeftFunc(p.src[p.pos:], unicode.IsSpace))
}

func (p *parser) symbol(s string) bool {
	p.skipSpace()
	found := strings.HasPrefix(p.src[p.pos:], s)
	if found {
		p.pos += len(s)
	}
	return found
}

func startsWithKeyword(s, word string) bool {
	if len(s) < len(word) || !strings.EqualFold(s[:len(word)], word) {
		return false
	}
	next, _ := utf8.DecodeRuneInString(s[len(word):])
	return len(s) == len(word) || unicode.IsSpace(next) || strings.ContainsRune(`()'"`, next)
}

func (p *parser) keyword(word string) bool {
	p.skipSpace()
	found := startsWithKeyword(p.src[p.pos:], word)
	if found {
		p.pos += len(word)
	}
	return found
}

func (p *parser) expect(found bool, what string) {
	if !found {
		p.fail(p.pos, "expected %s", what)
	}
}

func (p *parser) or() Expr {
	parts := Or{p.and()}
	for p.keyword("or") {
		parts = append(parts, p.and())
	}
	return parts
}

func (p *parser) and() Expr {
	parts := And{p.unary()}
	for p.keyword("and") {
		parts = append(parts, p.unary())
	}
	return parts
}

func (p *parser) unary() Expr {
	if p.depth++; p.depth > fault.MaxNesting {
		p.fail(p.pos, "%v", fault.TooDeep("the filter"))
		return And{}
	}
	defer func() { p.depth-- }()
	switch {
	case p.keyword("not"):
		return negate(p.unary())
	case p.symbol("("):
		inner := p.or()
		p.expect(p.symbol(")"), "a closing bracket")
		return inner
	}
	start := p.pos
	column := p.column()
	if column == nil {
		return And{}
	}
	test := p.test(column)
	test.Text = strings.TrimSpace(p.src[start:p.pos])
	return test
}

// quoted reads text between two marks, in which a doubled mark stands for one.
func (p *parser) quoted(mark string) string {
	var text strings.Builder
	for start := p.pos - 1; ; text.WriteString(mark) {
		part, rest, closed := strings.Cut(p.src[p.pos:], mark)
		if !closed {
			p.fail(start, "this quote is never closed")
			return ""
		}
		text.WriteString(part)
		if p.pos = len(p.src) - len(rest); !strings.HasPrefix(rest, mark) {
			return text.String()
		}
		p.pos++
	}
}

func (p *parser) column() *schema.Column {
	start := p.pos
	var name string
	if p.symbol(`"`) {
		name = p.quoted(`"`)
	} else {
		rest := p.src[p.pos:] + " "
		name = rest[:strings.IndexFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`=!<>(),'"`, r) })]
		p.pos += len(name)
		p.expect(name != "", "a column")
	}
	if p.err != nil {
		return nil
	}
	column := findColumn(p.schema, name)
	if column == nil {
		p.fail(start, "there is no column %q; the nearest is %q", name, schema.Nearest(name, p.schema.Names().List))
	}
	return column
}

// findColumn takes a NAME, a true path, or the path of a group that has only one column.
func findColumn(s *schema.Schema, name string) *schema.Column {
	for i, folder := range s.Names().List {
		if unescape.Replace(folder) == name {
			return s.Columns[i]
		}
	}
	var below []*schema.Column
	for _, c := range s.Columns {
		if path := c.DottedPath(); path == name {
			return c
		} else if strings.HasPrefix(path, name+".") {
			below = append(below, c)
		}
	}
	if len(below) == 1 {
		return below[0]
	}
	return nil
}

func (p *parser) test(column *schema.Column) *Test {
	none := Set{order: order.For(column.Type)}
	t := &Test{Column: column, True: none, False: none, last: new(atomic.Pointer[tested])}
	var negated bool
	if p.keyword("is") {
		negated = p.keyword("not")
		p.expect(p.keyword("null"), "null")
		t.NullTrue, t.False = true, none.complement()
	} else {
		negated = p.keyword("not")
		switch {
		case p.keyword("in"):
			p.expect(p.symbol("("), "an opening bracket")
			t.False = none.complement()
			for more := true; more; more = p.symbol(",") {
				yes, no := p.compare(column, "=", true)
				t.True, t.False = t.True.union(yes), t.False.intersection(no)
			}
			p.expect(p.symbol(")"), "a comma or a closing bracket")
		case p.keyword("between"):
			lowYes, lowNo := p.compare(column, ">=", false)
			p.expect(p.keyword("and"), "and")
			highYes, highNo := p.compare(column, "<=", false)
			t.True, t.False = lowYes.intersection(highYes), lowNo.union(highNo)
		case negated:
			p.fail(p.pos, "expected in or between")
		default:
			t.True, t.False = p.compare(column, p.operator(), false)
		}
	}
	if negated {
		return t.opposite()
	}
	return t
}

func (p *parser) operator() string {
	for _, operator := range []string{"<=", ">=", "<>", "!=", "==", "=", "<", ">"} {
		if p.symbol(operator) {
			return operator
		}
	}
	p.fail(p.pos, "expected one of = != <> < <= > >= in between is")
	return "="
}

// compare reads a literal, and returns the values for which the comparison is true and false.
func (p *parser) compare(column *schema.Column, operator string, inList bool) (yes, no Set) {
	p.skipSpace()
	start, none := p.pos, Set{order: order.For(column.Type)}
	literal, null := p.literal(inList)
	if null || p.err != nil {
		return none, none
	}
	less, atMost, err := place(column.Type, literal)
	if err != nil {
		p.fail(start, "%q is not %v, as column %s needs", literal, err, column.Folder())
		return none, none
	}
	below, upTo := Set{none.order, less}, Set{none.order, atMost}
	switch operator {
	case "<":
		yes = below
	case "<=":
		yes = upTo
	case ">":
		yes = upTo.complement()
	case ">=":
		yes = below.complement()
	default:
		yes = upTo.intersection(below.complement()).union(Set{none.order, asTyped(column.Type, literal)})
		if operator[0] != '=' {
			yes = yes.complement()
		}
		return yes, yes.complement()
	}
	if !none.order.Defined() {
		p.fail(start, "the type of column %s has no order: use = or in", column.Folder())
	}
	return yes, yes.complement()
}

func (p *parser) literal(inList bool) (text string, null bool) {
	for _, word := range []string{"date", "time", "timestamp", "timestamptz"} { // as in DATE '2024-03-09'
		if rest := p.src[p.pos:]; startsWithKeyword(rest, word) && strings.HasPrefix(strings.TrimSpace(rest[len(word):]), "'") {
			p.pos += len(word)
		}
	}
	switch {
	case p.symbol("'"):
		return p.quoted("'"), false
	case p.symbol(`"`): // as values.csv quotes it
		return p.quoted(`"`), false
	}
	start := p.pos
	p.pos += bareLength(p.src[p.pos:], inList)
	text = strings.TrimSpace(p.src[start:p.pos])
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case text == "":
		p.fail(start, "expected a value; the empty string is ''")
	case strings.ContainsRune("‘’“”", first):
		p.fail(start, "use plain quotes, ' and \", and not typographic ones")
	case strings.ContainsRune("=<>", first), strings.Contains(text, "&&"), strings.Contains(text, "||"),
		strings.ContainsFunc(text, unicode.IsSpace) && strings.ContainsAny(text, "=<>"):
		p.fail(start, "%q holds an operator: join tests with and or or, and put such a value in single quotes", text)
	}
	return text, strings.EqualFold(text, "null")
}

// bareLength finds the end of a literal without quotes.
func bareLength(s string, inList bool) int {
	depth := 0
	for i, r := range s {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case depth > 0:
		case r == ')' || r == ',' && inList:
			return i
		case unicode.IsSpace(r):
			if rest := s[i+utf8.RuneLen(r):]; startsWithKeyword(rest, "and") || startsWithKeyword(rest, "or") {
				return i
			}
		}
	}
	return len(s)
}
