package meta

import (
	"slices"

	"pqfs/decode/format/thrift"
)

// Extent is a run of bytes that a chunk points to. Length is 0 if it is not stored.
type Extent struct{ Offset, Length int64 }

// Exists reports whether the chunk points anywhere. Some writers store 0 or -1 for "none".
func (e Extent) Exists() bool { return e.Offset > 0 }

// ColumnChunk is a chunk's entry in the footer. Byte slices are nil where a field is absent.
type ColumnChunk struct {
	ColumnMetaData
	Raw                      []byte
	FilePath                 []byte
	FileOffset               int64
	OffsetIndex, ColumnIndex Extent
	Encrypted, OwnKey        bool
	KeyMetadata              []byte
	EncryptedMetaData        []byte
}

// ColumnMetaData describes a chunk's pages.
type ColumnMetaData struct {
	RawMetaData                      []byte
	Type                             Type
	Codec                            Codec
	NumValues                        int64
	UncompressedSize, CompressedSize int64
	DataPageOffset                   int64
	DictionaryPageOffset             int64
	Statistics                       Statistics
	BloomFilter                      Extent
}

// Statistics are a chunk's or a page's. Byte slices are nil where a field is absent.
type Statistics struct {
	Size                               int    // in Thrift; 0 if there are none
	OldMin, OldMax                     []byte // the deprecated fields, in signed order
	Min, Max                           []byte
	NullCount, DistinctCount, NaNCount Count
	MinExact, MaxExact                 thrift.Optional[bool]
}

// ParseColumnChunk parses bytes from RowGroup.RawChunk, which are known to be sound Thrift.
func ParseColumnChunk(raw []byte) (c ColumnChunk) {
	c.Raw = raw
	r := thrift.NewReader(raw)
	for id := range r.Fields() {
		switch id {
		case chunkFilePath:
			c.FilePath = r.Bytes()
		case chunkFileOffset:
			c.FileOffset = r.Int()
		case ChunkMetaData:
			c.parse(r)
		case chunkOffsetIndexOffset:
			c.OffsetIndex.Offset = r.Int()
		case chunkOffsetIndexLength:
			c.OffsetIndex.Length = r.Int()
		case chunkColumnIndexOffset:
			c.ColumnIndex.Offset = r.Int()
		case chunkColumnIndexLength:
			c.ColumnIndex.Length = r.Int()
		case chunkCryptoMetadata:
			c.parseCrypto(r)
		case chunkEncryptedColumnMetadata:
			c.EncryptedMetaData = r.Bytes()
		}
	}
	return c
}

func (c *ColumnChunk) parseCrypto(r *thrift.Reader) {
	for member := range r.Fields() {
		c.Encrypted = true
		c.OwnKey = member == columnCryptoEncryptionWithColumnKey
		for id := range r.Fields() {
			if id == ownKeyKeyMetadata {
				c.KeyMetadata = r.Bytes()
			}
		}
	}
}

// ParseColumnMetaData parses the struct that starts buf.
func ParseColumnMetaData(buf []byte) (m ColumnMetaData, err error) {
	r := thrift.NewReader(buf)
	m.parse(r)
	return m, r.Err()
}

func (m *ColumnMetaData) parse(r *thrift.Reader) {
	if r.Kind() != thrift.Struct {
		return
	}
	rest := r.Rest()
	for id := range r.Fields() {
		switch id {
		case columnType:
			m.Type = Type(r.Int())
		case columnCodec:
			m.Codec = Codec(r.Int())
		case columnNumValues:
			m.NumValues = r.Int()
		case columnTotalUncompressedSize:
			m.UncompressedSize = r.Int()
		case columnTotalCompressedSize:
			m.CompressedSize = r.Int()
		case columnDataPageOffset:
			m.DataPageOffset = r.Int()
		case columnDictionaryPageOffset:
			m.DictionaryPageOffset = r.Int()
		case columnStatistics:
			m.Statistics.parse(r)
		case columnBloomFilterOffset:
			m.BloomFilter.Offset = r.Int()
		case columnBloomFilterLength:
			m.BloomFilter.Length = r.Int()
		}
	}
	m.RawMetaData = consumed(r, rest)
}

