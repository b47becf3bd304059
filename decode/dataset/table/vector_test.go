package table_test

import (
	"slices"
	"strings"
	"testing"

	"pqfs/decode/dataset/table"
	. "pqfs/decode/dataset/tabletest"
)

const magic = uint32(1681511377)

// mixedVector has an array, a set of bits and runs in its first bucket, and an array in its second.
func mixedVector() (vector []byte, rows []int64) {
	var words [1024]uint64
	rows = []int64{3, 9}
	for i := range int64(4097) {
		words[2*i/64] |= 1 << (2 * i % 64)
		rows = append(rows, 1<<16+2*i)
	}
	rows = append(rows, 5<<16+10, 5<<16+11, 5<<16+12, 5<<16+65535, 1<<32+7)
	first := Little(uint32(0), uint32(12347|2<<16), uint8(0b100), []uint16{0, 1, 1, 4096, 5, 3},
		[]uint16{3, 9}, words, []uint16{2, 10, 2, 65535, 0})
	second := Little(uint32(1), uint32(12346), uint32(1), []uint16{0, 0}, uint32(16), uint16(7))
	return Little(magic, uint64(2), first, second), rows
}

func TestEachKindOfContainerIsDecoded(t *testing.T) {
	vector, want := mixedVector()
	if got, err := table.DecodeVector(vector, int64(len(want))); !slices.Equal(got, want) {
		t.Errorf("got %d rows, %v", len(got), err)
	}
}

func TestFourContainersWithRunsHaveOffsets(t *testing.T) {
	vector := Little(magic, uint64(1), uint32(0), uint32(12347|3<<16), uint8(0),
		[]uint16{0, 0, 1, 0, 2, 0, 3, 0}, [4]uint32{}, []uint16{1, 1, 1, 1})
	if got, err := table.DecodeVector(vector, 4); !slices.Equal(got, []int64{1, 1<<16 + 1, 2<<16 + 1, 3<<16 + 1}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAFalseVectorIsRefused(t *testing.T) {
	for _, c := range []struct {
		vector []byte
		count  int64
		want   string
	}{
		{Vector(1, 2), 1, "more rows"},
		{Vector(1, 2), -1, "more rows"},
		{Vector(1, 2), 3, "fewer rows"},
		{Vector(1, 2), 1 << 40, "16,777,216"},
		{Vector(2, 1), 2, "out of order"},
		{Vector(1)[1:], 1, "magic number"},
		{Little(magic, uint64(1<<63)), 1, "cut short"},
		{Little(magic, uint64(1), uint32(0), uint32(12346), uint32(1<<32-1)), 1, "cut short"},
		{Little(magic, uint64(1), uint32(0), uint32(99)), 1, "no Roaring bitmap"},
	} {
		if _, err := table.DecodeVector(c.vector, c.count); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzVector(f *testing.F) {
	vector, rows := mixedVector()
	f.Add(vector, uint16(len(rows)))
	f.Add(Vector(1, 5), uint16(2))
	f.Fuzz(func(t *testing.T, vector []byte, count uint16) {
		rows, err := table.DecodeVector(vector, int64(count))
		if err == nil && (len(rows) != int(count) || !slices.IsSorted(rows)) {
			t.Errorf("got %d rows for %d, or not in order", len(rows), count)
		}
	})
}
