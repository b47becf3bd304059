package meta

import "pqfs/decode/format/thrift"

// Spec describes a struct or union of parquet.thrift, so that it can be shown whole.
type Spec struct {
	Name   string
	Fields []Field // by field id
}

// Field describes a field or, if the field is a list, its elements.
type Field struct {
	Name  string
	Enum  Enum
	Spec  *Spec
	Bound bool // the bytes are a value of the column's type

	// Required is the wire type of a field that must be there, and 0 for an optional one.
	Required thrift.Kind
}

// Field returns the field with this id. Its name is empty if the id is unknown.
func (s *Spec) Field(id int) Field {
	if id < 0 || id >= len(s.Fields) {
		return Field{}
	}
	return s.Fields[id]
}

// spec numbers its fields from 1.
func spec(name string, fields ...Field) *Spec { return &Spec{name, append([]Field{{}}, fields...)} }

func scalar(name string) Field             { return Field{Name: name} }
func bound(name string) Field              { return Field{Name: name, Bound: true} }
func enum(name string, names Enum) Field   { return Field{Name: name, Enum: names} }
func nested(name string, spec *Spec) Field { return Field{Name: name, Spec: spec} }

// required takes thrift.True for a boolean.
func (f Field) required(kind thrift.Kind) Field {
	f.Required = kind
	return f
}

// reserved holds the place of an id that has no field.
var reserved Field

// The structs that stand alone in a file or in the tree.
var (
	FileMetaDataSpec = spec("FileMetaData",
		scalar("version").required(thrift.I32),
		nested("schema", SchemaElementSpec).required(thrift.List),
		scalar("num_rows").required(thrift.I64),
		nested("row_groups", RowGroupSpec).required(thrift.List),
		nested("key_value_metadata", keyValueSpec),
		scalar("created_by"),
		nested("column_orders", columnOrderSpec),
		nested("encryption_algorithm", algorithmSpec),
		scalar("footer_signing_key_metadata"),
	)

	FileCryptoMetaDataSpec = spec("FileCryptoMetaData",
		nested("encryption_algorithm", algorithmSpec).required(thrift.Struct),
		scalar("key_metadata"),
	)

	SchemaElementSpec = spec("SchemaElement",
		enum("type", types),
		scalar("type_length"),
		enum("repetition_type", repetitions),
		scalar("name").required(thrift.Binary),
		scalar("num_children"),
		enum("converted_type", ConvertedTypes),
		scalar("scale"),
		scalar("precision"),
		scalar("field_id"),
		nested("logicalType", logicalTypeSpec),
	)

	RowGroupSpec = spec("RowGroup",
		nested("columns", ColumnChunkSpec).required(thrift.List),
		scalar("total_byte_size").required(thrift.I64),
		scalar("num_rows").required(thrift.I64),
		nested("sorting_columns", spec("SortingColumn",
			scalar("column_idx").required(thrift.I32),
			scalar("descending").required(thrift.True),
			scalar("nulls_first").required(thrift.True),
		)),
		scalar("file_offset"),
		scalar("total_compressed_size"),
		scalar("ordinal"),
	)

	ColumnChunkSpec = spec("ColumnChunk",
		scalar("file_path"),
		scalar("file_offset").required(thrift.I64),
		nested("meta_data", ColumnMetaDataSpec),
		scalar("offset_index_offset"),
		scalar("offset_index_length"),
		scalar("column_index_offset"),
		scalar("column_index_length"),
		nested("crypto_metadata", columnCryptoSpec),
		scalar("encrypted_column_metadata"),
	)

	ColumnMetaDataSpec = spec("ColumnMetaData",
		enum("type", types).required(thrift.I32),
		enum("encodings", encodings).required(thrift.List),
		scalar("path_in_schema").required(thrift.List),
		enum("codec", codecs).required(thrift.I32),
		scalar("num_values").required(thrift.I64),
		scalar("total_uncompressed_size").required(thrift.I64),
		scalar("total_compressed_size").required(thrift.I64),
		nested("key_value_metadata", keyValueSpec),
		scalar("data_page_offset").required(thrift.I64),
		scalar("index_page_offset"),
		scalar("dictionary_page_offset"),
		nested("statistics", statisticsSpec),
		nested("encoding_stats", encodingStatsSpec),
		scalar("bloom_filter_offset"),
		scalar("bloom_filter_length"),
		nested("size_statistics", sizeStatisticsSpec),
		nested("geospatial_statistics", geospatialSpec),
	)

	PageHeaderSpec = spec("PageHeader",
		enum("type", pageTypes).required(thrift.I32),
		scalar("uncompressed_page_size").required(thrift.I32),
		scalar("compressed_page_size").required(thrift.I32),
		scalar("crc"),
		nested("data_page_header", dataPageSpec),
		nested("index_page_header", spec("IndexPageHeader")),
		nested("dictionary_page_header", dictionaryPageSpec),
		nested("data_page_header_v2", dataPageV2Spec),
	)

	ColumnIndexSpec = spec("ColumnIndex",
		scalar("null_pages").required(thrift.List),
		bound("min_values").required(thrift.List),
		bound("max_values").required(thrift.List),
		enum("boundary_order", boundaries).required(thrift.I32),
		scalar("null_counts"),
		scalar("repetition_level_histograms"),
		scalar("definition_level_histograms"),
		scalar("nan_counts"),
	)

	OffsetIndexSpec = spec("OffsetIndex",
		nested("page_locations", spec("PageLocation",
			scalar("offset").required(thrift.I64),
			scalar("compressed_page_size").required(thrift.I32),
			scalar("first_row_index").required(thrift.I64),
		)).required(thrift.List),
		scalar("unencoded_byte_array_data_bytes"),
	)

	BloomFilterHeaderSpec = spec("BloomFilterHeader",
		scalar("numBytes").required(thrift.I32),
		nested("algorithm", spec("BloomFilterAlgorithm", nested("BLOCK", spec("SplitBlockAlgorithm")))).required(thrift.Struct),
		nested("hash", spec("BloomFilterHash", nested("XXHASH", spec("XxHash")))).required(thrift.Struct),
		nested("compression", spec("BloomFilterCompression", nested("UNCOMPRESSED", spec("Uncompressed")))).required(thrift.Struct),
	)
)

