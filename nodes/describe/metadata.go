package describe

import (
	"context"

	"pqfs/decode/base/fault"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/format/thrift"
)

// File is the root's metadata.json.
func File(dst []byte, f *file.File) []byte {
	return document(dst, schema.Type{}, func(w *writer) {
		w.stored(f.Raw, meta.FileMetaDataSpec, without(meta.FileSchema, meta.FileRowGroups))
		w.key("file_size").int(f.Source.Size())
		if !f.Trailer.Rebuilt {
			w.key("footer_offset").int(f.Trailer.Offset)
			w.key("footer_length").int(int64(len(f.Trailer.Stored)))
		}
		w.key("num_row_groups").int(int64(len(f.RowGroups)))
		w.key("num_columns").int(int64(len(f.Schema.Columns)))
	})
}

// Crypto shows the plaintext that precedes an encrypted footer.
func Crypto(dst []byte, trailer file.Trailer) []byte {
	return document(dst, schema.Type{}, func(w *writer) { w.stored(trailer.Stored, meta.FileCryptoMetaDataSpec, nil) })
}

// RowGroup is a row group's metadata.json.
func RowGroup(dst []byte, f *file.File, group int) []byte {
	return document(dst, schema.Type{}, func(w *writer) {
		w.stored(f.RowGroups[group].Raw, meta.RowGroupSpec, without(meta.GroupColumns))
		w.key("first_row").int(f.FirstRow(group))
	})
}

// Chunk is a chunk's metadata.json.
func Chunk(dst []byte, c *file.Chunk) ([]byte, error) {
	if c.Raw == nil {
		return nil, c.Err
	}
	return document(dst, c.Column.Type, func(w *writer) {
		w.stored(c.Raw, meta.ColumnChunkSpec, without(meta.ChunkMetaData))
		if c.RawMetaData != nil {
			w.stored(c.RawMetaData, meta.ColumnMetaDataSpec, nil)
		}
		w.key("column").int(int64(c.Column.Index))
	}), nil
}

// Column is a column's metadata.json.
func Column(dst []byte, f *file.File, column *schema.Column) []byte {
	var totals file.Totals
	var encodings []meta.Encoding
	var c file.Chunk
	for group := range f.RowGroups {
		f.ParseChunk(&c, group, column.Index)
		totals.Add(&c)
		for _, e := range c.Encodings() {
			encodings = file.Including(encodings, e)
		}
	}
	return document(dst, column.Type, func(w *writer) {
		w.stored(column.Raw, meta.SchemaElementSpec, nil)
		w.columnFacts(column)
		w.key("path").list(column.Path(), (*writer).string)
		if totals.Complete() { // a total that leaves a chunk out would be false
			w.key("num_values").int(totals.Values)
			w.count("null_count", totals.Nulls())
			w.key("total_uncompressed_size").int(totals.Uncompressed)
			w.key("total_compressed_size").int(totals.Compressed)
			w.key("codecs").list(totals.Codecs, (*writer).enum)
			w.key("encodings").list(encodings, (*writer).enum)
		}
	})
}

func (w *writer) columnFacts(column *schema.Column) {
	w.key("column").int(int64(column.Index))
	w.key("max_definition_level").int(int64(column.MaxDefinition))
	w.key("max_repetition_level").int(int64(column.MaxRepetition))
}

type named interface {
	~int32
	String() string
}

// enum writes a name, or the number that stands in for an unknown one.
func (w *writer) enum[T named](value T) {
	name := value.String()
	if name[0] >= 'A' { // digits and the minus sign come before the letters
		w.string(name)
	} else {
		w.int(int64(value))
	}
}

// pageHeader writes the fields of the inner header, such as data_page_header, beside the outer ones.
func (w *writer) pageHeader(p *file.Page) {
	w.stored(p.Raw, meta.PageHeaderSpec, func(id int, r *thrift.Reader) bool {
		inner := meta.PageHeaderSpec.Field(id).Spec
		if inner == nil || r.Kind() != thrift.Struct {
			return false
		}
		w.members(r, inner, nil)
		return true
	})
	w.key("offset").int(p.Offset)
	w.key("header_size").int(int64(p.HeaderSize))
}

