package file

import (
	"context"
	"fmt"

	"pqfs/decode/base/buffer"
	"pqfs/decode/format/crypt"
	"pqfs/decode/format/meta"
)

// module reads the struct at an extent, decrypted, and returns its stored size too.
func (c *Chunk) module(ctx context.Context, at meta.Extent, kind crypt.Module) ([]byte, int64, error) {
	if c.cipher == nil {
		plain, err := c.File.read(ctx, nil, at.Offset, at.Length)
		return plain, at.Length, err
	}
	length, err := c.File.read(ctx, nil, at.Offset, crypt.LengthSize)
	if err != nil {
		return nil, 0, err
	}
	sealed, err := c.File.read(ctx, nil, at.Offset, crypt.Size(length))
	if err != nil {
		return nil, 0, err
	}
	plain, err := c.cipher.Open(buffer.Get(len(sealed)), kind, 0, sealed)
	return plain, int64(len(sealed)), err
}

func (c *Chunk) readIndex[T any](
	ctx context.Context,
	what string,
	at meta.Extent,
	kind crypt.Module,
	parse func([]byte) (*T, error),
) (*T, error) {
	if !at.Exists() {
		return nil, nil
	}
	if c.Err != nil {
		return nil, c.Err
	}
	plain, _, err := c.module(ctx, at, kind)
	var index *T
	if err == nil {
		index, err = parse(plain)
	}
	if err != nil {
		return nil, c.Wrap(fmt.Errorf("%s at offset %d: %w", what, at.Offset, err))
	}
	return index, nil
}

// ReadOffsetIndex returns nil if the chunk has none.
func (c *Chunk) ReadOffsetIndex(ctx context.Context) (*meta.OffsetIndex, error) {
	return c.readIndex(ctx, "offset index", c.OffsetIndex, crypt.OffsetIndex, meta.ParseOffsetIndex)
}

// ReadColumnIndex returns nil if the chunk has none. Each page's folder wants it, so it is kept.
func (c *Chunk) ReadColumnIndex(ctx context.Context) (*meta.ColumnIndex, error) {
	if index := c.columnIndex.Load(); index != nil {
		return index, nil
	}
	index, err := c.readIndex(ctx, "column index", c.ColumnIndex, crypt.ColumnIndex, meta.ParseColumnIndex)
	if index == nil {
		return nil, err
	}
	isFirst := c.columnIndex.CompareAndSwap(nil, index)
	if isFirst && c.table.cached {
		const perPage = 80 // two slices for the bounds, and some counts
		c.File.Space.Grow(chunkKey(c.Group, c.Column.Index), int64(len(index.Raw)+perPage*len(index.NullPages)))
	}
	return index, err
}
