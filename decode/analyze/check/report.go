// Package check decodes a whole file, and tests what the file claims against what it holds.
//
// A false claim that a reader may act on is a fault, and a quirk that readers accept is a note. Each
// claim is held against the decoded pages and never against another claim, so that one mistake is one
// item. Damage is recorded and passed over. Only an error that says nothing of the file ends the check.
package check

import (
	"fmt"
	"slices"

	"pqfs/decode/base/fault"
)

// Report is the outcome for one file. Each job of a check fills its own, and they are merged at the
// end. Once returned it does not change, and is safe to share.
type Report struct {
	Faults   []Item // false claims and damage
	Notes    []Item // quirks that readers accept
	Untested []Item // what could not be tested

	Pages           int64
	Values          int64
	PagesWithoutCRC int64

	// Incomplete is set if the file makes a claim that could not be tested. A missing checksum
	// is no claim.
	Incomplete bool
}

// Item is one thing found. Damage has an Err, and neither a Claim nor a Truth.
type Item struct {
	Place Place
	Kind  string
	Claim string
	Truth string
	Err   error
	More  int // items of the same kind that are not listed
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
	const itemBytes = 300 // an Item and its sentences
	return int64(itemBytes * (1 + len(r.Faults) + len(r.Notes) + len(r.Untested)))
}

// How many items of one kind are listed.
const (
	mostFaults = 100
	mostOthers = 3
)

// add appends an item, unless most of its kind are listed already. Then the last of those counts it.
func add(items []Item, item Item, most int) []Item {
	count := 0
	for i := range items {
		if items[i].Kind != item.Kind {
			continue
		}
		count++
		if count == most {
			items[i].More += 1 + item.More
			return items
		}
	}
	item.Place = item.Place.kept()
	return append(items, item)
}

func (r *Report) fault(at Place, kind, claim, truth string) {
	r.Faults = add(r.Faults, Item{Place: at, Kind: kind, Claim: claim, Truth: truth}, mostFaults)
}

func (r *Report) note(at Place, kind, claim, truth string) {
	r.Notes = add(r.Notes, Item{Place: at, Kind: kind, Claim: claim, Truth: truth}, mostOthers)
}

// count tests a stored number. A number that some writers store in its place is only a note.
func (r *Report) count(at Place, field string, claimed, actual int64, quirks ...int64) {
	if claimed == actual {
		return
	}
	report := r.fault
	if slices.Contains(quirks, claimed) {
		report = r.note
	}
	report(at, field, fmt.Sprintf("%s is %d", at.field(field), claimed), fmt.Sprintf("it should be %d", actual))
}

// size tests a stored size that readers take only as a hint, and that many writers get wrong.
func (r *Report) size(at Place, field string, claimed, actual int64) {
	r.count(at, field, claimed, actual, claimed)
}

// lacks records required fields, without which Thrift's readers refuse a struct.
func (r *Report) lacks(at Place, fields []string) {
	for _, field := range fields {
		r.fault(at, "required field", "", "the required field "+field+" is missing, or of another type")
	}
}

// failed records why something could not be read.
func (r *Report) failed(at Place, kind string, err error) {
	switch fault.KindOf(err) {
	case fault.Locked:
		r.untested(Item{Place: at, Kind: "no key", Err: err})
	case fault.Unsupported, fault.Limit:
		r.untested(Item{Place: at, Kind: "unsupported", Err: err})
	default:
		r.Faults = add(r.Faults, Item{Place: at, Kind: kind, Err: err}, mostFaults)
	}
}

func (r *Report) untested(item Item) {
	r.Incomplete = true
	r.Untested = add(r.Untested, item, mostOthers)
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
	r.Pages += other.Pages
	r.Values += other.Values
	r.PagesWithoutCRC += other.PagesWithoutCRC
	r.Incomplete = r.Incomplete || other.Incomplete
}
