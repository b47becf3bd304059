package tuning

import (
	"context"
	"errors"
	"iter"
	"slices"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
	"pqfs/decode/query"
)

// shape is how a writer cuts a column up, and how much of that is sampled.
type shape struct {
	groupRows       int64
	pageRows        int64
	pageBytes       int // of values, before they are encoded
	pagesInAStretch int
}

// stretches is how many of a new file's row groups are looked at, however large the file is.
const stretches = 3

// sample is some of a column, cut as a writer would cut it.
type sample struct {
	column    *schema.Column
	stretches []*stretch
	// scale is the whole column over the stretches, by stored bytes. That allows for parts of the file
	// that are denser than others.
	scale float64
	sizes map[trial]float64 // those that have been measured
}

// stretch is the rows of one row group of the new file.
type stretch struct {
	rows       int64
	pages      []*page
	dictionary *dictionary // of all the rows; nil if it would be too large to be of use
}

// page is the entries of some rows.
type page struct {
	rows                   int64
	weight                 float64 // how many of the usual rows it stands for
	repetition, definition []uint8 // nil if the column has none
	values                 encoding.Values
	indices                []int32 // of the values, if the stretch has a dictionary
	cutBytes               int     // what was left out of values that are too long to keep
}

// sampler takes a column's stretches from some files, and scales them to one of those.
type sampler struct {
	typical *file.File
	files   []compare.Part
}

func (s *sampler) sample(ctx context.Context, c *schema.Column, cut shape) (*sample, error) {
	result := &sample{column: c, sizes: map[trial]float64{}}
	var sampledBytes float64
	for _, f := range s.files {
		from := &fileSampler{file: f.File, column: f.Schema.Columns[c.Index]}
		bytes, err := from.addTo(ctx, result, cut, max(stretches/len(s.files), 1))
		if err != nil {
			return nil, f.WithPath(err)
		}
		sampledBytes += bytes
	}
	whole := &fileSampler{file: s.typical, column: c}
	result.scale = whole.storedBytes(query.Span{To: s.typical.Rows()}) / max(sampledBytes, 1)
	return result, nil
}

// fileSampler reads one column of one file.
type fileSampler struct {
	file   *file.File
	column *schema.Column
	hold   cache.Hold
}

// addTo adds up to most stretches to a sample, and returns their stored bytes.
func (s *fileSampler) addTo(ctx context.Context, result *sample, cut shape, most int) (bytes float64, _ error) {
	defer s.hold.Close()
	rows := s.file.Rows()
	groups := (rows + cut.groupRows - 1) / cut.groupRows
	if groups > int64(most) {
		groups = rows / cut.groupRows // a short last one would not be typical
	}
	// With fewer whole row groups than that, each gives more of the pages.
	cut.pagesInAStretch *= most / int(min(max(rows/cut.groupRows, 1), int64(most)))
	for _, group := range spread(groups, most) {
		from := group * cut.groupRows
		span := query.Span{From: from, To: min(from+cut.groupRows, rows)}
		stretch, err := s.stretch(ctx, span, cut)
		if err != nil {
			return 0, err
		}
		result.stretches = append(result.stretches, stretch)
		bytes += s.storedBytes(span)
	}
	return bytes, nil
}

// spread picks up to most of the numbers below count, each from the middle of its share.
func spread(count int64, most int) []int64 {
	picked := make([]int64, min(count, int64(most)))
	for i := range picked {
		picked[i] = int64(float64(count) * (float64(i) + 0.5) / float64(len(picked)))
	}
	return picked
}

// eachGroup yields the row groups that some rows of the file are in, each with its share of them.
func (s *fileSampler) eachGroup(span query.Span) iter.Seq2[int, column.Rows] {
	return func(yield func(int, column.Rows) bool) {
		f := s.file
		for group := f.GroupOf(span.From); group < len(f.RowGroups) && f.FirstRow(group) < span.To; group++ {
			first := f.FirstRow(group)
			rows := column.Rows{From: max(span.From-first, 0), To: min(span.To-first, f.RowsIn(group))}
			if rows.Len() > 0 && !yield(group, rows) {
				return
			}
		}
	}
}

