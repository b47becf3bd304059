package report

import (
	"slices"
	"strings"

	"pqfs/decode/analyze/compare"
)

// Summary is summary.txt. It is made for diff: no line's text depends on another's, and each names its column.
// The overview in cmd/pqfs reads its paragraphs, and its lines "files", "left out", "type" and "storage".
func Summary(s *compare.Summary, coverage compare.Coverage) []byte {
	var p textReport
	if s.Files != 1 || coverage.LeftOut > 0 {
		p.line("files: %s", number(s.Files))
	}
	p.coverage(coverage)
	p.line("rows: %s", number(s.Rows))
	p.line("row groups: %s", number(s.RowGroups))
	p.line("columns: %s", number(len(s.Columns)))
	p.line("size: %s", size(s.Bytes))
	p.line("footer: %s", size(s.FooterBytes))
	p.line("writer: %s", spellings(s.Writers, "; ", "unknown"))
	p.line("key-values: %s", spellings(s.Keys, ", ", "none"))
	p.line("")
	for _, c := range s.Columns {
		declaration := c.Type()
		if c.Files < s.Files {
			declaration += ", only in " + counted(c.Files, "file")
		}
		p.line("type    %s: %s", c.Name, declaration)
		p.line("storage %s: %s", c.Name, strings.Join(storage(c), ", "))
	}
	return p.out
}

func spellings(s compare.Spellings, separator, none string) string {
	if len(s.List) == 0 {
		return none
	}
	all := strings.Join(slices.Sorted(slices.Values(s.List)), separator)
	if s.More {
		all += separator + "..."
	}
	return all
}

// storage lists the facts of a column's storage line.
func storage(c *compare.ColumnSummary) []string {
	if c.IsKey() {
		return c.Physical.List
	}
	facts := []string{size(c.Compressed)}
	add := func(fact string) {
		if fact != "" {
			facts = append(facts, fact)
		}
	}
	addShare := func(fact string, chunks int) {
		if chunks > 0 && chunks < c.Chunks {
			add(fact + " in " + number(chunks) + " of " + number(c.Chunks))
		} else if chunks > 0 {
			add(fact)
		}
	}
	add(spellings(c.Physical, " ", ""))
	add(joined(c.Codecs, " "))
	add(joined(c.Encodings.List(), " "))
	addShare("dictionary fallback", c.FellBack)
	add(c.Order())
	addShare("sort key", c.Declared)
	addShare("statistics", c.Statistics)
	addShare("page index", c.PageIndex)
	addShare("bloom filter", c.Bloom)
	addShare("encrypted", c.Encrypted)
	if !c.Complete() {
		add("some chunks not counted")
	}
	return facts
}
