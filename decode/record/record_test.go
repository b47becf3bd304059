package record_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/decode/record"
	"pqfs/decode/text"
)

var styles = map[string]text.Style{"CSV": text.CSV, "JSON": text.JSON}

// appended returns all of a file's rows, in as many pieces as Append likes.
func appended(t *testing.T, f *file.File, style text.Style, hold *cache.Hold, pace record.Pace) ([]byte, error) {
	w := record.NewWriter(f, style)
	var out []byte
	for group := range f.RowGroups {
		rows := column.Rows{To: f.RowsIn(group)}
		for rows.Len() > 0 {
			longer, count, err := w.Append(t.Context(), out, group, rows, hold, pace)
			if err != nil {
				return nil, err
			}
			out = longer
			_, rows = rows.Split(count)
		}
	}
	return out, nil
}

// streamed returns all of a file's rows, each from WriteLong.
func streamed(t *testing.T, f *file.File, style text.Style, hold *cache.Hold) ([]byte, error) {
	w := record.NewWriter(f, style)
	var out bytes.Buffer
	for group := range f.RowGroups {
		for row := range f.RowsIn(group) {
			if err := w.WriteLong(t.Context(), &out, group, row, hold); err != nil {
				return nil, err
			}
		}
	}
	return out.Bytes(), nil
}

func jsonLines(t *testing.T, data []byte) (string, error) {
	out, err := appended(t, Open(data), text.JSON, nil, record.Forward)
	return string(out), err
}

func csvLine(fields ...string) []byte {
	var out bytes.Buffer
	Must(0, csv.NewWriter(&out).WriteAll([][]string{fields}))
	return out.Bytes()
}

// stringRows is a file with a string in each row.
func stringRows(values ...string) []byte {
	page := DataPage(len(values), meta.Plain, Strings(values...))
	return Build(int64(len(values)), 1, []Struct{Text("x", meta.Required)}, []Page{page})
}

// listRow is a file of one row: a list that has an element so many times in each of its pages.
func listRow(element string, perPage, pages int) []byte {
	chunk := []Page{DictionaryPage(1, Strings(element))}
	ones := bytes.Repeat([]byte{1}, perPage)
	for k := range pages {
		repetition := slices.Clone(ones)
		if k == 0 {
			repetition[0] = 0
		}
		indices := Indices(make([]byte, perPage)...)
		chunk = append(chunk, DataPage(perPage, meta.RLEDictionary, Levels(repetition...), Levels(ones...), indices))
	}
	return Build(1, 1, []Struct{Text("x", meta.Repeated)}, chunk)
}

func TestRowsReadBackAsPythonWroteThem(t *testing.T) {
	want := Must(io.ReadAll(Must(gzip.NewReader(bytes.NewReader(Read("orders.jsonl.gz"))))))
	paces := map[string]record.Pace{"pyarrow": record.Forward, "duckdb": record.Backward, "spark": record.Parallel}
	for name, pace := range paces {
		got := Must(appended(t, Open(Read(name+".parquet")), text.JSON, nil, pace))
		if !bytes.Equal(got, want) {
			t.Errorf("%s: the rows differ from orders.jsonl.gz", name)
		}
	}
}

func TestWriteLongEqualsAppendForEveryRowOfTheTestdata(t *testing.T) {
	encrypted := []string{"java-ctr.parquet", "java-gcm.parquet", "sealed.parquet", "signed.parquet"}
	paths := Must(filepath.Glob(Path("*.parquet")))
	if len(paths) == 0 {
		t.Fatal("there is no testdata")
	}
	for _, path := range paths {
		name := filepath.Base(path)
		options := &file.Options{}
		if slices.Contains(encrypted, name) {
			options.Keys = Keys(name)
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectSameText(t, OpenWith(Read(name), cache.New(16<<20), options))
		})
	}
}

