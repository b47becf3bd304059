package vfs_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/nodes/vfs"
)

var (
	errDamage = fault.Corrupt.New("damage")
	errOutage = fault.Unavailable.New("outage")
	errChange = fault.Changed.New("change")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// inBubble runs a subtest that fails at once if it deadlocks, or if it leaves a goroutine behind.
func inBubble(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// withEachBudget runs a test with a cache that holds nothing, a few small segments, and everything.
func withEachBudget(t *testing.T, test func(t *testing.T, memory *cache.Cache)) {
	for _, budget := range []int64{0, 4 << 10, 64 << 20} {
		inBubble(t, fmt.Sprint("budget ", budget), func(t *testing.T) { test(t, cache.New(budget)) })
	}
}

// noise is bytes of which no stretch can be mistaken for another.
func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return data
}

// segments is a part with these segments.
func segments(texts ...string) vfs.Part {
	return func(_ context.Context, _ *vfs.Reading, dst []byte, from vfs.Position) ([]byte, vfs.Position, error) {
		dst = append(dst, texts[from.Page]...)
		if from.Page == len(texts)-1 {
			return dst, vfs.End, nil
		}
		return dst, vfs.Position{Page: from.Page + 1}, nil
	}
}

// hook is called before a segment is made. Its error takes the segment's place.
type hook func(ctx context.Context, r *vfs.Reading, from vfs.Position) error

func hooked(part vfs.Part, before hook) vfs.Part {
	return func(ctx context.Context, r *vfs.Reading, dst []byte, from vfs.Position) ([]byte, vfs.Position, error) {
		if err := before(ctx, r, from); err != nil {
			return nil, vfs.End, err
		}
		return part(ctx, r, dst, from)
	}
}

func failing(err error) vfs.Part {
	return hooked(nil, func(context.Context, *vfs.Reading, vfs.Position) error { return err })
}

// listed yields some parts, and then the error unless that is nil.
func listed(parts []vfs.Part, err error) vfs.Parts {
	return func(yield func(vfs.Part, error) bool) {
		for _, part := range parts {
			if !yield(part, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func fileWith(memory *cache.Cache, parts vfs.Parts) *vfs.File {
	content := func(context.Context, *vfs.Reading) vfs.Parts { return parts }
	return &vfs.File{Content: content, Space: memory.NewSpace()}
}

func fileOf(memory *cache.Cache, parts ...vfs.Part) *vfs.File {
	return fileWith(memory, listed(parts, nil))
}

func stream(ctx context.Context, f *vfs.File) (string, error) {
	var out bytes.Buffer
	err := f.Stream(ctx, &out)
	return out.String(), err
}

func read(ctx context.Context, f *vfs.File, offset, size int) (string, error) {
	lease, err := f.Read(ctx, int64(offset), size)
	if err != nil {
		return "", err
	}
	defer lease.Done()
	return string(slices.Concat(lease.Slices...)), nil
}

// checkFreed takes a file whose cache has a budget of 0, so that whatever is in the cache is pinned.
func checkFreed(t *testing.T, memory *cache.Cache, f *vfs.File) {
	t.Helper()
	synctest.Wait()
	if pinned := memory.Bytes(); pinned != 0 {
		t.Errorf("%d bytes stay pinned", pinned)
	} else if !f.Space.HasRoom(cache.WorkRoom) {
		t.Error("a charge was not released")
	}
}
