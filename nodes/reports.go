package nodes

import (
	"context"

	"pqfs/decode/analyze/check"
	"pqfs/decode/analyze/layout"
	"pqfs/decode/base/cache"
	"pqfs/decode/file"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

var reportsTable = vfs.Table[*parquet]{
	{Name: "layout.txt", Make: func(p *parquet) vfs.Node { return p.perChunk(report.LayoutHead, report.LayoutLines) }},
	{Name: "columns.txt", Make: func(p *parquet) vfs.Node { return p.fromSurvey(report.Columns) }},
	{
		Name: "chunks.csv",
		Make: func(p *parquet) vfs.Node { return p.perChunk(header(report.ChunksHeader), report.ChunkLine) },
	},
	{
		Name: "pages.csv",
		Make: func(p *parquet) vfs.Node { return p.perChunk(header(report.PagesHeader), report.PageLines) },
	},
	{Name: "bytes.csv", Make: func(p *parquet) vfs.Node { return p.fromSurvey(report.Bytes) }},
	{Name: "skipping.txt", Make: func(p *parquet) vfs.Node { return p.fromSurvey(report.Skipping) }},
	{Name: "findings.txt", Make: func(p *parquet) vfs.Node { return p.fromSurvey(report.Findings) }},
	{Name: "findings.json", Make: func(p *parquet) vfs.Node { return p.fromSurvey(report.FindingsJSON) }},
	{Name: "check.txt", Unlisted: true, Make: func(p *parquet) vfs.Node {
		return p.fromCheck(func(r *check.Report) ([]byte, error) { return report.NewCheckResult(r).Text(), nil })
	}},
	{Name: "check.json", Unlisted: true, Make: func(p *parquet) vfs.Node {
		return p.fromCheck(func(r *check.Report) ([]byte, error) {
			return report.JSON(report.NewCheckResult(r))
		})
	}},
	{Name: "map.html", Unlisted: true, Make: func(p *parquet) vfs.Node { return p.fromSurvey(report.Map) }},
}

func header(line string) func(*file.File) []byte {
	return func(*file.File) []byte { return []byte(line) }
}

// perChunk is a report with some lines for each chunk.
func (p *parquet) perChunk(
	head func(*file.File) []byte,
	lines func(context.Context, []byte, *file.Chunk) ([]byte, error),
) vfs.Node {
	columns := len(p.Schema.Columns)
	chunks := len(p.RowGroups) * columns
	part := func(first, end int) vfs.Part {
		return func(ctx context.Context, _ *vfs.Reading, dst []byte, from vfs.Position) (_ []byte, _ vfs.Position, err error) {
			var c file.Chunk
			n := first + from.Page
			for start := len(dst); n < end && len(dst)-start < vfs.SegmentSize && err == nil; n++ {
				p.ParseChunk(&c, n/columns, n%columns)
				dst, err = lines(ctx, dst, &c)
			}
			if n == end {
				return dst, vfs.End, err
			}
			return dst, vfs.Position{Page: n - first}, err
		}
	}
	return p.heavy(func(context.Context, *vfs.Reading) vfs.Parts {
		return vfs.Headed(head(p.File), func(yield func(vfs.Part, error) bool) {
			run := min(chunks/16+1, 2048)
			for first := 0; first < chunks && yield(part(first, min(first+run, chunks)), nil); first += run {
			}
		})
	})
}

// The results that several reports share.
var (
	surveyKey = cache.NewKind().Key()
	checkKey  = cache.NewKind().Key()
)

func fromShared[T cache.Item](
	p *parquet,
	key cache.Key,
	load func(context.Context) (T, error),
	render func(context.Context, T) ([]byte, error),
) vfs.Node {
	return p.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
		shared, pin, err := cache.Get(ctx, p.Space, key, func() (T, error) { return load(ctx) })
		if err != nil {
			return nil, err
		}
		defer pin.Release()
		return render(ctx, shared)
	}))
}

func (p *parquet) fromSurvey(render func(context.Context, *layout.Survey) ([]byte, error)) vfs.Node {
	return fromShared(
		p,
		surveyKey,
		func(ctx context.Context) (*layout.Survey, error) { return layout.New(ctx, p.File) },
		render,
	)
}

func (p *parquet) fromCheck(render func(*check.Report) ([]byte, error)) vfs.Node {
	load := func(ctx context.Context) (*check.Report, error) { return check.File(ctx, p.File, func(int64) {}) }
	return fromShared(p, checkKey, load, func(_ context.Context, r *check.Report) ([]byte, error) { return render(r) })
}
