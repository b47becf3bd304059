package nodes

import (
	"cmp"
	"context"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset"
	"pqfs/decode/file"
	"pqfs/decode/format/schema"
	"pqfs/decode/query"
	"pqfs/decode/record"
	"pqfs/decode/source"
	"pqfs/decode/text"
)

// datasetScan is a query bound to the files that its filter's keys leave. All their footers are read
// first, so that the columns are known, and a part that cannot be read fails the scan before its first row.
// Of each file it keeps only a version: the rest is in the cache. It is safe to share.
type datasetScan struct {
	datasetQuery
	style    text.Style
	members  []*dataset.Member
	versions []uint64
	left     []int // the members that their own statistics have not ruled out
	union    *dataset.Union
	fields   []string

	footers, parts cache.Kind
}

func (q datasetQuery) newScan(ctx context.Context, style text.Style, parts []dataset.Member) (*datasetScan, error) {
	if q.NoRows != nil {
		return nil, q.NoRows
	}
	if len(parts) == 0 && q.Fields == nil {
		return nil, fault.Unsupported.New("%w", errNoFiles)
	}
	s := &datasetScan{datasetQuery: q, style: style, union: dataset.NewUnion(q.Dataset)}
	s.footers = cache.NewKind()
	s.parts = cache.NewKind()
	err := s.keepByKeys(parts)
	if err == nil {
		err = s.readFooters(ctx)
	}
	if err == nil {
		err = s.bindNames(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s, s.union.Conflict(s.fields, s.filterColumns())
}

func (s *datasetScan) filterColumns() []string {
	if s.filter == nil {
		return nil
	}
	return s.filter.Columns()
}

func (s *datasetScan) keepByKeys(parts []dataset.Member) (err error) {
	mayMatch := true
	for i, m := range parts {
		if s.filter != nil && (i == 0 || !m.SharesPartition(parts[i-1])) {
			mayMatch, err = s.filter.MayMatch(s.union.Part(m, nil))
			if err != nil {
				return err
			}
		}
		if mayMatch {
			s.members = append(s.members, &parts[i])
		}
	}
	return nil
}

// cachedFooter is an open file in the cache.
type cachedFooter struct{ *file.File }

// Weight allows for the last chunks that the file keeps, and for the tail of a remote one.
func (c cachedFooter) Weight() int64 {
	const itself, mostKept = 3 << 10, 1 << 20
	return itself + c.File.Weight() + min(c.Source.Size(), mostKept)
}

// footer finds member i in the cache, or puts there what open returns.
func (s *datasetScan) footer(ctx context.Context, i int, open func() (*file.File, error)) (*file.File, error) {
	opened, pin, err := s.space.Get(ctx, s.footers.Key(i), func() (cachedFooter, error) {
		f, err := open()
		return cachedFooter{f}, err
	})
	pin.Release() // a file is not recycled, and so stays valid
	return opened.File, err
}

func (s *datasetScan) wrap(i int, err error) error {
	return within(cmp.Or(s.members[i].Path, "."), err)
}

// inOrder runs a job for so many of the scan's files, a few at a time, until use returns false. Unlike openAll,
// it ends at the first error, and does the work on an open file side by side too.
func (s *datasetScan) inOrder[T any](count int, job func(i int) (T, error), use func(i int, result T) bool) error {
	type outcome struct {
		result T
		err    error
	}
	guarded := func(i int) (o outcome) {
		defer fault.Recover(&o.err)
		o.result, o.err = job(i)
		return o
	}
	for i, o := range parallel.Ahead(count, source.Workers(s.place.Location), guarded) {
		if o.err != nil || !use(i, o.result) {
			return o.err
		}
	}
	return nil
}

func (s *datasetScan) readFooters(ctx context.Context) error {
	s.versions = make([]uint64, len(s.members))
	ruledOut := make([]bool, len(s.members))
	open := func(i int) (*file.File, error) {
		f, err := s.tree.openOrSalvage(ctx, *s.members[i])
		if err != nil {
			return nil, s.wrap(i, err)
		}
		ruledOut[i] = s.rulesOut(ctx, i, f)
		if ruledOut[i] {
			f.Release()
			return f, nil
		}
		return s.footer(ctx, i, func() (*file.File, error) { return f, nil })
	}
	return s.inOrder(len(s.members), open, func(i int, f *file.File) bool {
		if !ruledOut[i] {
			s.left = append(s.left, i)
		}
		s.versions[i] = f.Source.ID()
		s.union.Add(*s.members[i], f.Schema)
		return true
	})
}

// rulesOut tries the filter on a file as soon as it is open, so that a lookup keeps none of the footers
// that it passes over. Whatever stands in the way is left for the scan to meet.
func (s *datasetScan) rulesOut(ctx context.Context, i int, f *file.File) bool {
	if s.filter == nil || s.explains {
		return false
	}
	expr, err := s.filter.BindIn(s.union.Alone(*s.members[i], f.Schema))
	if err != nil || expr == nil {
		return err == nil
	}
	left, err := query.RowsLeft(ctx, f, expr)
	return err == nil && len(left) == 0
}

// bindNames checks the query's names. One that the scan's own files lack may yet be a column of the
// others, whose footers are then read too. If no file is left, one gives the header.
func (s *datasetScan) bindNames(ctx context.Context) error {
	err := s.tryNames()
	if err == nil && (len(s.members) > 0 || s.Fields != nil) {
		return nil
	}
	if len(s.members) < len(s.Parts()) {
		for _, m := range s.tree.openAll(ctx, s.Parts()) {
			if m.err != nil { // none of its rows is wanted
				continue
			}
			s.union.Add(m.Member, m.file.Schema)
			m.file.Release()
			err = s.tryNames()
			if err == nil {
				break
			}
		}
	}
	return cmp.Or(ctx.Err(), err)
}

func (s *datasetScan) tryNames() error {
	s.fields = s.union.Fields()
	if s.filter != nil {
		if _, err := s.filter.BindIn(s.union.Anywhere()); err != nil {
			return err
		}
	}
	if s.selected == "" {
		return nil
	}
	names := &schema.Names{}
	for _, name := range s.fields {
		names.Add(name)
	}
	chosen, err := parseSelection(s.selected, names, func(i int) bool { return s.union.IsGroup(s.fields[i]) })
	all := s.fields
	s.fields = nil
	for _, i := range chosen {
		s.fields = append(s.fields, all[i])
	}
	return err
}

// scannedPart is one file, ready to be read.
type scannedPart struct {
	rowSource
	excluded bool // the filter cannot match, as the file lacks a column
}

func (p *scannedPart) Weight() int64 {
	const perColumn = 300
	own := perColumn*p.writer.NumColumns() + 8*len(p.deleted)
	return cachedFooter{p.File}.Weight() + p.left.Weight() + int64(own)
}

// part returns member i, which is pinned by the hold if there is one.
func (s *datasetScan) part(ctx context.Context, i int, hold *cache.Hold) (*scannedPart, error) {
	p, pin, err := s.space.Get(ctx, s.parts.Key(i), func() (*scannedPart, error) { return s.loadPart(ctx, i) })
	hold.Keep(s.parts.Key(), &pin)
	return p, err
}

func (s *datasetScan) loadPart(ctx context.Context, i int) (*scannedPart, error) {
	f, err := s.footer(ctx, i, func() (*file.File, error) { return s.tree.openOrSalvage(ctx, *s.members[i]) })
	if err != nil {
		return nil, err
	}
	if f.Source.ID() != s.versions[i] {
		return nil, source.ErrChanged
	}
	m := *s.members[i]
	scope := s.union.Part(m, f.Schema)
	p := &scannedPart{}
	p.File = f
	p.writer = record.NewFieldWriter(f, s.style, scope.Fields(s.fields))
	p.left = query.Spans{{To: f.Rows()}}
	if s.filter != nil {
		err = p.applyFilter(ctx, s.filter, scope)
	}
	if err == nil && m.Deleted != nil && len(p.left) > 0 {
		p.deleted, err = m.Deleted(ctx)
	}
	return p, err
}

func (p *scannedPart) applyFilter(ctx context.Context, filter *query.Filter, scope query.Scope) error {
	expr, err := filter.BindIn(scope)
	switch {
	case err != nil || query.MatchesAll(expr):
	case expr == nil:
		p.excluded = true
		p.left = nil
	default:
		p.expr = expr
		p.left, err = query.RowsLeft(ctx, p.File, expr)
	}
	return err
}

// eachScanned is inOrder for the files that are left, once they are ready.
func (s *datasetScan) eachScanned[T any](
	ctx context.Context, job func(*scannedPart) (T, error), use func(i int, result T) bool,
) error {
	withPart := func(n int) (result T, err error) {
		p, err := s.part(ctx, s.left[n], nil)
		if err == nil {
			result, err = job(p)
		}
		return result, s.wrap(s.left[n], err)
	}
	return s.inOrder(len(s.left), withPart, func(n int, result T) bool { return use(s.left[n], result) })
}
