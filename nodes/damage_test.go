package nodes

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

const wordChunk = "rowgroups/0/columns/word/"

func pageOffset(t *testing.T, data []byte, column, k int) int64 {
	return Must(Open(data).NewChunk(0, column).Page(t.Context(), k)).Offset
}

func TestABadPageFailsOnlyItsOwnFiles(t *testing.T) {
	data := Read("indexed.parquet")
	sound := openTestdata(t, "indexed")
	data[pageOffset(t, data, 9, 2)-3] ^= 1
	v := openBytes(t, data)
	v.fails(wordChunk+"pages/1/values.csv", "row group 0, column word, page 1 at offset")
	v.fails("rows/50.csv", "checksum mismatch")
	for _, at := range []string{
		wordChunk + "pages/1/metadata.json",
		wordChunk + "pages/2/values.csv",
		"rows/100-599.csv",
		"rows/head.csv",
		"columns/id/values.csv",
	} {
		v.wants(at, sound.cat(at))
	}
	if len(v.cat(wordChunk+"pages/1/raw.bin")) == 0 || len(v.cat(wordChunk+"pages/1/data.bin")) == 0 {
		t.Error("the bytes are hidden")
	}
}

func TestABadHeaderHidesNoPageThatCanBeFound(t *testing.T) {
	for name, laterFound := range map[string]bool{"indexed": true, "plain": false} {
		data := Read(name + ".parquet")
		sound := openTestdata(t, name)
		data[pageOffset(t, data, 9, 1)] = 0xFF
		v := openBytes(t, data)
		v.wants(wordChunk+"pages/0/values.csv", sound.cat(wordChunk+"pages/0/values.csv"))
		v.fails(wordChunk+"pages/1/values.csv", "unreadable page header")
		v.fails(wordChunk+"values.csv", "unreadable page header")
		if laterFound {
			v.wants("rows/100-199.csv", sound.cat("rows/100-199.csv"))
		} else {
			v.fails("rows/100-199.csv", "unreadable page header")
		}
		if !strings.Contains(v.cat(wordChunk+"pages.csv"), "unreadable") ||
			!strings.Contains(v.cat("reports/columns.txt"), "Incomplete") {
			t.Errorf("%s: a report passes for a whole one", name)
		}
		checkTiling(t, v)
	}
}

func TestBadMetadataHidesNoValues(t *testing.T) {
	sound := openTestdata(t, "indexed")
	moveSecondPage := func(index Struct) { At[Struct](index, 1, 1)[3] = int64(60) }
	paths := []string{"rows/55.csv", "rows/all.csv", wordChunk + "values.csv", "where/word=w7/rows.csv"}
	for name, change := range map[string]func(*Editor){
		"statistics":   func(e *Editor) { e.Meta(9)[12] = Struct{3: "x", 5: int64(1)} },
		"column index": func(e *Editor) { e.Chunk(9)[ColumnIndex] = int64(5) },
		"offset index": func(e *Editor) { e.Chunk(15)[OffsetIndex] = int64(1 << 40) },
		"row numbers":  func(e *Editor) { e.Index(15, OffsetIndex, moveSecondPage) },
		"bloom filter": func(e *Editor) { e.Meta(9)[14] = int64(9) },
		"key-value":    func(e *Editor) { e.Footer[5] = []any{Struct{2: "no key"}, Struct{}} },
		"short chunk":  func(e *Editor) { e.Meta(9)[7] = int64(20) },
		"long chunk":   func(e *Editor) { e.Meta(9)[7] = int64(9000) },
	} {
		t.Run(name, func(t *testing.T) {
			v := openBytes(t, Edit(Read("indexed.parquet"), change))
			for _, at := range paths {
				v.wants(at, sound.cat(at))
			}
		})
	}
}

func TestTheUnknownIsUnsupportedAndNotCorrupt(t *testing.T) {
	page := func() Page { return DataPage(1, meta.Plain, Ints(1)) }
	newType := page()
	newType.Header[1] = int32(9)
	for want, data := range map[string][]byte{
		"unsupported codec 42":    Edit(Column(meta.Int32, page()), func(e *Editor) { e.Meta(0)[4] = int32(42) }),
		"unsupported encoding 33": Column(meta.Int32, DataPage(1, 33, Ints(1))),
		"unsupported page type 9": Column(meta.Int32, newType),
	} {
		v := openBytes(t, data)
		v.fails("rowgroups/0/columns/x/pages/0/values.csv", want)
		v.cat("rowgroups/0/columns/x/pages/0/metadata.json")
		v.cat("rowgroups/0/columns/x/pages/0/raw.bin")
	}
}

// frugal fails the test if work allocates more than a hostile file of a few bytes deserves.
func frugal(t *testing.T, work func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
	case <-time.After(time.Minute):
		t.Fatal("it hangs")
	}
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > 200<<20 {
		t.Errorf("it allocated %d MiB", (after.TotalAlloc-before.TotalAlloc)>>20)
	}
}