// Start is the offset of the first page. Either stored offset may be 0 or point past it.
func (m *ColumnMetaData) Start() int64 {
	if m.DictionaryPageOffset > 0 && (m.DataPageOffset <= 0 || m.DictionaryPageOffset < m.DataPageOffset) {
		return m.DictionaryPageOffset
	}
	return m.DataPageOffset
}

func (s *Statistics) parse(r *thrift.Reader) {
	start := r.Pos()
	for id := range r.Fields() {
		switch id {
		case statsMax:
			s.OldMax = r.Bytes()
		case statsMin:
			s.OldMin = r.Bytes()
		case statsNullCount:
			s.NullCount = r.OptionalInt()
		case statsDistinctCount:
			s.DistinctCount = r.OptionalInt()
		case statsMaxValue:
			s.Max = r.Bytes()
		case statsMinValue:
			s.Min = r.Bytes()
		case statsIsMaxValueExact:
			s.MaxExact = thrift.Some(r.Bool())
		case statsIsMinValueExact:
			s.MinExact = thrift.Some(r.Bool())
		case statsNaNCount:
			s.NaNCount = r.OptionalInt()
		}
	}
	s.Size = r.Pos() - start
}

// Stored returns the bounds in their current spelling, or else in the deprecated one.
func (s *Statistics) Stored() (low, high []byte) {
	if s.Min == nil && s.Max == nil {
		return s.OldMin, s.OldMax
	}
	return s.Min, s.Max
}

// Encodings returns the chunk's list of encodings, sorted and without repeats.
func (m *ColumnMetaData) Encodings() (list []Encoding) {
	r := thrift.NewReader(m.RawMetaData)
	for id := range r.Fields() {
		if id == columnEncodings {
			for range r.Elements() {
				list = append(list, Encoding(r.Int()))
			}
			break
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// Details are the fields of ColumnMetaData that reading pages does not need. Slices are nil where
// a field is absent.
type Details struct {
	Path                []string
	EncodingStats       []EncodingStat
	UnencodedBytes      Count
	RepetitionHistogram []int64
	DefinitionHistogram []int64
	Box                 [8]thrift.Optional[float64] // minimum and maximum of x, y, z and m
	GeometryTypes       []int64
}

// EncodingStat counts the pages of one type and encoding.
type EncodingStat struct {
	PageType PageType
	Encoding Encoding
	Count    int64
}

// Details parses the remaining fields.
func (m *ColumnMetaData) Details() (d Details) {
	r := thrift.NewReader(m.RawMetaData)
	for id := range r.Fields() {
		switch id {
		case columnPathInSchema:
			for range r.Elements() {
				d.Path = append(d.Path, string(r.Bytes()))
			}
		case columnEncodingStats:
			for range r.Elements() {
				d.EncodingStats = append(d.EncodingStats, parseEncodingStat(r))
			}
		case columnSizeStatistics:
			d.parseSizes(r)
		case columnGeospatialStatistics:
			d.parseGeospatial(r)
		}
	}
	return d
}

func parseEncodingStat(r *thrift.Reader) (s EncodingStat) {
	for id := range r.Fields() {
		switch id {
		case encodingStatsPageType:
			s.PageType = PageType(r.Int())
		case encodingStatsEncoding:
			s.Encoding = Encoding(r.Int())
		case encodingStatsCount:
			s.Count = r.Int()
		}
	}
	return s
}

func (d *Details) parseSizes(r *thrift.Reader) {
	for id := range r.Fields() {
		switch id {
		case sizesUnencodedByteArrayDataBytes:
			d.UnencodedBytes = r.OptionalInt()
		case sizesRepetitionLevelHistogram:
			d.RepetitionHistogram = r.Ints()
		case sizesDefinitionLevelHistogram:
			d.DefinitionHistogram = r.Ints()
		}
	}
}

func (d *Details) parseGeospatial(r *thrift.Reader) {
	for id := range r.Fields() {
		switch id {
		case geoBbox:
			for side := range r.Fields() {
				if side >= 1 && side <= len(d.Box) {
					d.Box[side-1] = r.Float()
				}
			}
		case geoGeospatialTypes:
			d.GeometryTypes = r.Ints()
		}
	}
}
