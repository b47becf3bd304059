package nodes

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	. "pqfs/decode/pqtest"
)

// selfChecking writes rows in which each value says which row it is of. A layout is a letter for
// each column: n for a number, s for a string, and capitals for those with a dictionary.
func selfChecking(random *rand.Rand, layout string) (data []byte, isRow func(line string) bool) {
	const rows = 750
	fields := pq.Group{}
	for i, kind := range layout {
		leaf := pq.Leaf(pq.Int64Type)
		if kind == 's' || kind == 'S' {
			leaf = pq.String()
		}
		if kind < 'a' {
			fields[fmt.Sprint("c", i)] = pq.Encoded(leaf, &pq.RLEDictionary)
		} else {
			fields[fmt.Sprint("c", i)] = pq.Encoded(leaf, &pq.Plain)
		}
	}
	rowOf := func(id int64) (row pq.Row) {
		for i, kind := range layout {
			value := pq.Int64Value(id + int64(i)*1_000_003)
			if kind == 's' || kind == 'S' {
				value = pq.ByteArrayValue(fmt.Appendf(nil, "%c%07d", 'u'+i, id)[:8])
			}
			row = append(row, value.Level(0, 0, i))
		}
		return row
	}
	var out bytes.Buffer
	codec := []compress.Codec{&pq.Uncompressed, &pq.Snappy, &pq.Zstd}[random.IntN(3)]
	w := pq.NewWriter(&out, pq.NewSchema("t", fields), pq.Compression(codec), pq.DataPageVersion(1+random.IntN(2)),
		pq.PageBufferSize(256<<random.IntN(3)), pq.MaxRowsPerRowGroup(int64(64<<random.IntN(4))))
	lines := map[string]bool{}
	for id := range int64(rows) {
		row := rowOf(id + 1)
		Must(w.WriteRows([]pq.Row{row}))
		var cells []string
		for _, value := range row {
			cells = append(cells, value.String())
		}
		lines[strings.Join(cells, ",")] = true
	}
	Must(0, w.Close())
	return withoutChecksums(out.Bytes()), func(line string) bool { return lines[line] }
}

// withoutChecksums drops each page's CRC, as most writers store none. The footer's offsets become false.
func withoutChecksums(data []byte) []byte {
	f := Open(data)
	var body []byte
	for offset := int64(4); offset < f.Trailer.Offset; {
		header, size := Parse(data[offset:])
		if _, isPage := header[3].(int32); !isPage || header[5] == nil && header[7] == nil && header[8] == nil {
			break
		}
		end := offset + int64(size) + int64(header[3].(int32))
		delete(header, 4)
		body = append(body, header.Encode()...)
		body = append(body, data[offset+int64(size):end]...)
		offset = end
	}
	return slices.Concat([]byte("PAR1"), body, data[f.Trailer.Offset:])
}

func TestSalvageInventsNoRow(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 12))
	recovered := 0
	for _, layout := range []string{"ns", "sn", "nn", "nsn", "nns", "Ns", "nS", "NN", "SnS", "nsns"} {
		for range 2 {
			data, isRow := selfChecking(random, layout)
			like := Write(t, Edit(data, func(e *Editor) {
				e.Footer[4] = []any{}
				e.Body = e.Body[:4]
			}))
			for range 8 {
				broken := slices.Clone(data[:len(data)/4+random.IntN(len(data)*3/4-8)])
				for range random.IntN(3) {
					start := random.IntN(len(broken))
					clear(broken[start:min(start+128<<random.IntN(4), len(broken))])
				}
				found, _ := openWith(t, Write(t, broken), Options{Like: like}).try("rows/all.csv")
				for _, line := range strings.Fields(found)[min(len(found), 1):] {
					if !isRow(line) {
						t.Fatalf("layout %s, %d bytes: the row %s was not in the file", layout, len(broken), line)
					}
					recovered++
				}
			}
		}
	}
	if recovered < 20_000 {
		t.Errorf("only %d rows were recovered", recovered)
	}
}

func TestColumnsThatStartAtDifferentRowsAreNotPaired(t *testing.T) {
	v := openWith(t, Path("cases/spliced.parquet"), Options{Like: Path("cases/spliced-like.parquet")})
	v.fails("rows/all.csv", "no whole row was recovered; the pages that survive are")
	v.fails("rows/0-5.csv", "under pages/")
}

func TestRowsWithoutASchemaAskForLike(t *testing.T) {
	openWith(t, Write(t, Read("pyarrow.parquet")[:20_000]), Options{Salvage: true}).fails("rows/all.csv", "give --like")
}

