package salvage

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"slices"

	"pqfs/decode/base/buffer"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/thrift"
	"pqfs/decode/source"
)

// Page is a page that was found by its header.
type Page struct {
	file.Page
	Codec thrift.Optional[meta.Codec] // if it can be told

	fits        []fit // for each class of column
	alikeAfter  int   // how many of the pages that follow are alike
	afterDamage bool  // pages may be missing before it
	endsChunk   bool  // metadata or a bloom filter follows it
	hasZeros    bool  // it has no checksum, and a block of zeros
}

// scanner goes through a file from header to header.
type scanner struct {
	object   source.Object
	classes  *classes
	codecs   []meta.Codec // the likeliest first
	window   []byte
	windowAt int64
	budget   int64 // bytes that may yet be spent on headers that turn out false
	err      error

	pages  []*Page
	damage []Stretch
	tail   Stretch // what follows the last page
	marked bool    // the writer puts metadata after each chunk
}

const (
	windowSize    = 1 << 20
	largestHeader = 16 << 20
	trialHeader   = 16 << 10 // after damage, where most candidates are false

	// A header is first parsed from few bytes, and from ever more while those are too few.
	usualHeader  = 1024
	headerGrowth = 16

	largestMetadata = 64 << 10 // between two chunks

	// A file full of false headers could take quadratic time, so the scan has a budget: so many passes
	// over the file, and some more for a small one.
	mostPasses  = 16
	spareBudget = 64 << 20
	// parseDiscount divides the cost of a failed parse, which seldom reads all that it was given.
	parseDiscount = 16
)

// bytesAt returns at least size bytes, unless the file ends first.
func (s *scanner) bytesAt(ctx context.Context, offset, size int64) []byte {
	size = min(size, s.object.Size()-offset)
	if size <= 0 || s.err != nil {
		return nil
	}
	if at := offset - s.windowAt; at < 0 || at+size > int64(len(s.window)) {
		s.window = make([]byte, min(max(size, windowSize), s.object.Size()-offset))
		s.windowAt = offset
		s.err = s.object.ReadAt(ctx, s.window, offset)
		if s.err != nil {
			return nil
		}
	}
	return s.window[offset-s.windowAt:]
}

func newScanner(object source.Object, like *file.File) *scanner {
	codecs := []meta.Codec{meta.Snappy, meta.Zstd, meta.Gzip, meta.LZ4Raw, meta.LZ4, meta.Brotli, meta.LZO}
	budget := mostPasses*object.Size() + spareBudget
	return &scanner{object: object, classes: newClasses(like), codecs: codecs, budget: budget}
}

// run finds the pages of a file that starts at start.
func (s *scanner) run(ctx context.Context, start int64) error {
	offset := min(start+file.MagicSize, s.object.Size())
	for s.err == nil {
		p := s.pageAt(ctx, offset, largestHeader)
		if p == nil {
			p = s.afterMetadata(ctx, offset)
		}
		if p == nil {
			p = s.afterDamage(ctx, offset)
		}
		if p == nil {
			break
		}
		s.pages = append(s.pages, p)
		offset = p.Offset + p.Size
	}
	s.tail = Stretch{offset, s.object.Size() - offset}
	return s.err
}

// afterDamage returns the next page, where there is none at offset.
func (s *scanner) afterDamage(ctx context.Context, offset int64) *Page {
	p := s.search(ctx, offset+1)
	if p == nil && s.endsCleanly(ctx, offset) {
		return nil
	}
	if _, sound := s.headerAt(ctx, offset, largestHeader); !sound {
		s.suspectLast()
	}
	if p != nil {
		p.afterDamage = true
		s.damage = append(s.damage, Stretch{offset, p.Offset - offset})
	}
	return p
}

// suspectLast bars the page before a damaged stretch from any column, as the damage may have
// begun inside it, unless a checksum vouches for it.
func (s *scanner) suspectLast() {
	if n := len(s.pages); n > 0 && !s.pages[n-1].CRC.Set {
		s.pages[n-1].fits = nil
	}
}

// In Thrift's compact protocol a field starts with a byte that has its id, less that of the field
// before, in the high half, and its type in the low half.
const headerStart = 0x15 // field 1, an i32: a page's type

// structStarts are the first bytes of what may follow a page: field 1 as an i32, an i64, a string, a
// list or a struct, or field 2 as an i64.
var structStarts = []byte{headerStart, 0x16, 0x18, 0x19, 0x1C, 0x26}

// endsCleanly reports whether what follows the last page starts as a header, index or footer does.
func (s *scanner) endsCleanly(ctx context.Context, offset int64) bool {
	rest := s.bytesAt(ctx, offset, 1)
	return len(rest) == 0 || slices.Contains(structStarts, rest[0])
}

