package parallel

import (
	"iter"
	"sync"
)

// Ahead yields the results of jobs 0 to count-1 in order. Meanwhile the next ahead jobs run, or the next
// fewestAhead if that is more. When the loop ends, so have all jobs. A job must not panic.
func Ahead[T any](count, ahead int, job func(i int) T) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		// A goroutine for each job would grow its stack anew, which is a tenth of reading a small footer.
		lanes := make([]lane[T], min(max(ahead, fewestAhead)+1, count))
		var running sync.WaitGroup
		defer running.Wait()
		for i := range lanes {
			lanes[i] = lane[T]{jobs: make(chan int, 1), results: make(chan T, 1)}
			defer close(lanes[i].jobs)
			lanes[i].jobs <- i
			running.Go(func() { lanes[i].run(job) })
		}
		for i := range count {
			current := lanes[i%len(lanes)]
			result := <-current.results
			if !yield(i, result) {
				return
			}
			if next := i + len(lanes); next < count {
				current.jobs <- next
			}
		}
	}
}

// lane is a goroutine's share of the jobs: of n lanes, each runs every nth. It is given the next only once
// its last result has been used.
type lane[T any] struct {
	jobs    chan int
	results chan T
}

func (l lane[T]) run(job func(int) T) {
	for i := range l.jobs {
		l.results <- job(i)
	}
}
