package meta

import (
	"pqfs/decode/base/fault"
	"pqfs/decode/format/thrift"
)

// OffsetIndex locates a chunk's data pages.
type OffsetIndex struct {
	Raw            []byte
	Pages          []PageLocation
	UnencodedBytes []int64
}

// PageLocation is one data page. Size includes its header; FirstRow is within the row group.
type PageLocation struct{ Offset, Size, FirstRow int64 }

// ParseOffsetIndex parses the struct that starts buf.
func ParseOffsetIndex(buf []byte) (*OffsetIndex, error) {
	index := &OffsetIndex{}
	r := thrift.NewReader(buf)
	for id := range r.Fields() {
		switch id {
		case offsetsPageLocations:
			for i := range r.Elements() {
				location := parsePageLocation(r)
				if location.Offset <= 0 && r.Err() == nil {
					return nil, fault.Corrupt.New("page location %d has no offset", i)
				}
				index.Pages = append(index.Pages, location)
			}
		case offsetsUnencodedByteArrayDataBytes:
			index.UnencodedBytes = r.Ints()
		}
	}
	index.Raw = buf[:r.Pos()]
	return index, r.Err()
}

func parsePageLocation(r *thrift.Reader) (l PageLocation) {
	for id := range r.Fields() {
		switch id {
		case locationOffset:
			l.Offset = r.Int()
		case locationCompressedPageSize:
			l.Size = r.Int()
		case locationFirstRowIndex:
			l.FirstRow = r.Int()
		}
	}
	return l
}

// ColumnIndex holds the bounds of a chunk's data pages. Optional lists are nil where absent.
type ColumnIndex struct {
	Raw                   []byte
	NullPages             []bool
	Min, Max              [][]byte
	Order                 BoundaryOrder
	NullCounts, NaNCounts []int64
	RepetitionHistograms  []int64
	DefinitionHistograms  []int64
}

// ParseColumnIndex parses the struct that starts buf.
func ParseColumnIndex(buf []byte) (*ColumnIndex, error) {
	index := &ColumnIndex{}
	r := thrift.NewReader(buf)
	for id := range r.Fields() {
		switch id {
		case indexNullPages:
			for range r.Elements() {
				index.NullPages = append(index.NullPages, r.Bool())
			}
		case indexMinValues:
			index.Min = byteStrings(r)
		case indexMaxValues:
			index.Max = byteStrings(r)
		case indexBoundaryOrder:
			index.Order = BoundaryOrder(r.Int())
		case indexNullCounts:
			index.NullCounts = r.Ints()
		case indexRepetitionLevelHistograms:
			index.RepetitionHistograms = r.Ints()
		case indexDefinitionLevelHistograms:
			index.DefinitionHistograms = r.Ints()
		case indexNaNCounts:
			index.NaNCounts = r.Ints()
		}
	}
	index.Raw = buf[:r.Pos()]
	if pages := len(index.NullPages); r.Err() == nil && (len(index.Min) != pages || len(index.Max) != pages) {
		return nil, fault.Corrupt.New("it has %d null_pages, %d min_values and %d max_values",
			pages, len(index.Min), len(index.Max))
	}
	return index, r.Err()
}

func byteStrings(r *thrift.Reader) (list [][]byte) {
	for range r.Elements() {
		list = append(list, r.Bytes())
	}
	return list
}

// Entry returns page k's claims in the form of statistics. A null page has no bounds.
func (c *ColumnIndex) Entry(k int) (s Statistics) {
	if !c.NullPages[k] {
		s.Min = c.Min[k]
		s.Max = c.Max[k]
	}
	s.NullCount = c.perPage(c.NullCounts, k)
	s.NaNCount = c.perPage(c.NaNCounts, k)
	return s
}

// perPage treats a negative count as absent: parquet-mr stores -1 for "unknown".
func (c *ColumnIndex) perPage(list []int64, k int) Count {
	if len(list) != len(c.NullPages) || list[k] < 0 {
		return Count{}
	}
	return thrift.Some(list[k])
}

// Histogram returns page k's part of one of the index's lists of histograms.
func (c *ColumnIndex) Histogram(all []int64, k int) []int64 {
	levels := len(all) / len(c.NullPages)
	return all[k*levels : (k+1)*levels]
}

// BloomFilterHeader precedes a bloom filter's bits.
type BloomFilterHeader struct {
	Raw      []byte
	NumBytes int64
	Standard bool // split blocks, xxHash and no compression: the only form defined
}

// ParseBloomFilterHeader parses the struct that starts buf.
func ParseBloomFilterHeader(buf []byte) (h BloomFilterHeader, err error) {
	r := thrift.NewReader(buf)
	standardChoices := 0 // each of three unions has only one member so far
	for id := range r.Fields() {
		switch id {
		case bloomNumBytes:
			h.NumBytes = r.Int()
		case bloomAlgorithm, bloomHash, bloomCompression:
			if unionMember(r) == 1 {
				standardChoices++
			}
		}
	}
	h.Raw = buf[:r.Pos()]
	h.Standard = standardChoices == 3
	if r.Err() == nil && (h.NumBytes <= 0 || h.Standard && h.NumBytes%32 != 0) {
		return h, fault.Corrupt.New("its size, %d, is not a positive multiple of 32", h.NumBytes)
	}
	return h, r.Err()
}
