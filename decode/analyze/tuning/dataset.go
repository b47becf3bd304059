package tuning

import (
	"cmp"
	"context"
	"math"
	"slices"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/analyze/layout"
	"pqfs/decode/file"
)

// Picker chooses the files that stand for a dataset. It keeps two words for each. The zero Picker has no files.
type Picker struct {
	files   []candidate
	schemas layout.ByName[schemaShare] // by their fingerprints
	bytes   int64
}

type candidate struct {
	schema *schemaShare // nil for a file without rows
	bytes  int64
}

type schemaShare struct{ bytes int64 }

// Add counts the next file.
func (p *Picker) Add(f *file.File) {
	c := candidate{bytes: f.Source.Size()}
	p.bytes += c.bytes
	if f.Rows() > 0 {
		c.schema, _ = p.schemas.Ensure(f.Schema.Fingerprint())
		c.schema.bytes += c.bytes
	}
	p.files = append(p.files, c)
}

// Pick returns the numbers of some files, or none if no file has rows. They have the schema that takes the most
// bytes, as settings name columns, and lie at even steps through those bytes.
func (p *Picker) Pick() (picked []int) {
	// More files than stretches are affordable only if all of each is a small sample.
	const smallFile, ofSmallFiles = 1 << 20, 9
	var usual *schemaShare
	count := ofSmallFiles
	for _, c := range p.files {
		if c.schema != nil && (usual == nil || c.schema.bytes > usual.bytes) {
			usual = c.schema
		}
		if c.bytes > smallFile {
			count = stretches
		}
	}
	if usual == nil {
		return nil
	}
	marks := spread(usual.bytes, count)
	var end int64
	for i, c := range p.files {
		if c.schema != usual {
			continue
		}
		end += c.bytes
		for len(marks) > 0 && marks[0] < end {
			marks = marks[1:]
			picked = append(picked, i)
		}
	}
	return slices.Compact(picked)
}

// Tune measures the picked files together, and scales the sizes up to all files.
func (p *Picker) Tune(ctx context.Context, picked []compare.Part) (*Tuning, error) {
	bySize := slices.Clone(picked)
	slices.SortStableFunc(bySize, func(a, b compare.Part) int { return cmp.Compare(a.Source.Size(), b.Source.Size()) })
	typical, err := layout.New(ctx, bySize[len(bySize)/2].File)
	if err != nil {
		return nil, err
	}
	t, err := tuneLike(ctx, typical, picked)
	if err != nil {
		return nil, err
	}
	t.scaleTo(p.bytes)
	t.Files = len(p.files)
	for _, f := range picked {
		t.Sampled = append(t.Sampled, f.Path)
	}
	return t, nil
}

func (t *Tuning) scaleTo(bytes int64) {
	factor := float64(bytes) / float64(t.Bytes)
	sizes := []*int64{&t.Pyarrow.Bytes, &t.Polars.Bytes, &t.DuckDB.Bytes, &t.Spark.Bytes}
	for i := range t.Columns {
		sizes = append(sizes, &t.Columns[i].Bytes, &t.Columns[i].Predicted)
	}
	for i := range t.Alternatives {
		sizes = append(sizes, &t.Alternatives[i].Bytes)
	}
	for _, size := range sizes {
		*size = int64(math.Round(factor * float64(*size)))
	}
	t.Bytes = bytes
}
