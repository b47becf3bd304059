package meta

import (
	"fmt"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/thrift"
)

// Count is an optional integer field.
type Count = thrift.Optional[int64]

// Footer is FileMetaData. Column chunks are located but not parsed, as a file may have millions.
type Footer struct {
	Raw          []byte
	Version      int64
	Schema       []SchemaElement
	NumRows      int64
	RowGroups    []RowGroup
	KeyValues    []KeyValue
	CreatedBy    string
	ColumnOrders []ColumnOrder
	Encryption   *Encryption // set if a plaintext footer is signed
	Sizes        FooterSizes
	rowGroupList span
}

// FooterSizes gives the bytes that the larger fields take.
type FooterSizes struct{ Schema, KeyValues int }

// KeyValue is one entry of key_value_metadata. Value is nil if absent.
type KeyValue struct{ Key, Value []byte }

// RowGroup is a row group's metadata.
type RowGroup struct {
	Raw                 []byte
	NumRows             int64
	TotalByteSize       int64
	FileOffset          Count
	TotalCompressedSize Count
	Sorting             []SortingColumn
	Ordinal             Count
	chunkBounds         []uint32 // in Raw
	chunkList           span
}

// SortingColumn is one key of a row group's sort order.
type SortingColumn struct {
	Column                 int
	Descending, NullsFirst bool
}

// NumChunks is the number of column chunks stored.
func (g *RowGroup) NumChunks() int { return max(len(g.chunkBounds)-1, 0) }

// RawChunk returns the bytes of a ColumnChunk.
func (g *RowGroup) RawChunk(i int) []byte { return g.Raw[g.chunkBounds[i]:g.chunkBounds[i+1]] }

// Encryption is an EncryptionAlgorithm with the metadata of the footer's key.
type Encryption struct {
	Algorithm             int // 1 is AES_GCM_V1, 2 is AES_GCM_CTR_V1
	AADPrefix, FileUnique []byte
	SupplyAADPrefix       bool
	KeyMetadata           []byte
}