func expectSameText(t *testing.T, f *file.File) {
	for name, style := range styles {
		want := Must(appended(t, f, style, nil, record.Forward))
		var hold cache.Hold // without one, a small chunk is decoded again for each row
		got := Must(streamed(t, f, style, &hold))
		hold.Close()
		if !bytes.Equal(got, want) {
			t.Errorf("%s: WriteLong's %d bytes differ from Append's %d", name, len(got), len(want))
		}
	}
}

func TestWriteLongEqualsAppendForRowsOfSeveralPieces(t *testing.T) {
	long := strings.Repeat("é,\"\n", 60_000)
	for name, data := range map[string][]byte{
		"a value":          stringRows(long, "", "short"),
		"a list":           listRow(`a"b`, 10_000, 3),
		"a list of values": listRow(long, 1, 2),
		"a variant":        unshredded(array(longString(long), int8Of(1))),
	} {
		t.Run(name, func(t *testing.T) { expectSameText(t, Open(data)) })
	}
}

func TestAPieceThatIsTooLargeHasFewerRows(t *testing.T) {
	const rows = 400
	value := strings.Repeat("v", 64<<10)
	page := DataPage(rows, meta.RLEDictionary, Indices(make([]byte, rows)...))
	f := Open(Build(rows, 1, []Struct{Text("x", meta.Required)}, []Page{DictionaryPage(1, Strings(value)), page}))
	w := record.NewWriter(f, text.CSV)
	out, count, err := w.Append(t.Context(), nil, 0, column.Rows{To: rows}, nil, record.Forward)
	if err != nil || count < 1 || count >= rows {
		t.Fatalf("%d of %d rows, %v", count, rows, err)
	}
	if string(out) != strings.Repeat(value+"\n", count) {
		t.Errorf("%d bytes are not the text of %d rows", len(out), count)
	}
}

func TestAppendStopsBeforeALongRow(t *testing.T) {
	w := record.NewWriter(Open(stringRows("a", strings.Repeat("v", 3<<20), "c")), text.CSV)
	out, count, err := w.Append(t.Context(), nil, 0, column.Rows{To: 3}, nil, record.Forward)
	if string(out) != "a\n" || count != 1 || err != nil {
		t.Errorf("%d bytes of %d rows, %v", len(out), count, err)
	}
}

func TestAppendLeavesALongRowToWriteLong(t *testing.T) {
	for name, data := range map[string][]byte{
		"a value": stringRows(strings.Repeat("v", 3<<20)),
		"a list":  listRow(strings.Repeat("v", 64<<10), 200, 2),
	} {
		w := record.NewWriter(Open(data), text.JSON)
		out, count, err := w.Append(t.Context(), []byte("before"), 0, column.Rows{To: 1}, nil, record.Forward)
		if !errors.Is(err, record.ErrLongRow) || count != 0 || string(out) != "before" {
			t.Errorf("%s: %d bytes of %d rows, %v", name, len(out), count, err)
		}
	}
}

