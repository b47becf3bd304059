package report

import "pqfs/decode/check"

// Check is check.txt.
func Check(r *check.Report) []byte {
	var p page
	faults := 0
	for _, item := range r.Faults {
		faults += 1 + item.More
	}
	verdict := map[string]string{"ok": "ok", "incomplete": "no fault found, but not all could be tested", "fault": counted(faults, "fault")}
	p.line("%s: %s in %s", verdict[r.Status()], counted(r.Values, "value"), counted(r.Pages, "page"))
	for i, items := range [][]check.Item{r.Faults, r.Untested, r.Notes} {
		for _, item := range items {
			label := []string{"fault", "not tested", "note"}[i]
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
	return p.out
}

// CheckResult is a report as check.json and `pqfs check --json` have it.
type CheckResult struct {
	Source string `json:"source,omitempty"`
	Status string `json:"status"`
	Error  string `json:"error,omitempty"` // why the source could not be read
	*check.Report
}
