package salvage_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pqfs/decode/analyze/salvage"
	"pqfs/decode/base/cache"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/decode/source"
)

func recoverWith(t testing.TB, data []byte, like *file.File) (*salvage.Result, error) {
	open := func(ctx context.Context, whole source.Object) (*file.File, error) {
		f, _, err := file.Open(ctx, whole, cache.New(1<<20).NewSpace(), &file.Options{})
		return f, err
	}
	return salvage.Recover(t.Context(), Memory(data), like, open)
}

// place is what a page is, in the file that it was written to.
type place struct {
	group, column, index int
	end                  int64
}

func places(t *testing.T, f *file.File) (byOffset map[int64]place) {
	byOffset = map[int64]place{}
	for group := range f.RowGroups {
		for column := range f.Schema.Columns {
			for _, p := range Must(f.NewChunk(group, column).AllPages(t.Context())) {
				byOffset[p.Offset] = place{group, column, p.Index, p.Offset + p.Size}
			}
		}
	}
	return byOffset
}

// salvaged fails the test if a page is misplaced or altered, and returns the whole row groups.
func salvaged(t *testing.T, original, broken []byte) (whole int) {
	t.Helper()
	like := Open(original)
	result, err := recoverWith(t, broken, like)
	if err != nil {
		return 0
	}
	truth := places(t, like)
	rebuilt := Must(file.New(Memory(broken), *result.Trailer, cache.New(1<<20).NewSpace(), &file.Options{}))
	for offset, got := range places(t, rebuilt) {
		want := truth[offset]
		g := result.Groups[got.group]
		if got.column != want.column || got.end != want.end ||
			!bytes.Equal(broken[offset:got.end], original[offset:got.end]) {
			t.Fatalf("cut at %d: the page at %d is %+v, and was %+v", len(broken), offset, got, want)
		}
		if len(like.Schema.Columns) > 1 && (got.index != want.index || g.Whole && g.Rows != like.RowsIn(want.group)) {
			t.Fatalf("cut at %d: the page at %d is %+v in %+v, and was %+v", len(broken), offset, got, g, want)
		}
	}
	return len(slices.DeleteFunc(result.Groups, func(g salvage.Group) bool { return !g.Whole }))
}

// cuts returns the whole row groups that random cuts leave, and those recovered.
func cuts(t *testing.T, data []byte, count int) (left, recovered int) {
	random := rand.New(rand.NewPCG(7, 7))
	f := Open(data)
	ends := make([]int64, len(f.RowGroups))
	for _, p := range places(t, f) {
		ends[p.group] = max(ends[p.group], p.end)
	}
	for range count {
		cut := random.IntN(len(data))
		whole, _ := slices.BinarySearch(ends, int64(cut)+1)
		left += whole
		recovered += salvaged(t, data, data[:cut])
	}
	return left, recovered
}

var writers = []string{"pyarrow", "duckdb", "polars", "spark", "fastparquet", "indexed"}

func TestEveryWholeRowGroupOfACutFileIsRecovered(t *testing.T) {
	for _, name := range writers {
		if left, recovered := cuts(t, Read(name+".parquet"), 60); recovered != left || left == 0 {
			t.Errorf("%s: %d of %d", name, recovered, left)
		}
	}
}

func TestRowGroupsAfterDamageAreRecovered(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	for _, name := range writers {
		data := Read(name + ".parquet")
		for column := range 3 {
			broken := slices.Clone(data)
			start := Open(data).NewChunk(1, column+1).Start()
			for i := range 40 {
				broken[start-10+int64(i)] = byte(random.Uint32())
			}
			fewest := 2
			if name == "fastparquet" { // its four columns look like two twice
				fewest = 1
			}
			if got := salvaged(t, data, broken); got < fewest || got > 2 {
				t.Errorf("%s, damaged before column %d: %d row groups", name, column+1, got)
			}
		}
	}
}

