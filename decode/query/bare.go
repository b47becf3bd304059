package query

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"pqfs/decode/value"
)

// A value without quotes is convenient in a path, and dangerous: whatever follows it by mistake
// would become part of a text that matches nothing, or with != everything. So it must be one word.

// bareLength finds where a value without quotes must end: at and, at or, at a bracket that closes
// an outer one or, in a list, at a comma.
func bareLength(s string, inList bool) int {
	depth := 0
	for i, r := range s {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case depth > 0: // nothing ends it inside its own brackets
		case r == ')', r == ',' && inList:
			return i
		case unicode.IsSpace(r):
			rest := s[i+utf8.RuneLen(r):]
			if startsWithKeyword(rest, "and") || startsWithKeyword(rest, "or") {
				return i
			}
		}
	}
	return len(s)
}

// bareProblem says why text cannot stand without quotes, and where in it. It is empty if it can.
func bareProblem(text string) (offset int, problem string) {
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case text == "":
		return 0, "expected a value; the empty string is ''"
	case strings.ContainsRune("‘’“”", first), len(text) > 2 && first == '`' && strings.HasSuffix(text, "`"):
		return 0, `use plain quotes, ' and ", and not typographic ones or backticks`
	case strings.ContainsRune("=<>", first), strings.Contains(text, "&&"), strings.Contains(text, "||"):
		return 0, holdsOperator(text)
	}
	stop := strings.IndexFunc(text, endsWord)
	if stop < 0 || value.IsInstant(text) || value.IsGeometry(text) {
		return 0, ""
	}
	rest := strings.TrimSpace(text[stop:])
	problem = fmt.Sprintf("%q follows the value %q, where and, or, or the end should be; for the whole text, write %s",
		strings.Fields(rest)[0], text[:stop], singleQuoted(text))
	if rest[0] == ',' {
		problem += ", and for several values, in (a, b)"
	}
	return len(text) - len(rest), problem
}

func endsWord(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("(),;", r) }

func holdsOperator(text string) string {
	return fmt.Sprintf("%q holds an operator: join tests with and or or, and put such a value in single quotes", text)
}

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// isSQLConstant reports whether SQL would never take a bare word for a column. pandas names columns 0 and 1.
func isSQLConstant(text string) bool {
	return value.IsNumber(text) || value.IsInstant(text) ||
		strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}
