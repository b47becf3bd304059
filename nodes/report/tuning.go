package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"pqfs/decode/analyze/setting"
	"pqfs/decode/analyze/tuning"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
)

// worthChanging is the share of the file that a change must save to be mentioned.
const worthChanging = 0.01

// rewrite is one writer's forecast, with the call that brings it about.
type rewrite struct {
	tuning.Forecast
	writer string
	family file.Family
	call   func(*textReport, setting.Options)
}

// rewrites starts with pyarrow, which can be told the most.
func rewrites(t *tuning.Tuning) []rewrite {
	return []rewrite{
		{Forecast: t.Pyarrow, writer: "pyarrow", family: file.ArrowCpp, call: (*textReport).pyarrowCall},
		{Forecast: t.DuckDB, writer: "DuckDB", family: file.DuckDB, call: (*textReport).duckDBCall},
		{Forecast: t.Polars, writer: "Polars", family: file.Polars, call: (*textReport).polarsCall},
		{Forecast: t.Spark, writer: "Spark", family: file.Spark, call: (*textReport).sparkCall},
	}
}

func (p *textReport) pyarrowCall(o setting.Options) {
	p.pythonCall(`pq.write_table(table, "out.parquet"`, o)
}

func (p *textReport) polarsCall(o setting.Options) { p.pythonCall(`df.write_parquet("out.parquet"`, o) }

func (p *textReport) pythonCall(start string, o setting.Options) {
	pieces := append([]string{start + ","}, o.KeywordPieces()...)
	pieces[len(pieces)-1] += ")"
	p.wrapped("    ", "        ", pieces)
}

func (p *textReport) duckDBCall(o setting.Options) {
	p.line("    COPY tbl TO 'out.parquet' (%s);", o.Copy())
}

func (p *textReport) sparkCall(o setting.Options) {
	p.line("    %s", setting.SparkTimestamps)
	p.line("    (df.write")
	for _, call := range o.Calls() {
		p.line("        .%s", call)
	}
	p.line(`        .parquet("out"))`)
}

func saves(before, after int64) bool { return float64(before-after) >= worthChanging*float64(before) }

// against says how a size compares with today's.
func against(today, forecast int64) string {
	change := math.Round(100 * float64(forecast-today) / float64(today))
	switch {
	case change < 0:
		return fmt.Sprintf("%s, %.0f%% smaller", size(forecast), -change)
	case change > 0:
		return fmt.Sprintf("%s, %.0f%% larger", size(forecast), change)
	default:
		return size(forecast) + ", the same"
	}
}

// Tuning is tuning.txt.
func Tuning(_ context.Context, t *tuning.Tuning) ([]byte, error) {
	all := rewrites(t)
	best := slices.MinFunc(all, func(a, b rewrite) int { return cmp.Compare(a.Bytes, b.Bytes) })
	var p textReport
	if !saves(t.Bytes, best.Bytes) {
		subject := "file"
		if t.Sampled != nil {
			subject = "dataset"
		}
		p.line("This %s is already good: it has %s, and no setting that was tried saves 1%%.", subject, size(t.Bytes))
		p.compressions(t)
		p.sampledFiles(t)
		return p.out, nil
	}
	first := leadingRewrite(t, all, best)
	p.line("Today: %s. Reachable with %s: %s.", size(t.Bytes), first.writer, against(t.Bytes, first.Bytes))
	p.line("")
	first.call(&p, first.Options)
	if first.family != file.ArrowCpp && saves(first.Bytes, t.Pyarrow.Bytes) {
		p.paragraph("pyarrow can set each column's encoding, and reaches %s.", against(t.Bytes, t.Pyarrow.Bytes))
	}
	p.tunedColumns(t)
	p.compressions(t)
	for _, r := range all {
		if r.family != first.family {
			p.paragraph("With %s: %s.", r.writer, against(t.Bytes, r.Bytes))
			r.call(&p, r.Options)
		}
	}
	p.paragraph("The sizes are forecasts from a sample, for the same rows in the same order.")
	p.sampledFiles(t)
	return p.out, nil
}

func (p *textReport) sampledFiles(t *tuning.Tuning) {
	const mostNamed = 3
	if t.Sampled == nil {
		return
	}
	names := some(t.Sampled, mostNamed)
	p.paragraph("Measured in %s of %s: %s.", number(len(t.Sampled)), counted(t.Files, "file"), names)
	p.line("The sizes are scaled up to all, each written again by itself. Merging small files saves more.")
	p.coverage(t.Coverage)
}

// leadingRewrite prefers the file's own writer, and then pyarrow, if they can make it smaller.
func leadingRewrite(t *tuning.Tuning, all []rewrite, best rewrite) rewrite {
	for _, family := range []file.Family{t.Writer, file.ArrowCpp} {
		for _, r := range all {
			if r.family == family && saves(t.Bytes, r.Bytes) {
				return r
			}
		}
	}
	return best
}

