package facts

import (
	"math/rand/v2"
	"testing"

	"pqfs/decode/base/buffer"
	"pqfs/decode/column"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/decode/value"
)

func TestFactsAreThoseOfTheEntriesThatPagesUse(t *testing.T) {
	f := Open(Build(5, 1, []Struct{Text("x", meta.Optional)}, []Page{
		DictionaryPage(4, Strings("a", "bb", "ccc", "z")),
		DataPage(3, meta.RLEDictionary, Levels(1, 0, 1), Indices(2, 2)),
		DataPage(2, meta.RLEDictionary, Levels(1, 1), Indices(1, 2)),
	}))
	order := value.OrderOf(f.Schema.Columns[0].Type)
	var measurer Measurer
	var total Facts
	var distinct []int
	Must(0, column.EachPage(t.Context(), Must(f.Chunk(t.Context(), 0, 0)), func(page *column.Page) bool {
		var arena buffer.Arena
		defer arena.Recycle()
		found, values := measurer.Measure(page, order, &arena)
		total.Add(&found, order)
		distinct = append(distinct, values.Len)
		return true
	}))
	if total.Entries != 5 || total.Nulls != 1 || total.Bytes != 11 || distinct[0] != 1 || distinct[1] != 2 {
		t.Errorf("got %+v, with %v distinct", total, distinct)
	}
	if string(total.Least) != "bb" || string(total.Greatest) != "ccc" {
		t.Errorf("got %q to %q", total.Least, total.Greatest)
	}
}

func TestIndexAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var index Index
	numbers := map[uint64]int{}
	for range 20_000 {
		hash := random.Uint64N(5000) << 3 // with 0, and with many that want one slot
		want, known := numbers[hash]
		if !known {
			want = -1
		}
		if got := index.Find(hash); got != want {
			t.Fatalf("%d has the number %d, want %d", hash, got, want)
		}
		if !known {
			numbers[hash] = len(numbers)
			index.Add(hash)
		}
	}
	index.Clear()
	if index.Len != 0 || index.Find(8) != -1 {
		t.Error("Clear left entries")
	}
}
