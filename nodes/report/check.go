package report

import (
	"fmt"
	"strings"

	"pqfs/decode/analyze/check"
	"pqfs/decode/file"
	"pqfs/nodes/describe"
)

// CheckResult is a report as check.json and `pqfs check --json` have it.
type CheckResult struct {
	Source    string `json:"source,omitempty"`
	Status    string `json:"status"`
	IsDataset bool   `json:"dataset,omitempty"` // it is on how a folder's files go together
	Error     string `json:"error,omitempty"`   // why the source could not be read

	Faults   []CheckItem `json:"faults"`
	Notes    []CheckItem `json:"notes"`
	Untested []CheckItem `json:"untested"`

	Pages           int64 `json:"pages"`
	Values          int64 `json:"values"`
	PagesWithoutCRC int64 `json:"pages_without_crc"`
	Incomplete      bool  `json:"incomplete"`
}

// CheckItem is one thing found, at its path in the tree. Damage has a Truth and no Claim.
type CheckItem struct {
	Path  string `json:"path"`
	Kind  string `json:"kind"`
	Claim string `json:"claim,omitempty"`
	Truth string `json:"truth"`
	More  int    `json:"more,omitempty"`
}

// NewCheckResult lays a report out.
func NewCheckResult(r *check.Report) CheckResult {
	return CheckResult{
		Status:          r.Status(),
		Faults:          checkItems(r.Faults),
		Notes:           checkItems(r.Notes),
		Untested:        checkItems(r.Untested),
		Pages:           r.Pages,
		Values:          r.Values,
		PagesWithoutCRC: r.PagesWithoutCRC,
		Incomplete:      r.Incomplete,
	}
}

func checkItems(found []check.Item) []CheckItem {
	items := make([]CheckItem, len(found))
	for i, item := range found {
		items[i] = CheckItem{
			Path:  pathOf(item.Place),
			Kind:  item.Kind,
			Claim: item.Claim,
			Truth: item.Truth,
			More:  item.More,
		}
		if item.Err != nil {
			items[i].Truth = describe.Error(item.Err)
		}
	}
	return items
}

var partFiles = [...]string{
	check.Metadata:    "metadata.json",
	check.Values:      "values.csv",
	check.ColumnIndex: "column_index.json",
	check.OffsetIndex: "offset_index.json",
	check.BloomFilter: "bloom_filter.json",
	check.Records:     "rows.jsonl",
	check.Layout:      "reports/bytes.csv",
	check.FooterBytes: "footer.bin",
	check.Recovery:    "salvage.txt",
	check.Findings:    "reports/findings.txt",
}

// pathOf returns the file of the tree that shows a place.
func pathOf(at check.Place) string {
	var folder string
	if at.Group != check.NoGroup {
		folder = fmt.Sprintf("rowgroups/%d/", at.Group)
	}
	if at.Column != nil {
		folder += "columns/" + at.Column.Label() + "/"
	}
	switch {
	case at.Page == nil && at.Part == check.Values:
		return "rowgroups"
	case at.Page == nil:
		return folder + partFiles[at.Part]
	case at.Page.Index != file.NotData:
		return fmt.Sprintf("%spages/%d/%s", folder, at.Page.Index, partFiles[at.Part])
	case at.Part == check.Values:
		return folder + "dictionary/entries.csv"
	default:
		return folder + "dictionary/" + partFiles[at.Part]
	}
}

// Text is check.txt.
func (r CheckResult) Text() []byte {
	var p textReport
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
	if r.IsDataset {
		p.line("%s in how its files go together", verdict)
	} else {
		p.line("%s: %s in %s", verdict, counted(r.Values, "value"), counted(r.Pages, "page"))
	}
	p.items("fault", r.Faults)
	p.items("not tested", r.Untested)
	p.items("note", r.Notes)
	return p.out
}

func (p *textReport) items(label string, items []CheckItem) {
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
	Datasets   int // in which a rule fires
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
	var p textReport
	parts := []string{number(t.ByStatus["ok"]) + " ok"}
	mention := func(status, words string) {
		if count := t.ByStatus[status]; count > 0 {
			parts = append(parts, number(count)+" "+words)
		}
	}
	mention("fault", "with faults")
	mention("incomplete", "not fully tested")
	mention("error", "not readable")
	if t.withoutCRC > 0 {
		p.line("not tested: pages have no CRC stored in %s, so damage that still decodes cannot be seen",
			counted(t.withoutCRC, "file"))
	}
	verdict := strings.Join(parts, ", ")
	if t.Datasets > 0 {
		verdict += "; " + counted(t.Datasets, "dataset") + " with faults"
	}
	p.line("%s: %s", counted(t.files, "file"), verdict)
	return p.out
}
