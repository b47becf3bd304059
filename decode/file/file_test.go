package file_test

import (
	"bytes"
	"context"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func TestWhatIsNotParquetIsNamed(t *testing.T) {
	for data, want := range map[string]string{
		"":                                   "empty",
		"version https://git-lfs.github.com": "Git LFS",
		"\x1f\x8b\x08\x00":                   "gzip",
		"<html>":                             "HTML",
		"id,city\n1,Alder\n":                 "CSV",
		"\x00\x01\x02":                       "neither starts nor ends",
	} {
		_, err := TryOpen([]byte(data))
		if fault.KindOf(err) != fault.Corrupt || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", data, err)
		}
	}
}

func TestJoinedAndCutFilesAreRefusedWithARemedy(t *testing.T) {
	whole := Column(meta.Int32, ints(1, 2))
	padding := make([]byte, 100)
	for name, c := range map[string]struct {
		data []byte
		want fault.Remedy
	}{
		"joined":             {slices.Concat(whole, whole), fault.SalvageFiles},
		"joined, with index": {bytes.Repeat(Read("indexed.parquet"), 2), fault.SalvageFiles},
		"after other bytes":  {slices.Concat(padding, whole), fault.SalvageFile},
		"before other bytes": {slices.Concat(whole, padding), fault.SalvageFile},
		"cut":                {whole[:len(whole)-1], fault.SalvagePages},
		"too long a footer":  {[]byte("PAR1\x01\x00\x00\x00PAR1"), fault.SalvagePages},
	} {
		if _, err := TryOpen(c.data); fault.KindOf(err) != fault.Corrupt || fault.RemedyOf(err) != c.want {
			t.Errorf("%s: got %v, with remedy %d", name, err, fault.RemedyOf(err))
		}
	}
}

func TestLastEmbeddedFindsTheLastFileInItsRange(t *testing.T) {
	first := Column(meta.Int32, ints(1))
	second := Column(meta.Int32, ints(2, 3))
	object := Memory(slices.Concat(first, second, []byte("PAR1 and more")))
	boundary := int64(len(first))
	for latest, want := range map[int64]file.Embedded{
		object.Size(): {Offset: boundary, Length: int64(len(second))},
		boundary:      {Length: boundary},
		boundary - 1:  {},
	} {
		if got := Must(file.LastEmbedded(t.Context(), object, 0, latest)); got != want {
			t.Errorf("up to %d: got %+v, want %+v", latest, got, want)
		}
	}
}

func TestRowsAreNumberedAcrossRowGroups(t *testing.T) {
	f := Open(Read("indexed.parquet")) // three row groups of 200
	for row, want := range map[int64]int{0: 0, 199: 0, 200: 1, 599: 2, 600: 3} {
		if got := f.GroupOf(row); got != want || f.FirstRow(got) != int64(200*want) {
			t.Errorf("row %d is in group %d, which starts at %d", row, got, f.FirstRow(got))
		}
	}
}

