// Package meta parses the structs of parquet.thrift, and knows their fields' names.
//
// Parsers take only the fields that pqfs computes with, and bear with missing and unknown ones as far as
// they can, since a faulty file must still be shown. Each struct keeps its stored bytes, from which a Spec
// can show every field or name those that are missing.
//
// Byte slices in a result point into the parsed buffer, which must not change or be recycled.
package meta

import "strconv"

// Enum lists an enum's names by number. An unused number has an empty name.
type Enum []string

// Name returns the name of a number, if it has one.
func (e Enum) Name(number int64) (string, bool) {
	if number >= 0 && number < int64(len(e)) && e[number] != "" {
		return e[number], true
	}
	return strconv.FormatInt(number, 10), false
}

func (e Enum) text(number int32) string {
	name, _ := e.Name(int64(number))
	return name
}

// Type is a physical type.
type Type int32

// The physical types.
const (
	Boolean Type = iota
	Int32
	Int64
	Int96
	Float
	Double
	ByteArray
	FixedLenByteArray
)

// Repetition says whether a field may be null or repeat.
type Repetition int32

// The repetitions.
const (
	Required Repetition = iota
	Optional
	Repeated
)

// Encoding is how values or levels are laid out in a page.
type Encoding int32

// The encodings.
const (
	Plain Encoding = iota
	_
	PlainDictionary
	RLE
	BitPacked
	DeltaBinaryPacked
	DeltaLengthByteArray
	DeltaByteArray
	RLEDictionary
	ByteStreamSplit
	ALP
)

// UsesDictionary reports whether a data page in this encoding holds dictionary indices.
func (e Encoding) UsesDictionary() bool { return e == PlainDictionary || e == RLEDictionary }

// Codec is a compression format.
type Codec int32

// The codecs.
const (
	Uncompressed Codec = iota
	Snappy
	Gzip
	LZO
	Brotli
	LZ4
	Zstd
	LZ4Raw
)

// PageType is the kind of a page.
type PageType int32

// The page types.
const (
	DataPage PageType = iota
	IndexPage
	DictionaryPage
	DataPageV2
)

// BoundaryOrder is the order of a column index's bounds.
type BoundaryOrder int32

// The boundary orders.
const (
	Unordered BoundaryOrder = iota
	Ascending
	Descending
)

// ColumnOrder is the id of the member that a ColumnOrder union has set.
type ColumnOrder int32

// The column orders.
const (
	NoOrder ColumnOrder = iota
	TypeOrder
	IEEE754TotalOrder
	Int96TimestampOrder
)

var (
	types       = Enum{"BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"}
	repetitions = Enum{"REQUIRED", "OPTIONAL", "REPEATED"}
	codecs      = Enum{"UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"}
	pageTypes   = Enum{"DATA_PAGE", "INDEX_PAGE", "DICTIONARY_PAGE", "DATA_PAGE_V2"}
	boundaries  = Enum{"UNORDERED", "ASCENDING", "DESCENDING"}
	encodings   = Enum{
		"PLAIN", "", "PLAIN_DICTIONARY", "RLE", "BIT_PACKED", "DELTA_BINARY_PACKED",
		"DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "RLE_DICTIONARY", "BYTE_STREAM_SPLIT", "ALP",
	}

	// EdgeAlgorithms names the ways in which a GEOGRAPHY joins its points.
	EdgeAlgorithms = Enum{"SPHERICAL", "VINCENTY", "THOMAS", "ANDOYER", "KARNEY"}

	// ConvertedTypes names the legacy annotations.
	ConvertedTypes = Enum{
		"UTF8", "MAP", "MAP_KEY_VALUE", "LIST", "ENUM", "DECIMAL", "DATE", "TIME_MILLIS", "TIME_MICROS",
		"TIMESTAMP_MILLIS", "TIMESTAMP_MICROS", "UINT_8", "UINT_16", "UINT_32", "UINT_64",
		"INT_8", "INT_16", "INT_32", "INT_64", "JSON", "BSON", "INTERVAL",
	}
)

func (t Type) String() string          { return types.text(int32(t)) }
func (r Repetition) String() string    { return repetitions.text(int32(r)) }
func (e Encoding) String() string      { return encodings.text(int32(e)) }
func (c Codec) String() string         { return codecs.text(int32(c)) }
func (p PageType) String() string      { return pageTypes.text(int32(p)) }
func (b BoundaryOrder) String() string { return boundaries.text(int32(b)) }