func TestLimitsGiveAQuickRefusalThatNamesThem(t *testing.T) {
	const billions = 2_000_000_000
	run := binary.AppendUvarint(nil, 2*billions)
	zstdFile := func(declared int32, body []byte) []byte {
		p := DataPage(1, meta.Plain).Compressed(body)
		p.Header[2] = declared
		return Edit(Column(meta.Int32, p), func(e *Editor) { e.Meta(0)[4] = int32(meta.Zstd) })
	}
	deep := append(slices.Repeat([]Struct{Group("g", meta.Optional, 1, 0)}, 300), Leaf("x", meta.Required, meta.Int32))
	nulls := DataPage(billions, meta.Plain, Ints(int32(len(run)+1)), run, []byte{0})
	optional := []Struct{Leaf("x", meta.Optional, meta.Int32)}
	required := []Struct{Leaf("x", meta.Required, meta.Int32)}
	zeros := Column(meta.Int32, DataPage(1<<16, meta.Plain, make([]byte, 4<<16)))
	shareBytes := func(e *Editor) { e.Footer[4] = slices.Repeat(At[[]any](e.Footer, 4), 5000) }
	for want, data := range map[string][]byte{
		"past the limit of 67108864": Build(billions, 1, optional, []Page{nulls}),
		"bytes are left for values":  Column(meta.Int32, DataPage(1<<25, meta.Plain, Ints(1))),
		"add up to more":             Column(meta.ByteArray, DataPage(1, meta.Plain, Ints(billions))),
		"do not expand to":           zstdFile(billions, []byte("tiny")),
		"expands past":               zstdFile(4, Must(zstd.NewWriter(nil)).EncodeAll(make([]byte, 50<<20), nil)),
		"limit of 256 levels":        Build(0, 1, deep, nil),
		"claims 1099511627776":       Build(1<<40, 1, required, []Page{DataPage(1, meta.Plain, Ints(1))}),
		"claim the same bytes":       Edit(zeros, shareBytes),
	} {
		frugal(t, func() { openBytes(t, data).fails("rows/all.csv", want) })
	}

	nested := "\x00"
	shared := "\x00"
	for range 300 {
		nested = "\x07\x01\x00\x00" + string(binary.LittleEndian.AppendUint16(nil, uint16(len(nested)))) + nested
	}
	for range 40 { // both elements of each array are the same bytes
		shared = "\x03\x02\x00\x00" + string([]byte{byte(len(shared))}) + shared
	}
	frugal(t, func() { variantFile(t, nested).fails("rows/all.csv", "limit of 256") })
	frugal(t, func() { variantFile(t, shared).fails("rows/all.csv", "limit of 16 times") })

	sparse := Must(os.Create(Write(t, nil)))
	Must(sparse.WriteAt(append(Ints(1<<30+1), "PAR1"...), 2<<30))
	Must(0, sparse.Close())
	frugal(t, func() { openWith(t, sparse.Name(), Options{}).fails("schema.txt", "limit of 1 GiB") })
}

func TestManyPages(t *testing.T) {
	const many = 10_000
	pages := slices.Repeat([]Page{DataPage(1, meta.Plain, Ints(7))}, many)
	v := openWith(t, Write(t, Column(meta.Int32, pages...)), Options{CacheSize: 100 << 10})
	v.wants("rows/all.csv", "x\n"+strings.Repeat("7\n", many))
	v.wants("rowgroups/0/columns/x/pages/9999/values.csv", "x\n7\n")
}

func TestManyColumns(t *testing.T) {
	const many = 5000
	leaves := slices.Repeat([]Struct{Leaf("x", meta.Required, meta.Int32)}, many)
	chunks := slices.Repeat([][]Page{{DataPage(1, meta.Plain, Ints(7))}}, many)
	v := openBytes(t, Build(1, many, leaves, chunks...))
	v.wants("columns/x~4999/values.csv", "x\n7\n")
	if got := v.cat("rows/0.csv"); !strings.HasSuffix(got, ",x~4999\n"+strings.Repeat("7,", many-1)+"7\n") {
		t.Errorf("got %.100s", got)
	}
}

// readAll reads everything that can be listed. Errors are expected; internal ones are bugs.
func readAll(t *testing.T, v *view) {
	for _, at := range append(v.files("", true), "where/id>2/plan.txt", "where/id>2/rows.csv") {
		if text, err := v.try(at); fault.KindOf(err) == fault.Internal || strings.Contains(text, "internal error") {
			t.Errorf("%s: %v %.300s", at, err, text)
		}
	}
}

// This is only a sample. FuzzTree and `make mutate` go on for longer.
func TestMutatedFilesNeverCrash(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	for round := range 25 {
		data := Read("special.parquet")
		for range 1 + random.IntN(3) {
			data[random.IntN(len(data))] = byte(random.Uint32())
		}
		t.Run(fmt.Sprint(round), func(t *testing.T) { readAll(t, openBytes(t, data)) })
	}
}

func FuzzTree(f *testing.F) {
	f.Add(Read("special.parquet"))
	list := DataPage(2, meta.Plain, Levels(0, 1), Levels(1, 1), Ints(1, 2))
	f.Add(Build(1, 1, []Struct{Leaf("id", meta.Repeated, meta.Int32)}, []Page{list}))
	f.Fuzz(func(t *testing.T, data []byte) {
		parquet, err := TryOpen(data)
		if err == nil && parquet.Rows() < 1<<16 && !bytes.Contains(data, []byte("internal error")) {
			readAll(t, openBytes(t, data))
		}
	})
}
