package file_test

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/bloom"
	"github.com/parquet-go/parquet-go/bloom/xxhash"

	"pqfs/decode/base/cache"
	"pqfs/decode/file"
	"pqfs/decode/format/crypt"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

const footerKey = "000102030405060708090a0b0c0d0e0f"

// seal makes a module by Encryption.md, for a file whose unique part of the AAD is "file".
func seal(plain []byte, aadSuffix string) []byte {
	const nonce = "twelve bytes"
	gcm := Must(cipher.NewGCM(Must(aes.NewCipher(Must(hex.DecodeString(footerKey))))))
	return Strings(string(gcm.Seal([]byte(nonce), []byte(nonce), plain, []byte("file"+aadSuffix))))
}

// withEncryptedBloom has parquet-go's filter over some values, in the first chunk of an encrypted file.
func withEncryptedBloom(values ...int32) *file.File {
	filter := make(bloom.SplitBlockFilter, 4)
	for _, value := range values {
		filter.Insert(xxhash.Sum64(Ints(value)))
	}
	standard := Struct{1: Struct{}}
	header := Struct{1: int32(len(filter.Bytes())), 2: standard, 3: standard, 4: standard}
	var data []byte
	Edit(Column(meta.Int32, ints(values...)), func(e *Editor) {
		e.Meta(0)[14] = int64(len(e.Body))
		e.Chunk(0)[8] = Struct{1: Struct{}} // it is encrypted with the footer's key
		algorithm := Struct{1: Struct{1: Struct{2: "file"}}}
		footer := append(algorithm.Encode(), seal(e.Footer.Encode(), "\x00")...)
		data = slices.Concat(
			[]byte("PARE"), e.Body[4:],
			seal(header.Encode(), "\x08\x00\x00\x00\x00"), seal(filter.Bytes(), "\x09\x00\x00\x00\x00"),
			footer, Ints(int32(len(footer))), []byte("PARE"))
	})
	keys := Must(crypt.ReadKeys(strings.NewReader(`{"footer": "` + footerKey + `"}`)))
	return OpenWith(data, cache.New(0), &file.Options{Keys: keys})
}

func TestAnEncryptedBloomFilterIsDecryptedForOneValue(t *testing.T) {
	filter := Must(withEncryptedBloom(1, 2, 3).NewChunk(0, 0).ReadBloom(t.Context()))
	for value, want := range map[int32]bool{1: true, 2: true, 3: true, 4: false} {
		got, err := filter.MayHoldAny(t.Context(), [][]byte{Ints(value)})
		if got != want || err != nil {
			t.Errorf("%d: got %t, %v", value, got, err)
		}
	}
}
