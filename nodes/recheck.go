package nodes

import (
	"context"
	"time"

	"pqfs/decode/source"
)

func (s *sourceFolder) TrustedFor() time.Duration {
	if !source.IsRemote(s.Location) {
		return 0
	}
	return s.tree.system.RecheckAfter()
}

func (s *sourceFolder) Recheck(ctx context.Context) bool {
	if s.Stale() {
		return true
	}
	s.tree.system.AwaitChecks(ctx)
	return s.Stale()
}

func (s *several) TrustedFor() time.Duration    { return 0 }
func (s *several) Recheck(context.Context) bool { return false }
