package fs

import (
	"strconv"
	"testing"
	"time"

	"pqfs/nodes/vfs"
)

func TestAnIdleRemoteSourceIsNotAsked(t *testing.T) {
	t.Parallel()
	source := &fakeSource{show: versioned, trustedFor: 30 * time.Millisecond}
	if got := inside(mountTree(t, treeOf(source)), "ls >/dev/null; cat d/f"); got != "1" {
		t.Fatalf("got %q", got)
	}
	before := source.questions.Load()
	time.Sleep(4 * watchInterval)
	if after := source.questions.Load(); after != before {
		t.Errorf("it was asked %d times while nobody used it", after-before)
	}
}

func TestTheFirstReadAfterAPauseSeesARemoteChange(t *testing.T) {
	t.Parallel()
	source := &fakeSource{show: versioned, trustedFor: 30 * time.Millisecond}
	point := mountTree(t, treeOf(source))
	for _, want := range []string{"1", "2"} {
		if got := inside(point, "cat d/f"); got != want {
			t.Errorf("got %q, want %s", got, want)
		}
		source.changes.Add(1)
		time.Sleep(watchInterval)
	}
}

func TestAListingAloneFindsARemoteChange(t *testing.T) {
	t.Parallel()
	named := func(version uint64) vfs.Dir { return folder(strconv.FormatUint(version, 10), textFile("")) }
	source := &fakeSource{show: named, trustedFor: 30 * time.Millisecond}
	point := mountTree(t, treeOf(source))
	for _, want := range []string{"1", "2", "3"} {
		eventually(t, "the listing was "+want, func() bool { return inside(point, "echo *") == want })
		source.changes.Add(1)
	}
}
