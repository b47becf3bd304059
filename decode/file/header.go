package file

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/fault"
	"pqfs/decode/format/crypt"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/thrift"
)

// readLocated returns a copy of a located page, with its header or with Err set.
func (c *Chunk) readLocated(ctx context.Context, located *Page) (*Page, error) {
	p, err := c.readHeader(ctx, located.Offset, located.Index)
	switch {
	case fault.Passing(err):
		return nil, err
	case err == nil && (p.Size != located.Size || (p.Type == meta.DictionaryPage) != (located.Index == NotData)):
		err = fault.Corrupt.New("the offset index gives it %d bytes, and the header is of a %s of %d",
			located.Size, p.Type, p.Size)
	case err == nil:
		p.FirstRow = located.FirstRow
		p.Rows = located.Rows
		return p, nil
	}
	failed := *located
	failed.Err = c.WrapPage(located, err)
	return &failed, nil
}

// headerBytes returns at least size bytes from offset. For the first try at a header, the rest of a
// small chunk will do.
func (c *Chunk) headerBytes(
	ctx context.Context,
	arena *buffer.Arena,
	offset, size int64,
	firstTry bool,
) ([]byte, error) {
	whole := c.table.whole.Load()
	if firstTry && whole != nil && offset >= c.Start() && offset < c.Start()+int64(len(*whole)) {
		return (*whole)[offset-c.Start():], nil
	}
	return c.File.read(ctx, arena, offset, size)
}

// readHeader parses the header at offset. A header has no stored size, so it reads more until
// the header ends.
func (c *Chunk) readHeader(ctx context.Context, offset int64, k int) (*Page, error) {
	p := c.newPage()
	*p = Page{Index: k, Offset: offset, FirstRow: Unknown, Rows: Unknown}
	if err := c.File.within(offset, 1); err != nil {
		return nil, fault.Corrupt.New("the page would start outside the file's data, which ends at %d",
			c.File.Trailer.Offset)
	}
	var arena buffer.Arena
	defer arena.Recycle()
	left := c.File.Trailer.Offset - offset
	for size := int64(usualHeader); ; size *= 8 {
		buf, err := c.headerBytes(ctx, &arena, offset, min(size, left), size == usualHeader)
		if err != nil {
			return nil, err
		}
		if err = c.parseHeader(p, buf); err == nil {
			break
		}
		// A chunk's stored size may end inside a header, so what counts is how much was seen.
		if !errors.Is(err, thrift.ErrShort) || int64(len(buf)) >= min(left, largestHeader) {
			return nil, fmt.Errorf("unreadable page header: %w", err)
		}
	}
	p.Size = int64(p.HeaderSize + p.CompressedSize)
	return p, c.File.within(offset, p.Size)
}

// isInWhole reports whether bytes from an offset are the chunk's own, and so last as long as it does.
func (c *Chunk) isInWhole(offset int64, buf []byte) bool {
	whole := c.table.whole.Load()
	at := offset - c.Start()
	return whole != nil && len(buf) > 0 && at >= 0 && at < int64(len(*whole)) && &(*whole)[at] == &buf[0]
}

// largestHeader has room for any statistics that writers store, and keeps one damaged length
// from reading the rest of a huge file.
const largestHeader = 128 << 20

func (c *Chunk) parseHeader(p *Page, buf []byte) (err error) {
	if c.cipher == nil {
		p.PageHeader, err = meta.ParsePageHeader(buf)
		p.HeaderSize = len(p.Raw)
		if !c.isInWhole(p.Offset, buf) {
			p.Raw = bytes.Clone(p.Raw)
		}
		return err
	}
	if len(buf) < crypt.LengthSize || crypt.Size(buf) > int64(len(buf)) {
		return thrift.ErrShort
	}
	sealed := buf[:crypt.Size(buf)]
	plain, err := c.cipher.Open(nil, crypt.DataPageHeader, p.Index, sealed)
	if err != nil && p.Offset == c.Start() { // only decrypting tells whether the first page is a dictionary
		plain, err = c.cipher.Open(nil, crypt.DictionaryPageHeader, 0, sealed)
	}
	if err == nil {
		p.PageHeader, err = meta.ParsePageHeader(plain)
		p.HeaderSize = len(sealed)
	}
	return err
}
