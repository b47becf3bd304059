package tuning

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"pqfs/decode/analyze/layout"
	"pqfs/decode/analyze/setting"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
)

const (
	// defaultDictionaryLimit is the size at which pyarrow and Spark give a dictionary up.
	defaultDictionaryLimit = 1 << 20

	// worthSlowerWriting is the share that zstd must save over snappy, and its higher level over its first.
	worthSlowerWriting = 0.05
	// worthLosingReaders is the share of a file that is given up so that every common reader can read it.
	worthLosingReaders = 0.025
	// sameSize is how far the measure of a column as it is may lie from its true size.
	sameSize = 0.08
)

// pyarrowPlan is one set of pyarrow's options that apply to all columns.
type pyarrowPlan struct {
	*rewrite
	decimalsAsIntegers bool
	compression        Compression
	leastGain          float64 // for which a column gets an encoding that some reader lacks
}

// newPlan gives as few columns as it can an encoding that some reader lacks: those that gain most,
// until the others would gain little together.
func (r *rewrite) newPlan(decimalsAsIntegers bool) pyarrowPlan {
	p := pyarrowPlan{rewrite: r, compression: fastZstd, decimalsAsIntegers: decimalsAsIntegers}
	gains := make([]float64, len(r.columns))
	for i := range gains {
		gains[i] = p.choices(&r.columns[i]).gain()
	}
	slices.Sort(gains)
	forgone := worthLosingReaders * float64(p.size())
	p.leastGain = math.Inf(1)
	for _, gain := range gains {
		forgone -= gain
		if forgone < 0 {
			p.leastGain = gain
			break
		}
	}
	return p
}

func (r *rewrite) forPyarrow(t *Tuning) {
	plan := r.newPlan(false)
	withIntegers := r.newPlan(true)
	if withIntegers.size() < plan.size() {
		plan = withIntegers
	}
	plan.compression = plan.chooseCompression(t.Bytes)
	t.Pyarrow.Bytes = plan.size()
	for i := range r.columns {
		t.Columns = append(t.Columns, plan.column(&r.columns[i]))
	}
	for _, c := range append([]Compression{fastZstd, strongZstd}, otherCodecs...) {
		if c != plan.compression {
			t.Alternatives = append(t.Alternatives, Alternative{c, plan.with(c).size()})
		}
	}
	if plan.keepsAll() {
		t.Pyarrow.Bytes = t.Bytes
	} else if t.Pyarrow.Bytes > t.Bytes && plan.compression == strongZstd {
		plan.compression = r.strongest()
		t.Pyarrow.Bytes = t.Bytes
	}
	t.Compression = plan.compression
	t.Pyarrow.Options = plan.options()
}

// column is the advice on one column.
func (p pyarrowPlan) column(m *measurement) Column {
	c := p.choice(m)
	return Column{
		Label:     m.Label(),
		Bytes:     m.Compressed,
		Predicted: int64(p.bodies(m) + p.headers(m)),
		Today:     Storage{Physical: m.Type.Physical, Encodings: m.Encodings, Codecs: m.Codecs},
		Physical:  c.physical,
		Encoding:  c.encoding,
		Portable:  p.choices(m).portable.encoding,
	}
}

func (p pyarrowPlan) with(c Compression) pyarrowPlan {
	p.compression = c
	return p
}

// chooseCompression takes zstd's first level, with three exceptions: the higher level saves enough, the
// file can stay as it is at little cost, or the first level would make it larger than it is today.
func (p pyarrowPlan) chooseCompression(today int64) Compression {
	saves := func(better, worse Compression) bool {
		return float64(p.with(better).size()) < (1-worthSlowerWriting)*float64(p.with(worse).size())
	}
	if saves(strongZstd, fastZstd) {
		return strongZstd
	}
	for _, c := range otherCodecs {
		if p.with(c).keepsAll() && !saves(fastZstd, c) {
			return c
		}
	}
	if p.with(fastZstd).size() > today && !p.with(fastZstd).keepsAll() {
		return strongZstd
	}
	return fastZstd
}

// strongest is for a file that is smaller than anything that was tried. Its writer has spent more time
// than a sample can, and only doing so again keeps its size.
func (r *rewrite) strongest() Compression {
	const highestBrotli, highestUsualZstd = 11, 19
	if slices.ContainsFunc(r.Columns, func(c layout.Column) bool { return slices.Contains(c.Codecs, meta.Brotli) }) {
		return Compression{meta.Brotli, highestBrotli}
	}
	return Compression{meta.Zstd, highestUsualZstd}
}

func (p pyarrowPlan) choice(m *measurement) choice {
	c := p.choices(m)
	if c.gain() >= p.leastGain {
		return c.smallest
	}
	return c.portable
}

func (p pyarrowPlan) choices(m *measurement) choices {
	if p.decimalsAsIntegers {
		return m.asIntegers
	}
	return m.asBytes
}

