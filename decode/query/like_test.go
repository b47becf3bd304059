package query_test

import (
	"slices"
	"strings"
	"testing"

	. "pqfs/decode/pqtest"
)

func TestAFixedStartSkips(t *testing.T) {
	f := Open(Read("indexed.parquet"))
	for expr, skips := range map[string]bool{"word like 'x%'": true, "word like 'x_y'": true, "word ilike 'x%'": false} {
		if _, read := matches(t, f, expr, true); (read < 400) != skips {
			t.Errorf("%s reads %d rows", expr, read)
		}
	}
}

func TestPatternsOnAListGoByItsElements(t *testing.T) {
	type row struct{ Tags []string }
	f := Open(Rows([]row{{[]string{"ab", "x"}}, {[]string{"x"}}, {}, {[]string{"cb"}}}))
	for expr, want := range map[string][]int64{
		"Tags like '%b'":         {0, 3},
		"Tags not like '%b'":     {0, 1},
		"not Tags like '%b'":     {1, 2},
		"not Tags not like '%b'": {2, 3},
	} {
		if got, _ := matches(t, f, expr, true); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", expr, got, want)
		}
	}
}

func TestABadPatternNamesTheCause(t *testing.T) {
	f := Open(Read("indexed.parquet"))
	for expr, want := range map[string]string{
		"word like '%25%'":          "write '%%' for the escape, or '%' || '25%' for the wildcard",
		"word like 'a%2fb%'":        "write 'a' || chr(47) || 'b%' for the escape, or 'a%' || '2fb%' for the wildcard",
		"word like 'a":              "a / ends a folder's name",
		"word like a%":              "a pattern in single quotes",
		"word like 'a!' escape '!'": "ends in its escape character",
		"word like 'a' escape '!!'": "an escape is one character",
		"id like '1%'":              "for strings and bytes",
	} {
		if _, err := bind(expr, f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", expr, err, want)
		}
	}
}

func TestEscapesBesideAPatternAreStillDecoded(t *testing.T) {
	f := Open(Read("indexed.parquet"))
	want, _ := matches(t, f, "word like 'a_b%'", true)
	got, _ := matches(t, f, "word = a%2Fb%25 and word like 'a%' and word != %25", true)
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
