package report_test

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	pq "github.com/parquet-go/parquet-go"

	"pqfs/decode/analyze/check"
	"pqfs/decode/analyze/layout"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/nodes/report"
)

type fields = map[string]any

// wantRecord tests some fields of a record of a CSV table. Every record must have the header's fields.
func wantRecord(t *testing.T, table []byte, record int, want fields) {
	t.Helper()
	records := Must(csv.NewReader(bytes.NewReader(table)).ReadAll())
	for name, value := range want {
		if got := records[1+record][slices.Index(records[0], name)]; got != fmt.Sprint(value) {
			t.Errorf("record %d, %s: got %q, want %v", record, name, got, value)
		}
	}
}

func peer(data []byte) *pq.File { return Must(pq.OpenFile(bytes.NewReader(data), int64(len(data)))) }

// named is a file with a column of each name, and the value 7 in each.
func named(names ...string) []byte {
	var leaves []Struct
	for _, name := range names {
		leaves = append(leaves, Leaf(name, meta.Required, meta.Int32))
	}
	chunks := slices.Repeat([][]Page{{DataPage(1, meta.Plain, Ints(7))}}, len(names))
	return Build(1, len(names), leaves, chunks...)
}

func survey(t *testing.T, data []byte) *layout.Survey {
	return Must(layout.New(t.Context(), Open(data)))
}

func TestChunkLinesAreAsParquetGoReadsTheFooter(t *testing.T) {
	for _, name := range []string{"indexed", "spark"} {
		data := Read(name + ".parquet")
		f := Open(data)
		for i, chunk := range peer(data).Metadata().RowGroups[1].Columns {
			stored := chunk.MetaData
			start := stored.DataPageOffset
			if stored.DictionaryPageOffset > 0 {
				start = stored.DictionaryPageOffset
			}
			table := Must(report.ChunkLine(t.Context(), []byte(report.ChunksHeader), f.NewChunk(1, i)))
			wantRecord(t, table, 0, fields{
				"row_group":               1,
				"column":                  strings.Join(stored.PathInSchema, "."),
				"type":                    stored.Type.String(),
				"codec":                   stored.Codec.String(),
				"num_values":              stored.NumValues,
				"offset":                  start,
				"total_compressed_size":   stored.TotalCompressedSize,
				"total_uncompressed_size": stored.TotalUncompressedSize,
				"null_count":              stored.Statistics.NullCount,
				"offset_index_length":     chunk.OffsetIndexLength,
				"error":                   "",
			})
		}
	}
}

func TestAnUnreadableChunkKeepsItsLine(t *testing.T) {
	f := Open(Edit(named("x"), func(e *Editor) { delete(e.Chunk(0), 3) }))
	table := Must(report.ChunkLine(t.Context(), []byte(report.ChunksHeader), f.NewChunk(0, 0)))
	wantRecord(t, table, 0, fields{"column": "x", "num_values": "", "bloom_filter_length": ""})
	if bytes.HasSuffix(table, []byte(",\n")) {
		t.Error("it has no error")
	}
}

// In indexed.parquet, id counts the rows. A row group has 200 rows, and a page 50.
func TestPageLinesAreAsParquetGoReadsTheIndex(t *testing.T) {
	data := Read("indexed.parquet")
	table := Must(report.PageLines(t.Context(), []byte(report.PagesHeader), Open(data).NewChunk(1, 0)))
	wantRecord(t, table, 0, fields{"page": "", "type": "DICTIONARY_PAGE", "num_values": 200, "first_row": ""})
	index := Must(peer(data).RowGroups()[1].ColumnChunks()[0].OffsetIndex())
	for k := range index.NumPages() {
		wantRecord(t, table, 1+k, fields{
			"row_group":  1,
			"column":     "id",
			"page":       k,
			"offset":     index.Offset(k),
			"first_row":  200 + index.FirstRowIndex(k),
			"num_rows":   50,
			"null_count": 0,
		})
	}
}

func TestAFilesLineIsAsParquetGoReadsTheFooter(t *testing.T) {
	data := Read("spark.parquet")
	footer := peer(data).Metadata()
	size := meta.Count{Value: int64(len(data)), Set: true}
	wantRecord(t, report.FileLine([]byte(report.FilesHeader), "a,b", size, Open(data), nil), 0, fields{
		"path":        "a,b",
		"rows":        footer.NumRows,
		"row_groups":  len(footer.RowGroups),
		"size":        len(data),
		"footer_size": binary.LittleEndian.Uint32(data[len(data)-8:]),
		"writer":      footer.CreatedBy,
		"error":       "",
	})
}

