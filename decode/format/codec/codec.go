// Package codec decompresses a page into a buffer of its declared size, and never a larger one.
//
// That size comes from the file and may be false. So before anything is allocated, it is held against the
// most that the codec can make of the stored bytes. Data that expands to any other size is corrupt.
package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/anchore/go-lzo"
	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/format/meta"
)

type codec struct {
	// couldFill rules out a size that src cannot reach, before anything is allocated.
	couldFill func(src []byte, size int) bool
	// decode returns the number of bytes that src expands to, or errTooLong.
	decode func(dst, src []byte) (int, error)
}

var codecs = map[meta.Codec]codec{
	meta.Uncompressed: {atMost(1), copyPlain},
	meta.Snappy:       {atMost(32), decodeSnappy},
	meta.Gzip:         {atMost(1032), decodeGzip},
	meta.LZO:          {atMost(256), framedOrRaw(lzo.Decompress)},
	meta.Brotli:       {brotliCouldFill, decodeBrotli},
	meta.LZ4:          {atMost(256), decodeLZ4},
	meta.Zstd:         {atMost(32768), decodeZstd},
	meta.LZ4Raw:       {atMost(256), func(dst, src []byte) (int, error) { return lz4.UncompressBlock(src, dst) }},
}

var errTooLong = errors.New("it expands past the page's declared size")

// Decompress expands src into the buffer that allocate returns, which has size bytes.
func Decompress(id meta.Codec, src []byte, size int, allocate func() []byte) error {
	c, known := codecs[id]
	if !known {
		return fault.Unsupported.New("unsupported codec %d", id)
	}
	if !c.couldFill(src, size) {
		return fault.Corrupt.New("corrupt %s data: %d bytes do not expand to the declared %d", id, len(src), size)
	}
	n, err := c.decode(allocate(), src)
	if err == nil && n != size {
		err = fmt.Errorf("it expands to %d bytes, not the declared %d", n, size)
	}
	if err != nil {
		return fault.Corrupt.New("corrupt %s data: %v", id, err)
	}
	return nil
}

// atMost is couldFill for a codec whose format lets one byte expand to no more than ratio bytes.
func atMost(ratio int) func([]byte, int) bool {
	return func(src []byte, size int) bool { return size <= ratio*len(src) }
}

func copyPlain(dst, src []byte) (int, error) {
	copy(dst, src)
	return len(src), nil
}

func decodeSnappy(dst, src []byte) (int, error) {
	size, err := s2.DecodedLen(src)
	if err == nil && size == len(dst) {
		_, err = s2.Decode(dst, src)
	}
	return size, err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderLowmem(false),
		zstd.WithDecoderMaxWindow(1<<31), zstd.WithDecoderConcurrency(2*parallel.Processors()))
})

func decodeZstd(dst, src []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	out, err := decoder.DecodeAll(src, dst[:0])
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return 0, errTooLong
	}
	if len(out) > 0 && len(out) == len(dst) && &out[0] != &dst[0] {
		copy(dst, out)
	}
	return len(out), err
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func decodeGzip(dst, src []byte) (int, error) {
	reader, _ := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	if err := reader.Reset(bytes.NewReader(src)); err != nil {
		return 0, err
	}
	return fill(dst, reader)
}

var brotliReaders = sync.Pool{New: func() any { return new(brotli.Reader) }}

func decodeBrotli(dst, src []byte) (int, error) {
	reader, _ := brotliReaders.Get().(*brotli.Reader)
	if err := reader.Reset(bytes.NewReader(src)); err != nil {
		return 0, err
	}
	n, err := fill(dst, reader)
	if err == nil { // after an error it may still have some of this page's bytes
		brotliReaders.Put(reader)
	}
	return n, err
}

// brotliCouldFill tries the start of the stream, as brotli's ratio has no useful bound.
func brotliCouldFill(src []byte, size int) bool {
	const (
		trial          = 16 << 20
		plausibleRatio = 100 // ordinary data stays below it, and is not decoded twice
	)
	if size <= max(trial, plausibleRatio*len(src)) {
		return true
	}
	n, _ := io.CopyN(io.Discard, brotli.NewReader(bytes.NewReader(src)), trial)
	return n == trial
}

// fill reads to the stream's end, where its checksum is.
func fill(dst []byte, stream io.Reader) (int, error) {
	if n, err := io.ReadFull(stream, dst); err != nil {
		return n, err
	}
	_, err := io.ReadFull(stream, make([]byte, 1))
	switch {
	case err == nil:
		return 0, errTooLong
	case !errors.Is(err, io.EOF):
		return 0, err
	}
	return len(dst), nil
}

// decodeLZ4 serves the old codec, which has meant three things. Early parquet-rs wrote LZ4's own
// frames. Their mark starts no valid block, and is far above the size of Hadoop's frames.
func decodeLZ4(dst, src []byte) (int, error) {
	if bytes.HasPrefix(src, []byte{0x04, 0x22, 0x4D, 0x18}) {
		return fill(dst, lz4.NewReader(bytes.NewReader(src)))
	}
	return framedOrRaw(lz4.UncompressBlock)(dst, src)
}

type blockDecoder func(src, dst []byte) (int, error)

// framedOrRaw serves the codecs that some writers wrap in Hadoop's framing and others do not.
func framedOrRaw(block blockDecoder) func(dst, src []byte) (int, error) {
	return func(dst, src []byte) (int, error) {
		if decodeHadoop(dst, src, block) {
			return len(dst), nil
		}
		return block(src, dst)
	}
}

// decodeHadoop reads frames: an expanded size, then blocks that each start with their stored size.
func decodeHadoop(dst, src []byte, block blockDecoder) bool {
	for len(src) >= 4 {
		frame := int(binary.BigEndian.Uint32(src))
		src = src[4:]
		if frame > len(dst) {
			return false
		}
		for frame > 0 {
			if len(src) < 4 || int(binary.BigEndian.Uint32(src)) > len(src)-4 {
				return false
			}
			end := 4 + int(binary.BigEndian.Uint32(src))
			n, err := block(src[4:end], dst[:frame])
			if err != nil {
				return false
			}
			src = src[end:]
			dst = dst[n:]
			frame -= n
		}
	}
	return len(src) == 0 && len(dst) == 0
}
