package profile

import (
	"context"
	"slices"

	"pqfs/decode/analyze/compare"
	"pqfs/decode/analyze/layout"
	"pqfs/decode/base/cache"
	"pqfs/decode/format/schema"
)

// Walk passes a dataset's files to add, in order. Add owns each, and releases it.
type Walk func(add func(compare.Part) error) error

// tallyCost is about the most that one column's exact counts take.
const tallyCost = 6 << 20

// Dataset profiles the columns and partition keys of many files. A column that files store in several types
// has a profile for each, and the rows of a file that lacks it are nulls. A first walk reads the footers. Each
// further one takes as many columns as the memory allows.
func Dataset(ctx context.Context, space *cache.Space, walk Walk) ([]*Profile, error) {
	plan := &plan{byIdentity: map[identity]*planned{}, storages: map[schema.Type]string{}}
	if err := walk(plan.add); err != nil {
		return nil, err
	}
	var profiles []*Profile
	atOnce := int((space.Budget() + cache.WorkRoom) / tallyCost)
	for columns := range slices.Chunk(plan.columns, atOnce) {
		r := &round{plan: plan, space: space, passes: map[*planned]*pass{}}
		found, err := r.run(ctx, columns, walk)
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, found...)
	}
	return profiles, nil
}

// plan is the columns that a dataset's footers show.
type plan struct {
	columns    []*planned
	rows       int64
	byIdentity map[identity]*planned
	byName     layout.ByName[namesakes]
	namer      compare.Namer
	storages   map[schema.Type]string
}

// identity tells apart columns whose values cannot be counted together.
type identity struct{ name, storage string }

type planned struct {
	identity
	kind    schema.Type
	entries int64
}

// namesakes are the planned columns of one name.
type namesakes struct {
	columns []*planned
	rows    int64 // of the files that have one
}

// each passes on a file's columns, and then its keys.
func (p *plan) each(f compare.Part, visit func(identity, schema.Type, origin)) {
	for i, name := range p.namer.Names(f.Schema) {
		c := f.Schema.Columns[i]
		visit(identity{name, p.storage(c.Type)}, c.Type, origin{column: c})
	}
	for _, key := range f.UnstoredKeys() {
		visit(identity{key.Name, p.storage(key.Type)}, key.Type, origin{key: &key})
	}
}

func (p *plan) storage(t schema.Type) string {
	if p.storages[t] == "" {
		p.storages[t] = compare.Storage(t)
	}
	return p.storages[t]
}

func (p *plan) add(f compare.Part) error {
	defer f.Release()
	p.rows += f.Rows()
	p.each(f, func(id identity, kind schema.Type, from origin) {
		c := p.column(id, kind)
		p.byName[id.name].rows += f.Rows()
		if from.column == nil {
			c.entries += f.Rows()
		} else {
			c.entries += entriesOf(f.File, from.column)
		}
	})
	return nil
}

func (p *plan) column(id identity, kind schema.Type) *planned {
	if c := p.byIdentity[id]; c != nil {
		return c
	}
	c := &planned{identity: id, kind: kind}
	p.byIdentity[id] = c
	p.columns = append(p.columns, c)
	same, _ := p.byName.Ensure(id.name)
	same.columns = append(same.columns, c)
	return c
}

// complete adds what only all the footers tell.
func (p *plan) complete(c *planned, profile *Profile) {
	same := p.byName[c.name]
	if len(same.columns) > 1 {
		profile.Name += " (" + c.storage + ")"
	}
	if c == same.columns[0] && profile.Err == nil {
		profile.Entries += p.rows - same.rows
		profile.Nulls += p.rows - same.rows
	}
}

// round is one walk, for some of the columns.
type round struct {
	plan   *plan
	space  *cache.Space
	passes map[*planned]*pass
	list   []*pass
	charge cache.Charge // for the tallies

	// The files that wait for their batch to be full.
	files         []compare.Part
	rows, footers int64
}

func (r *round) run(ctx context.Context, columns []*planned, walk Walk) ([]*Profile, error) {
	defer r.releaseFiles()
	defer r.charge.Release()
	for _, c := range columns {
		r.passes[c] = &pass{name: c.name, kind: c.kind, step: sampleStep(c.entries)}
		r.list = append(r.list, r.passes[c])
	}
	if err := walk(func(f compare.Part) error { return r.add(ctx, f) }); err != nil {
		return nil, err
	}
	if err := r.flush(ctx); err != nil {
		return nil, err
	}
	profiles := make([]*Profile, len(columns))
	for i, p := range r.list {
		p.finish()
		r.plan.complete(columns[i], p.profile)
		profiles[i] = p.profile
	}
	return profiles, nil
}

func (r *round) add(ctx context.Context, f compare.Part) error {
	const (
		mostFiles   = 64
		mostFooters = 32 << 20 // in bytes
		smallFile   = 1 << 20  // one request for all of it is quicker than one for each chunk in its turn
	)
	if f.Source.Size() <= smallFile {
		f.Source.Prefetch(0, f.Trailer.Offset)
	}
	r.files = append(r.files, f)
	r.rows += f.Rows()
	r.footers += f.Weight()
	if len(r.files) < mostFiles && r.footers < mostFooters && r.rows < mostParts*partRows {
		return nil
	}
	return r.flush(ctx)
}

func (r *round) flush(ctx context.Context) error {
	if len(r.files) == 0 {
		return nil
	}
	defer r.releaseFiles()
	for _, p := range r.list {
		p.origins = make([]origin, len(r.files))
	}
	for i, f := range r.files {
		r.plan.each(f, func(id identity, _ schema.Type, from origin) {
			if p := r.passes[r.plan.byIdentity[id]]; p != nil {
				p.origins[i] = from
			}
		})
	}
	if err := newBatch(r.files).addTo(ctx, r.list); err != nil {
		return err
	}
	var weight int64
	for _, p := range r.list {
		weight += p.total.weight()
	}
	r.charge.Release()
	r.charge = r.space.Charge(weight)
	return nil
}

func (r *round) releaseFiles() {
	for _, f := range r.files {
		f.Release()
	}
	r.files = nil
	r.rows = 0
	r.footers = 0
}
