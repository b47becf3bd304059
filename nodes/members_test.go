package nodes

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset"
	"pqfs/decode/source"
)

// stalled is a remote file that does not answer until it is told to.
type stalled struct {
	source.Location
	asked  *atomic.Int64
	answer chan struct{}
}

func (s stalled) Open(context.Context) (source.Version, error) {
	s.asked.Add(1)
	<-s.answer
	return nil, errors.New("no answer")
}

func TestRemoteMembersAreOpenedManyAtOnceBesideALocalSource(t *testing.T) {
	tree := openTestdata(t, "spark").Tree
	synctest.Test(t, func(t *testing.T) {
		remote := stalled{asked: new(atomic.Int64), answer: make(chan struct{})}
		defer close(remote.answer)
		members := slices.Repeat([]dataset.Member{{Location: remote}}, 2*parallel.Requests)
		go func() {
			for range tree.openAll(t.Context(), members) {
				return
			}
		}()
		synctest.Wait()
		if asked := remote.asked.Load(); asked < parallel.Requests {
			t.Errorf("%d files are being opened, want %d", asked, parallel.Requests)
		}
	})
}
