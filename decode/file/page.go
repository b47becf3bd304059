package file

import (
	"context"
	"fmt"
	"hash/crc32"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/fault"
	"pqfs/decode/format/codec"
	"pqfs/decode/format/crypt"
	"pqfs/decode/format/meta"
)

// Page is where a page is, and what its header says. It never changes.
type Page struct {
	meta.PageHeader
	Index      int // among the chunk's data pages, or NotData
	Offset     int64
	Size       int64 // of the header and body as stored; 0 if the page could not be located
	HeaderSize int

	// FirstRow is within the row group. Either is Unknown if it would take decompression to know.
	FirstRow, Rows int64

	// Err is why the header cannot be read.
	Err error
}

const (
	// NotData is the Index of a dictionary page or an index page.
	NotData = -1
	// Unknown stands for a row number or count that is not stored.
	Unknown = -1
)

// Name is the page's place in its chunk, for messages.
func (p *Page) Name() string {
	if p.Index == NotData {
		return "dictionary"
	}
	return fmt.Sprint("page ", p.Index)
}

// IsData reports whether pqfs knows the page to hold levels and values.
func (p *Page) IsData() bool {
	return p.Err == nil && (p.Type == meta.DataPage || p.Type == meta.DataPageV2)
}

// WrapPage puts a page's place before an error.
func (c *Chunk) WrapPage(p *Page, err error) error {
	return fmt.Errorf("row group %d, column %s, %s at offset %d: %w",
		c.Group, c.Column.Label(), p.Name(), p.Offset, err)
}

// Stored returns a page's header and body as they are in the file. The caller must not change them.
func (c *Chunk) Stored(ctx context.Context, arena *buffer.Arena, p *Page) ([]byte, error) {
	if p.Size == 0 {
		return nil, p.Err
	}
	if whole := c.table.whole.Load(); whole != nil {
		if at := p.Offset - c.Start(); at >= 0 && at+p.Size <= int64(len(*whole)) {
			return (*whole)[at : at+p.Size], nil
		}
	}
	stored, err := c.File.read(ctx, arena, p.Offset, p.Size)
	if err != nil {
		return nil, c.WrapPage(p, err)
	}
	return stored, nil
}

// CheckCRC compares a page's stored checksum, if it has one, with its stored bytes.
func (c *Chunk) CheckCRC(p *Page, stored []byte) error {
	if !p.CRC.Set {
		return nil
	}
	if sum := crc32.ChecksumIEEE(stored[p.HeaderSize:]); sum != p.CRC.Value {
		err := fault.Corrupt.New("checksum mismatch: the header's CRC is %08x, and the bytes' %08x", p.CRC.Value, sum)
		return c.WrapPage(p, fault.IgnoreChecksums.For(err))
	}
	return nil
}

// Body returns a page's body, decrypted but still compressed.
func (c *Chunk) Body(ctx context.Context, arena *buffer.Arena, p *Page, checkCRC bool) ([]byte, error) {
	if p.Err != nil {
		return nil, p.Err
	}
	stored, err := c.Stored(ctx, arena, p)
	if err == nil && checkCRC {
		err = c.CheckCRC(p, stored)
	}
	if err != nil {
		return nil, err
	}
	body := stored[p.HeaderSize:]
	if c.cipher == nil {
		return body, nil
	}
	if body, err = c.decrypt(arena, p, body); err != nil {
		return nil, c.WrapPage(p, err)
	}
	return body, nil
}

// decrypt opens a page's body. Arrow encrypts a version 2 page whole, and parquet-java leaves its
// levels in clear before the module.
func (c *Chunk) decrypt(arena *buffer.Arena, p *Page, body []byte) ([]byte, error) {
	module := crypt.DataPage
	if p.Index == NotData {
		module = crypt.DictionaryPage
	}
	inClear := p.RepetitionSize + p.DefinitionSize
	if crypt.IsModule(body) || inClear < 0 || inClear > len(body) {
		inClear = 0
	}
	plain := arena.Bytes(len(body))
	copy(plain, body[:inClear])
	values, err := c.cipher.Open(plain[inClear:], module, p.Index, body[inClear:])
	return plain[:inClear+len(values)], err
}

// Data returns a page's body after decompression. The caller must not change it.
func (c *Chunk) Data(ctx context.Context, arena *buffer.Arena, p *Page, checkCRC bool) ([]byte, error) {
	// A compressed body is needed only until it has been expanded, so it stays out of the caller's arena.
	bodyArena := arena
	var temporary buffer.Arena
	if Compressed(&p.PageHeader, c.Codec) {
		bodyArena = &temporary
		defer temporary.Recycle()
	}
	body, err := c.Body(ctx, bodyArena, p, checkCRC)
	if err != nil {
		return nil, err
	}
	c.File.Options.Decompressed.Add(1)
	data, err := Expand(arena, &p.PageHeader, c.Codec, body)
	if err != nil {
		return nil, c.WrapPage(p, err)
	}
	return data, nil
}

// Compressed reports whether any of a page's body went through the chunk's codec.
func Compressed(h *meta.PageHeader, id meta.Codec) bool {
	return id != meta.Uncompressed && !h.ValuesUncompressed
}

// Expand decompresses a page's body into arena. If it is not Compressed, it is returned itself.
func Expand(arena *buffer.Arena, h *meta.PageHeader, id meta.Codec, body []byte) (data []byte, err error) {
	if !Compressed(h, id) {
		return body, nil
	}
	levels := h.RepetitionSize + h.DefinitionSize // version 2 stores them as they are
	limit := min(len(body), h.UncompressedSize)
	if min(h.RepetitionSize, h.DefinitionSize, levels) < 0 || levels > limit {
		return nil, fault.Corrupt.New("levels of %d and %d bytes do not fit a page of %d",
			h.RepetitionSize, h.DefinitionSize, limit)
	}
	allocate := func() []byte {
		data = arena.Bytes(h.UncompressedSize)
		copy(data, body[:levels])
		return data[levels:]
	}
	if len(body) == levels && h.UncompressedSize == levels { // an empty input is valid in no codec
		allocate()
		return data, nil
	}
	err = codec.Decompress(id, body[levels:], h.UncompressedSize-levels, allocate)
	return data, err
}
