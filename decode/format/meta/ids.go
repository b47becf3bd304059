package meta

// The field ids of parquet.thrift. The parsers, the writer and the specs all take them from here.

// The fields of FileMetaData.
const (
	fileVersion                  = 1
	FileSchema                   = 2
	fileNumRows                  = 3
	FileRowGroups                = 4
	fileKeyValueMetadata         = 5
	fileCreatedBy                = 6
	fileColumnOrders             = 7
	fileEncryptionAlgorithm      = 8
	fileFooterSigningKeyMetadata = 9
)

// The fields of FileCryptoMetaData.
const (
	cryptoEncryptionAlgorithm = 1
	cryptoKeyMetadata         = 2
)

// The fields of SchemaElement.
const (
	elementType           = 1
	elementTypeLength     = 2
	elementRepetitionType = 3
	elementName           = 4
	elementNumChildren    = 5
	elementConvertedType  = 6
	elementScale          = 7
	elementPrecision      = 8
	elementFieldID        = 9
	elementLogicalType    = 10
)

// The fields of RowGroup.
const (
	GroupColumns             = 1
	groupTotalByteSize       = 2
	groupNumRows             = 3
	groupSortingColumns      = 4
	groupFileOffset          = 5
	groupTotalCompressedSize = 6
	groupOrdinal             = 7
)

// The fields of SortingColumn.
const (
	sortingColumnIndex = 1
	sortingDescending  = 2
	sortingNullsFirst  = 3
)

// The fields of ColumnChunk.
const (
	chunkFilePath                = 1
	chunkFileOffset              = 2
	ChunkMetaData                = 3
	chunkOffsetIndexOffset       = 4
	chunkOffsetIndexLength       = 5
	chunkColumnIndexOffset       = 6
	chunkColumnIndexLength       = 7
	chunkCryptoMetadata          = 8
	chunkEncryptedColumnMetadata = 9
)

// The fields of ColumnMetaData.
const (
	columnType                  = 1
	columnEncodings             = 2
	columnPathInSchema          = 3
	columnCodec                 = 4
	columnNumValues             = 5
	columnTotalUncompressedSize = 6
	columnTotalCompressedSize   = 7
	columnKeyValueMetadata      = 8
	columnDataPageOffset        = 9
	columnIndexPageOffset       = 10
	columnDictionaryPageOffset  = 11
	columnStatistics            = 12
	columnEncodingStats         = 13
	columnBloomFilterOffset     = 14
	columnBloomFilterLength     = 15
	columnSizeStatistics        = 16
	columnGeospatialStatistics  = 17
)

// The fields of PageHeader.
const (
	pageType                 = 1
	pageUncompressedPageSize = 2
	pageCompressedPageSize   = 3
	pageCRC                  = 4
	pageDataPageHeader       = 5
	pageIndexPageHeader      = 6
	pageDictionaryPageHeader = 7
	pageDataPageHeaderV2     = 8
)

// The fields of ColumnIndex.
const (
	indexNullPages                 = 1
	indexMinValues                 = 2
	indexMaxValues                 = 3
	indexBoundaryOrder             = 4
	indexNullCounts                = 5
	indexRepetitionLevelHistograms = 6
	indexDefinitionLevelHistograms = 7
	indexNaNCounts                 = 8
)

// The fields of OffsetIndex.
const (
	offsetsPageLocations               = 1
	offsetsUnencodedByteArrayDataBytes = 2
)

// The fields of PageLocation.
const (
	locationOffset             = 1
	locationCompressedPageSize = 2
	locationFirstRowIndex      = 3
)

// The fields of BloomFilterHeader.
const (
	bloomNumBytes    = 1
	bloomAlgorithm   = 2
	bloomHash        = 3
	bloomCompression = 4
)

// The fields of KeyValue.
const (
	entryKey   = 1
	entryValue = 2
)

// The fields of Statistics.
const (
	statsMax             = 1
	statsMin             = 2
	statsNullCount       = 3
	statsDistinctCount   = 4
	statsMaxValue        = 5
	statsMinValue        = 6
	statsIsMaxValueExact = 7
	statsIsMinValueExact = 8
	statsNaNCount        = 9
)

// The fields of PageEncodingStats.
const (
	encodingStatsPageType = 1
	encodingStatsEncoding = 2
	encodingStatsCount    = 3
)

// The fields of SizeStatistics.
const (
	sizesUnencodedByteArrayDataBytes = 1
	sizesRepetitionLevelHistogram    = 2
	sizesDefinitionLevelHistogram    = 3
)

// The fields of GeospatialStatistics.
const (
	geoBbox            = 1
	geoGeospatialTypes = 2
)

// The fields of DataPageHeader.
const (
	dataNumValues               = 1
	dataEncoding                = 2
	dataDefinitionLevelEncoding = 3
	dataRepetitionLevelEncoding = 4
	dataStatistics              = 5
)

// The fields of DictionaryPageHeader.
const (
	dictionaryNumValues = 1
	dictionaryEncoding  = 2
	dictionaryIsSorted  = 3
)

// The fields of DataPageHeaderV2.
const (
	dataV2NumValues                  = 1
	dataV2NumNulls                   = 2
	dataV2NumRows                    = 3
	dataV2Encoding                   = 4
	dataV2DefinitionLevelsByteLength = 5
	dataV2RepetitionLevelsByteLength = 6
	dataV2IsCompressed               = 7
	dataV2Statistics                 = 8
)

// The fields of DecimalType.
const (
	decimalScale     = 1
	decimalPrecision = 2
)

// The fields of IntType.
const (
	integerBitWidth = 1
	integerIsSigned = 2
)

// The fields of EncryptionWithColumnKey.
const (
	ownKeyPathInSchema = 1
	ownKeyKeyMetadata  = 2
)

// The fields of ColumnCryptoMetaData.
const (
	columnCryptoEncryptionWithFooterKey = 1
	columnCryptoEncryptionWithColumnKey = 2
)

// The fields of GeographyType.
const (
	geographyCRS       = 1
	geographyAlgorithm = 2
)

// The fields of AesGcmV1 and AesGcmCtrV1.
const (
	aesAADPrefix       = 1
	aesAADFileUnique   = 2
	aesSupplyAADPrefix = 3
)

// The fields of TimeType and TimestampType.
const (
	clockIsAdjustedToUTC = 1
	clockUnit            = 2
)

// onlyField is the id in a struct that has just one.
const onlyField = 1
