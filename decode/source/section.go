package source

import "context"

// Section returns a run of an object's bytes, as an object of its own.
func Section(object Object, offset, length int64) Object {
	return section{Object: object, offset: offset, length: length}
}

type section struct {
	Object
	offset, length int64
}

func (s section) Size() int64 { return s.length }

func (s section) ReadAt(ctx context.Context, p []byte, offset int64) error {
	return s.Object.ReadAt(ctx, p, s.offset+offset)
}

func (s section) Prefetch(offset, length int64) { s.Object.Prefetch(s.offset+offset, length) }

func (s section) Remember(offset int64, data []byte) { s.Object.Remember(s.offset+offset, data) }