func TestAmbiguousPagesAreLeftUnassigned(t *testing.T) {
	pages := slices.Repeat([]Page{DataPage(1, meta.Plain, Ints(1))}, 2)
	data := Build(
		2,
		2,
		[]Struct{Leaf("a", meta.Required, meta.Int32), Leaf("b", meta.Required, meta.Int32)},
		pages,
		pages,
	)
	if r := Must(recoverWith(t, data, Open(data))); !r.Ambiguous || len(r.Unassigned) != 3 || r.Groups[0].Whole {
		t.Errorf("%+v", r)
	}
}

func TestAPageIsAssignedOnlyIfItsIndicesAreInTheDictionary(t *testing.T) {
	for index, want := range map[byte]bool{1: true, 2: false} {
		data := Column(meta.Int32, DictionaryPage(2, Ints(7, 8)), DataPage(2, meta.RLEDictionary, Indices(0, index)))
		r := Must(recoverWith(t, data, Open(data)))
		if assigned := len(r.Unassigned) == 0; assigned != want {
			t.Errorf("index %d of two entries: %+v", index, r)
		}
	}
}

func TestASchemaThatDoesNotFitAssignsNothing(t *testing.T) {
	for _, like := range []string{"indexed", "fastparquet"} {
		r := Must(recoverWith(t, Read("pyarrow.parquet"), Open(Read(like+".parquet"))))
		if len(r.Unassigned) != r.Found {
			t.Errorf("like %s: %+v", like, r.Groups)
		}
	}
}

// PQFS_CORPUS names more files, as a list of globs.
func TestCutsOfACorpus(t *testing.T) {
	left := map[string]int{}
	recovered := map[string]int{}
	for _, pattern := range filepath.SplitList(os.Getenv("PQFS_CORPUS")) {
		for _, path := range Must(filepath.Glob(pattern)) {
			data := Must(os.ReadFile(path))
			f := Open(data)
			if len(data) < 200<<10 && !strings.Contains(path, "large_string") && !strings.Contains(path, "corrupt") {
				t.Run(filepath.Base(path), func(t *testing.T) {
					writer, _, _ := strings.Cut(f.CreatedBy, " ")
					l, r := cuts(t, data, 20)
					left[writer] += l
					recovered[writer] += min(r, l)
				})
			}
		}
	}
	if len(left) == 0 {
		t.Skip("set PQFS_CORPUS")
	}
	t.Log("whole row groups left:", left, "recovered:", recovered)
}

func FuzzSalvage(f *testing.F) {
	like := Open(Read("special.parquet"))
	f.Add(Read("special.parquet")[:like.Trailer.Offset])
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := recoverWith(t, data, like); err == nil && len(r.Files) == 0 {
			rebuilt := Must(file.New(Memory(data), *r.Trailer, cache.New(1<<20).NewSpace(), &file.Options{}))
			if assigned := len(places(t, rebuilt)); assigned+len(r.Unassigned) != r.Found {
				t.Errorf("%d pages assigned and %d not, of %d", assigned, len(r.Unassigned), r.Found)
			}
		}
	})
}

// Trying each cut page by page would use up the search's steps.
func TestLongChunksOfAlikeColumnsAreCutApart(t *testing.T) {
	const pages = 12_000
	numbers := slices.Repeat([]Page{DataPage(1, meta.Plain, Ints(1))}, pages)
	words := slices.Repeat([]Page{DataPage(1, meta.Plain, Strings("word"))}, pages)
	columns := []Struct{Leaf("a", meta.Required, meta.Int32), Leaf("b", meta.Required, meta.Int32), Text("c", meta.Required)}
	data := Build(pages, 3, columns, numbers, numbers, words)
	if whole := salvaged(t, data, data[:Open(data).Trailer.Offset]); whole != 1 {
		t.Errorf("%d whole row groups", whole)
	}
}

func TestTheZerosThatFillUpADeltaBlockAreNoDamage(t *testing.T) {
	// Blocks of 128 in one miniblock; two values, from 0; a least delta of 0; 32 bits for each delta.
	start := []byte{0x80, 0x01, 1, 2, 0, 0, 32}
	data := Column(meta.Int32, DataPage(2, meta.DeltaBinaryPacked, start, Ints(7), make([]byte, 127*4)))
	if whole := salvaged(t, data, data[:Open(data).Trailer.Offset]); whole != 1 {
		t.Errorf("%d whole row groups", whole)
	}
}
