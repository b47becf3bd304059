package layout

import (
	"context"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/query/trust"
	"pqfs/decode/value"
)

// Survey is what the reports need to know of a whole file. It does not change once New has
// returned it, and is safe to share.
type Survey struct {
	File    *file.File
	Columns []Column
	Tiles   []Region
	Bytes   [NumKinds]int64
}

// Column is one column across all row groups.
type Column struct {
	*schema.Column
	Chunks []Chunk
	Bytes  [NumKinds]int64 // from the tiles; Footer is the column's chunks' share of it
	Spread value.Spread    // of the chunks that hold values

	file.Totals
	StatisticsBytes int64 // in the footer
	Pages           int
	Encodings       []meta.Encoding // of the data pages
}

// Chunk is what is kept of a chunk.
type Chunk struct {
	Group                             int
	Codec                             meta.Codec
	Values, Compressed, Uncompressed  int64
	Statistics                        meta.Statistics
	Bounds                            value.Bounds
	Pages, LargestPage, LargestHeader int
	DictionaryEntries                 int64
	FallbackPage                      int // the first page that gave up the dictionary, or 0 if none did
	HasColumnIndex, HasBloom          bool
	Err                               error // why some of it could not be measured
}

// HoldsValues reports whether the chunk may have values that bounds could describe.
func (c *Chunk) HoldsValues() bool {
	return c.Values > c.Statistics.NullCount.Value+c.Statistics.NaNCount.Value || c.Bounds.Known()
}

// Weight is roughly the survey's memory.
func (s *Survey) Weight() int64 {
	const (
		tileBytes   = 32
		columnBytes = 400
		chunkBytes  = 360
	)
	return int64(tileBytes*len(s.Tiles) + len(s.Columns)*(columnBytes+chunkBytes*len(s.File.RowGroups)))
}

// Unmeasured returns why some chunk could not be measured, or nil if all were.
func (s *Survey) Unmeasured() error {
	for i := range s.Columns {
		for group := range s.Columns[i].Chunks {
			if err := s.Columns[i].Chunks[group].Err; err != nil {
				return err
			}
		}
	}
	return nil
}

