package parallel

import (
	"slices"
	"sync/atomic"
	"testing"
)

func TestAheadYieldsInOrderAndEndsItsJobs(t *testing.T) {
	var started, ended atomic.Int32
	var got []int
	for i, square := range Ahead(100, 3, func(i int) int {
		started.Add(1)
		defer ended.Add(1)
		return i * i
	}) {
		got = append(got, square)
		if i == 4 {
			break
		}
	}
	if !slices.Equal(got, []int{0, 1, 4, 9, 16}) || ended.Load() != started.Load() || started.Load() > 20 {
		t.Errorf("got %v, from %d jobs", got, ended.Load())
	}
}
