package file

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/bloom"
	"github.com/parquet-go/parquet-go/bloom/xxhash"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/crypt"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/thrift"
)

// Bloom is a chunk's bloom filter, located but not read.
type Bloom struct {
	meta.BloomFilterHeader
	HeaderSize, Size int64 // as stored; Size includes the header
	chunk            *Chunk
}

// ReadBloom reads the bloom filter's header. It returns nil if the chunk has none.
func (c *Chunk) ReadBloom(ctx context.Context) (*Bloom, error) {
	if !c.BloomFilter.Exists() {
		return nil, nil
	}
	if c.Err != nil {
		return nil, c.Err
	}
	b := &Bloom{chunk: c}
	return b, b.wrap(b.readHeader(ctx))
}

func (b *Bloom) wrap(err error) error {
	if err == nil {
		return nil
	}
	return b.chunk.Wrap(fmt.Errorf("bloom filter at offset %d: %w", b.chunk.BloomFilter.Offset, err))
}

func (b *Bloom) readHeader(ctx context.Context) error {
	c := b.chunk
	offset := b.chunk.BloomFilter.Offset
	left := max(c.File.Trailer.Offset-offset, 1)
	at := meta.Extent{Offset: offset, Length: min(usualHeader, left)}
	plain, size, err := c.module(ctx, at, crypt.BloomFilterHeader)
	if err != nil {
		return err
	}
	b.BloomFilterHeader, err = meta.ParseBloomFilterHeader(plain)
	if errors.Is(err, thrift.ErrShort) {
		return fault.Corrupt.New("its header does not end")
	}
	if err != nil {
		return err
	}
	b.HeaderSize = size
	b.Size = size + b.NumBytes + crypt.Overhead
	if c.cipher == nil {
		b.HeaderSize = int64(len(b.Raw))
		b.Size = int64(len(b.Raw)) + b.NumBytes
	}
	return c.File.within(offset, b.Size)
}

// Bits reads the filter.
func (b *Bloom) Bits(ctx context.Context) (BloomBits, error) {
	if !b.Standard {
		return nil, b.wrap(fault.Unsupported.New("unsupported algorithm, hash or compression"))
	}
	at := meta.Extent{Offset: b.chunk.BloomFilter.Offset + b.HeaderSize, Length: b.NumBytes}
	plain, _, err := b.chunk.module(ctx, at, crypt.BloomFilterBits)
	if err == nil && int64(len(plain)) != b.NumBytes {
		err = fault.Corrupt.New("it has %d bytes, and its header says %d", len(plain), b.NumBytes)
	}
	if err != nil {
		return nil, b.wrap(err)
	}
	return BloomBits(bloom.MakeSplitBlockFilter(plain)), nil
}

// MayHoldAny reports whether any of the values may be in the chunk. For a few
// values it reads only their blocks.
func (b *Bloom) MayHoldAny(ctx context.Context, values [][]byte) (bool, error) {
	const bytesPerRead = 16 << 10 // a read of so many takes about twice as long as one of a block
	c := b.chunk
	if !b.Standard || c.cipher != nil || int64(len(values)-1) > b.NumBytes/bytesPerRead {
		bits, err := b.Bits(ctx)
		return err != nil || slices.ContainsFunc(values, bits.MayHold), err
	}
	for _, value := range values {
		// The format picks a block by scaling the hash's upper half to the number of blocks.
		blocks := uint64(b.NumBytes / bloom.BlockSize)
		block := int64((xxhash.Sum64(value) >> 32) * blocks >> 32)
		bits, err := c.File.read(ctx, nil, c.BloomFilter.Offset+b.HeaderSize+block*bloom.BlockSize, bloom.BlockSize)
		if err != nil || BloomBits(bloom.MakeSplitBlockFilter(bits)).MayHold(value) {
			return true, b.wrap(err)
		}
	}
	return false, nil
}

// BloomBits is a split-block bloom filter.
type BloomBits bloom.SplitBlockFilter

// MayHold reports whether a value, as PLAIN stores it but without a length, may be in the chunk.
func (b BloomBits) MayHold(value []byte) bool {
	return bloom.SplitBlockFilter(b).Check(xxhash.Sum64(value))
}

// Saturation returns the share of bits that are set, and the chance that an absent value passes.
// A lookup tests one bit in each word of one block, so that chance is exact.
func (b BloomBits) Saturation() (fill, falsePositives float64) {
	for i := range b {
		passes := 1.0
		for _, word := range b[i] {
			share := float64(bits.OnesCount32(uint32(word))) / 32
			fill += share / 8
			passes *= share
		}
		falsePositives += passes
	}
	round := func(v float64) float64 { return math.Round(v/float64(len(b))*1e9) / 1e9 }
	return round(fill), round(falsePositives)
}
