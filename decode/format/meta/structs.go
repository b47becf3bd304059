package meta

import "pqfs/decode/format/thrift"

// The structs that stand alone in a file or in the tree.
var (
	FileMetaDataSpec = newSpec("FileMetaData", []Field{
		fileVersion:                  scalar("version").required(thrift.I32),
		FileSchema:                   nested("schema", SchemaElementSpec).required(thrift.List),
		fileNumRows:                  scalar("num_rows").required(thrift.I64),
		FileRowGroups:                nested("row_groups", RowGroupSpec).required(thrift.List),
		fileKeyValueMetadata:         nested("key_value_metadata", keyValueSpec),
		fileCreatedBy:                scalar("created_by"),
		fileColumnOrders:             nested("column_orders", columnOrderSpec),
		fileEncryptionAlgorithm:      nested("encryption_algorithm", algorithmSpec),
		fileFooterSigningKeyMetadata: scalar("footer_signing_key_metadata"),
	})

	FileCryptoMetaDataSpec = newSpec("FileCryptoMetaData", []Field{
		cryptoEncryptionAlgorithm: nested("encryption_algorithm", algorithmSpec).required(thrift.Struct),
		cryptoKeyMetadata:         scalar("key_metadata"),
	})

	SchemaElementSpec = newSpec("SchemaElement", []Field{
		elementType:           enum("type", types),
		elementTypeLength:     scalar("type_length"),
		elementRepetitionType: enum("repetition_type", repetitions),
		elementName:           scalar("name").required(thrift.Binary),
		elementNumChildren:    scalar("num_children"),
		elementConvertedType:  enum("converted_type", ConvertedTypes),
		elementScale:          scalar("scale"),
		elementPrecision:      scalar("precision"),
		elementFieldID:        scalar("field_id"),
		elementLogicalType:    nested("logicalType", logicalTypeSpec),
	})

	RowGroupSpec = newSpec("RowGroup", []Field{
		GroupColumns:       nested("columns", ColumnChunkSpec).required(thrift.List),
		groupTotalByteSize: scalar("total_byte_size").required(thrift.I64),
		groupNumRows:       scalar("num_rows").required(thrift.I64),
		groupSortingColumns: nested("sorting_columns", newSpec("SortingColumn", []Field{
			sortingColumnIndex: scalar("column_idx").required(thrift.I32),
			sortingDescending:  scalar("descending").required(thrift.True),
			sortingNullsFirst:  scalar("nulls_first").required(thrift.True),
		})),
		groupFileOffset:          scalar("file_offset"),
		groupTotalCompressedSize: scalar("total_compressed_size"),
		groupOrdinal:             scalar("ordinal"),
	})

	ColumnChunkSpec = newSpec("ColumnChunk", []Field{
		chunkFilePath:                scalar("file_path"),
		chunkFileOffset:              scalar("file_offset").required(thrift.I64),
		ChunkMetaData:                nested("meta_data", ColumnMetaDataSpec),
		chunkOffsetIndexOffset:       scalar("offset_index_offset"),
		chunkOffsetIndexLength:       scalar("offset_index_length"),
		chunkColumnIndexOffset:       scalar("column_index_offset"),
		chunkColumnIndexLength:       scalar("column_index_length"),
		chunkCryptoMetadata:          nested("crypto_metadata", columnCryptoSpec),
		chunkEncryptedColumnMetadata: scalar("encrypted_column_metadata"),
	})

	ColumnMetaDataSpec = newSpec("ColumnMetaData", []Field{
		columnType:                  enum("type", types).required(thrift.I32),
		columnEncodings:             enum("encodings", encodings).required(thrift.List),
		columnPathInSchema:          scalar("path_in_schema").required(thrift.List),
		columnCodec:                 enum("codec", codecs).required(thrift.I32),
		columnNumValues:             scalar("num_values").required(thrift.I64),
		columnTotalUncompressedSize: scalar("total_uncompressed_size").required(thrift.I64),
		columnTotalCompressedSize:   scalar("total_compressed_size").required(thrift.I64),
		columnKeyValueMetadata:      nested("key_value_metadata", keyValueSpec),
		columnDataPageOffset:        scalar("data_page_offset").required(thrift.I64),
		columnIndexPageOffset:       scalar("index_page_offset"),
		columnDictionaryPageOffset:  scalar("dictionary_page_offset"),
		columnStatistics:            nested("statistics", statisticsSpec),
		columnEncodingStats:         nested("encoding_stats", encodingStatsSpec),
		columnBloomFilterOffset:     scalar("bloom_filter_offset"),
		columnBloomFilterLength:     scalar("bloom_filter_length"),
		columnSizeStatistics:        nested("size_statistics", sizeStatisticsSpec),
		columnGeospatialStatistics:  nested("geospatial_statistics", geospatialSpec),
	})

	PageHeaderSpec = newSpec("PageHeader", []Field{
		pageType:                 enum("type", pageTypes).required(thrift.I32),
		pageUncompressedPageSize: scalar("uncompressed_page_size").required(thrift.I32),
		pageCompressedPageSize:   scalar("compressed_page_size").required(thrift.I32),
		pageCRC:                  scalar("crc"),
		pageDataPageHeader:       nested("data_page_header", dataPageSpec),
		pageIndexPageHeader:      nested("index_page_header", spec("IndexPageHeader")),
		pageDictionaryPageHeader: nested("dictionary_page_header", dictionaryPageSpec),
		pageDataPageHeaderV2:     nested("data_page_header_v2", dataPageV2Spec),
	})

	ColumnIndexSpec = newSpec("ColumnIndex", []Field{
		indexNullPages:                 scalar("null_pages").required(thrift.List),
		indexMinValues:                 bound("min_values").required(thrift.List),
		indexMaxValues:                 bound("max_values").required(thrift.List),
		indexBoundaryOrder:             enum("boundary_order", boundaries).required(thrift.I32),
		indexNullCounts:                scalar("null_counts"),
		indexRepetitionLevelHistograms: scalar("repetition_level_histograms"),
		indexDefinitionLevelHistograms: scalar("definition_level_histograms"),
		indexNaNCounts:                 scalar("nan_counts"),
	})

	OffsetIndexSpec = newSpec("OffsetIndex", []Field{
		offsetsPageLocations: nested("page_locations", newSpec("PageLocation", []Field{
			locationOffset:             scalar("offset").required(thrift.I64),
			locationCompressedPageSize: scalar("compressed_page_size").required(thrift.I32),
			locationFirstRowIndex:      scalar("first_row_index").required(thrift.I64),
		})).required(thrift.List),
		offsetsUnencodedByteArrayDataBytes: scalar("unencoded_byte_array_data_bytes"),
	})

	BloomFilterHeaderSpec = newSpec("BloomFilterHeader", []Field{
		bloomNumBytes:    scalar("numBytes").required(thrift.I32),
		bloomAlgorithm:   nested("algorithm", bloomAlgorithmSpec).required(thrift.Struct),
		bloomHash:        nested("hash", bloomHashSpec).required(thrift.Struct),
		bloomCompression: nested("compression", bloomCompressionSpec).required(thrift.Struct),
	})
)