func TestWholeFilesAreNamedAndReadByTheirFooters(t *testing.T) {
	ids := func(values ...int32) []byte { return Column(1, DataPage(len(values), 0, Ints(values...))) }
	first := ids(1, 2, 3)
	second := ids(4, 5, 6)
	for _, c := range []struct {
		parts        [][]byte
		reason, rows string
	}{
		{[][]byte{first, second}, "joined end to end", "1 2 3 4 5 6"},
		{[][]byte{first, ids(7), second}, "joined end to end", "1 2 3 7 4 5 6"},
		{[][]byte{first, make([]byte, 512)}, "512 bytes follow a whole file", "1 2 3"},
		{[][]byte{first, make([]byte, 3<<20)}, "3145728 bytes follow a whole file", "1 2 3"},
		{[][]byte{first, second, []byte("\n")}, "1 bytes follow a whole file", "1 2 3 4 5 6"},
		{[][]byte{first, second[:len(second)-9]}, "bytes follow a whole file", "1 2 3 4 5 6"},
		{[][]byte{first[:len(first)-9], second}, "other bytes come before a whole file", "1 2 3 4 5 6"},
		{[][]byte{[]byte("HTTP/1.1 200 OK\r\n\r\n"), second}, "19 other bytes come before", "4 5 6"},
	} {
		path := Write(t, slices.Concat(c.parts...))
		openWith(t, path, Options{}).fails("rows/all.csv", c.reason)
		salvaged := openWith(t, path, Options{Salvage: true})
		salvaged.wants("rows/all.csv", "x\n"+strings.ReplaceAll(c.rows, " ", "\n")+"\n")
	}
}

func TestJoinedFilesOfEveryWriterAreNoticed(t *testing.T) {
	for _, name := range []string{"pyarrow", "duckdb", "polars", "spark", "fastparquet", "indexed"} {
		data := Read(name + ".parquet")
		path := Write(t, slices.Concat(data, data))
		openWith(t, path, Options{}).fails("rows/all.jsonl", "joined end to end")
		salvaged := openWith(t, path, Options{Salvage: true})
		salvaged.wants("rows/all.jsonl", strings.Repeat(openTestdata(t, name).cat("rows/all.jsonl"), 2))
	}
}

func TestJoinedFilesOfTwoSchemasAreShownApart(t *testing.T) {
	v := openWith(t, Write(t, slices.Concat(Read("pyarrow.parquet"), Read("indexed.parquet"))), Options{Salvage: true})
	v.fails("rows/all.csv", "each is under files/")
	v.wants("files/1/rows/all.csv", openTestdata(t, "indexed").cat("rows/all.csv"))
}

func TestAFileInsideAValueIsNoWholeFile(t *testing.T) {
	inner := Column(1, DataPage(1, 0, Ints(7)))
	outer := Column(6, DataPage(1, 0, Strings(string(inner))), DataPage(1, 0, Strings("b")))
	openBytes(t, outer[:len(outer)-9]).fails("rows/all.csv", "cut short")
	openWith(t, Write(t, outer[:len(outer)-9]), Options{Salvage: true}).fails("rows/all.csv", "give --like")
}

func TestASalvagedFileHasTheRecoveredRowsAndIsSound(t *testing.T) {
	for _, name := range []string{"pyarrow", "duckdb", "polars", "spark", "fastparquet", "indexed"} {
		data := Read(name + ".parquet")
		f := Open(data)
		cut := data[:f.NewChunk(2, 1).Start()+10]
		damaged := slices.Clone(data[:f.Trailer.Offset])
		copy(damaged[f.NewChunk(1, 1).Start():], "not a page header")
		for _, broken := range [][]byte{cut, damaged, slices.Concat(data, cut), slices.Concat(data, data)} {
			v := openWith(t, Write(t, broken), Options{Like: Path(name + ".parquet")})
			repaired := []byte(v.cat("salvaged.parquet"))
			fixed := openBytes(t, repaired)
			fixed.wants("rows/all.jsonl", v.cat("rows/all.jsonl"))
			fixed.wants("schema.txt", openTestdata(t, name).cat("schema.txt"))
			if verdict := fixed.cat("reports/check.json"); !strings.Contains(verdict, `"status": "ok"`) {
				t.Errorf("%s: %s", name, verdict)
			}
			if other := Must(pq.OpenFile(bytes.NewReader(repaired), int64(len(repaired)))); other.NumRows() < f.RowsIn(0) {
				t.Errorf("%s: parquet-go finds %d rows", name, other.NumRows())
			}
		}
	}
}

func TestASalvagedFileOfSeveralSegmentsHasEveryByte(t *testing.T) {
	const values = 300_000
	page := DataPage(values, 0, bytes.Repeat(Ints(1, 2, 3), values/3))
	data := Column(1, page, page, page)
	pagesEnd := Open(data).Trailer.Offset
	repaired := openWith(t, Write(t, data[:pagesEnd+5]), Options{Like: Write(t, data)}).cat("salvaged.parquet")
	if !strings.HasPrefix(repaired, string(data[:pagesEnd])) || Open([]byte(repaired)).Rows() != 3*values {
		t.Error("its pages are not the source's")
	}
}

func TestAWholeFileAmongOtherBytesIsSalvagedAsItIs(t *testing.T) {
	data := Read("pyarrow.parquet")
	v := openWith(t, Write(t, slices.Concat(data, make([]byte, 512))), Options{Salvage: true})
	v.wants("salvaged.parquet", string(data))
}

func TestThereIsNoSalvagedFileWithoutRows(t *testing.T) {
	cut := Write(t, Read("pyarrow.parquet")[:5000])
	openWith(t, cut, Options{Salvage: true}).fails("salvaged.parquet", "give --like")
	openWith(t, cut, Options{Like: Path("pyarrow.parquet")}).fails("salvaged.parquet", "no whole row was recovered")
}
