// Package check decodes a whole file, and tests what the file claims against what it holds.
package check

import (
	"fmt"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
)

// Report is the outcome for one file.
type Report struct {
	Faults   []Item `json:"faults"`   // false claims and damage
	Notes    []Item `json:"notes"`    // quirks that readers accept
	Untested []Item `json:"untested"` // what could not be tested

	Pages           int64 `json:"pages"`
	Values          int64 `json:"values"`
	PagesWithoutCRC int64 `json:"pages_without_crc"`

	// Incomplete is set if the file makes a claim that could not be tested. A missing checksum
	// is no claim.
	Incomplete bool `json:"incomplete"`
}

// Item is one thing found. Damage has a Truth and no Claim.
type Item struct {
	Path  string `json:"path"`
	Kind  string `json:"kind"`
	Claim string `json:"claim,omitempty"`
	Truth string `json:"truth"`
	More  int    `json:"more,omitempty"` // items of the same kind that are not listed
}

// NoCRC is the kind of the item that says how many pages have no checksum.
const NoCRC = "no crc"

// Status is "fault", "incomplete" or "ok".
func (r *Report) Status() string {
	switch {
	case len(r.Faults) > 0:
		return "fault"
	case r.Incomplete:
		return "incomplete"
	}
	return "ok"
}

// Weight is roughly the report's memory.
func (r *Report) Weight() int64 {
	return int64(300 * (1 + len(r.Faults) + len(r.Notes) + len(r.Untested)))
}

// How many items of one kind are listed.
const (
	mostFaults = 100
	mostOthers = 3
)

func add(items []Item, item Item, most int) []Item {
	count := 0
	for i := range items {
		if items[i].Kind != item.Kind {
			continue
		}
		if count++; count == most {
			items[i].More += 1 + item.More
			return items
		}
	}
	return append(items, item)
}

func (r *Report) fault(path, kind, claim, truth string) {
	r.Faults = add(r.Faults, Item{Path: path, Kind: kind, Claim: claim, Truth: truth}, mostFaults)
}

func (r *Report) note(path, kind, claim, truth string) {
	r.Notes = add(r.Notes, Item{Path: path, Kind: kind, Claim: claim, Truth: truth}, mostOthers)
}

// count tests a stored number. A number that some writers store in its place is only a note.
func (r *Report) count(path location, field string, claimed, actual int64, quirks ...int64) {
	if claimed == actual {
		return
	}
	report := r.fault
	if slices.Contains(quirks, claimed) {
		report = r.note
	}
	report(path.String(), field, fmt.Sprintf("%s is %d", path.field(field), claimed), fmt.Sprintf("it should be %d", actual))
}

// size tests a stored size that readers take only as a hint, and that many writers get wrong.
func (r *Report) size(path location, field string, claimed, actual int64) {
	r.count(path, field, claimed, actual, claimed)
}

// required tests that a stored struct has the fields without which Thrift's readers refuse it.
func (r *Report) required(at location, spec *meta.Spec, raw []byte, except *meta.Spec) {
	for _, field := range spec.Missing(raw, except) {
		r.fault(at.String(), "required field", "", "the required field "+field+" is missing, or of another type")
	}
}

// Failed records why something could not be read.
func (r *Report) Failed(path, kind string, err error) {
	switch fault.KindOf(err) {
	case fault.Locked:
		r.untested(path, "no key", err.Error())
	case fault.Unsupported, fault.Limit:
		r.untested(path, "unsupported", err.Error())
	default:
		r.fault(path, kind, "", err.Error())
	}
}

func (r *Report) untested(path, kind, why string) {
	r.Incomplete, r.Untested = true, add(r.Untested, Item{Path: path, Kind: kind, Truth: why}, mostOthers)
}

func (r *Report) merge(other *Report) {
	for _, item := range other.Faults {
		r.Faults = add(r.Faults, item, mostFaults)
	}
	for _, item := range other.Notes {
		r.Notes = add(r.Notes, item, mostOthers)
	}
	for _, item := range other.Untested {
		r.Untested = add(r.Untested, item, mostOthers)
	}
	r.Pages, r.Values, r.PagesWithoutCRC = r.Pages+other.Pages, r.Values+other.Values, r.PagesWithoutCRC+other.PagesWithoutCRC
	r.Incomplete = r.Incomplete || other.Incomplete
}

// New returns an empty report, whose lists are empty in JSON and not null.
func New() *Report { return &Report{Faults: []Item{}, Notes: []Item{}, Untested: []Item{}} }

// location is where a claim stands. It is spelt only when there is something to report.
type location interface {
	fmt.Stringer
	// field names one of its fields in a sentence.
	field(name string) string
}

// path is a location outside any chunk.
type path string

func (p path) String() string           { return string(p) }
func (p path) field(name string) string { return name }
