package table

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"pqfs/decode/base/fault"
	"pqfs/decode/file"
	"pqfs/decode/source"
)

// Use opens the file at a resolved path for the length of a call, and puts the path before any error.
func (h *Home) Use(ctx context.Context, resolved string, use func(source.Object) error) error {
	err := useObject(ctx, h.Locate(resolved), use)
	if err != nil {
		return fmt.Errorf("%s: %w", resolved, err)
	}
	return nil
}

func useObject(ctx context.Context, location source.Location, use func(source.Object) error) (err error) {
	defer fault.Recover(&err)
	version, err := location.Open(ctx)
	if source.IsNotFound(err) {
		return fault.Corrupt.New("the table needs this file, and it is missing")
	}
	if err != nil {
		return err
	}
	object, isFile := version.(source.Object)
	if !isFile {
		return fault.Corrupt.New("it is a folder, not a file")
	}
	defer object.Release()
	return use(object)
}

// UseParquet is Use for a Parquet file.
func (h *Home) UseParquet(ctx context.Context, resolved string, use func(*file.File) error) error {
	return h.Use(ctx, resolved, func(object source.Object) error {
		space := h.Cache.NewSpace()
		defer space.Clear()
		f, _, err := file.Open(ctx, object, space, h.Options)
		if err != nil {
			return err
		}
		return use(f)
	})
}

// Parse is Use for a file that is read from start to end. An error of parse's own counts as corruption, unless
// it has a kind.
func (h *Home) Parse(ctx context.Context, resolved string, parse func(*bufio.Reader) error) error {
	const largestRead = 1 << 20
	return h.Use(ctx, resolved, func(object source.Object) error {
		stream := &objectReader{ctx: ctx, object: object}
		err := parse(bufio.NewReaderSize(stream, int(min(object.Size(), largestRead))))
		switch {
		case stream.failure != nil:
			return stream.failure
		case err != nil && fault.KindOf(err) == fault.Unavailable:
			return fault.Corrupt.New("%v", err)
		}
		return err
	})
}

// objectReader remembers a failure of the source, which a parser would pass off as its own.
type objectReader struct {
	ctx     context.Context
	object  source.Object
	offset  int64
	failure error
}

func (r *objectReader) Read(p []byte) (int, error) {
	n := min(int64(len(p)), r.object.Size()-r.offset)
	if n == 0 {
		return 0, io.EOF
	}
	if err := r.object.ReadAt(r.ctx, p[:n], r.offset); err != nil {
		r.failure = err
		return 0, err
	}
	r.offset += n
	return int(n), nil
}
