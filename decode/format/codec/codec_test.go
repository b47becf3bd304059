package codec

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
)

func TestEveryCodecFillsExactlyTheDeclaredSize(t *testing.T) {
	plain := bytes.Repeat([]byte("parquet "), 20)
	with := func(c compress.Codec, data []byte) []byte {
		out, _ := c.Encode(nil, data)
		return out
	}
	frame := func(block []byte, size int) []byte {
		header := binary.BigEndian.AppendUint32(nil, uint32(size))
		header = binary.BigEndian.AppendUint32(header, uint32(len(block)))
		return append(header, block...)
	}
	lz4 := with(&parquet.Lz4Raw, plain)
	// One run of literals, and the end mark.
	lzo := slices.Concat([]byte{byte(17 + len(plain))}, plain, []byte{0x11, 0, 0})
	for codec, forms := range map[meta.Codec][][]byte{
		meta.Uncompressed: {plain},
		meta.Snappy:       {with(&parquet.Snappy, plain)},
		meta.Gzip:         {with(&parquet.Gzip, plain), slices.Concat(with(&parquet.Gzip, plain[:9]), with(&parquet.Gzip, plain[9:]))},
		meta.LZO:          {lzo, frame(lzo, len(plain))},
		meta.Brotli:       {with(&parquet.Brotli, plain)},
		meta.LZ4:          {lz4, frame(lz4, len(plain))},
		meta.Zstd:         {with(&parquet.Zstd, plain)},
		meta.LZ4Raw:       {lz4},
	} {
		for _, stored := range forms {
			for _, size := range []int{len(plain), len(plain) - 1, len(plain) + 1, 1<<31 - 1} {
				var got []byte
				err := Decompress(codec, stored, size, func() []byte { got = make([]byte, size); return got })
				if size == len(plain) && (err != nil || !bytes.Equal(got, plain)) {
					t.Errorf("%s: got %q, %v", codec, got, err)
				} else if size != len(plain) && (fault.KindOf(err) != fault.Corrupt || len(got) > 1<<20) {
					t.Errorf("%s with a false size of %d: allocated %d, %v", codec, size, len(got), err)
				}
			}
		}
	}
	if err := Decompress(99, nil, 0, nil); fault.KindOf(err) != fault.Unsupported {
		t.Errorf("an unknown codec: %v", err)
	}
}

// Hadoop's BlockCompressorStream splits a write that is larger than its buffer into blocks of one frame.
func TestAHadoopFrameMayHaveSeveralBlocks(t *testing.T) {
	var plain, stored []byte
	for _, frame := range [][]string{{"one frame ", "of three ", "blocks, "}, {"and another"}} {
		expanded := strings.Join(frame, "")
		plain = append(plain, expanded...)
		stored = binary.BigEndian.AppendUint32(stored, uint32(len(expanded)))
		for _, text := range frame {
			block, _ := parquet.Lz4Raw.Encode(nil, []byte(text))
			stored = binary.BigEndian.AppendUint32(stored, uint32(len(block)))
			stored = append(stored, block...)
		}
	}
	got := make([]byte, len(plain))
	err := Decompress(meta.LZ4, stored, len(got), func() []byte { return got })
	if err != nil || !bytes.Equal(got, plain) {
		t.Errorf("got %q, %v", got, err)
	}
}
