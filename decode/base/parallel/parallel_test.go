package parallel_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	. "pqfs/decode/pqtest"
)

func TestEachRunsEveryJobOnce(t *testing.T) {
	for _, count := range []int{0, 1, 100} {
		for _, workers := range []int{0, 1, 3, 200} {
			runs := make([]int, count)
			err := parallel.Each(count, workers, func(i int) error {
				runs[i]++
				return nil
			})
			if err != nil || !slices.Equal(runs, slices.Repeat([]int{1}, count)) {
				t.Errorf("%d workers: %v, %v", workers, runs, err)
			}
		}
	}
}

func TestEachHasAsManyJobsUnderWayAsWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int64
		gate := make(chan struct{})
		defer close(gate)
		go func() {
			Must(0, parallel.Each(10, 3, func(int) error {
				started.Add(1)
				<-gate
				return nil
			}))
		}()
		synctest.Wait()
		if started.Load() != 3 {
			t.Errorf("%d were started", started.Load())
		}
	})
}

func TestEachStartsNothingAfterAFailure(t *testing.T) {
	runs := 0
	err := parallel.Each(10, 1, func(int) error {
		runs++
		return io.EOF
	})
	if runs != 1 || !errors.Is(err, io.EOF) {
		t.Errorf("%d runs, %v", runs, err)
	}
}

func TestEachReturnsTheErrorOfTheEarliestJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// On the bubble's clock, job 0 is neither the first to fail nor the last.
		delays := []time.Duration{2, 1, 3}
		errs := []error{io.EOF, io.ErrClosedPipe, io.ErrShortWrite}
		err := parallel.Each(3, 3, func(i int) error {
			time.Sleep(delays[i])
			return errs[i]
		})
		if !errors.Is(err, io.EOF) {
			t.Errorf("got %v", err)
		}
	})
}

func TestEachTurnsAPanicIntoAnError(t *testing.T) {
	if err := parallel.Each(4, 2, func(int) error { panic("x") }); fault.KindOf(err) != fault.Internal {
		t.Errorf("got %v", err)
	}
}

func TestALockHasOneHolderAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lock parallel.Lock
		var taken atomic.Int64
		for range 3 {
			go func() {
				Must(0, lock.Lock(t.Context()))
				taken.Add(1)
			}()
		}
		for unlocks := range int64(3) {
			synctest.Wait()
			if taken.Load() != unlocks+1 {
				t.Fatalf("taken %d times after %d unlocks", taken.Load(), unlocks)
			}
			lock.Unlock()
		}
	})
}

func TestTheWaitForALockEndsWithItsContext(t *testing.T) {
	var lock parallel.Lock
	Must(0, lock.Lock(t.Context()))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := lock.Lock(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOnceBuildsOnceForAllWhoWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var once parallel.Once[int64]
		var builds atomic.Int64
		gate := make(chan struct{})
		values := make(chan int64, 5)
		for range 5 {
			go func() {
				values <- Must(once.Get(t.Context(), func() (int64, error) {
					<-gate
					return builds.Add(1), nil
				}))
			}()
		}
		synctest.Wait()
		close(gate)
		for range 5 {
			if got := <-values; got != 1 {
				t.Errorf("got the value of build %d", got)
			}
		}
	})
}

func TestOnceDoesNotKeepAnError(t *testing.T) {
	var once parallel.Once[int]
	_, err := once.Get(t.Context(), func() (int, error) { return 1, io.EOF })
	if _, made := once.Peek(); made || !errors.Is(err, io.EOF) {
		t.Fatalf("made is %t after %v", made, err)
	}
	Must(once.Get(t.Context(), func() (int, error) { return 2, nil }))
	if got, made := once.Peek(); got != 2 || !made {
		t.Errorf("got %d, %t", got, made)
	}
}
