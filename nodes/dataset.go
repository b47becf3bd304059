package nodes

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset"
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/thrift"
	"pqfs/decode/source"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

// folder mirrors a folder. Each member is opened only when it is entered.
func (t *Tree) folder(location source.Location, folder *source.Folder) vfs.Dir {
	names := make([]string, len(folder.Entries))
	for i, entry := range folder.Entries {
		names[i] = entry.Name()
		repeated := i > 0 && names[i] == folder.Entries[i-1].Name() // S3 allows an object and a prefix of one name
		if repeated || names[i] == summaryName {
			names[i] += "~2"
		}
	}
	var latest atomic.Pointer[summary]
	fresh := func(_ context.Context, name string) (vfs.Node, error) {
		if name != summaryName {
			return nil, vfs.ErrNotFound
		}
		s := latest.Load()
		if s == nil || s.outdated(location) {
			s = &summary{}
			latest.Store(s)
		}
		content := vfs.Large(func(ctx context.Context) ([]byte, error) { return s.text(ctx, t, location) })
		return &vfs.File{Content: content, Space: t.space, Fresh: true}, nil
	}
	members := vfs.Named(names, func(i int) vfs.Node { return t.newSourceFolder(folder.Entries[i]) })
	return vfs.Plus{
		Dir:   &vfs.Open{Dir: members, Other: fresh},
		Extra: []vfs.Entry{{Name: summaryName, Unlisted: true}},
	}
}

const summaryName = "files.csv"

// summary is files.csv at one time. It depends on every file below, which would cost too much to
// watch, so it is made anew for a lookup that comes a little later.
type summary struct {
	lines parallel.Once[[]byte]
	made  atomic.Pointer[time.Time]
}

// How long a summary is reused. A remote one costs a request for each file.
const (
	localSummaryLife  = 500 * time.Millisecond
	remoteSummaryLife = 10 * time.Second
)

func (s *summary) outdated(location source.Location) bool {
	life := remoteSummaryLife
	if _, local := source.LocalPath(location); local {
		life = localSummaryLife
	}
	made := s.made.Load()
	return made != nil && time.Since(*made) > life
}

func (s *summary) text(ctx context.Context, t *Tree, location source.Location) ([]byte, error) {
	return s.lines.Get(ctx, func() ([]byte, error) {
		members, err := dataset.Members(ctx, location)
		if err != nil {
			return nil, err
		}
		lines := make([][]byte, len(members)+1)
		lines[0] = []byte(report.FilesHeader)
		err = parallel.Each(len(members), source.Workers(location), func(i int) error {
			f, size, err := t.openMember(ctx, members[i])
			lines[i+1] = report.FileLine(nil, members[i].Path, size, f, err)
			return ctx.Err()
		})
		s.made.Store(new(time.Now()))
		return slices.Concat(lines...), err
	})
}

// openMember reads a file's footer, outside the tree.
func (t *Tree) openMember(ctx context.Context, m dataset.Member) (f *file.File, size meta.Count, err error) {
	object, err := m.Object(ctx)
	if err != nil {
		return nil, size, err
	}
	f, _, err = file.Open(ctx, object, t.cache.NewSpace(), &t.files)
	return f, thrift.Some(object.Size()), err
}
