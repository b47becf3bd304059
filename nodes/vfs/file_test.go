package vfs_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/nodes/vfs"
)

// cutUp cuts a text into parts and segments, some of which are empty.
func cutUp(random *rand.Rand, text string) (parts []vfs.Part) {
	for text != "" {
		texts := make([]string, 1+random.IntN(4))
		for i := range texts {
			size := min(random.IntN(4)*random.IntN(200), len(text))
			texts[i] = text[:size]
			text = text[size:]
		}
		parts = append(parts, segments(texts...))
	}
	return parts
}

// letters has a part for each letter.
func letters(text string) (parts []vfs.Part) {
	for _, letter := range text {
		parts = append(parts, segments(string(letter)))
	}
	return parts
}

func TestAStreamIsTheSegmentsInOrder(t *testing.T) {
	want := string(noise(4000))
	withEachBudget(t, func(t *testing.T, memory *cache.Cache) {
		f := fileOf(memory, cutUp(rand.New(rand.NewPCG(1, 1)), want)...)
		if must(stream(t.Context(), f)) != want {
			t.Error("the bytes differ")
		}
	})
}

func TestReadsAtAnyOffsetEqualTheStream(t *testing.T) {
	want := string(noise(4000))
	withEachBudget(t, func(t *testing.T, memory *cache.Cache) {
		f := fileOf(memory, cutUp(rand.New(rand.NewPCG(1, 1)), want)...)
		var readers sync.WaitGroup
		for seed := range uint64(3) {
			readers.Go(func() {
				random := rand.New(rand.NewPCG(seed, 2))
				for range 20 {
					offset := random.IntN(len(want) + 200)
					size := random.IntN(700)
					got := must(read(t.Context(), f, offset, size))
					if got != want[min(offset, len(want)):min(offset+size, len(want))] {
						t.Errorf("%d bytes at %d differ", size, offset)
					}
				}
			})
		}
		readers.Wait()
	})
}

func TestReadsFromStartToEndEqualTheStream(t *testing.T) {
	want := string(noise(4000))
	withEachBudget(t, func(t *testing.T, memory *cache.Cache) {
		f := fileOf(memory, cutUp(rand.New(rand.NewPCG(1, 1)), want)...)
		var got strings.Builder
		for offset := 0; offset < len(want); offset += 97 {
			got.WriteString(must(read(t.Context(), f, offset, 97)))
		}
		if got.String() != want {
			t.Error("the bytes differ")
		}
	})
}

func TestEveryKindOfContentShowsItsBytes(t *testing.T) {
	long := noise(2*vfs.SegmentSize + 1)
	headed := func(parts ...vfs.Part) vfs.Content {
		return func(context.Context, *vfs.Reading) vfs.Parts { return vfs.Headed([]byte("h"), listed(parts, nil)) }
	}
	whole := func(_ context.Context, dst []byte) ([]byte, error) { return append(dst, long...), nil }
	large := func(context.Context) ([]byte, error) { return long, nil }
	for name, c := range map[string]struct {
		content vfs.Content
		want    string
	}{
		"no bytes":       {vfs.Only(vfs.Bytes(nil)), ""},
		"a full segment": {vfs.Only(vfs.Bytes(long[:vfs.SegmentSize])), string(long[:vfs.SegmentSize])},
		"three segments": {vfs.Only(vfs.Bytes(long)), string(long)},
		"whole":          {vfs.Whole(whole), string(long)},
		"large":          {vfs.Large(large), string(long)},
		"only a header":  {headed(), "h"},
		"headed":         {headed(segments("a", "b"), segments("c")), "habc"},
	} {
		inBubble(t, name, func(t *testing.T) {
			f := &vfs.File{Content: c.content, Space: cache.New(0).NewSpace()}
			if size := must(f.Size(t.Context())); size != int64(len(c.want)) {
				t.Errorf("the size is %d, want %d", size, len(c.want))
			}
			if must(read(t.Context(), f, 0, len(c.want)+1)) != c.want {
				t.Error("the bytes differ")
			}
		})
	}
}