func (s *fileSampler) storedBytes(span query.Span) (bytes float64) {
	var c file.Chunk
	for group, rows := range s.eachGroup(span) {
		s.file.ParseChunk(&c, group, s.column.Index)
		bytes += float64(max(c.CompressedSize, 1)) * float64(rows.Len()) / float64(c.Rows())
	}
	return bytes
}

var errEnough = errors.New("the sample is large enough")

// scan passes on the entries of some rows, until visit returns false.
func (s *fileSampler) scan(ctx context.Context, span query.Span, visit func(group int, b *column.Batch) bool) error {
	for group, rows := range s.eachGroup(span) {
		err := column.ScanColumn(ctx, s.file, group, s.column.Index, rows, &s.hold, func(b *column.Batch) error {
			if !visit(group, b) {
				return errEnough
			}
			return nil
		})
		if errors.Is(err, errEnough) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *fileSampler) stretch(ctx context.Context, span query.Span, cut shape) (*stretch, error) {
	result := &stretch{rows: span.To - span.From}
	// A short last page is left to the others, unless all can be had.
	pages := (result.rows + cut.pageRows - 1) / cut.pageRows
	if pages > int64(cut.pagesInAStretch) {
		pages = result.rows / cut.pageRows
	}
	for _, k := range spread(pages, cut.pagesInAStretch) {
		from := span.From + k*cut.pageRows
		p := &page{values: encoding.NewValues(s.column.Type)}
		rows := query.Span{From: from, To: min(from+cut.pageRows, span.To)}
		err := s.scan(ctx, rows, func(_ int, b *column.Batch) bool {
			p.add(b)
			return len(p.values.Data)+len(p.definition) < cut.pageBytes
		})
		if err != nil {
			return nil, err
		}
		p.weight = float64(p.rows)
		result.pages = append(result.pages, p)
	}
	if s.column.Type.Physical == meta.Boolean {
		return result, nil
	}
	d := newDictionary(s.column.Type)
	defer d.index.Recycle()
	if err := s.scan(ctx, span, d.add); err != nil {
		return nil, err
	}
	if d.isOfUse() {
		result.dictionary = d
	}
	for _, p := range result.pages {
		p.weighByLength(d)
		if d.isOfUse() {
			p.indices = d.indices(&p.values)
		}
	}
	return result, nil
}

// weighByLength corrects a page's weight if it has only a few long values. By chance,
// they can be far longer or shorter than the many that the dictionary has seen.
func (p *page) weighByLength(d *dictionary) {
	const few, long = 1000, 1000
	bytes := len(p.values.Data) + p.cutBytes
	if p.values.Len < few && bytes > long*p.values.Len && d.valueBytes > 0 {
		p.weight *= float64(bytes) / float64(p.values.Len) / (float64(d.valueBytes) / float64(d.values))
	}
}

func (p *page) add(b *column.Batch) {
	p.rows += int64(b.Rows())
	for i := 0; i < b.Len && b.Column.MaxDefinition > 0; i++ {
		repetition, definition := b.Levels(i)
		p.definition = append(p.definition, definition)
		if b.Column.MaxRepetition > 0 {
			p.repetition = append(p.repetition, repetition)
		}
	}
	if long := b.Long(); long != nil && p.values.Width == schema.Variable {
		const kept = 1 << 20
		p.values.Append(long[:kept])
		p.cutBytes += len(long) - kept
		return
	}
	var arena buffer.Arena
	defer arena.Recycle()
	values := b.Resolved(&arena)
	if values.Width != schema.Variable {
		p.values.Len += values.Len
		p.values.Data = append(p.values.Data, values.Data[:values.Size()]...)
		return
	}
	p.values.Data = slices.Grow(p.values.Data, values.Size())
	for i := range values.Len {
		p.values.Append(values.At(i))
	}
}