// ParseFooter parses the FileMetaData that starts buf.
func ParseFooter(buf []byte) (*Footer, error) {
	f := &Footer{}
	r := thrift.NewReader(buf)
	var signingKey []byte
	hasRowGroups := false
	for id := range r.Fields() {
		start := r.Pos()
		var err error
		switch id {
		case fileVersion:
			f.Version = r.Int()
		case FileSchema:
			err = f.parseSchema(r)
			f.Sizes.Schema = r.Pos() - start
		case fileNumRows:
			f.NumRows = r.Int()
		case FileRowGroups:
			hasRowGroups = r.Kind() == thrift.List
			err = f.parseRowGroups(r)
			f.rowGroupList = span{start, r.Pos()}
		case fileKeyValueMetadata:
			f.parseKeyValues(r)
			f.Sizes.KeyValues = r.Pos() - start
		case fileCreatedBy:
			f.CreatedBy = string(r.Bytes())
		case fileColumnOrders:
			for range r.Elements() {
				f.ColumnOrders = append(f.ColumnOrders, ColumnOrder(unionMember(r)))
			}
		case fileEncryptionAlgorithm:
			f.Encryption = parseAlgorithm(r)
		case fileFooterSigningKeyMetadata:
			signingKey = r.Bytes()
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case r.Err() != nil:
		return nil, r.Err()
	case len(f.Schema) == 0 || !hasRowGroups:
		return nil, fault.Corrupt.New("it lacks a schema or a list of row groups")
	case f.Encryption != nil:
		f.Encryption.KeyMetadata = signingKey
	}
	f.Raw = buf[:r.Pos()]
	return f, nil
}

// The smallest structs that have their required fields. Refusing smaller ones also keeps a list
// of empty structs from taking a hundred times its size in memory.
const (
	smallestSchemaElement = 3
	smallestRowGroup      = 5
)

func (f *Footer) parseSchema(r *thrift.Reader) error {
	const usualElements = 16 // they are large, so growing to here would be much of a small footer's time
	f.Schema = slices.Grow(f.Schema, usualElements)
	for i := range r.Elements() {
		e := parseSchemaElement(r)
		if len(e.Raw) < smallestSchemaElement && r.Err() == nil {
			return fault.Corrupt.New("schema element %d has no name", i)
		}
		f.Schema = append(f.Schema, e)
	}
	return nil
}

func (f *Footer) parseRowGroups(r *thrift.Reader) error {
	for i := range r.Elements() {
		g := parseRowGroup(r)
		if len(g.Raw) < smallestRowGroup && r.Err() == nil {
			return fault.Corrupt.New("row group %d lacks required fields", i)
		}
		f.RowGroups = append(f.RowGroups, g)
	}
	return nil
}

func (f *Footer) parseKeyValues(r *thrift.Reader) {
	for range r.Elements() {
		var entry KeyValue
		for id := range r.Fields() {
			switch id {
			case entryKey:
				entry.Key = r.Bytes()
			case entryValue:
				entry.Value = r.Bytes()
			}
		}
		if entry.Key != nil || entry.Value != nil {
			f.KeyValues = append(f.KeyValues, entry)
		}
	}
}

func parseRowGroup(r *thrift.Reader) (g RowGroup) {
	rest := r.Rest()
	start := r.Pos()
	for id := range r.Fields() {
		switch id {
		case GroupColumns:
			g.chunkBounds = nil
			g.chunkList.from = r.Pos() - start
			for range r.Elements() {
				g.chunkBounds = append(g.chunkBounds, uint32(r.Pos()-start))
			}
			g.chunkBounds = append(g.chunkBounds, uint32(r.Pos()-start))
			g.chunkList.to = r.Pos() - start
		case groupTotalByteSize:
			g.TotalByteSize = r.Int()
		case groupNumRows:
			g.NumRows = r.Int()
		case groupSortingColumns:
			for range r.Elements() {
				g.Sorting = append(g.Sorting, parseSortingColumn(r))
			}
		case groupFileOffset:
			g.FileOffset = r.OptionalInt()
		case groupTotalCompressedSize:
			g.TotalCompressedSize = r.OptionalInt()
		case groupOrdinal:
			g.Ordinal = r.OptionalInt()
		}
	}
	g.Raw = consumed(r, rest)
	return g
}

func parseSortingColumn(r *thrift.Reader) (s SortingColumn) {
	for id := range r.Fields() {
		switch id {
		case sortingColumnIndex:
			s.Column = int(r.Int())
		case sortingDescending:
			s.Descending = r.Bool()
		case sortingNullsFirst:
			s.NullsFirst = r.Bool()
		}
	}
	return s
}

func parseAlgorithm(r *thrift.Reader) *Encryption {
	e := &Encryption{}
	for e.Algorithm = range r.Fields() {
		for id := range r.Fields() {
			switch id {
			case aesAADPrefix:
				e.AADPrefix = r.Bytes()
			case aesAADFileUnique:
				e.FileUnique = r.Bytes()
			case aesSupplyAADPrefix:
				e.SupplyAADPrefix = r.Bool()
			}
		}
	}
	return e
}

// ParseFileCrypto parses the FileCryptoMetaData that starts buf, and returns its size.
func ParseFileCrypto(buf []byte) (*Encryption, int, error) {
	e := &Encryption{}
	r := thrift.NewReader(buf)
	var key []byte
	for id := range r.Fields() {
		switch id {
		case cryptoEncryptionAlgorithm:
			e = parseAlgorithm(r)
		case cryptoKeyMetadata:
			key = r.Bytes()
		}
	}
	if r.Err() != nil {
		return nil, 0, fmt.Errorf("FileCryptoMetaData: %w", r.Err())
	}
	e.KeyMetadata = key
	return e, r.Pos(), nil
}
