package nodes

import (
	"context"
	"math"

	"pqfs/decode/base/cache"
	"pqfs/decode/query"
	"pqfs/decode/record"
	"pqfs/decode/text"
	"pqfs/nodes/vfs"
)

// rowsFile has the rows of all files, in the files' order.
func (q datasetQuery) rowsFile(style text.Style) vfs.Node {
	return q.heavy(func(ctx context.Context, _ *vfs.Reading) vfs.Parts {
		s, err := q.newScan(ctx, style, q.Parts())
		if err != nil {
			return vfs.Failed(err)
		}
		return s.rowParts(ctx, math.MaxInt64)
	})
}

// head opens only as many files as it takes, and so has only their columns.
func (q datasetQuery) head() vfs.Node {
	return q.heavy(func(ctx context.Context, _ *vfs.Reading) vfs.Parts {
		parts := q.Parts()
		for count := 1; ; count *= 2 {
			s, err := q.newScan(ctx, text.CSV, parts[:min(count, len(parts))])
			var rows int64
			if err == nil {
				live := func(p *scannedPart) (int64, error) { return p.liveRows(), nil }
				err = s.eachScanned(ctx, live, func(_ int, live int64) bool {
					rows += live
					return true
				})
			}
			if err != nil {
				return vfs.Failed(err)
			}
			if rows >= sampleRows || count >= len(parts) {
				return s.rowParts(ctx, sampleRows)
			}
		}
	})
}

// rowParts has up to so many rows. A limit needs a scan without a filter.
func (s *datasetScan) rowParts(ctx context.Context, most int64) vfs.Parts {
	ready := func(p *scannedPart) (*scannedPart, error) {
		p.prefetchIfSmall()
		return p, nil
	}
	return vfs.Headed(record.Header(s.fields, s.style), func(yield func(vfs.Part, error) bool) {
		wanted := most
		more := true
		err := s.eachScanned(ctx, ready, func(i int, p *scannedPart) bool {
			rows := query.Span{To: p.endOfFirst(wanted)}
			wanted -= min(wanted, p.liveRows())
			open := func(ctx context.Context, hold *cache.Hold) (*rowSource, error) {
				p, err := s.part(ctx, i, hold)
				if err != nil {
					return nil, err
				}
				return &p.rowSource, nil
			}
			for part, err := range (export{open: open, rows: rows}).parts(&p.rowSource, record.Forward) {
				more = more && yield(s.named(i, part), s.wrap(i, err))
			}
			return more && wanted > 0
		})
		if err != nil {
			yield(nil, err)
		}
	})
}

// liveRows counts the rows that are not deleted.
func (s *rowSource) liveRows() int64 { return s.Rows() - int64(len(s.deleted)) }

// endOfFirst returns where the first so many rows that are not deleted end.
func (s *rowSource) endOfFirst(count int64) int64 {
	end := min(count, s.Rows())
	for _, row := range s.deleted {
		if row < end {
			end = min(end+1, s.Rows())
		}
	}
	return end
}

// prefetchIfSmall spares a small remote file that is wanted whole the round trips of its chunks.
func (s *rowSource) prefetchIfSmall() {
	const small = 256 << 10 // the files ahead must fit among the fetched bytes
	if s.Source.Size() <= small && len(s.left) > 0 {
		s.Source.Prefetch(0, s.Source.Size())
	}
}

// named puts the file's path before a part's error. After its last segment, it tests the file's version.
func (s *datasetScan) named(i int, part vfs.Part) vfs.Part {
	return func(ctx context.Context, r *vfs.Reading, dst []byte, from vfs.Position) ([]byte, vfs.Position, error) {
		out, next, err := part(ctx, r, dst, from)
		if err == nil && next == vfs.End {
			err = s.confirm(ctx, i)
		}
		return out, next, s.wrap(i, err)
	}
}

func (s *datasetScan) confirm(ctx context.Context, i int) error {
	p, err := s.part(ctx, i, nil)
	if err != nil {
		return err
	}
	return p.Source.Confirm(ctx)
}
