package search

import (
	"context"
	"slices"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/file"
	"pqfs/decode/format/schema"
	"pqfs/decode/text"
)

// Place is a data page.
type Place struct {
	Group  int
	Column *schema.Column
	Page   int
}

// Sink is told what a task finds, in the file's order.
type Sink interface {
	// Line takes a selected line. The hit is valid during the call.
	Line(ctx context.Context, hit *Hit) error
	// PageDone takes the number of a page's selected lines, unless the page is damaged.
	PageDone(at Place, lines int64)
	// Damaged takes the error of a page, after which the search goes on.
	Damaged(err error)
	// Full reports whether the task should stop for now.
	Full() bool
}

// run is the scratch memory of one call of Run.
type run struct {
	*Task
	sieve sieve
	hold  *cache.Hold
	sink  Sink

	// A small chunk is read past the cache, whose bookkeeping would cost more than the search.
	small      file.Reused
	reader     column.Reader
	chunk      *file.Chunk
	dictionary *verdicts // nil until a page needs them

	ownVerdicts verdicts
	selected    []bool
}

// verdicts say which of a dictionary's entries have a selected line.
type verdicts struct {
	selected []bool
	any      bool
}

func (v *verdicts) Weight() int64 { return int64(len(v.selected)) }

var runs buffer.Pool[run]

// Run goes on until the task is done or the sink is full. Its errors are those that may pass.
func (t *Task) Run(ctx context.Context, hold *cache.Hold, sink Sink) error {
	r := runs.Get()
	defer runs.Put(r)
	r.Task = t
	r.sieve.Query = t.Query
	r.hold = hold
	r.sink = sink
	for !t.Done() && !sink.Full() {
		finished, err := r.searchChunk(ctx)
		if err != nil {
			return err
		}
		if finished {
			t.nextChunk++
			t.pagesDone = 0
		}
	}
	return nil
}

func (r *run) openChunk(ctx context.Context) (err error) {
	group, c := r.chunkAt(r.nextChunk)
	r.sieve.format = text.For(c.Type)
	r.dictionary = nil
	r.small.Parse(r.File, group, c.Index)
	r.chunk = &r.small.Chunk
	if r.chunk.IsSmall() {
		return r.reader.Open(ctx, r.chunk, nil)
	}
	r.chunk, err = r.File.Chunk(ctx, group, c.Index)
	return err
}

func (r *run) searchChunk(ctx context.Context) (finished bool, err error) {
	defer r.reader.Close()
	if err := r.openChunk(ctx); err != nil {
		return false, err
	}
	if r.chunk.External() { // it has no pages here
		return true, nil
	}
	count, err := r.chunk.Count(ctx)
	if err != nil {
		return false, err
	}
	first := r.share * count / r.shares
	end := (r.share + 1) * count / r.shares
	for first+r.pagesDone < end {
		at := Place{Group: r.chunk.Group, Column: r.chunk.Column, Page: first + r.pagesDone}
		finished, err := r.searchPage(ctx, at)
		switch {
		case fault.Passing(err):
			return false, err
		case err != nil:
			r.sink.Damaged(err)
		case !finished:
			return false, nil
		default:
			r.sink.PageDone(at, r.lines)
		}
		r.pagesDone++
		r.position = position{}
	}
	return true, nil
}

func (r *run) searchPage(ctx context.Context, at Place) (finished bool, err error) {
	if r.sink.Full() {
		return false, nil
	}
	stored, err := r.chunk.Page(ctx, at.Page)
	if err != nil {
		return false, err
	}
	if stored.Err != nil {
		return false, stored.Err
	}
	needed, err := r.needs(ctx, stored)
	if err != nil || !needed {
		return true, err
	}
	var page *column.Page
	if r.chunk.IsSmall() {
		page, err = r.reader.Read(ctx, stored)
	} else {
		page, err = column.LoadPage(ctx, r.chunk, at.Page, r.hold)
	}
	if err != nil {
		return false, err
	}
	finished, err = r.searchEntries(ctx, &Hit{Place: at, page: page, position: &r.position})
	if finished {
		page.Finish(r.hold)
	} else {
		page.Keep(r.hold)
	}
	return finished, err
}

// needs reports whether a page may have a selected line. If it has indices, it judges the dictionary.
func (r *run) needs(ctx context.Context, stored *file.Page) (bool, error) {
	c := r.chunk.Column
	if !r.mayHave[c] && !r.selectsNullsOf(c) {
		return false, nil
	}
	if !stored.Encoding.UsesDictionary() {
		return true, nil
	}
	if r.dictionary == nil {
		err := r.judgeDictionary(ctx)
		if fault.Passing(err) {
			return false, err
		}
	}
	// If the dictionary is damaged, so is the page, unless it has only nulls. Reading it tells.
	return r.dictionary == nil || r.dictionary.any || r.selectsNullsOf(c), nil
}

func (r *run) judgeDictionary(ctx context.Context) error {
	if r.chunk.IsSmall() {
		d, err := r.reader.Dictionary(ctx)
		if err != nil {
			return err
		}
		v := &r.ownVerdicts
		v.selected = resized(v.selected, d.Len)
		v.any = r.sieve.sift(v.selected, &d.Values)
		r.dictionary = v
		return nil
	}
	key := r.verdicts.Key(r.chunk.Group, r.chunk.Column.Index)
	v, pin, err := r.File.Space.Get(ctx, key, func() (*verdicts, error) {
		entries, err := column.LoadEntries(ctx, r.chunk, r.hold)
		if err != nil {
			return nil, err
		}
		defer entries.Keep(r.hold)
		v := &verdicts{selected: make([]bool, entries.Len)}
		v.any = r.sieve.sift(v.selected, &entries.Values)
		return v, nil
	})
	r.hold.Keep(r.verdicts.Key(), &pin)
	r.dictionary = v
	return err
}

func resized(flags []bool, count int) []bool { return slices.Grow(flags[:0], count)[:count] }
