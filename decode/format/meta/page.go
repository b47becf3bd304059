package meta

import (
	"math"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/thrift"
)

// PageHeader is a page's header with the fields of its inner header.
type PageHeader struct {
	Raw                              []byte
	Type                             PageType
	Encoding                         Encoding
	UncompressedSize, CompressedSize int
	NumValues                        int
	CRC                              thrift.Optional[uint32]
	statisticsAt                     int // in Raw; 0 if there are none

	DefinitionEncoding, RepetitionEncoding Encoding // version 1

	NumNulls, NumRows              int // version 2
	DefinitionSize, RepetitionSize int
	ValuesUncompressed             bool
}

// innerHeaders gives the id of the inner header that each type of page must have.
var innerHeaders = [...]int{
	DataPage:       pageDataPageHeader,
	DictionaryPage: pageDictionaryPageHeader,
	DataPageV2:     pageDataPageHeaderV2,
}

// ParsePageHeader parses the header that starts buf. It returns thrift.ErrShort if buf is too short.
func ParsePageHeader(buf []byte) (h PageHeader, err error) {
	r := thrift.NewReader(buf)
	var kind, uncompressed, compressed Count
	inner := 0 // the id of an inner header that has a count and an encoding
	for id := range r.Fields() {
		switch id {
		case pageType:
			kind = r.OptionalInt()
		case pageUncompressedPageSize:
			uncompressed = r.OptionalInt()
		case pageCompressedPageSize:
			compressed = r.OptionalInt()
		case pageCRC:
			crc := r.OptionalInt()
			h.CRC = thrift.Optional[uint32]{Value: uint32(crc.Value), Set: crc.Set}
		case pageDataPageHeader, pageDictionaryPageHeader, pageDataPageHeaderV2:
			if h.parseInner(r, id) {
				inner = id
			}
		}
	}
	if r.Err() != nil {
		return h, r.Err()
	}
	h.Raw = buf[:r.Pos()]
	h.Type = PageType(kind.Value)
	h.UncompressedSize = int(uncompressed.Value)
	h.CompressedSize = int(compressed.Value)
	switch {
	case !kind.Set || !uncompressed.Set || !compressed.Set:
		return h, fault.Corrupt.New("it lacks a type or a size")
	case min(h.UncompressedSize, h.CompressedSize, h.NumValues, h.NumRows) < 0:
		return h, fault.Corrupt.New("it has a negative size or count")
	case max(h.UncompressedSize, h.CompressedSize, h.NumValues, h.NumRows) > math.MaxInt32:
		return h, fault.Limit.New("it has a size or count past the format's limit of 2 GiB")
	case h.Type >= 0 && h.Type <= DataPageV2 && innerHeaders[h.Type] != inner:
		return h, fault.Corrupt.New("its inner header is not that of a %s", h.Type)
	}
	return h, nil
}

// parseInner reports whether the inner header has a count and an encoding.
func (h *PageHeader) parseInner(r *thrift.Reader, which int) bool {
	isV2 := which == pageDataPageHeaderV2
	var ints [dataV2IsCompressed]Count // by id
	for id := range r.Fields() {
		isStatistics := which == pageDataPageHeader && id == dataStatistics || isV2 && id == dataV2Statistics
		switch {
		case isStatistics && r.Kind() == thrift.Struct:
			h.statisticsAt = r.Pos()
		case isV2 && id == dataV2IsCompressed:
			h.ValuesUncompressed = r.Kind() == thrift.False
		case id >= 1 && id < len(ints):
			ints[id] = r.OptionalInt()
		}
	}
	var count, encoding Count
	switch which {
	case pageDictionaryPageHeader:
		count = ints[dictionaryNumValues]
		encoding = ints[dictionaryEncoding]
	case pageDataPageHeader:
		count = ints[dataNumValues]
		encoding = ints[dataEncoding]
		h.DefinitionEncoding = Encoding(ints[dataDefinitionLevelEncoding].Value)
		h.RepetitionEncoding = Encoding(ints[dataRepetitionLevelEncoding].Value)
	default:
		count = ints[dataV2NumValues]
		encoding = ints[dataV2Encoding]
		h.NumNulls = int(ints[dataV2NumNulls].Value)
		h.NumRows = int(ints[dataV2NumRows].Value)
		h.DefinitionSize = int(ints[dataV2DefinitionLevelsByteLength].Value)
		h.RepetitionSize = int(ints[dataV2RepetitionLevelsByteLength].Value)
	}
	h.NumValues = int(count.Value)
	h.Encoding = Encoding(encoding.Value)
	return count.Set && encoding.Set
}

// Statistics parses the header's statistics.
func (h *PageHeader) Statistics() (s Statistics) {
	if h.statisticsAt > 0 {
		s.parse(thrift.NewReader(h.Raw[h.statisticsAt:]))
	}
	return s
}

// StartsPageHeader reports whether three bytes can start a page header: the mark of an i32 field, a known
// page type, and the mark of the next i32 field.
func StartsPageHeader(start []byte) bool {
	const nextI32 = 0x15
	kind := PageType(start[1] / 2) // Thrift stores a positive integer doubled
	known := start[1]%2 == 0 && (kind == DataPage || kind == DictionaryPage || kind == DataPageV2)
	return start[0] == nextI32 && known && start[2] == nextI32
}
