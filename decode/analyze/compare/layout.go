package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"pqfs/decode/file"
	"pqfs/decode/format/meta"
)

// LayoutDiff says how two tables differ in what their footers tell.
type LayoutDiff struct {
	A Totals `json:"a"`
	B Totals `json:"b"`

	Schema    []SchemaChange `json:"schema"`
	Reordered bool           `json:"columns_reordered"`
	Columns   []ColumnChange `json:"columns"` // the largest change of size first

	// MetadataDiffers is set if the footers differ at all, even where nothing above does.
	MetadataDiffers bool `json:"metadata_differs"`
	// HasDeletes is set if a table has deleted rows, which the footers do not show.
	HasDeletes bool `json:"counts_deleted_rows,omitempty"`
}

// Totals describe one side.
type Totals struct {
	Files       int      `json:"files"`
	Rows        int64    `json:"rows"`
	RowGroups   int      `json:"row_groups"`
	Columns     int      `json:"columns"`
	Bytes       int64    `json:"bytes"`
	FooterBytes int64    `json:"footer_bytes"`
	OtherBytes  int64    `json:"other_bytes"` // in neither chunks nor footers: indexes and bloom filters
	Writers     []string `json:"writers"`
	Keys        []string `json:"keys"`
}

// SchemaChange is a column that has another type, or that only one side has. The other's type is then empty.
type SchemaChange struct {
	Column string `json:"column"`
	A      string `json:"a,omitempty"`
	B      string `json:"b,omitempty"`
}

// Kind is added, removed or changed.
func (c SchemaChange) Kind() string {
	switch {
	case c.A == "":
		return "added"
	case c.B == "":
		return "removed"
	}
	return "changed"
}

// ColumnChange is a column that is stored differently.
type ColumnChange struct {
	Column string  `json:"column"`
	BytesA int64   `json:"bytes_a"`
	BytesB int64   `json:"bytes_b"`
	Causes []Cause `json:"causes"` // what else differs, the likelier reasons for the size first
}

// Growth is negative if the column has shrunk.
func (c *ColumnChange) Growth() int64 { return c.BytesB - c.BytesA }

// Cause is one thing about a column that differs. A and B are empty where What says it all.
type Cause struct {
	What string `json:"what"`
	A    string `json:"a,omitempty"`
	B    string `json:"b,omitempty"`

	// Aside is set for what is stored outside the column's pages, and so is no reason for their size.
	Aside bool `json:"aside,omitempty"`
}

// Layout compares two summaries.
func Layout(a, b *Summary) *LayoutDiff {
	d := &LayoutDiff{
		A:               a.totals(),
		B:               b.totals(),
		Schema:          []SchemaChange{},
		Columns:         []ColumnChange{},
		MetadataDiffers: a.digest != b.digest || a.Bytes != b.Bytes,
	}
	var orderA, orderB []string // of the columns that both have
	for _, inA := range a.Columns {
		inB := b.byName[inA.Name]
		if inB == nil {
			d.addOneSided(SchemaChange{Column: inA.Name, A: inA.Type()}, inA.Compressed, 0)
			continue
		}
		orderA = append(orderA, inA.Name)
		d.addCommon(inA, inB)
	}
	for _, inB := range b.Columns {
		if a.byName[inB.Name] == nil {
			d.addOneSided(SchemaChange{Column: inB.Name, B: inB.Type()}, 0, inB.Compressed)
		} else {
			orderB = append(orderB, inB.Name)
		}
	}
	d.Reordered = !slices.Equal(orderA, orderB)
	slices.SortStableFunc(d.Columns, func(x, y ColumnChange) int {
		return cmp.Compare(max(y.Growth(), -y.Growth()), max(x.Growth(), -x.Growth()))
	})
	return d
}

// Same reports whether the footers are the same. The pages may still hold other values.
func (d *LayoutDiff) Same() bool { return !d.MetadataDiffers }

func (s *Summary) totals() Totals {
	t := Totals{
		Files:       s.Files,
		Rows:        s.Rows,
		RowGroups:   s.RowGroups,
		Columns:     len(s.Columns),
		Bytes:       s.Bytes,
		FooterBytes: s.FooterBytes,
		Writers:     s.Writers.sorted(),
		Keys:        s.Keys.sorted(),
	}
	t.OtherBytes = s.Bytes - s.FooterBytes - file.MagicSize*int64(s.Files) // each file starts with the magic
	for _, c := range s.Columns {
		t.OtherBytes -= c.Compressed
	}
	t.OtherBytes = max(t.OtherBytes, 0)
	return t
}

func (s Spellings) sorted() []string {
	list := append([]string{}, s.List...)
	slices.Sort(list)
	if s.More {
		list = append(list, "...")
	}
	return list
}

// Type is the column's type, or those that its files give it.
func (c *ColumnSummary) Type() string { return strings.Join(c.Types.sorted(), " | ") }

func (d *LayoutDiff) addOneSided(change SchemaChange, bytesA, bytesB int64) {
	d.Schema = append(d.Schema, change)
	causes := []Cause{{What: change.Kind()}}
	d.Columns = append(d.Columns, ColumnChange{Column: change.Column, BytesA: bytesA, BytesB: bytesB, Causes: causes})
}

