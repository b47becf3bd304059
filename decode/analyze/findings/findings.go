// Package findings says what about a file's layout makes it big or slow, and which setting fixes it.
//
// A rule looks only at the footer, the indexes and the page headers. It gives a setting only where that
// is sure to clear the finding. Which encoding is smallest cannot be told from there, and is left to
// package tuning.
package findings

import (
	"cmp"
	"context"
	"slices"

	"pqfs/decode/analyze/layout"
)

// The severities, worst first.
const (
	Warning = "warning" // it costs every reader, or breaks some
	Note    = "note"    // it matters for some uses
)

// Finding is one rule's result for the file, or for one column.
type Finding struct {
	Rule      string `json:"rule"`
	Severity  string `json:"severity"`
	Column    string `json:"column,omitempty"`
	File      string `json:"file,omitempty"`  // in a dataset: the one that the words and RowGroups are about
	Files     int    `json:"files,omitempty"` // in a dataset: how many it is about
	RowGroups []int  `json:"row_groups,omitempty"`
	Bytes     int64  `json:"bytes"` // at stake
	Evidence  string `json:"evidence"`
	Advice    string `json:"advice"` // what to do, in words

	// How is a line that names one writer, the file's own if it can, and ends in its setting. It may be empty.
	How string `json:"-"`
	// Settings has the code to paste for each writer that has a setting.
	Settings map[string]string `json:"settings,omitempty"`
	// NeedsMeasuring is set if only trying encodings can tell what to do.
	NeedsMeasuring bool `json:"-"`
	// ColumnIndex is that of Column in its file.
	ColumnIndex int `json:"-"`
	// Spot is where the finding shows best.
	Spot Spot `json:"-"`
}

// Spot narrows down a finding's place. A page is one of the chunk in the first of its row groups.
type Spot uint8

// The spots.
const (
	Anywhere Spot = iota
	InFooter
	InUnclaimedBytes
	InDictionary
	InFallbackPage // the first page that gave up the dictionary
	InLargestPage
)

func (f Finding) String() string {
	if f.Column == "" {
		return f.Rule + ": " + f.Evidence
	}
	return f.Rule + ": " + f.Column + ": " + f.Evidence
}

// rule has either a file or a column function. Both return nil if the rule does not fire. It has
// adviseEach in place of advise if its advice differs from column to column.
type rule struct {
	name       string
	file       func(*layout.Survey) *Finding
	column     func(subject) *Finding
	advise     func(occasion) advice
	adviseEach func(occasion) func(*layout.Column) advice
}

// subject is the column that a rule is looking at.
type subject struct {
	*layout.Column
	survey *layout.Survey
	// falsePositives is the rate of each chunk's bloom filter.
	falsePositives []float64
}

// occasion is what advice is given on.
type occasion struct {
	*layout.Survey
	all []*layout.Column // for which the rule fires, as one setting has to name them all
}

// Find applies every rule. It returns the warnings first, each severity by the bytes at stake.
func Find(ctx context.Context, s *layout.Survey) ([]Finding, error) {
	subjects := make([]subject, len(s.Columns))
	for i := range s.Columns {
		rates, err := s.Columns[i].FalsePositives(ctx, s.File)
		if err != nil {
			return nil, err
		}
		subjects[i] = subject{Column: &s.Columns[i], survey: s, falsePositives: rates}
	}
	found := []Finding{}
	for _, r := range rules {
		found = append(found, r.apply(s, subjects)...)
	}
	slices.SortStableFunc(found, func(a, b Finding) int { return a.Rank().Compare(b.Rank()) })
	return found, nil
}

// Rank is how bad a finding is, or several together.
type Rank struct {
	Severity string
	Bytes    int64
}

// Rank returns the finding's own.
func (f Finding) Rank() Rank { return Rank{Severity: f.Severity, Bytes: f.Bytes} }

// Compare puts the worse first: a warning before a note, and then more bytes before fewer.
func (r Rank) Compare(other Rank) int {
	// "warning" comes after "note" in the alphabet.
	return cmp.Or(cmp.Compare(other.Severity, r.Severity), cmp.Compare(other.Bytes, r.Bytes))
}

func (r rule) apply(s *layout.Survey, subjects []subject) []Finding {
	var found []Finding
	o := occasion{Survey: s}
	if r.file == nil {
		for _, c := range subjects {
			if f := r.column(c); f != nil {
				f.Column = c.Label()
				f.ColumnIndex = c.Index
				found = append(found, *f)
				o.all = append(o.all, c.Column)
			}
		}
	} else if f := r.file(s); f != nil {
		found = append(found, *f)
	}
	if found != nil {
		r.addAdvice(found, o)
	}
	return found
}

// addAdvice works out once what the findings share, as that takes a pass over all the columns.
func (r rule) addAdvice(found []Finding, o occasion) {
	family := o.File.Writer().Family
	kept := o.keepingLayout()
	var a advice
	var each func(*layout.Column) advice
	if r.adviseEach != nil {
		each = r.adviseEach(o)
	} else {
		a = r.advise(o).withKeywords(kept)
	}
	for i := range found {
		if each != nil {
			a = each(o.all[i]).withKeywords(kept)
		}
		f := &found[i]
		f.Rule = r.name
		f.Advice = a.what
		f.How = a.forWriter(family)
		f.Settings = a.settings()
		f.NeedsMeasuring = a.needsMeasuring
	}
}
