package crypt_test

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/crypt"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

// Modules are sealed here by Encryption.md, with the standard library.

const (
	key       = "000102030405060708090a0b0c0d0e0f"
	footerKey = `{"footer": "` + key + `"}`
	nonce     = "twelve bytes"
	plain     = "the plaintext of a module"
)

var block = Must(aes.NewCipher(Must(hex.DecodeString(key))))

func sealGCM(aad string) []byte {
	return Strings(string(Must(cipher.NewGCM(block)).Seal([]byte(nonce), []byte(nonce), []byte(plain), []byte(aad))))
}

func newFile(e meta.Encryption, keys string) *crypt.File {
	e.FileUnique = []byte("file")
	return crypt.NewFile(&e, Must(crypt.ReadKeys(strings.NewReader(keys))))
}

// chunkCipher is that of column 2 in row group 1.
func chunkCipher(algorithm int) *crypt.Cipher {
	return Must(newFile(meta.Encryption{Algorithm: algorithm}, footerKey).ChunkCipher(&meta.ColumnChunk{}, "x", 1, 2))
}

func TestEachModuleIsBoundToItsPlace(t *testing.T) {
	for module, aad := range map[crypt.Module]string{
		crypt.ColumnMetaData:       "file\x01\x01\x00\x02\x00",
		crypt.DataPage:             "file\x02\x01\x00\x02\x00\x03\x00",
		crypt.DictionaryPage:       "file\x03\x01\x00\x02\x00",
		crypt.DataPageHeader:       "file\x04\x01\x00\x02\x00\x03\x00",
		crypt.DictionaryPageHeader: "file\x05\x01\x00\x02\x00",
		crypt.ColumnIndex:          "file\x06\x01\x00\x02\x00",
		crypt.OffsetIndex:          "file\x07\x01\x00\x02\x00",
		crypt.BloomFilterHeader:    "file\x08\x01\x00\x02\x00",
		crypt.BloomFilterBits:      "file\x09\x01\x00\x02\x00",
	} {
		if got, err := chunkCipher(1).Open(nil, module, 3, sealGCM(aad)); string(got) != plain || err != nil {
			t.Errorf("module %d: got %q, %v", module, got, err)
		}
	}
}

func TestPagesMayBeInCounterMode(t *testing.T) {
	sealed := []byte(plain)
	cipher.NewCTR(block, []byte(nonce+"\x00\x00\x00\x01")).XORKeyStream(sealed, sealed)
	for _, module := range []crypt.Module{crypt.DataPage, crypt.DictionaryPage} {
		got, err := chunkCipher(2).Open(nil, module, 0, Strings(nonce+string(sealed)))
		if string(got) != plain || err != nil {
			t.Errorf("module %d: got %q, %v", module, got, err)
		}
	}
}

func TestAnyDamageToAModuleIsCorrupt(t *testing.T) {
	sealed := sealGCM("file\x06\x01\x00\x02\x00")
	for i := range sealed {
		altered := slices.Clone(sealed)
		altered[i] ^= 1
		for _, damaged := range [][]byte{altered, sealed[:i]} {
			if _, err := chunkCipher(2).Open(nil, crypt.ColumnIndex, 0, damaged); fault.KindOf(err) != fault.Corrupt {
				t.Errorf("at byte %d: got %v", i, err)
			}
		}
	}
}

func TestASignatureHoldsOnlyForItsFooter(t *testing.T) {
	sealed := sealGCM("file\x00")
	signature := append([]byte(nonce), sealed[len(sealed)-16:]...)
	c := Must(newFile(meta.Encryption{Algorithm: 1}, footerKey).FooterCipher())
	if err := c.Verify([]byte(plain), signature); err != nil {
		t.Error(err)
	}
	if c.Verify([]byte(strings.ToUpper(plain)), signature) == nil || c.Verify([]byte(plain), nil) == nil {
		t.Error("another footer, or no signature, passed")
	}
}

func TestAnAADPrefixIsStoredOrGiven(t *testing.T) {
	const withPrefix = `{"footer": "` + key + `", "aad_prefix": "6162"}`
	for name, f := range map[string]*crypt.File{
		"stored": newFile(meta.Encryption{Algorithm: 1, AADPrefix: []byte("ab")}, footerKey),
		"given":  newFile(meta.Encryption{Algorithm: 1, SupplyAADPrefix: true}, withPrefix),
	} {
		if _, err := Must(f.FooterCipher()).Open(nil, crypt.Footer, 0, sealGCM("abfile\x00")); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	other := newFile(meta.Encryption{Algorithm: 1, AADPrefix: []byte("cd")}, withPrefix)
	if _, err := other.FooterCipher(); fault.KindOf(err) != fault.Corrupt {
		t.Errorf("a file with another prefix: got %v", err)
	}
}

func TestWhatIsMissingHasARemedy(t *testing.T) {
	for want, f := range map[fault.Remedy]*crypt.File{
		fault.GiveKey:       newFile(meta.Encryption{Algorithm: 1}, `{}`),
		fault.GiveAADPrefix: newFile(meta.Encryption{Algorithm: 1, SupplyAADPrefix: true}, footerKey),
	} {
		if _, err := f.FooterCipher(); fault.KindOf(err) != fault.Locked || fault.RemedyOf(err) != want {
			t.Errorf("remedy %d: got %v", want, err)
		}
	}
}

func TestAColumnsKeyIsFoundByPathOrByID(t *testing.T) {
	for keys, found := range map[string]bool{
		`{"columns": {"a.b": "` + key + `"}}`:          true,
		`{"keys": {"id": "0x` + key + `"}}`:            true,
		"\uFEFF" + `{"keys": {"6964": "` + key + `"}}`: true,
		footerKey: false,
	} {
		chunk := &meta.ColumnChunk{OwnKey: true, KeyMetadata: []byte("id")}
		_, err := newFile(meta.Encryption{Algorithm: 1}, keys).ChunkCipher(chunk, "a.b", 0, 0)
		if (err == nil) != found {
			t.Errorf("%s: got %v", keys, err)
		}
	}
}

func TestABadKeysFileIsNeverQuoted(t *testing.T) {
	for _, form := range []string{
		`KEY`, `"KEY"`, `{"KEY": "x"}`, `{"footer": "KEY00"}`, `{"footer": ["KEY"]}`, `{"columns": {"KEY": "x"}}`,
		`{"aad_prefix": "KEYx"}`,
	} {
		_, err := crypt.ReadKeys(strings.NewReader(strings.ReplaceAll(form, "KEY", key)))
		if err == nil || strings.Contains(err.Error(), key[:8]) {
			t.Errorf("%s: got %v", form, err)
		}
	}
}