func TestALongValueIsWrittenAsTheStandardLibraryWouldWriteIt(t *testing.T) {
	value := strings.Repeat(strings.Repeat("v", 2000)+"é,\"\n", 1100)
	quoted := string(Must(json.Marshal(value)))
	for name, c := range map[string]struct {
		data  []byte
		style text.Style
		want  []byte
	}{
		"CSV":            {data: stringRows(value), style: text.CSV, want: csvLine(value)},
		"JSON":           {data: stringRows(value), style: text.JSON, want: []byte(`{"x":` + quoted + "}\n")},
		"a list in CSV":  {data: listRow(value, 1, 1), style: text.CSV, want: csvLine("[" + quoted + "]")},
		"a list in JSON": {data: listRow(value, 1, 1), style: text.JSON, want: []byte(`{"x":[` + quoted + "]}\n")},
	} {
		got := Must(streamed(t, Open(c.data), c.style, nil))
		if !bytes.Equal(got, c.want) {
			t.Errorf("%s: %d bytes differ from the %d wanted", name, len(got), len(c.want))
		}
	}
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestWriteLongReturnsItsWritersError(t *testing.T) {
	w := record.NewWriter(Open(listRow("a", 2, 2)), text.JSON)
	if err := w.WriteLong(t.Context(), brokenPipe{}, 0, 0, nil); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestNothingStaysPinnedAfterAHoldIsClosed(t *testing.T) {
	// The chunk is large enough to go through the cache.
	data := listRow("element", 10_000, 3)
	for name, read := range map[string]func(*file.File, *cache.Hold){
		"Append":    func(f *file.File, hold *cache.Hold) { Must(appended(t, f, text.CSV, hold, record.Parallel)) },
		"WriteLong": func(f *file.File, hold *cache.Hold) { Must(streamed(t, f, text.CSV, hold)) },
		"a failed WriteLong": func(f *file.File, hold *cache.Hold) {
			_ = record.NewWriter(f, text.JSON).WriteLong(t.Context(), brokenPipe{}, 0, 0, hold)
		},
	} {
		memory := cache.New(0)
		var hold cache.Hold
		read(OpenWith(data, memory, &file.Options{}), &hold)
		held := memory.Bytes()
		hold.Close()
		if held == 0 || memory.Bytes() != 0 {
			t.Errorf("%s: %d bytes were held, and %d stay", name, held, memory.Bytes())
		}
	}
}

func TestAppendReleasesTheChargeForALargePiece(t *testing.T) {
	f := OpenWith(listRow(strings.Repeat("v", 64<<10), 40, 1), cache.New(0), &file.Options{})
	Must(appended(t, f, text.JSON, nil, record.Forward))
	if !f.Space.HasRoom(cache.WorkRoom) {
		t.Error("some memory is still busy")
	}
}

func TestTheCSVHeaderNamesEachFieldOnce(t *testing.T) {
	elements := []Struct{Text("a,b", meta.Required), Text("x", meta.Required), Text("x", meta.Required)}
	header := record.NewWriter(Open(Build(0, 3, elements, nil, nil, nil)), text.CSV).Header()
	names := Must(csv.NewReader(bytes.NewReader(header)).Read())
	if len(names) != 3 || names[0] != "a,b" || names[1] != "x" || names[2] == "x" {
		t.Errorf("got %q", names)
	}
}

func TestLegacyListsFollowTheBackwardCompatibilityRules(t *testing.T) {
	page := DataPage(2, meta.Plain, Levels(0, 1), Levels(1, 1), Ints(1, 2))
	for repeated, want := range map[string]string{
		"list":    `{"l":[1,2]}`,
		"array":   `{"l":[{"n":1},{"n":2}]}`,
		"l_tuple": `{"l":[{"n":1},{"n":2}]}`,
	} {
		elements := []Struct{
			Group("l", meta.Required, 1, meta.List),
			Group(repeated, meta.Repeated, 1, 0),
			Leaf("n", meta.Required, meta.Int32),
		}
		if got := Must(jsonLines(t, Build(1, 1, elements, []Page{page}))); got != want+"\n" {
			t.Errorf("%s: got %s", repeated, got)
		}
	}
}

func TestColumnsThatDisagreeOnAListAreCorrupt(t *testing.T) {
	elements := []Struct{
		Group("l", meta.Repeated, 2, 0),
		Leaf("a", meta.Required, meta.Int32),
		Leaf("b", meta.Required, meta.Int32),
	}
	one := []Page{DataPage(1, meta.Plain, Levels(0), Levels(1), Ints(1))}
	two := []Page{DataPage(2, meta.Plain, Levels(0, 1), Levels(1, 1), Ints(1, 2))}
	for _, data := range [][]byte{Build(1, 1, elements, one, two), Build(1, 1, elements, two, one)} {
		if _, err := jsonLines(t, data); fault.KindOf(err) != fault.Corrupt {
			t.Errorf("Append: got %v", err)
		}
		if _, err := streamed(t, Open(data), text.JSON, nil); fault.KindOf(err) != fault.Corrupt {
			t.Errorf("WriteLong: got %v", err)
		}
	}
}