func TestALargeFileIsRenderedOnceForAPass(t *testing.T) {
	renders := 0
	content := vfs.Large(func(context.Context) ([]byte, error) {
		renders++
		return make([]byte, 3*vfs.SegmentSize), nil
	})
	must(stream(t.Context(), &vfs.File{Content: content, Space: cache.New(0).NewSpace()}))
	if renders != 1 {
		t.Errorf("it was rendered %d times", renders)
	}
}

func TestAPartThatIsLateKeepsItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		late := hooked(segments("a"), func(context.Context, *vfs.Reading, vfs.Position) error {
			synctest.Wait() // until the others have got as far as they can
			return nil
		})
		f := fileOf(cache.New(0), append([]vfs.Part{late}, letters("bcdefgh")...)...)
		if got := must(stream(t.Context(), f)); got != "abcdefgh" {
			t.Errorf("got %q", got)
		}
	})
}

func TestOnlyAFewPartsRunAheadOfTheConsumer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int64
		gate := make(chan struct{})
		defer close(gate)
		part := hooked(segments("a"), func(context.Context, *vfs.Reading, vfs.Position) error {
			started.Add(1)
			<-gate
			return nil
		})
		f := fileOf(cache.New(1<<30), slices.Repeat([]vfs.Part{part}, 2*parallel.Parts())...)
		go func() { _, _ = stream(t.Context(), f) }()
		synctest.Wait()
		if started.Load() != int64(parallel.Parts()) {
			t.Errorf("%d parts are under way, want %d", started.Load(), parallel.Parts())
		}
	})
}

func TestAnErrorEndsTheFileWhereItIs(t *testing.T) {
	const text = "abcdefgh"
	for at := range len(text) + 1 {
		before := letters(text[:at])
		for where, parts := range map[string]vfs.Parts{
			"part":    listed(slices.Concat(before, []vfs.Part{failing(errDamage)}, letters(text[at:])), errOutage),
			"listing": listed(before, errDamage),
		} {
			inBubble(t, fmt.Sprint(where, " ", at), func(t *testing.T) {
				got, err := stream(t.Context(), fileWith(cache.New(0), parts))
				if got != text[:at] || !errors.Is(err, errDamage) {
					t.Errorf("got %q, %v", got, err)
				}
			})
		}
	}
}