func TestAnErrorFieldNeedsNoQuotes(t *testing.T) {
	table := report.FileLine([]byte(report.FilesHeader), "a", meta.Count{}, nil, errors.New("a \"b\",\nc"))
	wantRecord(t, table, 0, fields{"path": "a", "rows": "", "size": ""})
	if bytes.ContainsRune(table, '"') {
		t.Errorf("got %s", table)
	}
}

func TestASpreadsheetRunsNoName(t *testing.T) {
	for _, start := range "=+-@" {
		table := report.FileLine([]byte(report.FilesHeader), string(start)+"A1", meta.Count{}, Open(named("x")), nil)
		wantRecord(t, table, 0, fields{"path": fmt.Sprintf(`\x%02XA1`, start)})
	}
}

func TestTextReportsAreSafeForATerminal(t *testing.T) {
	const hostile = "\x1b[2J\a\r\u009b"
	s := survey(t, Edit(named("x"+hostile), func(e *Editor) {
		e.Footer[5] = []any{Struct{1: hostile, 2: hostile}}
		e.Footer[6] = hostile
	}))
	for name, text := range map[string][]byte{
		"columns":  Must(report.Columns(t.Context(), s)),
		"skipping": Must(report.Skipping(t.Context(), s)),
		"layout":   Must(report.LayoutLines(t.Context(), report.LayoutHead(s.File), s.File.NewChunk(0, 0))),
		"check":    report.CheckResult{Faults: []report.CheckItem{{Path: hostile, Truth: hostile}}}.Text(),
	} {
		if bytes.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("%s: got %q", name, text)
		}
	}
}

// Each of these characters takes two cells of a terminal.
func TestTablesLineUpAfterWideCharacters(t *testing.T) {
	wide := Must(report.Skipping(t.Context(), survey(t, named("a", "東京都庁"))))
	narrow := Must(report.Skipping(t.Context(), survey(t, named("a", "12345678"))))
	if strings.Replace(string(wide), "東京都庁", "12345678", 1) != string(narrow) {
		t.Errorf("got\n%s\nwant it laid out like\n%s", wide, narrow)
	}
}

func TestBytesNamesEachPartOfASmallFile(t *testing.T) {
	data := named("x")
	header := len(DataPage(1, meta.Plain, Ints(7)).Header.Encode())
	table := Must(report.Bytes(t.Context(), survey(t, data)))
	wantRecord(t, table, 0, fields{"offset": 0, "length": 4, "row_group": "", "column": "", "page": ""})
	wantRecord(t, table, 1, fields{"offset": 4, "length": header, "row_group": 0, "column": "x", "page": 0})
	wantRecord(t, table, 2, fields{"offset": 4 + header, "length": 4, "row_group": 0, "column": "x", "page": 0})
}

func TestAFaultPointsToTheFileThatShowsIt(t *testing.T) {
	c := Open(Read("indexed.parquet")).NewChunk(1, 0)
	page := Must(c.Page(t.Context(), 2))
	dictionary := Must(c.Dictionary(t.Context()))
	const chunk = "rowgroups/1/columns/id/"
	for want, place := range map[string]check.Place{
		"metadata.json":                    {Group: check.NoGroup, Part: check.Metadata},
		"rowgroups/1/rows.jsonl":           {Group: 1, Part: check.Records},
		chunk + "column_index.json":        {Group: 1, Column: c.Column, Part: check.ColumnIndex},
		chunk + "pages/2/values.csv":       {Group: 1, Column: c.Column, Page: page, Part: check.Values},
		chunk + "dictionary/entries.csv":   {Group: 1, Column: c.Column, Page: dictionary, Part: check.Values},
		chunk + "dictionary/metadata.json": {Group: 1, Column: c.Column, Page: dictionary, Part: check.Metadata},
	} {
		result := report.NewCheckResult(&check.Report{Faults: []check.Item{{Place: place}}})
		if got := result.Faults[0].Path; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAChecksVerdictComesFirst(t *testing.T) {
	for want, result := range map[string]report.CheckResult{
		"ok: 1,000 values in 1 page\n": {Values: 1000, Pages: 1, Notes: []report.CheckItem{{}}},
		"4 faults: ":                   {Faults: []report.CheckItem{{More: 2}, {}}, Incomplete: true},
		"no fault found, but not all":  {Incomplete: true},
	} {
		if got := string(result.Text()); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want it to start with %q", got, want)
		}
	}
}

func TestJSONKeepsAFilterReadable(t *testing.T) {
	if got := Must(report.JSON([]string{"a<1"})); string(got) != "[\n  \"a<1\"\n]\n" {
		t.Errorf("got %q", got)
	}
}