func (p pyarrowPlan) framing() framing {
	return framing{
		groupRows: p.groupRows, pageRows: pageRows,
		page: 45, pageBounds: 3, chunk: 85, chunkBounds: 3, field: 80, longestBound: 4096,
	}
}

// headers returns the bytes of a column's page headers and page index.
func (p pyarrowPlan) headers(m *measurement) float64 { return p.framing().pages(m, p.File.Rows()) }

// keeps reports whether a column would be written as it is, so that its size is known.
func (p pyarrowPlan) keeps(m *measurement) bool {
	c := p.choice(m)
	sameGroups := len(p.File.RowGroups) == int(p.framing().groups(p.File.Rows()))
	sameChoice := c.encoding == currentEncoding(m.Column) && c.physical == m.Type.Physical &&
		slices.Equal(m.Codecs, []meta.Codec{p.compression.Codec})
	// A column of a few bytes cannot be measured so closely, nor does it matter.
	slack := sameSize*float64(m.Compressed) + float64(p.File.Source.Size())/1000/float64(len(p.columns))
	headers := p.headers(m)
	measured := c.sizes[p.compression] + headers
	return p.File.Writer().Family == file.ArrowCpp && sameGroups && sameChoice &&
		math.Abs(measured-float64(m.Compressed)) <= slack+headers
}

func (p pyarrowPlan) keepsAll() bool {
	for i := range p.columns {
		if !p.keeps(&p.columns[i]) {
			return false
		}
	}
	return true
}

func (p pyarrowPlan) bodies(m *measurement) float64 {
	if p.keeps(m) {
		return float64(m.Compressed) - p.headers(m)
	}
	return p.choice(m).sizes[p.compression]
}

// size counts what pyarrow carries over too: the key-values, which it stores twice.
func (p pyarrowPlan) size() int64 {
	size := p.total(p.framing(), p.bodies)
	for _, entry := range p.File.KeyValues {
		if string(entry.Key) != "ARROW:schema" {
			size += int64(footerCopies * float64(len(entry.Key)+len(entry.Value)))
		}
	}
	return size
}

func (p pyarrowPlan) options() setting.Options {
	options := setting.Options{{Name: "compression", Value: p.compression.pyarrowName()}}
	if p.compression.Level > fastZstd.Level && p.compression.Codec != meta.Gzip { // gzip's default is its highest
		options = options.With("compression_level", p.compression.Level)
	}
	options = options.With("row_group_size", p.groupRows)
	options = append(options, p.encodingOptions()...)
	if p.decimalsAsIntegers {
		options = options.With("store_decimal_as_integer", true)
	}
	if p.Bytes[layout.ColumnIndex] > 0 && p.File.Writer().Family == file.ArrowCpp {
		options = options.With("write_page_index", true)
	}
	return options
}

// encodingOptions says nothing of PLAIN, which is what a column without a dictionary gets.
func (p pyarrowPlan) encodingOptions() setting.Options {
	var withDictionary []string
	var encodings setting.Options
	largest := 0
	for path, m := range p.uniquelyNamed() {
		switch e := p.choice(m).encoding; e {
		case meta.RLEDictionary:
			withDictionary = append(withDictionary, path)
			largest = max(largest, m.dictionaryBytes)
		case meta.Plain:
		default:
			encodings = append(encodings, setting.Option{Name: path, Value: e.String()})
		}
	}
	var options setting.Options
	if len(withDictionary) == 0 {
		options = options.With("use_dictionary", false)
	} else if len(withDictionary) < len(p.columns) {
		options = options.With("use_dictionary", withDictionary)
	}
	if limit := dictionaryLimit(largest); limit > defaultDictionaryLimit {
		options = options.With("dictionary_pagesize_limit", limit)
	}
	if len(encodings) == len(p.columns) && len(encodings) > 1 && allSame(encodings) {
		return options.With("column_encoding", encodings[0].Value)
	}
	if len(encodings) > 0 {
		options = options.With("column_encoding", encodings)
	}
	return options
}

func allSame(options setting.Options) bool {
	return !slices.ContainsFunc(options, func(o setting.Option) bool { return o.Value != options[0].Value })
}

// uniquelyNamed yields the columns by the paths that options call them by. It leaves out those that share
// a path, as an encoding for one might not fit the other.
func (r *rewrite) uniquelyNamed() iter.Seq2[string, *measurement] {
	paths := make([]string, len(r.columns))
	uses := map[string]int{}
	for i := range r.columns {
		paths[i] = setting.Path(r.columns[i].Column.Column)
		uses[paths[i]]++
	}
	return func(yield func(string, *measurement) bool) {
		for i, path := range paths {
			if uses[path] == 1 && !yield(path, &r.columns[i]) {
				return
			}
		}
	}
}

// dictionaryLimit leaves room for row groups with more values than those that were sampled.
func dictionaryLimit(largest int) int { return 1 << bits.Len(uint(largest+largest/2)) }

func (c Compression) pyarrowName() string {
	if c.Codec == meta.Uncompressed {
		return "none"
	}
	return Compression{Codec: c.Codec}.String()
}
