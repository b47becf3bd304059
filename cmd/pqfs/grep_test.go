package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	. "pqfs/decode/pqtest"
)

// outputOf returns a command's lines and exit status.
func outputOf(dir string, command ...string) ([]string, int) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	output, _ := cmd.Output()
	return slices.Collect(strings.Lines(string(output))), cmd.ProcessState.ExitCode()
}

type awkwardRow struct {
	ID      int64    `parquet:"id,delta"`
	Plain   *string  `parquet:"plain,optional,plain"`
	Indexed *string  `parquet:"indexed,optional,dict"`
	Bytes   []byte   `parquet:"bytes,plain"`
	Fixed   [3]byte  `parquet:"fixed"`
	List    []string `parquet:"list,list"`
}

// awkwardRows have strings whose text differs from their bytes, and chunks too large to be read as small ones.
func awkwardRows(random *rand.Rand, count int) []awkwardRow {
	pieces := []string{
		"café",
		"caf",
		"É",
		" ",
		"\n",
		"\r",
		`"`,
		",",
		"\x00",
		"\xff",
		`\`,
		"x",
		"1F",
		"42",
		"Kiss",
		"-",
		"a_b",
	}
	some := func() (s string) {
		for range random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	rows := make([]awkwardRow, count)
	for i := range rows {
		rows[i] = awkwardRow{ID: int64(i), Bytes: []byte(some()), Fixed: [3]byte([]byte(some() + "abc"))}
		if random.IntN(4) > 0 {
			rows[i].Plain = new(some())
			rows[i].Indexed = new(some())
		}
		for range random.IntN(4) {
			rows[i].List = append(rows[i].List, some())
		}
	}
	return rows
}

// randomSearch makes flags and a pattern from a piece of some line.
func randomSearch(random *rand.Rand, lines []string) []string {
	line := []rune(strings.TrimSuffix(lines[random.IntN(len(lines))], "\n"))
	from := random.IntN(len(line) + 1)
	piece := string(line[from:min(from+1+random.IntN(8), len(line))])
	quoted := regexp.QuoteMeta(piece)
	searches := [][]string{
		{"-F", "-e", piece},
		{"-F", "-e", piece, "-e", "needle"},
		{"-Fi", "-e", strings.ToUpper(piece)},
		{"-Fi", "-e", strings.ToLower(piece)},
		{"-Fx", "-e", string(line)},
		{"-Fv", "-e", cmp.Or(piece, "1")},
		{"-Fw", "-e", strings.Trim(piece, `",-\ :.`) + "2"},
		{"-E", "-e", "^" + quoted + "|" + quoted + "$"},
		{"-E", "-e", "[[:digit:]]" + quoted + ".?[^a-z]"},
	}
	return searches[random.IntN(len(searches))]
}

var fixedSearches = [][]string{
	{"-E", "^$"},
	{"-Ew", "caf"},
	{"-E", `\bcaf\b|\<[0-9]{2}\>`},
	{"-E", `[\x]{2}FF`},
	{"-Ei", "^(nan|-?INF|true)$"},
}

func TestABugInGrepIsTroubleAndNoMissingMatch(t *testing.T) {
	f := &grepFlags{patterns: []string{"needle"}, most: -1}
	var panicking *settings
	if err := f.run(t.Context(), panicking, []string{"a.parquet"}); !errors.Is(err, exit(exitTrouble)) {
		t.Errorf("got %v", err)
	}
}

var headerLine = regexp.MustCompile(`^[^:]*/values\.csv:1:`)

// grepBoth holds pqfs grep against grep in the file's mount, and returns the number of lines.
func grepBoth(t *testing.T, path, mount string, search []string, extra string) int {
	t.Helper()
	real := func(flags ...string) ([]string, int) {
		command := slices.Concat([]string{"grep", "-rn", "--include=values.csv"}, flags, []string{"rowgroups"})
		return outputOf(mount, command...)
	}
	want, status := real(search...)
	if slices.ContainsFunc(want, headerLine.MatchString) {
		want = slices.DeleteFunc(want, headerLine.MatchString)
		status = 1 - min(len(want), 1)
	} else if extra != "" { // a header would be counted
		search = append([]string{extra}, search...)
		want, status = real(search...)
	}
	got, gotStatus := outputOf(".", slices.Concat([]string{"pqfs", "grep"}, search, []string{path})...)
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || got[i] != want[i] {
			gotLine := got[i:min(i+1, len(got))]
			wantLine := want[i:min(i+1, len(want))]
			t.Fatalf("%q: pqfs goes on with %q, and grep with %q", search, gotLine, wantLine)
		}
	}
	if gotStatus != status {
		t.Errorf("%q: pqfs exits with %d, and grep with %d", search, gotStatus, status)
	}
	return len(got)
}

