// Package file finds the parts of a Parquet file: its footer, chunks, pages and indexes.
//
// Only the footer is read at first. A Chunk is parsed when it is asked for, and finds its pages only as
// far as they are wanted, by walking from header to header or from the offset index. Every stored offset
// is checked against the bytes before the footer.
//
// Damage stays where it is: a chunk or a page that cannot be read is still listed, with Err set, and the
// others remain readable. Errors that may pass, such as the network's, are returned and never recorded. A
// File and its Chunks are safe for concurrent use.
package file

import (
	"context"
	"fmt"
	"sort"
	"sync/atomic"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/format/crypt"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/source"
)

// Options apply to every file.
type Options struct {
	Keys            crypt.Keys
	IgnoreChecksums bool

	// Decompressed counts the pages whose bodies have been expanded, whatever their codec.
	Decompressed atomic.Int64
}

// File is one version of a Parquet file, with its footer read.
type File struct {
	*meta.Footer
	Schema  *schema.Schema
	Source  source.Object
	Space   *cache.Space
	Options *Options
	Trailer Trailer

	// Unverified is why the signature of a plaintext footer was not checked.
	Unverified error

	crypt       *crypt.File
	firstRows   []int64
	firstChunks []int // the number of chunks before each row group

	// recent keeps the last chunks used, so that a cache too small for their page tables does not make
	// each read walk the pages again.
	recent  [64]atomic.Pointer[Chunk]
	overlap overlap
}

// Open reads a file's footer. If that is encrypted and cannot be opened, the error is fault.Locked
// and the trailer is returned all the same.
func Open(ctx context.Context, object source.Object, space *cache.Space, options *Options) (*File, Trailer, error) {
	trailer, err := readTrailer(ctx, object)
	if err != nil {
		return nil, trailer, err
	}
	f, err := New(object, trailer, space, options)
	if err != nil {
		return nil, trailer, err
	}
	if err := f.refuseShifted(ctx); err != nil {
		return nil, trailer, err
	}
	return f, trailer, nil
}

// New makes a file from a trailer that has been read or rebuilt.
func New(object source.Object, trailer Trailer, space *cache.Space, options *Options) (*File, error) {
	f := &File{Source: object, Space: space, Options: options, Trailer: trailer}
	plain, err := f.decryptFooter()
	if err != nil {
		return nil, err
	}
	if f.Footer, err = meta.ParseFooter(plain); err != nil {
		return nil, fault.SalvagePages.For(fmt.Errorf("the footer at offset %d is unreadable: %w", trailer.Offset, err))
	}
	if err := f.verifyFooter(plain); err != nil {
		return nil, err
	}
	if f.Schema, err = schema.New(f.Footer.Schema); err != nil {
		return nil, err
	}
	f.firstRows = make([]int64, len(f.RowGroups)+1)
	f.firstChunks = make([]int, len(f.RowGroups)+1)
	for i := range f.RowGroups {
		f.firstRows[i+1] = min(f.firstRows[i]+f.RowsIn(i), mostRows)
		f.firstChunks[i+1] = f.firstChunks[i] + f.RowGroups[i].NumChunks()
	}
	stored := f.firstChunks[len(f.RowGroups)]
	wanted := len(f.RowGroups) * len(f.Schema.Columns)
	if tooFewChunks(stored, wanted) {
		return nil, fault.Corrupt.New("the row groups have %d chunks, and the schema needs %d", stored, wanted)
	}
	f.overlap.charged = make([]atomic.Uint64, stored/64+1)
	return f, nil
}

// tooFewChunks reports whether a footer lacks too many chunks to be opened. A pass visits every column of
// every row group, stored or not, so a small footer with many of both would take for ever. A file that
// lacks up to half, or a number that is quickly visited, is still shown.
func tooFewChunks(stored, wanted int) bool {
	const quicklyVisited = 1 << 16
	return wanted > 2*stored+quicklyVisited
}

// mostRows keeps sums of false row counts from overflowing.
const mostRows = 1 << 60

// RowsIn is a row group's number of rows, within the range that a count can have.
func (f *File) RowsIn(group int) int64 { return min(max(f.RowGroups[group].NumRows, 0), mostRows) }

// FirstRow is the number of rows before a row group. It also takes the number of row groups.
func (f *File) FirstRow(group int) int64 { return f.firstRows[group] }

// Rows is the sum of the row groups' rows, which is what readers go by.
func (f *File) Rows() int64 { return f.firstRows[len(f.RowGroups)] }

// Weight is roughly the memory that the footer takes.
func (f *File) Weight() int64 {
	const perSchemaElement, perRowGroup = 500, 150
	return int64(len(f.Trailer.Stored) + perSchemaElement*len(f.Footer.Schema) + perRowGroup*len(f.RowGroups))
}

// Release frees what is cached and held open for the file. Later reads still work.
func (f *File) Release() {
	f.Space.Clear()
	f.Source.Release()
}

// Workers is how many goroutines a pass over the file's metadata should use.
func (f *File) Workers() int { return parallel.Fetchers(f.Source.Remote()) }

// GroupOf returns the row group that has a row, or their number if there is no such row.
func (f *File) GroupOf(row int64) int {
	return sort.Search(len(f.RowGroups), func(group int) bool { return f.FirstRow(group+1) > row })
}

// ColumnOrder returns the order that the footer declares for a column's bounds.
func (f *File) ColumnOrder(column int) meta.ColumnOrder {
	if len(f.ColumnOrders) != len(f.Schema.Columns) {
		return meta.NoOrder
	}
	return f.ColumnOrders[column]
}

// KeyValue returns the value under a key of the footer's key-values.
func (f *File) KeyValue(key string) (value string, found bool) {
	for _, entry := range f.KeyValues {
		if string(entry.Key) == key {
			return string(entry.Value), true
		}
	}
	return "", false
}

func (f *File) decryptFooter() ([]byte, error) {
	stored := f.Trailer.Stored
	if !f.Trailer.Encrypted {
		return stored, nil
	}
	algorithm, size, err := meta.ParseFileCrypto(stored)
	if err != nil {
		return nil, err
	}
	f.crypt = crypt.NewFile(algorithm, f.Options.Keys)
	cipher, err := f.crypt.FooterCipher()
	if err != nil {
		return nil, fmt.Errorf("the footer is %w", err)
	}
	return cipher.Open(nil, crypt.Footer, 0, stored[size:])
}

// verifyFooter checks the signature of a plaintext footer. Without the key, the file opens as Unverified.
func (f *File) verifyFooter(plain []byte) error {
	if f.Trailer.Encrypted || f.Encryption == nil {
		return nil
	}
	f.crypt = crypt.NewFile(f.Encryption, f.Options.Keys)
	cipher, err := f.crypt.FooterCipher()
	if err == nil {
		return cipher.Verify(f.Raw, plain[len(f.Raw):])
	}
	f.Unverified = err
	if fault.KindOf(err) == fault.Corrupt {
		return err
	}
	return nil
}

// within checks a stored offset and length against the bytes before the footer.
func (f *File) within(offset, length int64) error {
	if offset < MagicSize || length < 0 || offset > f.Trailer.Offset || length > f.Trailer.Offset-offset {
		return fault.Corrupt.New("%d bytes at offset %d lie outside the file's data, which ends at %d",
			length, offset, f.Trailer.Offset)
	}
	return nil
}

func (f *File) read(ctx context.Context, arena *buffer.Arena, offset, length int64) ([]byte, error) {
	if err := f.within(offset, length); err != nil {
		return nil, err
	}
	buf := arena.Bytes(int(length))
	return buf, f.Source.ReadAt(ctx, buf, offset)
}