// tunedColumns lists the columns that gain, and counts the rest.
func (p *textReport) tunedColumns(t *tuning.Tuning) {
	const mostListed = 20
	columns := slices.Clone(t.Columns)
	slices.SortStableFunc(columns, func(a, b tuning.Column) int { return cmp.Compare(b.Saved(), a.Saved()) })
	rows := [][]string{{"COLUMN", "TODAY", "TUNED", "SAVES", "CHANGE, IN PYARROW"}}
	var rest tuning.Column
	for _, c := range columns {
		if len(rows) <= mostListed && float64(c.Saved()) >= worthChanging*float64(t.Bytes) {
			rows = append(rows, tunedRow(c.Label, c, change(c, t.Compression)))
		} else {
			rest.Bytes += c.Bytes
			rest.Predicted += c.Predicted
		}
	}
	if others := len(columns) - (len(rows) - 1); saves(t.Bytes, t.Bytes-rest.Saved()) {
		rows = append(rows, tunedRow("("+counted(others, "other column")+")", rest, "see tuning.json"))
	}
	if len(rows) > 1 {
		p.section("lrrrl", rows)
	}
	p.lackedEncodings(t)
}

func tunedRow(name string, c tuning.Column, change string) []string {
	return []string{name, size(c.Bytes), size(c.Predicted), size(c.Saved()), change}
}

func change(c tuning.Column, compression tuning.Compression) string {
	var changes []string
	if c.Physical != c.Today.Physical {
		changes = append(changes, fmt.Sprint("store as ", c.Physical))
	}
	isSame := func(e meta.Encoding) bool {
		return e == c.Encoding || e.UsesDictionary() && c.Encoding.UsesDictionary()
	}
	switch today := c.Today.Encodings; {
	case len(today) == 1 && isSame(today[0]):
	case c.Encoding.UsesDictionary() && slices.ContainsFunc(today, isSame):
		changes = append(changes, "a larger dictionary")
	default:
		changes = append(changes, fmt.Sprint("encode as ", c.Encoding))
	}
	if !slices.Equal(c.Today.Codecs, []meta.Codec{compression.Codec}) {
		changes = append(changes, fmt.Sprint("compress with ", compression.Codec))
	}
	return cmp.Or(strings.Join(changes, ", "), "the sizes of row groups and pages, or the codec's level")
}

// lackedEncodings warns of pyarrow's choices that some common reader refuses.
func (p *textReport) lackedEncodings(t *tuning.Tuning) {
	const mostNamed = 3
	columns := map[string][]string{}
	for _, c := range t.Columns {
		if readers := tuning.Lacking(c.Physical, c.Encoding); readers != nil && c.Portable != c.Encoding {
			warning := fmt.Sprintf("%s cannot read %v as %v. If that matters, the next best is %v",
				strings.Join(readers, " and "), c.Physical, c.Encoding, c.Portable)
			columns[warning] = append(columns[warning], c.Label)
		}
	}
	write := p.paragraph
	for _, warning := range slices.Sorted(maps.Keys(columns)) {
		write("%s for %s.", warning, some(columns[warning], mostNamed))
		write = p.line
	}
}

// some lists the first few names, and counts the rest.
func some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:most], ", "), number(len(names)-most))
}

func (p *textReport) compressions(t *tuning.Tuning) {
	sizes := make([]string, len(t.Alternatives))
	for i, other := range t.Alternatives {
		sizes[i] = other.String() + " " + size(other.Bytes)
	}
	p.paragraph("With the best encodings and another codec: %s.", strings.Join(sizes, ", "))
}

// TuningJSON is tuning.json.
func TuningJSON(_ context.Context, t *tuning.Tuning) ([]byte, error) {
	type column struct {
		Column    string   `json:"column"`
		Bytes     int64    `json:"bytes"`
		Predicted int64    `json:"predicted_bytes"`
		Encoding  string   `json:"encoding"`
		Codec     string   `json:"codec"`
		Lacking   []string `json:"unreadable_by,omitempty"`
	}
	type forecast struct {
		Options   any   `json:"options"`
		Predicted int64 `json:"predicted_bytes"`
	}
	document := struct {
		Bytes     int64               `json:"bytes"`
		Predicted int64               `json:"predicted_bytes"`
		Columns   []column            `json:"columns"`
		Writers   map[string]forecast `json:"writers"`

		Files        int      `json:"files,omitempty"`
		Sampled      []string `json:"sampled,omitempty"`
		LeftOut      int      `json:"left_out,omitempty"`
		FirstLeftOut string   `json:"first_left_out,omitempty"`
	}{
		Files:        t.Files,
		Sampled:      t.Sampled,
		LeftOut:      t.Coverage.LeftOut,
		FirstLeftOut: t.Coverage.First,

		Bytes:     t.Bytes,
		Predicted: t.Pyarrow.Bytes,
		Columns:   []column{},
		Writers: map[string]forecast{
			"pyarrow": {t.Pyarrow.Options, t.Pyarrow.Bytes},
			"polars":  {t.Polars.Options, t.Polars.Bytes},
			"duckdb":  {t.DuckDB.Options.Copy(), t.DuckDB.Bytes},
			"spark":   {t.Spark.Options, t.Spark.Bytes},
		},
	}
	for _, c := range t.Columns {
		document.Columns = append(document.Columns, column{
			Column:    c.Label,
			Bytes:     c.Bytes,
			Predicted: c.Predicted,
			Encoding:  c.Encoding.String(),
			Codec:     t.Compression.Codec.String(),
			Lacking:   tuning.Lacking(c.Physical, c.Encoding),
		})
	}
	return JSON(document)
}
