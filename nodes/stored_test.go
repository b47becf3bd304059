package nodes

import (
	"errors"
	"math/rand/v2"
	"testing"

	. "pqfs/decode/pqtest"
	"pqfs/nodes/vfs"
)

func TestAValueIsItsStoredBytes(t *testing.T) {
	v := openTestdata(t, "pyarrow")
	v.wants("columns/note/701.bin", "two\nlines")
	v.wants("columns/note/702.bin", "")
	v.wants("columns/id/4097.bin", "\x01\x10\x00\x00\x00\x00\x00\x00")
	v.fails("columns/note/0.bin", "is null in row 0")
	v.fails("columns/tags.list.element/5.bin", "is repeated")
	if _, err := v.find("columns/id/6144.bin"); !errors.Is(err, vfs.ErrNotFound) {
		t.Errorf("past the end: %v", err)
	}
}

func TestAHugeValueDecodesItsPageOnce(t *testing.T) {
	type row struct{ Image []byte }
	image := make([]byte, 5*vfs.SegmentSize+7)
	Must(rand.NewChaCha8([32]byte{}).Read(image))
	v := openExactly(t, Write(t, Rows([]row{{[]byte("small")}, {image}})), Options{})
	v.wants("columns/Image/1.bin", string(image))
	if v.decompressed() > 1 {
		t.Errorf("%d pages were decompressed", v.decompressed())
	}
}
