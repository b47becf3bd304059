package layout

import (
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
)

// Sizes adds up where the bytes of a table's files go. It keeps nothing of a file. The zero Sizes has no
// files. It is for one goroutine.
type Sizes struct {
	Files, RowGroups int
	Rows, Total      int64
	Columns          []*ColumnSize // in the order in which they first appeared
	Bytes            [NumKinds]int64

	SchemaBytes, KeyValueBytes int64 // of the footers

	// FromFooters is set if some file's pages were not walked. Their headers then count as their pages.
	FromFooters bool

	byName ByName[ColumnSize]
}

// ColumnSize is one column in all files.
type ColumnSize struct {
	Name  string
	Bytes [NumKinds]int64 // Footer is its chunks' share of the footers

	Values, Compressed, Uncompressed int64
	StatisticsBytes                  int64
	Codecs                           []meta.Codec
	Encodings                        []meta.Encoding // of the data pages
	Undescribed                      int             // chunks whose metadata cannot be read
}

// Total is all the bytes that the column takes.
func (c *ColumnSize) Total() int64 { return sum(&c.Bytes) }

func sum(bytes *[NumKinds]int64) (total int64) {
	for _, n := range bytes {
		total += n
	}
	return total
}

func (s *Sizes) addFile(f *file.File) {
	s.Files++
	s.RowGroups += len(f.RowGroups)
	s.Rows += f.Rows()
	s.Total += f.Source.Size()
	s.SchemaBytes += int64(f.Sizes.Schema)
	s.KeyValueBytes += int64(f.Sizes.KeyValues)
}

func (s *Sizes) column(name string) *ColumnSize {
	c, isNew := s.byName.Ensure(name)
	if isNew {
		c.Name = name
		s.Columns = append(s.Columns, c)
	}
	return c
}

func addBytes(to, from *[NumKinds]int64) {
	for kind, n := range from {
		to[kind] += n
	}
}

// AddSurvey counts a file whose pages have been walked. Its columns go by their labels.
func (s *Sizes) AddSurvey(survey *Survey) {
	s.addFile(survey.File)
	addBytes(&s.Bytes, &survey.Bytes)
	for i := range survey.Columns {
		from := &survey.Columns[i]
		c := s.column(from.Label())
		addBytes(&c.Bytes, &from.Bytes)
		c.Values += from.Values
		c.Compressed += from.Compressed
		c.Uncompressed += from.Uncompressed
		c.StatisticsBytes += from.StatisticsBytes
		for _, codec := range from.Codecs {
			c.Codecs = file.Including(c.Codecs, codec)
		}
		for _, encoding := range from.Encodings {
			c.Encodings = file.Including(c.Encodings, encoding)
		}
	}
}

// AddFooter counts a file by what its footer claims, under these names for its columns.
func (s *Sizes) AddFooter(f *file.File, names []string) {
	s.addFile(f)
	s.FromFooters = true
	columns := make([]*ColumnSize, len(names))
	for i, name := range names {
		columns[i] = s.column(name)
	}
	claims := footerClaims{sizes: s, left: f.Source.Size()}
	claims.take(Magic, file.MagicSize)
	if !f.Trailer.Rebuilt {
		claims.take(Footer, int64(len(f.Trailer.Stored)))
		claims.take(FooterLength, file.TailSize-file.MagicSize)
		claims.take(Magic, file.MagicSize)
	}
	var chunk file.Chunk
	for group := range f.RowGroups {
		for i, c := range columns {
			f.ParseChunk(&chunk, group, i)
			c.addChunk(&chunk, &claims)
		}
	}
	s.Bytes[Unclaimed] += claims.left
}

// footerClaims hands out one file's bytes, so that false lengths cannot add up to more than its size.
type footerClaims struct {
	sizes *Sizes
	left  int64
}

// take returns how many of the bytes there are.
func (c *footerClaims) take(kind Kind, bytes int64) int64 {
	bytes = max(min(bytes, c.left), 0)
	c.left -= bytes
	c.sizes.Bytes[kind] += bytes
	return bytes
}

// footerShare returns the bytes that a chunk takes in the footer, and how many of those are its statistics.
// A rebuilt footer is not in the file, and so takes none.
func footerShare(chunk *file.Chunk) (metadata, statistics int64) {
	if chunk.File.Trailer.Rebuilt {
		return 0, 0
	}
	return int64(len(chunk.Raw)), int64(min(chunk.Statistics.Size, len(chunk.Raw)))
}

func (c *ColumnSize) addChunk(chunk *file.Chunk, claims *footerClaims) {
	metadata, statistics := footerShare(chunk)
	c.Bytes[Footer] += metadata
	c.StatisticsBytes += statistics
	if chunk.RawMetaData == nil {
		c.Undescribed++
		return
	}
	c.Values += chunk.NumValues
	c.Compressed += chunk.CompressedSize
	c.Uncompressed += chunk.UncompressedSize
	c.Codecs = file.Including(c.Codecs, chunk.Codec)
	for _, encoding := range DataEncodings(chunk).List() {
		c.Encodings = file.Including(c.Encodings, encoding)
	}
	if chunk.External() {
		return
	}
	dictionary := max(min(chunk.DataPageOffset-chunk.Start(), chunk.CompressedSize), 0)
	c.Bytes[DictionaryPage] += claims.take(DictionaryPage, dictionary)
	c.Bytes[DataPage] += claims.take(DataPage, chunk.CompressedSize-dictionary)
	c.Bytes[ColumnIndex] += claims.take(ColumnIndex, chunk.ColumnIndex.Length)
	c.Bytes[OffsetIndex] += claims.take(OffsetIndex, chunk.OffsetIndex.Length)
	c.Bytes[BloomFilter] += claims.take(BloomFilter, chunk.BloomFilter.Length)
}
