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

// The ids of PageHeader's inner headers.
const (
	dataHeader       = 5
	dictionaryHeader = 7
	dataHeaderV2     = 8
)

var innerHeaders = [...]int{DataPage: dataHeader, DictionaryPage: dictionaryHeader, DataPageV2: dataHeaderV2}

// ParsePageHeader parses the header that starts buf. It returns thrift.ErrShort if buf is too short.
func ParsePageHeader(buf []byte) (h PageHeader, err error) {
	r := thrift.NewReader(buf)
	var required [4]Count
	inner := 0
	for id := range r.Fields() {
		switch id {
		case 1, 2, 3:
			required[id] = r.OptionalInt()
		case 4:
			crc := r.OptionalInt()
			h.CRC = thrift.Optional[uint32]{Value: uint32(crc.Value), Set: crc.Set}
		case dataHeader, dictionaryHeader, dataHeaderV2:
			if h.parseInner(r, id) {
				inner = id
			}
		}
	}
	if r.Err() != nil {
		return h, r.Err()
	}
	h.Raw = buf[:r.Pos()]
	h.Type, h.UncompressedSize, h.CompressedSize = PageType(required[1].Value), int(required[2].Value), int(required[3].Value)
	switch {
	case !required[1].Set || !required[2].Set || !required[3].Set:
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
	var ints [7]Count
	for id := range r.Fields() {
		switch {
		case r.Kind() == thrift.Struct && (which == dataHeader && id == 5 || which == dataHeaderV2 && id == 8):
			h.statisticsAt = r.Pos()
		case which == dataHeaderV2 && id == 7:
			h.ValuesUncompressed = r.Kind() == thrift.False
		case id >= 1 && id < len(ints):
			ints[id] = r.OptionalInt()
		}
	}
	encoding := ints[2]
	if which == dataHeaderV2 {
		encoding = ints[4]
		h.NumNulls, h.NumRows = int(ints[2].Value), int(ints[3].Value)
		h.DefinitionSize, h.RepetitionSize = int(ints[5].Value), int(ints[6].Value)
	} else {
		h.DefinitionEncoding, h.RepetitionEncoding = Encoding(ints[3].Value), Encoding(ints[4].Value)
	}
	h.NumValues, h.Encoding = int(ints[1].Value), Encoding(encoding.Value)
	return ints[1].Set && encoding.Set
}

// Statistics parses the header's statistics.
func (h *PageHeader) Statistics() (s Statistics) {
	if h.statisticsAt > 0 {
		s.parse(thrift.NewReader(h.Raw[h.statisticsAt:]))
	}
	return s
}

// StartsPageHeader reports whether three bytes are a page's type, between the marks of two integers.
func StartsPageHeader(start []byte) bool {
	const nextI32 = 0x15
	kind := PageType(start[1] / 2)
	known := start[1]%2 == 0 && (kind == DataPage || kind == DictionaryPage || kind == DataPageV2)
	return start[0] == nextI32 && known && start[2] == nextI32
}
