package main

import (
	"context"

	"pqfs/decode/base/buffer"
	"pqfs/decode/base/cache"
	"pqfs/decode/base/parallel"
	"pqfs/decode/file"
	"pqfs/decode/source"
)

// expandJob finds a file's pages. The job then reads and decompresses them.
func expandJob(path string) func() error {
	ctx := context.Background()
	location := must(new(source.System).Locate(path))
	object, _ := must(location.Open(ctx)).(source.Object)
	f, _, err := file.Open(ctx, object, cache.New(0).NewSpace(), &file.Options{})
	must(f, err)
	type chunkPage struct {
		chunk *file.Chunk
		page  *file.Page
	}
	var pages []chunkPage
	for group := range f.RowGroups {
		for column := range f.Schema.Columns {
			chunk := f.NewChunk(group, column)
			for _, page := range must(chunk.AllPages(ctx)) {
				pages = append(pages, chunkPage{chunk, page})
			}
		}
	}
	return func() error {
		return parallel.Each(len(pages), parallel.Processors(), func(i int) error {
			var arena buffer.Arena
			defer arena.Recycle()
			_, err := pages[i].chunk.Data(ctx, &arena, pages[i].page, false)
			return err
		})
	}
}