// headerAt parses a page header of up to largest bytes. It is ok if the page is of a known type, and
// ends within the file.
func (s *scanner) headerAt(ctx context.Context, offset, largest int64) (h meta.PageHeader, ok bool) {
	for size := min(usualHeader, largest); s.budget > 0; size *= headerGrowth {
		buf := s.bytesAt(ctx, offset, size)
		buf = buf[:min(int64(len(buf)), size)]
		h, err := meta.ParsePageHeader(buf)
		if err == nil {
			known := h.Type == meta.DataPage || h.Type == meta.DataPageV2 || h.Type == meta.DictionaryPage
			h.Raw = bytes.Clone(h.Raw)
			return h, known && offset+int64(len(h.Raw)+h.CompressedSize) <= s.object.Size()
		}
		s.budget -= int64(len(buf)) / parseDiscount
		if !errors.Is(err, thrift.ErrShort) || int64(len(buf)) < size || size >= largest {
			break
		}
	}
	return h, false
}

// pageAt returns the whole page at offset, if a checksum, a codec or the next header bears it out.
func (s *scanner) pageAt(ctx context.Context, offset, largest int64) *Page {
	h, ok := s.headerAt(ctx, offset, largest)
	if !ok {
		return nil
	}
	p := &Page{
		Page: file.Page{
			PageHeader: h,
			Offset:     offset,
			HeaderSize: len(h.Raw),
			Size:       int64(len(h.Raw) + h.CompressedSize),
		},
	}
	stored := s.bytesAt(ctx, offset, p.Size)
	s.budget -= p.Size
	if s.err != nil {
		return nil
	}
	body := stored[p.HeaderSize:p.Size]
	intact := h.CRC.Set && crc32.ChecksumIEEE(body) == h.CRC.Value
	var arena buffer.Arena
	defer arena.Recycle()
	data, expands := s.expand(&arena, p, body)
	if expands && (intact || !h.CRC.Set) {
		p.fits = s.classes.fit(&h, data)
		p.hasZeros = !intact && hasZeroBlock(p, body)
		return p
	}
	// It is of no use to any column, but may still be a page, which shows where the next one starts.
	_, followed := s.headerAt(ctx, offset+p.Size, trialHeader)
	if followed || intact || expands {
		return p
	}
	return nil
}

// expand finds the codec that gives a page its declared size, and tries that one first from then on.
func (s *scanner) expand(arena *buffer.Arena, p *Page, body []byte) (data []byte, ok bool) {
	plain := p.CompressedSize == p.UncompressedSize
	if plain && (p.ValuesUncompressed || len(body) == p.RepetitionSize+p.DefinitionSize) {
		return body, true // whatever the chunk's codec is
	}
	for i, codec := range s.codecs {
		if data, err := file.Expand(arena, &p.PageHeader, codec, body); err == nil && !p.ValuesUncompressed {
			p.Codec = thrift.Some(codec)
			s.codecs = slices.Insert(slices.Delete(s.codecs, i, i+1), 0, codec)
			return data, true
		}
		arena.Recycle()
	}
	p.Codec.Set = plain
	return body, plain
}

// afterMetadata passes over what writers put between chunks, and returns the page after it.
func (s *scanner) afterMetadata(ctx context.Context, offset int64) *Page {
	for len(s.pages) > 0 && s.budget > 0 {
		buf := s.bytesAt(ctx, offset, largestMetadata)
		r := thrift.NewReader(buf)
		r.Skip()
		if r.Err() != nil {
			s.budget -= int64(len(buf)) / parseDiscount
			return nil
		}
		raw := buf[:r.Pos()]
		inner, _ := meta.ParseColumnMetaData(raw) // the Thrift is sound
		bloom, bloomErr := meta.ParseBloomFilterHeader(raw)
		switch {
		case bloomErr == nil && bloom.Standard:
			offset += bloom.NumBytes
		case inner.Start() > 0 || meta.ParseColumnChunk(raw).RawMetaData != nil:
			s.marked = true
		default:
			return nil
		}
		offset += int64(len(raw))
		s.pages[len(s.pages)-1].endsChunk = true
		if p := s.pageAt(ctx, offset, largestHeader); p != nil {
			return p
		}
	}
	return nil
}

// search finds the next page. Every header starts with its type and its size: 15 TT 15.
func (s *scanner) search(ctx context.Context, offset int64) *Page {
	for s.budget > 0 {
		buf := s.bytesAt(ctx, offset, 3)
		if len(buf) < 3 {
			return nil
		}
		i := bytes.IndexByte(buf[:len(buf)-2], headerStart)
		if i < 0 {
			offset += int64(len(buf) - 2)
			continue
		}
		if meta.StartsPageHeader(buf[i:]) {
			if p := s.pageAt(ctx, offset+int64(i), trialHeader); p != nil {
				return p
			}
		}
		offset += int64(i) + 1
	}
	return nil
}
