// Package crypt opens the modules of Parquet modular encryption.
//
// A module is a piece that is encrypted by itself, such as a footer, a page or its header: a length, a
// nonce, the ciphertext and a tag. The tag also covers the module's file, kind and place (the AAD), so a
// module that has been moved does not open. In AES_GCM_CTR_V1, page bodies have no tag.
//
// No error quotes a key.
package crypt

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
)

// Module is the kind of an encrypted piece. It is part of what is authenticated.
type Module byte

// The modules.
const (
	Footer Module = iota
	ColumnMetaData
	DataPage
	DictionaryPage
	DataPageHeader
	DictionaryPageHeader
	ColumnIndex
	OffsetIndex
	BloomFilterHeader
	BloomFilterBits
)

const (
	// LengthSize is the size of the length that starts each module.
	LengthSize = 4
	// Overhead is what an authenticated module adds to its plaintext.
	Overhead = LengthSize + nonceSize + tagSize
)

const (
	nonceSize = 12
	tagSize   = 16
)

// The algorithms, by their ids in the EncryptionAlgorithm union.
const (
	gcmOnly   = 1
	gcmAndCTR = 2
)

// File holds what all of a file's modules share.
type File struct {
	*meta.Encryption
	keys Keys
}

// NewFile pairs a file's algorithm with the user's keys.
func NewFile(e *meta.Encryption, keys Keys) *File { return &File{e, keys} }

// Cipher opens the modules of the footer, or of one chunk.
type Cipher struct {
	block    cipher.Block
	gcm      cipher.AEAD
	fileAAD  []byte
	ordinals []byte // of the row group and the column; nil for the footer
	ctrPages bool
	keyName  string
}

// FooterCipher returns the cipher for the footer, or a fault.Locked error that names the key.
func (f *File) FooterCipher() (*Cipher, error) {
	return f.cipher(f.keys.footer, f.KeyMetadata, "the footer key")
}

// ChunkCipher is FooterCipher for a chunk.
func (f *File) ChunkCipher(chunk *meta.ColumnChunk, path string, rowGroup, column int) (c *Cipher, err error) {
	if chunk.OwnKey {
		c, err = f.cipher(f.keys.byColumn[path], chunk.KeyMetadata, fmt.Sprintf("the key of column %q", path))
	} else {
		c, err = f.FooterCipher()
	}
	if err == nil {
		c.ordinals = binary.LittleEndian.AppendUint16(nil, uint16(rowGroup))
		c.ordinals = binary.LittleEndian.AppendUint16(c.ordinals, uint16(column))
	}
	return c, err
}

func (f *File) cipher(key, id []byte, name string) (*Cipher, error) {
	if key == nil {
		key = f.keys.withID(id)
	}
	if len(id) > 0 {
		name += " (key id " + describeID(id) + ")"
	}
	prefix := f.AADPrefix
	switch given := f.keys.aadPrefix; {
	case f.Algorithm != gcmOnly && f.Algorithm != gcmAndCTR:
		return nil, fault.Unsupported.New("unsupported encryption algorithm %d", f.Algorithm)
	case key == nil:
		return nil, fault.GiveKey.For(fault.Locked.New("encrypted: it needs %s", name))
	case f.SupplyAADPrefix && len(given) == 0:
		err := fault.Locked.New(`encrypted with an AAD prefix that the file does not store`)
		return nil, fault.GiveAADPrefix.For(err)
	case f.SupplyAADPrefix:
		prefix = given
	case len(given) > 0 && len(prefix) > 0 && !bytes.Equal(given, prefix):
		return nil, fault.Corrupt.New(`the file's AAD prefix is not the "aad_prefix" that was given`)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCM(block)
	return &Cipher{
		block:    block,
		gcm:      gcm,
		fileAAD:  slices.Concat(prefix, f.FileUnique),
		ctrPages: f.Algorithm == gcmAndCTR,
		keyName:  name,
	}, err
}

// describeID leaves out a long id: key management tools put a wrapped key there.
func describeID(id []byte) string {
	const longestShown = 128
	switch {
	case len(id) > longestShown:
		return fmt.Sprintf("of %d bytes, shown as key_metadata", len(id))
	case utf8.Valid(id):
		return strconv.Quote(string(id))
	}
	return hex.EncodeToString(id)
}

// Authenticates reports whether damage to a page is sure to be noticed.
func (c *Cipher) Authenticates() bool { return !c.ctrPages }

// Size returns the size of the module that starts with these LengthSize bytes.
func Size(start []byte) int64 { return LengthSize + int64(binary.LittleEndian.Uint32(start)) }

// IsModule reports whether some bytes have the length that their start gives.
func IsModule(stored []byte) bool {
	return len(stored) >= LengthSize+nonceSize && Size(stored) == int64(len(stored))
}

func (c *Cipher) aad(module Module, page int) []byte {
	aad := slices.Concat(c.fileAAD, []byte{byte(module)}, c.ordinals)
	if module == DataPage || module == DataPageHeader {
		return binary.LittleEndian.AppendUint16(aad, uint16(page))
	}
	return aad
}

// Open decrypts a whole module into dst if that has room. They must not overlap.
func (c *Cipher) Open(dst []byte, module Module, page int, stored []byte) ([]byte, error) {
	if !IsModule(stored) {
		return nil, fault.Corrupt.New("an encrypted module's length does not fit its %d bytes", len(stored))
	}
	nonce := stored[LengthSize : LengthSize+nonceSize]
	sealed := stored[LengthSize+nonceSize:]
	if c.ctrPages && (module == DataPage || module == DictionaryPage) {
		dst = append(dst[:0], sealed...)
		cipher.NewCTR(c.block, slices.Concat(nonce, []byte{0, 0, 0, 1})).XORKeyStream(dst, dst)
		return dst, nil
	}
	plain, err := c.gcm.Open(dst[:0], nonce, sealed, c.aad(module, page))
	if err != nil {
		return nil, c.mismatch("cannot decrypt")
	}
	return plain, nil
}

// Verify checks the signature that follows a plaintext footer.
func (c *Cipher) Verify(footer, signature []byte) error {
	if len(signature) == nonceSize+tagSize {
		sealed := c.gcm.Seal(nil, signature[:nonceSize], footer, c.aad(Footer, 0))
		if subtle.ConstantTimeCompare(sealed[len(footer):], signature[nonceSize:]) == 1 {
			return nil
		}
	}
	return c.mismatch("the footer's signature does not match")
}

func (c *Cipher) mismatch(what string) error {
	return fault.Corrupt.New("%s: %s or the AAD prefix is wrong, or the bytes were altered", what, c.keyName)
}
