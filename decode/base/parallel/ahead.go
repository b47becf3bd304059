package parallel

import (
	"iter"
	"sync"
)

// Ahead yields the results of jobs 0 to count-1 in order, while so many workers run the next ones. When
// the loop ends, so have all jobs. A job must not panic.
func Ahead[T any](count, workers int, job func(i int) T) iter.Seq2[int, T] {
	const spare = 8 // results that may wait, so that short jobs need not wake the loop one by one
	return func(yield func(int, T) bool) {
		results := make([]chan T, min(workers+spare, count)) // a ring
		for i := range results {
			results[i] = make(chan T, 1)
		}
		jobs := make(chan int, len(results))
		var running sync.WaitGroup
		for range min(workers, count) {
			running.Go(func() {
				for i := range jobs {
					results[i%len(results)] <- job(i)
				}
			})
		}
		defer func() {
			close(jobs)
			for range jobs { // those that have not been started are dropped
			}
			running.Wait()
		}()
		next := 0
		for i := range count {
			for ; next < min(i+len(results), count); next++ {
				jobs <- next
			}
			if !yield(i, <-results[i%len(results)]) {
				return
			}
		}
	}
}