// New walks all of a file's page headers.
func New(ctx context.Context, f *file.File) (*Survey, error) {
	s := &Survey{File: f, Columns: make([]Column, len(f.Schema.Columns))}
	// Each job takes neighbouring columns, whose chunks are neighbours in the file.
	const (
		jobsPerWorker = 4   // so that one slow job does not leave the other workers idle
		widestJob     = 128 // in columns
	)
	width := min(len(s.Columns)/(jobsPerWorker*f.Workers())+1, widestJob)
	claims := make([][]Region, (len(s.Columns)+width-1)/width)
	err := parallel.Each(len(claims), f.Workers(), func(job int) (err error) {
		columns := s.Columns[job*width : min((job+1)*width, len(s.Columns))]
		for i := range columns {
			columns[i] = Column{Column: f.Schema.Columns[job*width+i], Chunks: make([]Chunk, len(f.RowGroups))}
		}
		claims[job], err = surveyColumns(ctx, f, columns)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.Tiles, _ = Tile(f, claims)
	for _, tile := range s.Tiles {
		s.Bytes[tile.Kind] += tile.Length
		if tile.Column != None {
			s.Columns[tile.Column].Bytes[tile.Kind] += tile.Length
		}
	}
	return s, nil
}

// surveyColumns fills in some columns, a row group at a time, and returns the regions that they claim.
func surveyColumns(ctx context.Context, f *file.File, columns []Column) (claims []Region, err error) {
	var stored file.Reused
	for n := range len(f.RowGroups) * len(columns) {
		group := n / len(columns)
		c := &columns[n%len(columns)]
		stored.Parse(f, group, c.Index)
		pages, err := stored.AllPages(ctx)
		if err == nil {
			claims, err = AppendClaims(ctx, claims, &stored.Chunk, pages)
		}
		if err != nil {
			return nil, err
		}
		c.Chunks[group] = c.measure(&stored.Chunk, pages)
		if fault.KindOf(c.Chunks[group].Err) == fault.Limit {
			return nil, c.Chunks[group].Err
		}
	}
	for i := range columns {
		columns[i].spread(trust.NewRules(f, columns[i].Column))
	}
	return claims, nil
}

func (c *Column) spread(rules trust.Rules) {
	var ranges []value.Bounds
	for i := range c.Chunks {
		chunk := &c.Chunks[i]
		chunk.Bounds = rules.Of(&chunk.Statistics)
		if chunk.HoldsValues() {
			ranges = append(ranges, chunk.Bounds)
		}
	}
	c.Spread = rules.Spread(ranges)
}

// measure sums up a chunk, and adds it to the column's totals.
func (c *Column) measure(stored *file.Chunk, pages []*file.Page) Chunk {
	chunk := Chunk{
		Group:          stored.Group,
		Codec:          stored.Codec,
		Values:         stored.NumValues,
		Compressed:     stored.CompressedSize,
		Uncompressed:   stored.UncompressedSize,
		Statistics:     stored.Statistics,
		HasColumnIndex: stored.ColumnIndex.Exists(),
		HasBloom:       stored.BloomFilter.Exists(),
	}
	usedDictionary := false
	for _, p := range pages {
		if p.Err != nil && chunk.Err == nil && !stored.External() {
			chunk.Err = p.Err
		}
		chunk.LargestPage = max(chunk.LargestPage, p.UncompressedSize)
		chunk.LargestHeader = max(chunk.LargestHeader, p.HeaderSize)
		if p.Type == meta.DictionaryPage {
			chunk.DictionaryEntries = int64(p.NumValues)
		}
		if !p.IsData() {
			continue
		}
		if usedDictionary && !p.Encoding.UsesDictionary() && chunk.FallbackPage == 0 {
			chunk.FallbackPage = p.Index
		}
		chunk.Pages++
		usedDictionary = usedDictionary || p.Encoding.UsesDictionary()
		c.Encodings = file.Including(c.Encodings, p.Encoding)
	}
	c.Add(stored)
	metadata, statistics := footerShare(stored)
	c.Bytes[Footer] += metadata
	c.StatisticsBytes += statistics
	c.Pages += chunk.Pages
	return chunk
}

// Count is the number of chunks for which has says yes.
func (c *Column) Count(has func(*Chunk) bool) int { return len(c.Groups(has)) }

// Groups lists the row groups of the chunks for which has says yes.
func (c *Column) Groups(has func(*Chunk) bool) (groups []int) {
	for i := range c.Chunks {
		if has(&c.Chunks[i]) {
			groups = append(groups, i)
		}
	}
	return groups
}

// PageLookup is the share of a chunk's pages that a search for one value must read, as a mean over
// the chunks that have a column index. It is false if none has one that can be read.
func (c *Column) PageLookup(ctx context.Context, f *file.File) (share float64, ok bool, err error) {
	rules := trust.NewRules(f, c.Column)
	indexed := 0
	for _, group := range c.Groups(func(c *Chunk) bool { return c.HasColumnIndex }) {
		index, err := f.NewChunk(group, c.Index).ReadColumnIndex(ctx)
		if fault.Passing(err) {
			return 0, false, err
		}
		if err != nil {
			continue
		}
		var ranges []value.Bounds
		for k, null := range index.NullPages {
			if !null {
				ranges = append(ranges, rules.Of(new(index.Entry(k))))
			}
		}
		share += rules.Spread(ranges).Lookup
		indexed++
	}
	return share / float64(max(indexed, 1)), indexed > 0, nil
}

// FalsePositives returns the rate of each chunk's bloom filter, or 0 where none can be read.
func (c *Column) FalsePositives(ctx context.Context, f *file.File) ([]float64, error) {
	rates := make([]float64, len(c.Chunks))
	for _, group := range c.Groups(func(c *Chunk) bool { return c.HasBloom }) {
		bloom, err := f.NewChunk(group, c.Index).ReadBloom(ctx)
		var bits file.BloomBits
		if err == nil {
			bits, err = bloom.Bits(ctx)
		}
		if fault.Passing(err) {
			return nil, err
		}
		if err == nil {
			_, rates[group] = bits.Saturation()
		}
	}
	return rates, nil
}

// Total is all the bytes that the column takes.
func (c *Column) Total() int64 { return sum(&c.Bytes) }