func TestAChunkThatCannotBeReadSaysWhy(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Editor)
		want   fault.Kind
	}{
		"another file": {func(e *Editor) { e.Chunk(0)[1] = "other.parquet" }, fault.Unsupported},
		"no metadata":  {func(e *Editor) { delete(e.Chunk(0), 3) }, fault.Corrupt},
		"another type": {func(e *Editor) { e.Meta(0)[1] = int32(meta.Int64) }, fault.Corrupt},
		"no chunk":     {func(e *Editor) { At[Struct](e.Footer, 4, 0)[1] = []any{} }, fault.Corrupt},
	} {
		if err := Open(Edit(Column(meta.Int32, ints(1)), c.change)).NewChunk(0, 0).Err; fault.KindOf(err) != c.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func decodeAll(t *testing.T, c *file.Chunk) (entries int, err error) {
	err = column.EachPage(t.Context(), c, func(page *column.Page) bool {
		entries += page.Len
		return true
	})
	return entries, err
}

func TestAWrongChecksumIsAnErrorUnlessIgnored(t *testing.T) {
	for damaged := range 2 {
		pages := []Page{DictionaryPage(1, Ints(7)), DataPage(1, meta.RLEDictionary, Indices(0))}
		pages[damaged].Header[4] = int32(crc32.ChecksumIEEE(pages[damaged].Body) + 1)
		data := Column(meta.Int32, pages...)
		if _, err := decodeAll(t, Open(data).NewChunk(0, 0)); fault.RemedyOf(err) != fault.IgnoreChecksums {
			t.Errorf("page %d: got %v", damaged, err)
		}
		lenient := OpenWith(data, cache.New(0), &file.Options{IgnoreChecksums: true})
		if _, err := decodeAll(t, lenient.NewChunk(0, 0)); err != nil {
			t.Errorf("page %d, ignored: %v", damaged, err)
		}
	}
}

func TestEncryptedPagesAreReadWithTheirKeys(t *testing.T) {
	for name, want := range map[string]int{"sealed": 600, "signed": 600, "java-gcm": 300, "java-ctr": 300} {
		f := OpenWith(Read(name+".parquet"), cache.New(0), &file.Options{Keys: Keys(name + ".parquet")})
		if got, err := decodeAll(t, f.NewChunk(0, 1)); got != want || err != nil {
			t.Errorf("%s: %d entries, %v", name, got, err)
		}
	}
}

func TestWithoutKeysAnEncryptedFooterIsLocked(t *testing.T) {
	if _, err := TryOpen(Read("sealed.parquet")); fault.KindOf(err) != fault.Locked {
		t.Errorf("got %v", err)
	}
}

func TestWithoutKeysOnlyTheEncryptedColumnOfASignedFileIsLocked(t *testing.T) {
	f := Open(Read("signed.parquet"))
	if f.Unverified == nil || f.NewChunk(0, 0).Err != nil || fault.KindOf(f.NewChunk(0, 1).Err) != fault.Locked {
		t.Errorf("the footer: %v; the columns: %v and %v", f.Unverified, f.NewChunk(0, 0).Err, f.NewChunk(0, 1).Err)
	}
}

func TestAnAlteredSignedFooterIsCorrupt(t *testing.T) {
	data := bytes.Replace(Read("signed.parquet"), []byte("parquet-cpp"), []byte("parquet-xxx"), 1)
	options := &file.Options{Keys: Keys("signed.parquet")}
	_, _, err := file.Open(t.Context(), Memory(data), cache.New(0).NewSpace(), options)
	if fault.KindOf(err) != fault.Corrupt {
		t.Errorf("got %v", err)
	}
}

func TestChunksThatAllClaimTheSameBytesReachALimit(t *testing.T) {
	const groups = 40
	data := Edit(Column(meta.Int32, ints(make([]int32, 25_000)...)), func(e *Editor) {
		e.Footer[4] = slices.Repeat(At[[]any](e.Footer, 4), groups)
	})
	for name, step := range map[string]int{"one chunk, again and again": 0, "all chunks": 1} {
		f := Open(data)
		var err error
		for n := range groups {
			err = Must(f.NewChunk(n*step, 0).Pages(t.Context()))[0].Err
		}
		if (fault.KindOf(err) == fault.Limit) != (step == 1) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// vast is an object of 2 GiB whose every read gives its last bytes.
type vast struct{ Memory }

func (vast) Size() int64 { return 2 << 30 }

func (v vast) ReadAt(_ context.Context, p []byte, _ int64) error {
	copy(p, v.Memory)
	return nil
}

func TestAFooterOfMoreThanAGibibyteIsPastALimit(t *testing.T) {
	object := vast{append(Ints(1<<30+1), "PAR1"...)}
	_, _, err := file.Open(t.Context(), object, cache.New(0).NewSpace(), &file.Options{})
	if fault.KindOf(err) != fault.Limit {
		t.Errorf("got %v", err)
	}
}