func (d *LayoutDiff) addCommon(a, b *ColumnSummary) {
	if a.Type() != b.Type() {
		d.Schema = append(d.Schema, SchemaChange{Column: a.Name, A: a.Type(), B: b.Type()})
	}
	causes := causesOf(a, b, slices.Equal(d.A.Writers, d.B.Writers))
	if len(causes) > 0 {
		change := ColumnChange{Column: a.Name, BytesA: a.Compressed, BytesB: b.Compressed, Causes: causes}
		d.Columns = append(d.Columns, change)
	}
}

// causesOf lists what differs in how two tables store a column.
func causesOf(a, b *ColumnSummary, sameWriter bool) (causes causeList) {
	if a.IsKey() != b.IsKey() { // that explains all else
		causes.add("stored as", a.place(), b.place())
		return causes
	}
	causes.addSettings(a, b)
	causes.addContent(a, b, sameWriter)
	if a.Compressed != b.Compressed && len(causes) == 0 {
		causes.addGuess(a, b, sameWriter)
	}
	causes.addIndexes(a, b)
	return causes
}

func (c *ColumnSummary) place() string {
	if c.IsKey() {
		return asKey
	}
	return "column"
}

type causeList []Cause

func (l *causeList) add(what, a, b string) {
	if a != b {
		*l = append(*l, Cause{What: what, A: cmp.Or(a, "none"), B: cmp.Or(b, "none")})
	}
}

func names[T fmt.Stringer](items []T) string {
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = item.String()
	}
	return strings.Join(list, "+")
}

// share says for how many of a column's chunks something holds. It leaves out the number of row groups
// where it can, so that a change of that alone is not reported for every feature.
func (c *ColumnSummary) share(chunks int) string {
	switch chunks {
	case 0:
		return "no"
	case c.Chunks:
		return "yes"
	}
	return fmt.Sprintf("%d of %d", chunks, c.Chunks)
}

func (l *causeList) addSettings(a, b *ColumnSummary) {
	if a.Type() != b.Type() {
		*l = append(*l, Cause{What: "type"})
	} else {
		l.add("stored as", strings.Join(a.Physical.sorted(), "+"), strings.Join(b.Physical.sorted(), "+"))
	}
	l.add("codec", names(a.Codecs), names(b.Codecs))
	bothUseDictionaries := a.Encodings.Has(meta.RLEDictionary) && b.Encodings.Has(meta.RLEDictionary)
	if bothUseDictionaries && a.share(a.FellBack) != b.share(b.FellBack) {
		l.add("dictionary fallback", a.share(a.FellBack), b.share(b.FellBack))
	} else {
		l.add("encoding", names(a.Encodings.List()), names(b.Encodings.List()))
	}
	l.add("encrypted", a.share(a.Encrypted), b.share(b.Encrypted))
}

func (l *causeList) addContent(a, b *ColumnSummary, sameWriter bool) {
	if a.Order() != "" && b.Order() != "" {
		l.add("order", a.Order(), b.Order())
	}
	l.add("values", fmt.Sprint(a.Values), fmt.Sprint(b.Values))
	// Writers disagree on whether an empty list counts as a null, and some store false counts.
	if sameWriter && a.Values == b.Values && a.Nulls().Set && b.Nulls().Set {
		l.add("nulls", fmt.Sprint(a.Nulls().Value), fmt.Sprint(b.Nulls().Value))
	}
	if a.Chunks == 0 || b.Chunks == 0 || a.Chunks == b.Chunks {
		return
	}
	// More rows in row groups of the usual size move the mean a little, by the last one.
	const telling = 1.5
	perGroupA := a.rows / int64(a.Chunks)
	perGroupB := b.rows / int64(b.Chunks)
	if a.rows == b.rows || float64(max(perGroupA, perGroupB)) >= telling*float64(min(perGroupA, perGroupB)) {
		l.add("rows per group", fmt.Sprint(perGroupA), fmt.Sprint(perGroupB))
	}
}

// addGuess names what a footer does not show, for a change of size that nothing visible explains.
func (l *causeList) addGuess(a, b *ColumnSummary, sameWriter bool) {
	const headersShare = 0.01 // about how much other page boundaries change the size before compression
	guess := "other values, order or page size"
	if math.Abs(float64(a.Uncompressed-b.Uncompressed)) <= headersShare*float64(a.Uncompressed) {
		guess = "other values, order or compression level"
	}
	if !sameWriter {
		guess = "another writer, or other values"
	}
	*l = append(*l, Cause{What: guess})
}

func (l *causeList) addIndexes(a, b *ColumnSummary) {
	first := len(*l)
	l.add("statistics", a.share(a.Statistics), b.share(b.Statistics))
	l.add("page index", a.share(a.PageIndex), b.share(b.PageIndex))
	l.add("bloom filter", a.share(a.Bloom), b.share(b.Bloom))
	l.add("sort key", a.share(a.Declared), b.share(b.Declared))
	for i := first; i < len(*l); i++ {
		(*l)[i].Aside = true
	}
}
