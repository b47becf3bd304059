package tuning

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/parallel"
	"pqfs/decode/format/meta"
)

// Compression is a codec at a level. The level is 0 for a codec that has none.
type Compression struct {
	Codec meta.Codec
	Level int
}

func (c Compression) String() string {
	name := strings.ToLower(strings.TrimSuffix(c.Codec.String(), "_RAW"))
	if c.Level == 0 {
		return name
	}
	return fmt.Sprint(name, "-", c.Level)
}

// The compressions that are tried. pyarrow's default level of zstd is 1, and the other writers' is 3.
var (
	fastZstd    = Compression{meta.Zstd, 1}
	usualZstd   = Compression{meta.Zstd, 3}
	strongZstd  = Compression{meta.Zstd, 9}
	snappy      = Compression{Codec: meta.Snappy}
	otherCodecs = []Compression{snappy, {Codec: meta.LZ4Raw}, {meta.Gzip, 6}, {Codec: meta.Uncompressed}}
)

// zstdEncoders has, for each level of the C library that writers use, the nearest one in Go.
var zstdEncoders = map[int]func() (*zstd.Encoder, error){
	fastZstd.Level:   zstdEncoder(zstd.SpeedFastest),
	usualZstd.Level:  zstdEncoder(zstd.SpeedDefault),
	strongZstd.Level: zstdEncoder(zstd.SpeedBetterCompression),
}

func zstdEncoder(level zstd.EncoderLevel) func() (*zstd.Encoder, error) {
	return sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderCRC(false),
			zstd.WithAllLitEntropyCompression(true), zstd.WithWindowSize(2<<20),
			zstd.WithEncoderConcurrency(min(parallel.Processors(), mostWorkers)))
	})
}

// sizeOf returns the size of data once it is compressed.
func (c Compression) sizeOf(data []byte) (int, error) {
	out := buffer.Get(s2.MaxEncodedLen(len(data)) + lz4.CompressBlockBound(len(data)) - len(data))
	defer buffer.Free(out)
	switch c.Codec {
	case meta.Uncompressed:
		return len(data), nil
	case meta.Snappy:
		return len(s2.EncodeSnappy(out, data)), nil
	case meta.LZ4Raw:
		return lz4.CompressBlock(data, out, nil)
	case meta.Gzip:
		return gzipSize(out, data, c.Level)
	default:
		encoder, err := zstdEncoders[c.Level]()
		if err != nil {
			return 0, err
		}
		return len(encoder.EncodeAll(data, out[:0])), nil
	}
}

func gzipSize(scratch, data []byte, level int) (int, error) {
	out := bytes.NewBuffer(scratch[:0])
	w, err := gzip.NewWriterLevel(out, level)
	if err != nil {
		return 0, err
	}
	_, err = w.Write(data)
	err = errors.Join(err, w.Close())
	return out.Len(), err
}
