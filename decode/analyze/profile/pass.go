package profile

import (
	"cmp"
	"context"
	"sync/atomic"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
	"pqfs/decode/format/schema"
)

const (
	// A part has about so many rows, as each starts by counting exactly, which is slow.
	partRows  = 1 << 20
	mostParts = 8
)

// pass is the work on one column, through one batch of files after another.
type pass struct {
	name string
	kind schema.Type
	step int // of the sample

	total   *tally // of the batches so far; nil before the first
	err     error
	profile *Profile // once it is finished

	// For the current batch: where each file has the column, and what has become of each part.
	origins []origin
	tallies []*tally
	errs    []error
	done    atomic.Int32
}

// origin is a file's column, its partition key, or neither.
type origin struct {
	column *schema.Column
	key    *compare.Key
}

// sampleStep is odd, so that it does not keep step with the most usual patterns.
func sampleStep(entries int64) int { return int(entries/sampleSize) | 1 }

// batch is the row groups of some files that follow each other.
type batch struct {
	files  []compare.Part
	groups []rowGroup
	rows   int64
	isLast bool // each column is then finished at once, so that a wide file has few tallies at a time
}

type rowGroup struct{ file, group int }

func newBatch(files []compare.Part) *batch {
	b := &batch{files: files}
	for i, f := range files {
		b.rows += f.Rows()
		for group := range f.RowGroups {
			b.groups = append(b.groups, rowGroup{i, group})
		}
	}
	return b
}

// addTo has a job for each part of each column. Whoever ends a column's last part merges them.
func (b *batch) addTo(ctx context.Context, passes []*pass) error {
	parts := max(min(int(b.rows/partRows), len(b.groups), mostParts), 1)
	for _, p := range passes {
		p.tallies = make([]*tally, parts)
		p.errs = make([]error, parts)
		p.done.Store(0)
	}
	err := parallel.Each(len(passes)*parts, parallel.Decoders(b.files[0].Source.Remote()), func(job int) error {
		p := passes[job/parts]
		part := job % parts
		t := p.total
		if t == nil || part > 0 {
			t = newTally(p.kind, p.step)
		}
		p.tallies[part] = t
		if p.err == nil {
			groups := b.groups[part*len(b.groups)/parts : (part+1)*len(b.groups)/parts]
			p.errs[part] = b.tally(ctx, t, p.origins, groups)
		}
		if fault.Passing(p.errs[part]) {
			return p.errs[part]
		}
		if int(p.done.Add(1)) == parts {
			p.endBatch(b.isLast)
		}
		return nil
	})
	for _, f := range b.files {
		if err == nil {
			err = f.WithPath(f.Source.Confirm(ctx))
		}
	}
	return err
}

func (b *batch) tally(ctx context.Context, t *tally, origins []origin, groups []rowGroup) error {
	var c file.Reused
	for _, at := range groups {
		f := b.files[at.file]
		switch from := origins[at.file]; {
		case f.RowsIn(at.group) == 0: // salvage gives a partial row group no rows
		case from.key != nil:
			t.addKey(from.key, f.RowsIn(at.group))
		case from.column != nil:
			c.Parse(f.File, at.group, from.column.Index)
			f.Source.Prefetch(c.Start(), c.CompressedSize)
			if err := t.addChunk(ctx, &c.Chunk); err != nil {
				return f.WithPath(err)
			}
		}
	}
	return nil
}

func (p *pass) endBatch(isLast bool) {
	p.err = cmp.Or(p.err, cmp.Or(p.errs...))
	p.total = p.tallies[0]
	for _, later := range p.tallies[1:] {
		if p.err == nil {
			p.total.merge(later)
		}
		later.counter.index.Recycle()
	}
	p.tallies = nil
	if isLast {
		p.finish()
	}
}

func (p *pass) finish() {
	t := p.total
	p.total = nil
	if t == nil {
		t = newTally(p.kind, p.step)
	}
	defer t.counter.index.Recycle()
	p.profile = &Profile{Name: p.name, Type: p.kind, Err: p.err}
	if p.err == nil {
		p.profile.take(t)
	}
}
