package query

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/value"
)

func randomText(random *rand.Rand, longest int, alphabet ...string) string {
	var text strings.Builder
	for range random.IntN(longest + 1) {
		text.WriteString(alphabet[random.IntN(len(alphabet))])
	}
	return text.String()
}

func noBytes() Set { return Set{order: value.OrderOf(schema.NewType(meta.ByteArray, meta.Logical{}))} }

func TestPatternsAgreeWithRegularExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	asExpression := strings.NewReplacer("!%", "%", "!_", "_", "!!", "!", "%", ".*", "_", ".")
	for trial := range 4000 {
		text := randomText(random, 6, "a", "a", "B", "é", "%", "%", "_", "!%", "!_", "!!")
		foldsCase := trial%2 == 1
		flags := "(?s)"
		if foldsCase {
			flags = "(?si)"
		}
		expression := regexp.MustCompile(flags + "^" + asExpression.Replace(text) + "$")
		p, _ := newPattern(text, "!", foldsCase)
		mayMatch, mayDiffer := p.sets(noBytes())
		for range 50 {
			subject := []byte(randomText(random, 6, "a", "a", "a", "b", "B", "é", "É", "%", "_", "!", "\n", "\xFF"))
			want := expression.Match(subject)
			if p.matches(subject) != want {
				t.Fatalf("%s on %q: want %t", expression, subject, want)
			}
			if want && !mayMatch.Has(subject) || !want && !mayDiffer.Has(subject) {
				t.Fatalf("%s would skip %q", expression, subject)
			}
		}
	}
}

func TestAPrefixOfTheGreatestBytesLosesNothing(t *testing.T) {
	for _, start := range []string{"\xFF", "a\xFF\xFF"} {
		p, _ := newPattern(start+"%", "", false)
		if mayMatch, _ := p.sets(noBytes()); !mayMatch.Has([]byte(start+"\xFF")) || mayMatch.Has([]byte("b")) {
			t.Errorf("%q: %q", start, mayMatch.Ranges())
		}
	}
}

// Backtracking would not end on these. The second also spans several words of the search's bits.
func TestHardPatternsTakeOnePass(t *testing.T) {
	subject := bytes.Repeat([]byte("a"), 1<<20)
	for _, text := range []string{strings.Repeat("%a", 100) + "%b%", "%" + strings.Repeat("a_", 200) + "b%"} {
		p, _ := newPattern(text, "", true)
		if p.matches(subject) || !p.matches(append(subject, 'B')) {
			t.Errorf("%.20s is wrong", text)
		}
	}
}
