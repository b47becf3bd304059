package meta

import "pqfs/decode/format/thrift"

// NewFooter is a FileMetaData to be written. It has only what reading pages needs.
type NewFooter struct {
	Version   int64
	Schema    []SchemaElement
	RowGroups []NewRowGroup
}

// NewRowGroup is a row group of a NewFooter.
type NewRowGroup struct {
	Rows   int64
	Chunks []NewChunk
}

// NewChunk is a chunk of a NewRowGroup. Its statistics and its bloom filter are not written.
type NewChunk struct {
	ColumnMetaData
	Path      []string
	Encodings []Encoding
}

// Encode returns the footer's bytes.
func (f NewFooter) Encode() []byte {
	var elements, groups []any
	var rows int64
	for _, e := range f.Schema {
		elements = append(elements, thrift.Encoded{Kind: thrift.Struct, Bytes: e.Raw})
	}
	for _, g := range f.RowGroups {
		groups = append(groups, g.fields())
		rows += g.Rows
	}
	return thrift.Fields{
		fileVersion:   int32(f.Version),
		FileSchema:    elements,
		fileNumRows:   rows,
		FileRowGroups: groups,
	}.Encode()
}

func (g NewRowGroup) fields() thrift.Fields {
	var chunks []any
	var total int64
	for _, c := range g.Chunks {
		chunks = append(chunks, thrift.Fields{chunkFileOffset: int64(0), ChunkMetaData: c.fields()})
		total += c.UncompressedSize
	}
	return thrift.Fields{GroupColumns: chunks, groupTotalByteSize: total, groupNumRows: g.Rows}
}

func (c NewChunk) fields() thrift.Fields {
	var encodings, path []any
	for _, e := range c.Encodings {
		encodings = append(encodings, int32(e))
	}
	for _, name := range c.Path {
		path = append(path, name)
	}
	fields := thrift.Fields{
		columnType:                  int32(c.Type),
		columnEncodings:             encodings,
		columnPathInSchema:          path,
		columnCodec:                 int32(c.Codec),
		columnNumValues:             c.NumValues,
		columnTotalUncompressedSize: c.UncompressedSize,
		columnTotalCompressedSize:   c.CompressedSize,
		columnDataPageOffset:        c.DataPageOffset,
	}
	if c.DictionaryPageOffset > 0 {
		fields[columnDictionaryPageOffset] = c.DictionaryPageOffset
	}
	return fields
}