// Page is a page's metadata.json.
func Page(ctx context.Context, dst []byte, c *file.Chunk, p *file.Page) ([]byte, error) {
	if p.Err != nil {
		return nil, p.Err
	}
	var index *meta.ColumnIndex
	var indexErr error
	if p.Index != file.NotData {
		index, indexErr = c.ReadColumnIndex(ctx)
		if fault.Passing(indexErr) {
			return nil, indexErr
		}
	}
	return document(dst, c.Column.Type, func(w *writer) {
		w.pageHeader(p)
		w.key("codec").enum(c.Codec)
		if p.FirstRow != file.Unknown {
			w.key("first_row").int(c.File.FirstRow(c.Group) + p.FirstRow)
		}
		if p.Rows != file.Unknown && p.Type != meta.DataPageV2 {
			w.key("num_rows").int(p.Rows)
		}
		if indexErr != nil {
			w.key("index_error").string(Error(indexErr))
		} else if index != nil && p.Index < len(index.NullPages) {
			w.key("index").nest('{', func() { w.indexEntry(index, p.Index) })
		}
	}), nil
}

// LoosePage is the metadata.json of a salvaged page that belongs to no known column.
func LoosePage(dst []byte, p *file.Page, codec thrift.Optional[meta.Codec]) []byte {
	return document(dst, schema.Type{Width: schema.NoValue}, func(w *writer) {
		w.pageHeader(p)
		if codec.Set {
			w.key("codec").enum(codec.Value)
		}
	})
}

func (w *writer) indexEntry(index *meta.ColumnIndex, k int) {
	entry := index.Entry(k)
	w.key("null_page").bool(index.NullPages[k])
	if !index.NullPages[k] {
		w.key("min_value").bound(entry.Min)
		w.key("max_value").bound(entry.Max)
	}
	w.count("null_count", entry.NullCount)
	if histogram := index.Histogram(index.RepetitionHistograms, k); len(histogram) > 0 {
		w.key("repetition_level_histogram").list(histogram, (*writer).int)
	}
	if histogram := index.Histogram(index.DefinitionHistograms, k); len(histogram) > 0 {
		w.key("definition_level_histogram").list(histogram, (*writer).int)
	}
	w.count("nan_count", entry.NaNCount)
}

// ColumnIndex is column_index.json. A null page's placeholder bounds appear as null.
func ColumnIndex(ctx context.Context, dst []byte, c *file.Chunk) ([]byte, error) {
	index, err := c.ReadColumnIndex(ctx)
	if err != nil {
		return nil, err
	}
	return document(dst, c.Column.Type, func(w *writer) {
		w.stored(index.Raw, meta.ColumnIndexSpec, func(id int, r *thrift.Reader) bool {
			field := meta.ColumnIndexSpec.Field(id)
			if field.Bound {
				w.key(field.Name).pageBounds(r, field, index.NullPages)
			}
			return field.Bound
		})
	}), nil
}

func (w *writer) pageBounds(r *thrift.Reader, field meta.Field, nullPages []bool) {
	w.nest('[', func() {
		for k := range r.Elements() {
			w.item()
			if nullPages[k] {
				w.out = append(w.out, "null"...)
			} else {
				w.value(r, field)
			}
		}
	})
}

// OffsetIndex is offset_index.json.
func OffsetIndex(ctx context.Context, dst []byte, c *file.Chunk) ([]byte, error) {
	index, err := c.ReadOffsetIndex(ctx)
	if err != nil {
		return nil, err
	}
	return document(dst, c.Column.Type, func(w *writer) { w.stored(index.Raw, meta.OffsetIndexSpec, nil) }), nil
}

// Bloom is bloom_filter.json.
func Bloom(ctx context.Context, dst []byte, c *file.Chunk) ([]byte, error) {
	bloom, err := c.ReadBloom(ctx)
	if err != nil {
		return nil, err
	}
	var bits file.BloomBits
	if bloom.Standard {
		bits, err = bloom.Bits(ctx)
		if err != nil {
			return nil, err
		}
	}
	return document(dst, c.Column.Type, func(w *writer) {
		w.stored(bloom.Raw, meta.BloomFilterHeaderSpec, nil)
		w.key("offset").int(c.BloomFilter.Offset)
		w.key("header_size").int(bloom.HeaderSize)
		if bits != nil {
			fill, falsePositives := bits.Saturation()
			w.key("fill").float(fill)
			w.key("false_positive_rate").float(falsePositives)
		}
	}), nil
}