// The structs that are only found within others.
var (
	bloomAlgorithmSpec   = spec("BloomFilterAlgorithm", nested("BLOCK", spec("SplitBlockAlgorithm")))
	bloomHashSpec        = spec("BloomFilterHash", nested("XXHASH", spec("XxHash")))
	bloomCompressionSpec = spec("BloomFilterCompression", nested("UNCOMPRESSED", spec("Uncompressed")))
	keyValueSpec         = newSpec("KeyValue", []Field{
		entryKey:   scalar("key").required(thrift.Binary),
		entryValue: scalar("value"),
	})

	statisticsSpec = newSpec("Statistics", []Field{
		statsMax:             bound("max"),
		statsMin:             bound("min"),
		statsNullCount:       scalar("null_count"),
		statsDistinctCount:   scalar("distinct_count"),
		statsMaxValue:        bound("max_value"),
		statsMinValue:        bound("min_value"),
		statsIsMaxValueExact: scalar("is_max_value_exact"),
		statsIsMinValueExact: scalar("is_min_value_exact"),
		statsNaNCount:        scalar("nan_count"),
	})

	encodingStatsSpec = newSpec("PageEncodingStats", []Field{
		encodingStatsPageType: enum("page_type", pageTypes).required(thrift.I32),
		encodingStatsEncoding: enum("encoding", encodings).required(thrift.I32),
		encodingStatsCount:    scalar("count").required(thrift.I32),
	})

	sizeStatisticsSpec = newSpec("SizeStatistics", []Field{
		sizesUnencodedByteArrayDataBytes: scalar("unencoded_byte_array_data_bytes"),
		sizesRepetitionLevelHistogram:    scalar("repetition_level_histogram"),
		sizesDefinitionLevelHistogram:    scalar("definition_level_histogram"),
	})

	geospatialSpec = newSpec("GeospatialStatistics", []Field{
		geoBbox: nested("bbox", spec("BoundingBox",
			scalar("xmin").required(thrift.Double),
			scalar("xmax").required(thrift.Double),
			scalar("ymin").required(thrift.Double),
			scalar("ymax").required(thrift.Double),
			scalar("zmin"),
			scalar("zmax"),
			scalar("mmin"),
			scalar("mmax"),
		)),
		geoGeospatialTypes: scalar("geospatial_types"),
	})

	dataPageSpec = newSpec("DataPageHeader", []Field{
		dataNumValues:               scalar("num_values").required(thrift.I32),
		dataEncoding:                enum("encoding", encodings).required(thrift.I32),
		dataDefinitionLevelEncoding: enum("definition_level_encoding", encodings).required(thrift.I32),
		dataRepetitionLevelEncoding: enum("repetition_level_encoding", encodings).required(thrift.I32),
		dataStatistics:              nested("statistics", statisticsSpec),
	})

	dictionaryPageSpec = newSpec("DictionaryPageHeader", []Field{
		dictionaryNumValues: scalar("num_values").required(thrift.I32),
		dictionaryEncoding:  enum("encoding", encodings).required(thrift.I32),
		dictionaryIsSorted:  scalar("is_sorted"),
	})

	dataPageV2Spec = newSpec("DataPageHeaderV2", []Field{
		dataV2NumValues:                  scalar("num_values").required(thrift.I32),
		dataV2NumNulls:                   scalar("num_nulls").required(thrift.I32),
		dataV2NumRows:                    scalar("num_rows").required(thrift.I32),
		dataV2Encoding:                   enum("encoding", encodings).required(thrift.I32),
		dataV2DefinitionLevelsByteLength: scalar("definition_levels_byte_length").required(thrift.I32),
		dataV2RepetitionLevelsByteLength: scalar("repetition_levels_byte_length").required(thrift.I32),
		dataV2IsCompressed:               scalar("is_compressed"),
		dataV2Statistics:                 nested("statistics", statisticsSpec),
	})

	columnOrderSpec = spec("ColumnOrder",
		nested("TYPE_ORDER", spec("TypeDefinedOrder")),
		nested("IEEE_754_TOTAL_ORDER", spec("IEEE754TotalOrder")),
		nested("INT96_TIMESTAMP_ORDER", spec("Int96TimestampOrder")),
	)

	aesFields = []Field{
		aesAADPrefix:       scalar("aad_prefix"),
		aesAADFileUnique:   scalar("aad_file_unique"),
		aesSupplyAADPrefix: scalar("supply_aad_prefix"),
	}
	algorithmSpec = spec("EncryptionAlgorithm",
		nested("AES_GCM_V1", newSpec("AesGcmV1", aesFields)),
		nested("AES_GCM_CTR_V1", newSpec("AesGcmCtrV1", aesFields)),
	)

	columnCryptoSpec = newSpec("ColumnCryptoMetaData", []Field{
		columnCryptoEncryptionWithFooterKey: nested("ENCRYPTION_WITH_FOOTER_KEY", spec("EncryptionWithFooterKey")),
		columnCryptoEncryptionWithColumnKey: nested("ENCRYPTION_WITH_COLUMN_KEY", ownKeySpec),
	})

	ownKeySpec = newSpec("EncryptionWithColumnKey", []Field{
		ownKeyPathInSchema: scalar("path_in_schema").required(thrift.List),
		ownKeyKeyMetadata:  scalar("key_metadata"),
	})

	clockFields = []Field{
		clockIsAdjustedToUTC: scalar("isAdjustedToUTC").required(thrift.True),
		clockUnit: nested("unit", spec("TimeUnit",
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
		nested("DECIMAL", newSpec("DecimalType", []Field{
			decimalScale:     scalar("scale").required(thrift.I32),
			decimalPrecision: scalar("precision").required(thrift.I32),
		})),
		nested("DATE", spec("DateType")),
		nested("TIME", newSpec("TimeType", clockFields)),
		nested("TIMESTAMP", newSpec("TimestampType", clockFields)),
		reserved,
		nested("INTEGER", newSpec("IntType", []Field{
			integerBitWidth: scalar("bitWidth").required(thrift.I8),
			integerIsSigned: scalar("isSigned").required(thrift.True),
		})),
		nested("UNKNOWN", spec("NullType")),
		nested("JSON", spec("JsonType")),
		nested("BSON", spec("BsonType")),
		nested("UUID", spec("UUIDType")),
		nested("FLOAT16", spec("Float16Type")),
		nested("VARIANT", spec("VariantType", scalar("specification_version"))),
		nested("GEOMETRY", spec("GeometryType", scalar("crs"))),
		nested("GEOGRAPHY", newSpec("GeographyType", []Field{
			geographyCRS:       scalar("crs"),
			geographyAlgorithm: enum("algorithm", EdgeAlgorithms),
		})),
		nested("FILE", spec("FileType")),
		nested("FINITE_VECTOR", spec("FiniteVectorType", scalar("num_elements"))),
	)
)
