package parallel

import "runtime"

// Requests is how many small reads of a remote source are worth having in flight.
const Requests = 64

// fewestAhead lets short jobs go on while the loop that uses their results is being woken. With two, reading
// small footers left the processors idle a third of the time.
const fewestAhead = 8

// mostProcessors is about where one reader's pipe, or the cache's lock, is the limit.
const mostProcessors = 32

// Processors is how many jobs that only compute run side by side. Memory does not grow with it:
// work that the cache's budget has no room for waits.
func Processors() int { return min(runtime.NumCPU(), mostProcessors) }

// Parts is how many parts of one output are under way. Two more than the processors keep those busy
// while the first part is being written out.
func Parts() int { return Processors() + 2 }

// Fetchers is how many jobs that only read a little of a source run side by side.
func Fetchers(remote bool) int {
	if remote {
		return Requests
	}
	return Processors()
}

// Decoders is how many jobs that read a source and decode it run side by side.
func Decoders(remote bool) int {
	if remote {
		return min(4*Processors(), Requests)
	}
	return Processors()
}

// Threads is how many a FUSE server runs Go code on. The spare ones answer a request at once while all
// processors are decoding, where it would wait for a goroutine to be preempted.
func Threads() int { return 2*Processors() + 2 }
