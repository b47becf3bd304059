package compare

import (
	"hash/maphash"
	"slices"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/query/trust"
)

// Summary adds up the footers of a table's files. It keeps only the last schema, so its size depends only on
// the number of columns. The zero Summary has no files. It is for one goroutine.
type Summary struct {
	Files, RowGroups         int
	Rows, Bytes, FooterBytes int64
	Writers                  Spellings
	Keys                     Spellings        // of the key-values
	Columns                  []*ColumnSummary // in the order in which they first appeared

	byName layout.ByName[ColumnSummary]
	digest uint64 // of all the footers and partition keys, in order

	last    *schema.Schema
	current []*ColumnSummary // for each column of that schema
}

// ColumnSummary is one column across all row groups of all files.
type ColumnSummary struct {
	Name     string
	Types    Spellings // several only if files disagree
	Physical Spellings // empty if the type leaves no choice
	Files    int       // that have it
	file.Totals
	Encodings meta.EncodingSet // of the data pages, with PLAIN_DICTIONARY as RLE_DICTIONARY

	// Chunks counts all, and the others those of which each is true.
	Chunks, FellBack, Statistics, PageIndex, Bloom, Declared, Encrypted int

	rows  int64
	trend trend
}

// Spellings are the first few distinct texts that files have given for one thing.
type Spellings struct {
	List []string
	More bool // others have been left out
}

func (s *Spellings) add(text string) {
	const most = 8
	switch {
	case text == "" || slices.Contains(s.List, text):
	case len(s.List) == most:
		s.More = true
	default:
		s.List = append(s.List, text)
	}
}

var digestSeed = maphash.MakeSeed()

// Add counts a file. Files are added in the order of their rows, since that decides a column's Order.
func (s *Summary) Add(p Part) error {
	f := p.File
	s.Files++
	s.RowGroups += len(f.RowGroups)
	s.Rows += f.Rows()
	s.Bytes += f.Source.Size()
	s.FooterBytes += f.Source.Size() - f.Trailer.Offset
	s.digest = maphash.Comparable(digestSeed, [2]uint64{s.digest, maphash.Bytes(digestSeed, f.Raw)})
	s.Writers.add(shortened(f.CreatedBy))
	for _, entry := range f.KeyValues {
		s.Keys.add(shortened(string(entry.Key)))
	}
	columns := s.columnsOf(f.Schema)
	for _, c := range columns {
		c.Files++
		c.rows += f.Rows()
	}
	s.addKeys(p)
	const width = 64 // a job takes neighbouring columns, whose chunks are neighbours in the footer
	return parallel.Each((len(columns)+width-1)/width, parallel.Processors(), func(job int) error {
		first := job * width
		addChunks(f, first, columns[first:min(first+width, len(columns))])
		return nil
	})
}

// columnsOf returns the summary of each column, which then has its type.
func (s *Summary) columnsOf(stored *schema.Schema) []*ColumnSummary {
	if sameSchema(s.last, stored) {
		return s.current
	}
	s.last = stored
	s.current = make([]*ColumnSummary, len(stored.Columns))
	for i, l := range leavesOf(stored) {
		c := s.column(l.name)
		c.Types.add(l.declaration())
		c.Physical.add(physicalForm(l.Type))
		s.current[i] = c
	}
	return s.current
}

// asKey is the physical form of a column that takes no bytes.
const asKey = "partition key"

func (s *Summary) addKeys(p Part) {
	type link struct {
		before    uint64
		name, raw string
		isNull    bool
	}
	for _, key := range p.Keys {
		next := link{before: s.digest, name: key.Name, raw: string(key.Raw), isNull: key.Raw == nil}
		s.digest = maphash.Comparable(digestSeed, next)
	}
	for _, key := range p.UnstoredKeys() {
		c := s.column(key.Name)
		c.Files++
		c.rows += p.Rows()
		c.Types.add(typeName(key.Type))
		c.Physical.add(asKey)
	}
}

// IsKey reports whether the column is a partition key that no file stores.
func (c *ColumnSummary) IsKey() bool { return c.Chunks == 0 && slices.Contains(c.Physical.List, asKey) }

func (s *Summary) column(name string) *ColumnSummary {
	c, isNew := s.byName.Ensure(name)
	if isNew {
		c.Name = name
		s.Columns = append(s.Columns, c)
	}
	return c
}

// addChunks adds a file's chunks to some columns, which are the file's from first on.
func addChunks(f *file.File, first int, columns []*ColumnSummary) {
	rules := make([]trust.Rules, len(columns))
	for i, c := range columns {
		stored := f.Schema.Columns[first+i]
		rules[i] = trust.NewRules(f, stored)
		c.trend.setType(stored.Type)
	}
	var chunk file.Chunk
	for group := range f.RowGroups {
		for i, c := range columns {
			f.ParseChunk(&chunk, group, first+i)
			c.add(&chunk, &rules[i])
		}
	}
}

func (c *ColumnSummary) add(chunk *file.Chunk, rules *trust.Rules) {
	c.Add(chunk)
	c.Chunks++
	encodings := layout.DataEncodings(chunk)
	c.Encodings |= encodings
	if encodings.Has(meta.RLEDictionary) && encodings.Without(meta.RLEDictionary) != 0 {
		c.FellBack++
	}
	statistics := &chunk.Statistics
	if low, high := statistics.Stored(); low != nil || high != nil || statistics.NullCount.Set {
		c.Statistics++
	}
	if chunk.ColumnIndex.Exists() {
		c.PageIndex++
	}
	if chunk.BloomFilter.Exists() {
		c.Bloom++
	}
	if chunk.Encrypted {
		c.Encrypted++
	}
	isKey := func(key meta.SortingColumn) bool { return key.Column == chunk.Column.Index }
	if slices.ContainsFunc(chunk.File.RowGroups[chunk.Group].Sorting, isKey) {
		c.Declared++
	}
	if chunk.NumValues > statistics.NullCount.Value && c.trend.mayHold() {
		c.trend.add(rules.Order, rules.Of(statistics))
	}
}