func TestAHeaderDoesNotHideAnError(t *testing.T) {
	got, err := stream(t.Context(), fileWith(cache.New(0), vfs.Headed([]byte("h"), vfs.Failed(errDamage))))
	if got != "" || !errors.Is(err, errDamage) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAPanicIsAnInternalError(t *testing.T) {
	panicking := hooked(nil, func(context.Context, *vfs.Reading, vfs.Position) error { panic("a bug") })
	for where, parts := range map[string]vfs.Parts{
		"only part":  listed([]vfs.Part{panicking}, nil),
		"later part": listed(append(letters("ab"), panicking), nil),
		"listing": func(yield func(vfs.Part, error) bool) {
			listed(letters("abc"), nil)(yield)
			panic("a bug")
		},
	} {
		inBubble(t, where, func(t *testing.T) {
			if _, err := stream(t.Context(), fileWith(cache.New(0), parts)); fault.KindOf(err) != fault.Internal {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestOnlyPermanentErrorsAreRemembered(t *testing.T) {
	for first, second := range map[error]error{
		errDamage:        errDamage,
		errOutage:        nil,
		errChange:        nil,
		syscall.EMFILE:   nil,
		context.Canceled: nil,
	} {
		current := first
		part := hooked(segments("a"), func(context.Context, *vfs.Reading, vfs.Position) error { return current })
		f := fileOf(cache.New(1<<20), part)
		if _, err := f.Size(t.Context()); !errors.Is(err, first) {
			t.Errorf("got %v, want %v", err, first)
		}
		current = nil
		if _, err := read(t.Context(), f, 0, 1); !errors.Is(err, second) {
			t.Errorf("after %v: got %v, want %v", first, err, second)
		}
	}
}

func TestCancellingOneCallerDoesNotFailAnother(t *testing.T) {
	for _, measured := range []bool{false, true} {
		inBubble(t, fmt.Sprint("measured ", measured), func(t *testing.T) {
			var stall atomic.Bool
			part := hooked(segments("b"), func(ctx context.Context, _ *vfs.Reading, _ vfs.Position) error {
				if stall.Swap(false) {
					<-ctx.Done()
				}
				return ctx.Err()
			})
			f := fileOf(cache.New(0), segments("a"), part)
			if measured {
				must(f.Size(t.Context()))
			}
			stall.Store(true)
			impatient, cancel := context.WithCancel(t.Context())
			var callers sync.WaitGroup
			callers.Go(func() {
				if _, err := read(impatient, f, 0, 2); !fault.Cancelled(err) {
					t.Errorf("the cancelled caller got %v", err)
				}
			})
			synctest.Wait()
			callers.Go(func() {
				if got, err := read(t.Context(), f, 0, 2); got != "ab" {
					t.Errorf("the other caller got %q, %v", got, err)
				}
			})
			synctest.Wait()
			cancel()
			callers.Wait()
		})
	}
}

func TestPartsThatAreRefusedRoomAreMadeInTheirTurn(t *testing.T) {
	withEachBudget(t, func(t *testing.T, memory *cache.Cache) {
		var refusals atomic.Int64
		greedy := hooked(segments("b", "c"), func(ctx context.Context, _ *vfs.Reading, _ vfs.Position) error {
			if cache.IsOptional(ctx) {
				refusals.Add(1)
				return cache.ErrNoRoom
			}
			return nil
		})
		late := hooked(segments("a"), func(context.Context, *vfs.Reading, vfs.Position) error {
			synctest.Wait()
			return nil
		})
		f := fileOf(memory, append([]vfs.Part{late}, slices.Repeat([]vfs.Part{greedy}, 6)...)...)
		if got := must(stream(t.Context(), f)); got != "a"+strings.Repeat("bc", 6) || refusals.Load() == 0 {
			t.Errorf("got %q, after %d refusals", got, refusals.Load())
		}
	})
}

func TestAFileCanBeReadWhileOthersHaveAllTheMemory(t *testing.T) {
	want := string(noise(2000))
	withEachBudget(t, func(t *testing.T, memory *cache.Cache) {
		f := fileOf(memory, cutUp(rand.New(rand.NewPCG(3, 3)), want)...)
		others := f.Space.Charge(f.Space.Budget() + cache.WorkRoom)
		defer others.Release()
		if must(read(t.Context(), f, 0, len(want))) != want {
			t.Error("the bytes differ")
		}
	})
}

func TestAnErrorEndsThePartsThatWaitForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		late := hooked(nil, func(context.Context, *vfs.Reading, vfs.Position) error {
			synctest.Wait()
			return errDamage
		})
		f := fileOf(cache.New(0), append([]vfs.Part{late}, letters("bcdefgh")...)...)
		others := f.Space.Charge(cache.WorkRoom)
		defer others.Release()
		if got, err := stream(t.Context(), f); got != "" || !errors.Is(err, errDamage) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestASegmentThatChangesSizeIsAnInternalError(t *testing.T) {
	texts := []string{"abc"}
	f := fileOf(cache.New(0), segments(texts...))
	must(f.Size(t.Context()))
	texts[0] = "ab"
	if got, err := read(t.Context(), f, 0, 3); fault.KindOf(err) != fault.Internal {
		t.Errorf("got %q, %v", got, err)
	}
}

// counted is a part that counts the segments that it has made.
func counted(made *atomic.Int64, texts ...string) vfs.Part {
	return hooked(segments(texts...), func(context.Context, *vfs.Reading, vfs.Position) error {
		made.Add(1)
		return nil
	})
}

func TestReadsUseWhatMeasuringHasMade(t *testing.T) {
	var made atomic.Int64
	f := fileOf(cache.New(1<<20), counted(&made, "a", "b", "c"))
	must(f.Size(t.Context()))
	must(read(t.Context(), f, 0, 3))
	if made.Load() != 3 {
		t.Errorf("%d segments were made", made.Load())
	}
}

func TestASegmentIsDroppedOnceAllOfItHasBeenRead(t *testing.T) {
	memory := cache.New(1 << 20)
	f := fileOf(memory, segments("ab"))
	must(read(t.Context(), f, 0, 1))
	if memory.Bytes() == 0 {
		t.Error("it was dropped before that")
	}
	must(read(t.Context(), f, 1, 1))
	if memory.Bytes() != 0 {
		t.Error("it was kept")
	}
}

func TestFilesWithOneKeyShareTheirSegments(t *testing.T) {
	var made atomic.Int64
	key := cache.NewKind().Key(1, 2, 3)
	space := cache.New(1 << 20).NewSpace()
	for range 2 {
		f := &vfs.File{Content: vfs.Only(counted(&made, "a")), Space: space, Key: key}
		must(f.Size(t.Context()))
	}
	if made.Load() != 1 {
		t.Errorf("%d segments were made", made.Load())
	}
}

func TestSmallReadsMakeASegmentOnlyOnce(t *testing.T) {
	var made atomic.Int64
	f := fileOf(cache.New(0), counted(&made, "abcd", "efgh"))
	must(f.Size(t.Context()))
	made.Store(0)
	for offset := range 8 {
		must(read(t.Context(), f, offset, 1))
	}
	if made.Load() != 2 {
		t.Errorf("%d segments were made", made.Load())
	}
}

func TestOnlyAReaderWhoGoesOnHasSegmentsMadeAhead(t *testing.T) {
	for second, ahead := range map[int]bool{1: true, 2: false} {
		inBubble(t, fmt.Sprint("0 and then ", second), func(t *testing.T) {
			var made atomic.Int64
			f := fileOf(cache.New(64<<20), counted(&made, "a", "b", "c", "d", "e"))
			must(f.Size(t.Context()))
			f.Space.Clear()
			made.Store(0)
			must(read(t.Context(), f, 0, 1))
			must(read(t.Context(), f, second, 1))
			synctest.Wait()
			if (made.Load() > 2) != ahead {
				t.Errorf("%d segments were made", made.Load())
			}
		})
	}
}

func TestOnlyReadersTouchAFile(t *testing.T) {
	touches := 0
	f := fileOf(cache.New(0), segments("ab"))
	f.Touched = func(context.Context) { touches++ }
	must(f.Prepare(t.Context()))
	must(f.Peek(t.Context(), 0, 1)).Done()
	must(read(t.Context(), f, 1, 1))
	if touches != 0 {
		t.Fatal("it was touched, though no reader asked for its size or its first byte")
	}
	must(f.Size(t.Context()))
	must(read(t.Context(), f, 0, 1))
	if touches != 2 {
		t.Errorf("it was touched %d times", touches)
	}
}

type changedSource struct{}

func (changedSource) Confirm(context.Context) error { return errChange }

func TestALongStreamOfAChangedSourceFails(t *testing.T) {
	for name, parts := range map[string][]vfs.Part{
		"two parts":           letters("ab"),
		"two segments":        {segments("a", "b")},
		"a failure to decode": {failing(errDamage)},
	} {
		f := fileOf(cache.New(0), parts...)
		f.Source = changedSource{}
		if _, err := stream(t.Context(), f); !errors.Is(err, errChange) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheLastReadOfAChangedSourceFails(t *testing.T) {
	const text = "abcdefghijklmnopqrstuvwxyz"
	for name, parts := range map[string][]vfs.Part{
		"many parts":    letters(text),
		"one long part": {segments(strings.Split(text, "")...)},
	} {
		f := fileOf(cache.New(0), parts...)
		f.Source = changedSource{}
		must(read(t.Context(), f, 0, len(text)-1))
		if _, err := read(t.Context(), f, len(text)-1, 1); !errors.Is(err, errChange) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestErrno(t *testing.T) {
	for err, want := range map[error]syscall.Errno{
		vfs.ErrNotFound:               syscall.ENOENT,
		context.Canceled:              syscall.EINTR,
		errChange:                     syscall.ESTALE,
		fault.Invalid.New("a filter"): syscall.EINVAL,
		errDamage:                     syscall.EIO,
		errOutage:                     syscall.EIO,
		syscall.ENOENT:                syscall.EIO, // the source is missing, and not the name
	} {
		if got := vfs.Errno(fmt.Errorf("wrapped: %w", err)); got != want {
			t.Errorf("%v: got %v, want %v", err, got, want)
		}
	}
}
