package file

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"unicode/utf8"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/fault"
	"pqfs/decode/source"
)

// The sizes of what starts and ends a file.
const (
	MagicSize = 4
	TailSize  = 8 // the footer's length, and the magic again
)

const (
	plainMagic, encryptedMagic = "PAR1", "PARE"
	largestFooter              = 1 << 30
)

// Trailer is the footer as stored.
type Trailer struct {
	Offset    int64
	Stored    []byte
	Encrypted bool // Stored is FileCryptoMetaData and an encrypted FileMetaData
	Rebuilt   bool // by salvage: Stored is not in the file, and Offset is its end
}

// Magic is the mark that the file ends with, and must start with.
func (t Trailer) Magic() string {
	if t.Encrypted {
		return encryptedMagic
	}
	return plainMagic
}

// errNoMagic means that an object does not end as Parquet does.
var errNoMagic = fault.Corrupt.New("it does not end with PAR1")

func readTrailer(ctx context.Context, object source.Object) (Trailer, error) {
	t, err := readTail(ctx, object)
	if errors.Is(err, errNoMagic) {
		return t, diagnose(ctx, object)
	}
	if err != nil {
		return t, err
	}
	if err := t.load(ctx, object); err != nil {
		return t, err
	}
	object.Remember(t.Offset, t.Stored)
	return t, nil
}

// readTail finds where the footer is.
func readTail(ctx context.Context, object source.Object) (t Trailer, err error) {
	size := object.Size()
	if size < MagicSize+TailSize {
		return t, errNoMagic
	}
	var tail [TailSize]byte
	if err := object.ReadAt(ctx, tail[:], size-TailSize); err != nil {
		return t, err
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	t.Offset = size - TailSize - length
	t.Encrypted = string(tail[4:]) == encryptedMagic
	switch {
	case string(tail[4:]) != t.Magic():
		return t, errNoMagic
	case t.Offset < MagicSize:
		err := fault.Corrupt.New("the footer's length, %d, does not fit a file of %d bytes", length, size)
		return t, fault.SalvagePages.For(err)
	case length > largestFooter:
		return t, fault.Limit.New("the footer has %d bytes, past the limit of 1 GiB", length)
	}
	return t, nil
}

func (t *Trailer) load(ctx context.Context, object source.Object) error {
	t.Stored = buffer.Get(int(object.Size() - TailSize - t.Offset))
	return object.ReadAt(ctx, t.Stored, t.Offset)
}

// lookalikes are what people have when they think that they have a Parquet file.
var lookalikes = []struct{ start, what string }{
	{"version https://git-lfs", "a Git LFS pointer; run `git lfs pull`"},
	{"\x1f\x8b", "gzip data; decompress it first"},
	{"\x28\xb5\x2f\xfd", "zstd data; decompress it first"},
	{"PK\x03\x04", "a zip archive; unpack it first"},
	{"ARROW1", "an Arrow IPC (Feather) file"},
	{"ORC", "an ORC file"},
	{"Obj\x01", "an Avro file"},
	{"<", "HTML or XML, such as a server's error page"},
	{"{", "JSON"},
}

// diagnose says why a file does not end as Parquet does.
func diagnose(ctx context.Context, object source.Object) error {
	if object.Size() == 0 {
		return fault.Corrupt.New("the file is empty")
	}
	head := make([]byte, min(object.Size(), 256))
	if err := object.ReadAt(ctx, head, 0); err != nil {
		return err
	}
	if bytes.HasPrefix(head, []byte(plainMagic)) || bytes.HasPrefix(head, []byte(encryptedMagic)) {
		return diagnoseUnfinished(ctx, object)
	}
	for _, kind := range lookalikes {
		if bytes.HasPrefix(head, []byte(kind.start)) {
			return fault.Corrupt.New("not Parquet: it is %s", kind.what)
		}
	}
	if line, _, _ := bytes.Cut(head, []byte("\n")); utf8.Valid(line) && !bytes.Contains(head, []byte{0}) {
		return fault.Corrupt.New("not Parquet: it is text, such as CSV")
	}
	return fault.Corrupt.New("not Parquet: it neither starts nor ends with PAR1")
}
