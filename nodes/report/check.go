package report

import (
	"strings"

	"pqfs/decode/analyze/check"
)

// Check is check.txt.
func Check(r *check.Report) []byte {
	var p page
	faults := 0
	for _, item := range r.Faults {
		faults += 1 + item.More
	}
	verdict := "ok"
	if faults > 0 {
		verdict = counted(faults, "fault")
	} else if r.Incomplete {
		verdict = "no fault found, but not all could be tested"
	}
	p.line("%s: %s in %s", verdict, counted(r.Values, "value"), counted(r.Pages, "page"))
	p.items("fault", r.Faults)
	p.items("not tested", r.Untested)
	p.items("note", r.Notes)
	return p.out
}

func (p *page) items(label string, items []check.Item) {
	for _, item := range items {
		if item.Claim == "" {
			p.line("%s: %s: %s", label, item.Path, item.Truth)
		} else {
			p.line("%s: %s: %s, but %s", label, item.Path, item.Claim, item.Truth)
		}
		if item.More > 0 {
			p.line("%s: and %s more of the kind %q", label, number(item.More), item.Kind)
		}
	}
}

// CheckTotals adds up the checks of several files.
type CheckTotals struct {
	ByStatus   map[string]int
	files      int
	withoutCRC int // files that have pages without one
}

// Add counts a file.
func (t *CheckTotals) Add(result CheckResult) {
	if t.ByStatus == nil {
		t.ByStatus = map[string]int{}
	}
	t.files++
	t.ByStatus[result.Status]++
	if result.PagesWithoutCRC > 0 {
		t.withoutCRC++
	}
}

// Text is what ends the check of several files.
func (t *CheckTotals) Text() []byte {
	var p page
	parts := []string{number(t.ByStatus["ok"]) + " ok"}
	for _, s := range []struct{ status, words string }{{"fault", "with faults"}, {"incomplete", "not fully tested"}, {"error", "not readable"}} {
		if count := t.ByStatus[s.status]; count > 0 {
			parts = append(parts, number(count)+" "+s.words)
		}
	}
	if t.withoutCRC > 0 {
		p.line("not tested: pages have no CRC stored in %s, so damage that still decodes cannot be seen", counted(t.withoutCRC, "file"))
	}
	p.line("%s: %s", counted(t.files, "file"), strings.Join(parts, ", "))
	return p.out
}

// CheckResult is a report as check.json and `pqfs check --json` have it.
type CheckResult struct {
	Source string `json:"source,omitempty"`
	Status string `json:"status"`
	Error  string `json:"error,omitempty"` // why the source could not be read
	*check.Report
}