func TestGrepPrintsWhatGrepDoesOnTheMount(t *testing.T) {
	needPrograms(t, "grep")
	paths := []string{Write(t, Rows(awkwardRows(rand.New(rand.NewPCG(1, 1)), 9000), parquet.PageBufferSize(40_000)))}
	for _, name := range []string{"pyarrow", "duckdb", "polars-types", "spark", "special", "plain"} {
		paths = append(paths, Path(name+".parquet"))
	}
	for seed, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			dir := workDir(t)
			sh(t, dir, fmt.Sprintf("pqfs mount %q mnt", path))
			mount := dir + "/mnt"
			lines, _ := outputOf(mount, "grep", "-rh", "--include=values.csv", "", "rowgroups")
			lines = slices.DeleteFunc(lines, func(line string) bool { return !utf8.ValidString(line) })
			random := rand.New(rand.NewPCG(uint64(seed), *grepSeed))
			found := 0
			for _, search := range fixedSearches {
				found += grepBoth(t, path, mount, search, "")
			}
			for range 12 {
				extra := []string{"", "", "", "-c", "-l", "-m2"}[random.IntN(6)]
				found += grepBoth(t, path, mount, randomSearch(random, lines), extra)
			}
			if found == 0 {
				t.Error("nothing was found, so nothing was compared")
			}
		})
	}
}

var grepSeed = flag.Uint64("grep-seed", 1, "for the searches that are held against grep")

func TestGrepRowsPrintsEachMatchingRecordOnce(t *testing.T) {
	rows := awkwardRows(rand.New(rand.NewPCG(2, 2)), 9000)
	data := Rows(rows, parquet.PageBufferSize(5000), parquet.DataPageVersion(1), parquet.MaxRowsPerRowGroup(6000))
	path := Write(t, data)
	var with, without []int64
	for _, row := range rows {
		has := func(s string) bool { return strings.Contains(s, "Kiss") }
		if slices.ContainsFunc(row.List, has) || row.Plain != nil && has(*row.Plain) {
			with = append(with, row.ID)
		} else {
			without = append(without, row.ID)
		}
	}
	for flags, want := range map[string][]int64{"-F": with, "-v": without, "-m3": with[:3]} {
		lines, _ := outputOf(".", "pqfs", "grep", "--rows", "--column=list", "--column=plain", flags, "Kiss", path)
		var got []int64
		for _, line := range lines {
			var found struct {
				File   string
				Row    int64
				Record struct{ ID int64 }
			}
			Must(0, json.Unmarshal([]byte(line), &found))
			if found.File != path || found.Row != found.Record.ID {
				t.Fatalf("%s: got %s", flags, line)
			}
			got = append(got, found.Row)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %d rows, want %d", flags, len(got), len(want))
		}
	}
}

func TestGrepOfHugeValuesAndLongOutputInASmallCache(t *testing.T) {
	type row struct {
		Body string `parquet:"body,plain"`
	}
	rows := slices.Repeat([]row{{strings.Repeat("hay ", 20)}}, 70_000) // enough for several tasks
	rows[60_000].Body = strings.Repeat("a", 3<<20) + "needle"
	data := Rows(rows, parquet.PageBufferSize(1<<20), parquet.DataPageStatistics(false), parquet.SkipPageBounds("body"))
	path := Write(t, data)
	lines, _ := outputOf(".", "pqfs", "grep", "--cache=1MiB", "hay", path)
	if len(slices.Compact(lines)) != len(rows)-1 {
		t.Errorf("got %d different lines", len(lines))
	}
	lines, _ = outputOf(".", "pqfs", "grep", "--cache=1MiB", "--rows", "needle", path)
	want := fmt.Sprintf(`{"file":%q,"row":60000,"record":{"body":%q}}`+"\n", path, rows[60_000].Body)
	if !slices.Equal(lines, []string{want}) {
		t.Errorf("got %.200q", lines)
	}
}
