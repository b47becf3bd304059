package nodes

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"pqfs/decode/check"
	"pqfs/decode/fault"
	"pqfs/decode/file"
	"pqfs/decode/parallel"
	"pqfs/decode/source"
)

// Checked is the outcome for one file. Err is set if it could not be read, which says nothing of
// its content.
type Checked struct {
	Source string
	Report *check.Report
	Err    error
	Files  int // in the whole check
}

// Check checks every file of the tree's sources, and passes on the outcomes in order.
// Progress is told the bytes of each page that is done.
func (t *Tree) Check(ctx context.Context, progress func(bytes int64), each func(Checked)) error {
	var members []member
	for _, location := range t.locations {
		below, err := filesBelow(ctx, member{Location: location}, true)
		if err != nil {
			return err
		} else if len(below) == 0 {
			below = []member{{Location: location, err: errors.New("the folder holds no Parquet files")}}
		}
		members = append(members, below...)
	}
	var mu sync.Mutex
	waiting, next := map[int]Checked{}, 0
	return parallel.Each(len(members), min(source.Workers(members[0].Location), 4*runtime.NumCPU()), func(i int) error {
		outcome := Checked{Source: members[i].String(), Files: len(members)}
		outcome.Report, outcome.Err = t.checkMember(ctx, members[i], progress)
		mu.Lock()
		defer mu.Unlock()
		waiting[i] = outcome
		for ; waiting[next].Files > 0; next++ {
			each(waiting[next])
			delete(waiting, next)
		}
		return ctx.Err()
	})
}

func (t *Tree) checkMember(ctx context.Context, m member, progress func(int64)) (*check.Report, error) {
	var f *file.File
	var err error
	if t.salvage {
		f, err = t.salvageMember(ctx, m)
	} else {
		f, _, err = t.openMember(ctx, m)
	}
	if fault.Passing(err) {
		return nil, err
	} else if err != nil {
		report := check.New()
		report.Failed("metadata.json", "footer", err)
		return report, nil
	}
	defer f.Space.Clear()
	return check.File(ctx, f, progress)
}
