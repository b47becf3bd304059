package search

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// The members of classes, as grep has them in a UTF-8 locale. Go's own classes know only ASCII.
const (
	wordMembers  = `\pL\p{Nd}_`
	spaceMembers = `\t-\r \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{2028}\x{2029}\x{205F}\x{3000}`
)

var classes = map[string]string{
	"alpha":  `\pL`,
	"alnum":  `\pL\p{Nd}`,
	"upper":  `\p{Lu}`,
	"lower":  `\p{Ll}`,
	"digit":  `0-9`,
	"xdigit": `0-9A-Fa-f`,
	"space":  spaceMembers,
	"blank":  `\t \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{205F}\x{3000}`,
	"punct":  `\pP\pS\x{A0}`,
	"cntrl":  `\p{Cc}`,
	"print":  `\pL\pM\pN\pP\pS\p{Zs}`,
	"graph":  `\pL\pM\pN\pP\pS`,
}

var classEscapes = map[rune]string{
	'w': `[` + wordMembers + `]`,
	'W': `[^` + wordMembers + `]`,
	's': `[` + spaceMembers + `]`,
	'S': `[^` + spaceMembers + `]`,
}

var interval = regexp.MustCompile(`^\{(\d+|\d*,\d*)\}`)

// translator respells grep's extended regular expressions for package regexp. The two look alike, but
// differ in brackets, in escapes, and in what a repetition may follow.
type translator struct {
	rest   string
	out    string
	atom   int   // where the last atom starts in out, or noAtom
	groups []int // where the open ones start
}

const noAtom = -1

func translate(pattern string) (string, error) {
	t := translator{rest: pattern, atom: noAtom}
	for t.rest != "" {
		if err := t.step(); err != nil {
			return "", err
		}
	}
	if len(t.groups) > 0 {
		return "", errors.New("a ( is not closed")
	}
	return t.out, nil
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) addAtom(atom string) {
	t.atom = len(t.out)
	t.out += atom
}

func (t *translator) step() error {
	if bounds := interval.FindStringSubmatch(t.rest); bounds != nil {
		t.rest = t.rest[len(bounds[0]):]
		least, most, isRange := strings.Cut(bounds[1], ",")
		if !isRange {
			most = least
		}
		return t.repeat("{" + cmp.Or(least, "0") + "," + most + "}")
	}
	switch r := t.next(); {
	case r == '*' || r == '+' || r == '?':
		return t.repeat(string(r))
	case r == '\\':
		return t.escape()
	case r == '[':
		return t.bracket()
	case r == '(':
		t.groups = append(t.groups, len(t.out))
		t.out += "(?:"
		t.atom = noAtom
	case r == ')' && len(t.groups) > 0:
		t.out += ")"
		t.atom = t.groups[len(t.groups)-1]
		t.groups = t.groups[:len(t.groups)-1]
	case r == '|':
		t.out += "|"
		t.atom = noAtom
	case r == '.' || r == '^' || r == '$':
		t.addAtom(string(r))
	default:
		t.addAtom(regexp.QuoteMeta(string(r)))
	}
	return nil
}

// repeat groups the atom first, as in a+? the ? repeats a+ and does not make it lazy.
func (t *translator) repeat(operator string) error {
	if t.atom == noAtom {
		return fmt.Errorf("%s has nothing to repeat; -F searches for plain text", operator)
	}
	t.out = t.out[:t.atom] + "(?:" + t.out[t.atom:] + ")" + operator
	return nil
}

func (t *translator) escape() error {
	if t.rest == "" {
		return errors.New("it ends in a backslash")
	}
	switch r := t.next(); {
	case classEscapes[r] != "":
		t.addAtom(classEscapes[r])
	case r == 'b':
		t.addAtom(`\b`)
	case r == '<':
		t.addAtom(wordStart)
	case r == '>':
		t.addAtom(wordEnd)
	case r == '`':
		t.addAtom("^")
	case r == '\'':
		t.addAtom("$")
	case r >= '1' && r <= '9', r == 'B':
		return fmt.Errorf(`\%c is not supported; use grep -r on a mount`, r)
	default:
		t.addAtom(regexp.QuoteMeta(string(r)))
	}
	return nil
}

// bracket takes a backslash as itself, and a ] that comes first too.
func (t *translator) bracket() error {
	class := "["
	if rest, isNegated := strings.CutPrefix(t.rest, "^"); isNegated {
		t.rest = rest
		class += "^"
	}
	for first := true; t.rest != ""; first = false {
		if rest, ends := strings.CutPrefix(t.rest, "]"); ends && !first {
			t.rest = rest
			t.addAtom(class + "]")
			return nil
		}
		members, err := t.members()
		if err != nil {
			return err
		}
		class += members
	}
	return errors.New("a [ is not closed")
}

// members takes a character, a range or a named class.
func (t *translator) members() (string, error) {
	if strings.HasPrefix(t.rest, "[.") || strings.HasPrefix(t.rest, "[=") {
		return "", errors.New("collating elements and equivalence classes are not supported")
	}
	if named, isNamed := strings.CutPrefix(t.rest, "[:"); isNamed {
		name, rest, _ := strings.Cut(named, ":]")
		t.rest = rest
		if classes[name] == "" {
			return "", fmt.Errorf("there is no class [:%s:]", name)
		}
		return classes[name], nil
	}
	members := fmt.Sprintf(`\x{%X}`, t.next())
	if len(t.rest) > 1 && t.rest[0] == '-' && t.rest[1] != ']' {
		t.next()
		members += fmt.Sprintf(`-\x{%X}`, t.next())
	}
	return members, nil
}