var (
	keyValueSpec = spec("KeyValue",
		scalar("key").required(thrift.Binary),
		scalar("value"),
	)

	statisticsSpec = spec("Statistics",
		bound("max"),
		bound("min"),
		scalar("null_count"),
		scalar("distinct_count"),
		bound("max_value"),
		bound("min_value"),
		scalar("is_max_value_exact"),
		scalar("is_min_value_exact"),
		scalar("nan_count"),
	)

	encodingStatsSpec = spec("PageEncodingStats",
		enum("page_type", pageTypes).required(thrift.I32),
		enum("encoding", encodings).required(thrift.I32),
		scalar("count").required(thrift.I32),
	)

	sizeStatisticsSpec = spec("SizeStatistics",
		scalar("unencoded_byte_array_data_bytes"),
		scalar("repetition_level_histogram"),
		scalar("definition_level_histogram"),
	)

	geospatialSpec = spec("GeospatialStatistics",
		nested("bbox", spec("BoundingBox",
			scalar("xmin").required(thrift.Double),
			scalar("xmax").required(thrift.Double),
			scalar("ymin").required(thrift.Double),
			scalar("ymax").required(thrift.Double),
			scalar("zmin"),
			scalar("zmax"),
			scalar("mmin"),
			scalar("mmax"),
		)),
		scalar("geospatial_types"),
	)

	dataPageSpec = spec("DataPageHeader",
		scalar("num_values").required(thrift.I32),
		enum("encoding", encodings).required(thrift.I32),
		enum("definition_level_encoding", encodings).required(thrift.I32),
		enum("repetition_level_encoding", encodings).required(thrift.I32),
		nested("statistics", statisticsSpec),
	)

	dictionaryPageSpec = spec("DictionaryPageHeader",
		scalar("num_values").required(thrift.I32),
		enum("encoding", encodings).required(thrift.I32),
		scalar("is_sorted"),
	)

	dataPageV2Spec = spec("DataPageHeaderV2",
		scalar("num_values").required(thrift.I32),
		scalar("num_nulls").required(thrift.I32),
		scalar("num_rows").required(thrift.I32),
		enum("encoding", encodings).required(thrift.I32),
		scalar("definition_levels_byte_length").required(thrift.I32),
		scalar("repetition_levels_byte_length").required(thrift.I32),
		scalar("is_compressed"),
		nested("statistics", statisticsSpec),
	)

	columnOrderSpec = spec("ColumnOrder",
		nested("TYPE_ORDER", spec("TypeDefinedOrder")),
		nested("IEEE_754_TOTAL_ORDER", spec("IEEE754TotalOrder")),
		nested("INT96_TIMESTAMP_ORDER", spec("Int96TimestampOrder")),
	)

	aesFields     = []Field{scalar("aad_prefix"), scalar("aad_file_unique"), scalar("supply_aad_prefix")}
	algorithmSpec = spec("EncryptionAlgorithm",
		nested("AES_GCM_V1", spec("AesGcmV1", aesFields...)),
		nested("AES_GCM_CTR_V1", spec("AesGcmCtrV1", aesFields...)),
	)

	columnCryptoSpec = spec("ColumnCryptoMetaData",
		nested("ENCRYPTION_WITH_FOOTER_KEY", spec("EncryptionWithFooterKey")),
		nested("ENCRYPTION_WITH_COLUMN_KEY", spec("EncryptionWithColumnKey",
			scalar("path_in_schema").required(thrift.List),
			scalar("key_metadata"),
		)),
	)

	clockFields = []Field{
		scalar("isAdjustedToUTC").required(thrift.True),
		nested("unit", spec("TimeUnit",
			nested("MILLIS", spec("MilliSeconds")),
			nested("MICROS", spec("MicroSeconds")),
			nested("NANOS", spec("NanoSeconds")),
		)).required(thrift.Struct),
	}

	logicalTypeSpec = spec("LogicalType",
		nested("STRING", spec("StringType")),
		nested("MAP", spec("MapType")),
		nested("LIST", spec("ListType")),
		nested("ENUM", spec("EnumType")),
		nested("DECIMAL", spec("DecimalType",
			scalar("scale").required(thrift.I32),
			scalar("precision").required(thrift.I32),
		)),
		nested("DATE", spec("DateType")),
		nested("TIME", spec("TimeType", clockFields...)),
		nested("TIMESTAMP", spec("TimestampType", clockFields...)),
		reserved,
		nested("INTEGER", spec("IntType",
			scalar("bitWidth").required(thrift.I8),
			scalar("isSigned").required(thrift.True),
		)),
		nested("UNKNOWN", spec("NullType")),
		nested("JSON", spec("JsonType")),
		nested("BSON", spec("BsonType")),
		nested("UUID", spec("UUIDType")),
		nested("FLOAT16", spec("Float16Type")),
		nested("VARIANT", spec("VariantType", scalar("specification_version"))),
		nested("GEOMETRY", spec("GeometryType", scalar("crs"))),
		nested("GEOGRAPHY", spec("GeographyType",
			scalar("crs"),
			enum("algorithm", EdgeAlgorithms),
		)),
		nested("FILE", spec("FileType")),
		nested("FINITE_VECTOR", spec("FiniteVectorType", scalar("num_elements"))),
	)
)
