package parallel

import "iter"

// Ahead yields the results of jobs 0 to count-1 in order, while up to so many later ones run. When the
// loop ends, so have all jobs. A job must not panic.
func Ahead[T any](count, ahead int, job func(i int) T) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		var running []chan T
		defer func() {
			for _, result := range running {
				<-result
			}
		}()
		for i := range count {
			for next := i + len(running); next < min(i+ahead+1, count); next++ {
				result := make(chan T, 1)
				running = append(running, result)
				go func() { result <- job(next) }()
			}
			oldest := running[0]
			running = running[1:]
			if !yield(i, <-oldest) {
				return
			}
		}
	}
}
