package nodes

import (
	"context"

	"pqfs/decode/analyze/check"
	"pqfs/decode/analyze/compare"
	"pqfs/decode/analyze/layout"
	"pqfs/decode/analyze/profile"
	"pqfs/decode/analyze/tuning"
	"pqfs/decode/base/cache"
	"pqfs/decode/file"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

var reportsTable = vfs.Table[*parquet]{
	{Name: "summary.txt", Make: (*parquet).summaryText},
	{Name: "layout.txt", Make: perChunk(report.LayoutHead, report.LayoutLines)},
	{Name: "columns.txt", Make: fromSurvey(report.Columns)},
	{Name: "chunks.csv", Make: perChunk(header(report.ChunksHeader), report.ChunkLine)},
	{Name: "pages.csv", Make: perChunk(header(report.PagesHeader), report.PageLines)},
	{Name: "bytes.csv", Make: fromSurvey(report.Bytes)},
	{Name: "skipping.txt", Make: fromSurvey(report.Skipping)},
	{Name: "findings.txt", Make: fromSurvey(report.Findings)},
	{Name: "findings.json", Make: fromSurvey(report.FindingsJSON)},
	{Name: "tuning.txt", Unlisted: true, Make: fromShared(tuningKey, tune, report.Tuning)},
	{Name: "tuning.json", Unlisted: true, Make: fromShared(tuningKey, tune, report.TuningJSON)},
	{Name: "profile.txt", Unlisted: true, Make: (*parquet).profiles},
	{Name: "check.txt", Unlisted: true, Make: fromCheck(checkText)},
	{Name: "check.json", Unlisted: true, Make: fromCheck(checkJSON)},
	{Name: "map.html", Unlisted: true, Make: fromSurvey(report.Map)},
}

func (p *parquet) reports() vfs.Node { return reportsTable.Of(p) }

func checkText(_ context.Context, r *check.Report) ([]byte, error) {
	return report.NewCheckResult(r).Text(), nil
}

func checkJSON(_ context.Context, r *check.Report) ([]byte, error) {
	return report.JSON(report.NewCheckResult(r))
}

func header(line string) func(*file.File) []byte {
	return func(*file.File) []byte { return []byte(line) }
}

// chunkLines appends a report's lines for one chunk.
type chunkLines func(ctx context.Context, dst []byte, c *file.Chunk) ([]byte, error)

// perChunk is a report with some lines for each chunk.
func perChunk(head func(*file.File) []byte, appendLines chunkLines) func(*parquet) vfs.Node {
	return func(p *parquet) vfs.Node {
		return p.heavy(func(context.Context, *vfs.Reading) vfs.Parts {
			return vfs.Headed(head(p.File), p.chunkParts(appendLines))
		})
	}
}

// chunkParts cuts all of a file's chunks into parts.
func (p *parquet) chunkParts(appendLines chunkLines) vfs.Parts {
	const (
		wantedParts = 16   // to keep the processors busy
		mostChunks  = 2048 // in a part, so that the first lines of a wide file come soon
	)
	chunks := len(p.RowGroups) * len(p.Schema.Columns)
	perPart := min(chunks/wantedParts+1, mostChunks)
	return func(yield func(vfs.Part, error) bool) {
		for first := 0; first < chunks; first += perPart {
			part := chunkRange{file: p.File, first: first, end: min(first+perPart, chunks), appendLines: appendLines}
			if !yield(part.write, nil) {
				return
			}
		}
	}
}

// chunkRange is a part of a report. Chunks are numbered through the file, a row group after another.
type chunkRange struct {
	file        *file.File
	first, end  int
	appendLines chunkLines
}

// write is a vfs.Part. A position's Page is the number of its chunks that are done.
func (r chunkRange) write(
	ctx context.Context, _ *vfs.Reading, dst []byte, from vfs.Position,
) ([]byte, vfs.Position, error) {
	columns := len(r.file.Schema.Columns)
	full := len(dst) + vfs.SegmentSize
	var c file.Chunk
	for n := r.first + from.Page; n < r.end; n++ {
		if len(dst) >= full {
			return dst, vfs.Position{Page: n - r.first}, nil
		}
		r.file.ParseChunk(&c, n/columns, n%columns)
		var err error
		dst, err = r.appendLines(ctx, dst, &c)
		if err != nil {
			return dst, vfs.End, err
		}
	}
	return dst, vfs.End, nil
}

// The results that several reports share.
var (
	surveyKey = cache.NewKind().Key()
	checkKey  = cache.NewKind().Key()
	tuningKey = cache.NewKind().Key()
)

// renderer writes a report from an analysis of the whole file.
type renderer[T any] func(context.Context, T) ([]byte, error)

// fromShared is a report on an analysis that is kept in the cache under key, so that it runs only once.
func fromShared[T cache.Item](
	key cache.Key, analyze func(context.Context, *file.File) (T, error), render renderer[T],
) func(*parquet) vfs.Node {
	return func(p *parquet) vfs.Node {
		return p.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
			ofFile := func(ctx context.Context) (T, error) { return analyze(ctx, p.File) }
			return renderShared(ctx, p.Space, key, ofFile, render)
		}))
	}
}

func renderShared[T cache.Item](
	ctx context.Context,
	space *cache.Space,
	key cache.Key,
	analyze func(context.Context) (T, error),
	render renderer[T],
) ([]byte, error) {
	shared, pin, err := space.Get(ctx, key, func() (T, error) { return analyze(ctx) })
	if err != nil {
		return nil, err
	}
	defer pin.Release()
	return render(ctx, shared)
}

func fromSurvey(render renderer[*layout.Survey]) func(*parquet) vfs.Node {
	return fromShared(surveyKey, layout.New, render)
}

func fromCheck(render renderer[*check.Report]) func(*parquet) vfs.Node {
	checkQuietly := func(ctx context.Context, f *file.File) (*check.Report, error) {
		return check.File(ctx, f, func(int64) {})
	}
	return fromShared(checkKey, checkQuietly, render)
}

func tune(ctx context.Context, f *file.File) (*tuning.Tuning, error) {
	survey, pin, err := f.Space.Get(ctx, surveyKey, func() (*layout.Survey, error) { return layout.New(ctx, f) })
	if err != nil {
		return nil, err
	}
	defer pin.Release()
	return tuning.Tune(ctx, survey)
}

func (p *parquet) profiles() vfs.Node {
	return p.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
		profiles, err := profile.Columns(ctx, p.File, p.Schema.Columns)
		if err != nil {
			return nil, err
		}
		return report.Profiles(profiles), nil
	}))
}

func (p *parquet) summaryText() vfs.Node {
	return p.heavy(vfs.Large(func(context.Context) ([]byte, error) {
		var s compare.Summary
		if err := s.Add(compare.Part{File: p.File}); err != nil {
			return nil, err
		}
		return report.Summary(&s, compare.Coverage{}), nil
	}))
}
