package file

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/format/crypt"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

// Chunk is one column of one row group. Its pages are found as they are asked for. It is safe for
// concurrent use, and stays valid after it has left the cache.
type Chunk struct {
	meta.ColumnChunk
	File   *File
	Group  int
	Column *schema.Column

	// Err is why the chunk's pages cannot be read. Its metadata may still be there.
	Err error

	// Counted is what decoding has shown of the pages' rows.
	Counted RowCounts

	dictionaryAsked atomic.Bool
	cipher          *crypt.Cipher
	columnIndex     atomic.Pointer[meta.ColumnIndex]
	table           table
}

// Chunk returns a chunk that is shared through the cache.
func (f *File) Chunk(ctx context.Context, group, column int) (*Chunk, error) {
	const stride = 7 // shares no factor with the number of slots, so one column's chunks spread over them all
	slot := &f.recent[uint(stride*group+column)%uint(len(f.recent))]
	if c := slot.Load(); c != nil && c.Group == group && c.Column.Index == column {
		return c, nil
	}
	c, pin, err := f.Space.Get(ctx, chunkKey(group, column), func() (*Chunk, error) {
		c := f.NewChunk(group, column)
		c.table.cached = true
		return c, nil
	})
	if err == nil {
		pin.Release()
		slot.Store(c)
	}
	return c, err
}

// HasChunk reports whether a chunk is in the cache, and so perhaps its pages.
func (f *File) HasChunk(group, column int) bool { return f.Space.Has(chunkKey(group, column)) }

var chunkKind = cache.NewKind()

func chunkKey(group, column int) cache.Key { return chunkKind.Key(group, column) }

// Weight is that of a chunk with few pages. The page table adds to it as it grows.
func (c *Chunk) Weight() int64 {
	const itself = 500
	return itself + prepaidTableWeight + min(max(c.CompressedSize, 0), smallChunk)
}

// NewChunk returns a chunk of the caller's own, for a scan that visits each once.
func (f *File) NewChunk(group, column int) *Chunk {
	c := new(Chunk)
	f.ParseChunk(c, group, column)
	return c
}

// ParseChunk is NewChunk into memory that a scan reuses.
func (f *File) ParseChunk(c *Chunk, group, column int) {
	*c = Chunk{File: f, Group: group, Column: f.Schema.Columns[column]}
	g := &f.RowGroups[group]
	if column < g.NumChunks() {
		c.ColumnChunk = meta.ParseColumnChunk(g.RawChunk(column))
	}
	if g.NumChunks() != len(f.Schema.Columns) {
		c.Err = fault.Corrupt.New("the row group has %d chunks, and the schema %d columns",
			g.NumChunks(), len(f.Schema.Columns))
	} else if c.Encrypted {
		c.Err = c.decryptMetaData()
	}
	switch {
	case c.Err != nil:
	case c.External():
		c.Err = fault.Unsupported.New("its pages are in another file (file_path), which pqfs never follows")
	case c.RawMetaData == nil:
		c.Err = fault.Corrupt.New("the chunk has no metadata")
	case c.Type != c.Column.Type.Physical:
		c.Err = fault.Corrupt.New("the chunk's type is %s, and the schema's %s", c.Type, c.Column.Type.Physical)
	}
	if c.Err != nil {
		c.Err = c.Wrap(c.Err)
	}
}

// External reports whether the chunk's pages are in another file, as a _metadata file's are.
func (c *Chunk) External() bool { return len(c.FilePath) > 0 }

// Authenticated reports whether decrypting a page proves that it is intact.
func (c *Chunk) Authenticated() bool { return c.cipher != nil && c.cipher.Authenticates() }

// IsSmall reports whether the cache's bookkeeping would cost more than decoding the chunk again.
func (c *Chunk) IsSmall() bool {
	const small = 64 << 10
	return c.UncompressedSize <= small && c.CompressedSize <= small
}

// Rows is the number of rows in the chunk's row group.
func (c *Chunk) Rows() int64 { return c.File.RowsIn(c.Group) }

func (c *Chunk) decryptMetaData() (err error) {
	if c.File.crypt == nil {
		return fault.Corrupt.New("the chunk is encrypted, but the footer names no algorithm")
	}
	ordinal := c.Group
	if stored := c.File.RowGroups[c.Group].Ordinal; stored.Set {
		ordinal = int(stored.Value)
	}
	storedPath := strings.Join(c.Column.Path(), ".")
	c.cipher, err = c.File.crypt.ChunkCipher(&c.ColumnChunk, storedPath, ordinal, c.Column.Index)
	if err != nil || c.EncryptedMetaData == nil {
		return err
	}
	plain, err := c.cipher.Open(nil, crypt.ColumnMetaData, 0, c.EncryptedMetaData)
	if err != nil {
		return err
	}
	decrypted, err := meta.ParseColumnMetaData(plain)
	if err == nil {
		c.ColumnMetaData = decrypted
	}
	return err
}

// Wrap puts a chunk's place before an error.
func (f *File) Wrap(group, column int, err error) error {
	return fmt.Errorf("row group %d, column %s: %w", group, f.Schema.Columns[column].Label(), err)
}

// Wrap puts the chunk's place before an error.
func (c *Chunk) Wrap(err error) error { return c.File.Wrap(c.Group, c.Column.Index, err) }
