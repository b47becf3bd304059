// Package parallel spreads work over goroutines, and is the one place that says over how many.
//
// Every wait in it ends with its caller's context. One caller's end never fails another's work.
package parallel

import (
	"sync"
	"sync/atomic"

	"pqfs/decode/base/fault"
)

// Each runs jobs 0 to count-1, starting them in order, and starts no more once one has failed.
// It returns the error of the earliest job that failed, so that the result is that of a plain loop.
// A panic becomes an error.
func Each(count, workers int, job func(i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		first    error
		failedAt = count
		running  sync.WaitGroup
	)
	work := func() {
		for {
			i := int(next.Add(1)) - 1
			if i >= count {
				return
			}
			if err := guarded(job, i); err != nil {
				next.Store(int64(count)) // no further job starts
				mu.Lock()
				if i < failedAt {
					first = err
					failedAt = i
				}
				mu.Unlock()
			}
		}
	}
	for range min(workers, count) - 1 {
		running.Go(work)
	}
	work()
	running.Wait()
	return first
}

func guarded(job func(int) error, i int) (err error) {
	defer fault.Recover(&err)
	return job(i)
}
