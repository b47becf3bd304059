package meta

import "pqfs/decode/format/thrift"

// NewFooter is a FileMetaData to be written. It has no statistics and no indexes.
type NewFooter struct {
	Version   int64
	Schema    []SchemaElement
	RowGroups []NewRowGroup
	KeyValues []KeyValue
	CreatedBy string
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
	var elements, groups, entries []any
	var rows int64
	for _, e := range f.Schema {
		elements = append(elements, thrift.Encoded{Kind: thrift.Struct, Bytes: e.Raw})
	}
	for _, g := range f.RowGroups {
		// As bytes, a row group takes far less memory than its maps.
		groups = append(groups, thrift.Encoded{Kind: thrift.Struct, Bytes: g.fields().Encode()})
		rows += g.Rows
	}
	for _, entry := range f.KeyValues {
		entries = append(entries, entry.fields())
	}
	fields := thrift.Fields{
		fileVersion:   int32(f.Version),
		FileSchema:    elements,
		fileNumRows:   rows,
		FileRowGroups: groups,
	}
	if entries != nil {
		fields[fileKeyValueMetadata] = entries
	}
	if f.CreatedBy != "" {
		fields[fileCreatedBy] = f.CreatedBy
	}
	return fields.Encode()
}

func (e KeyValue) fields() thrift.Fields {
	if e.Value == nil {
		return thrift.Fields{entryKey: e.Key}
	}
	return thrift.Fields{entryKey: e.Key, entryValue: e.Value}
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
