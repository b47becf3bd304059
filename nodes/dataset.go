package nodes

import (
	"context"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"pqfs/decode/fault"
	"pqfs/decode/file"
	"pqfs/decode/meta"
	"pqfs/decode/parallel"
	"pqfs/decode/source"
	"pqfs/decode/thrift"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

// dataset mirrors a folder. Each member is opened only when it is entered.
func (t *Tree) dataset(location source.Location, folder *source.Folder) vfs.Dir {
	names := make([]string, len(folder.Entries))
	for i, entry := range folder.Entries {
		names[i] = entry.Name()
		// S3 allows an object and a prefix of one name.
		if i > 0 && names[i] == folder.Entries[i-1].Name() || names[i] == summaryName {
			names[i] += "~2"
		}
	}
	var latest atomic.Pointer[summary]
	return vfs.Plus{
		Dir: vfs.Named(names, func(i int) vfs.Node { return t.newPlace(folder.Entries[i]) }),
		Extra: []vfs.Entry{{Name: summaryName, Unlisted: true, Node: func() vfs.Node {
			s := latest.Load()
			if s == nil || s.outdated(location) {
				s = &summary{}
				latest.Store(s)
			}
			f := &vfs.File{Space: t.space, Fresh: true}
			f.Content = vfs.Large(func(ctx context.Context) ([]byte, error) { return s.text(ctx, t, location) })
			return f
		}}},
	}
}

const summaryName = "files.csv"

// summary is files.csv at one time. It depends on every file below, which would cost too much to
// watch, so it is made anew for a lookup that comes a little later.
type summary struct {
	lines once[[]byte]
	made  atomic.Pointer[time.Time]
}

func (s *summary) outdated(location source.Location) bool {
	life := 10 * time.Second
	if _, local := source.LocalPath(location); local {
		life = 500 * time.Millisecond
	}
	made := s.made.Load()
	return made != nil && time.Since(*made) > life
}

func (s *summary) text(ctx context.Context, t *Tree, location source.Location) ([]byte, error) {
	return s.lines.get(func() ([]byte, error) {
		members, err := filesBelow(ctx, member{Location: location}, true)
		if err != nil {
			return nil, err
		}
		lines := make([][]byte, len(members)+1)
		lines[0] = []byte(report.FilesHeader)
		err = parallel.Each(len(members), source.Workers(location), func(i int) error {
			f, size, err := t.openMember(ctx, members[i])
			lines[i+1] = report.FileLine(nil, members[i].path, size, f, err)
			return ctx.Err()
		})
		s.made.Store(new(time.Now()))
		return slices.Concat(lines...), err
	})
}

// member is a file below a folder, or a folder that could not be listed.
type member struct {
	source.Location
	path    string
	version source.Version // if it has been opened
	err     error
}

// filesBelow lists a location's files, in order. If it is a file, that is the only one.
func filesBelow(ctx context.Context, m member, mayBeFolder bool) ([]member, error) {
	if mayBeFolder {
		m.version, m.err = m.Open(ctx)
	}
	folder, isFolder := m.version.(*source.Folder)
	if !isFolder || m.err != nil {
		return []member{m}, ctx.Err()
	}
	below := make([][]member, len(folder.Entries))
	workers := 1
	if m.path == "" {
		workers = source.Workers(m.Location)
	}
	err := parallel.Each(len(below), workers, func(i int) (err error) {
		entry := folder.Entries[i]
		below[i], err = filesBelow(ctx, member{Location: entry.Location, path: path.Join(m.path, entry.Name())}, entry.IsFolder)
		return err
	})
	return slices.Concat(below...), err
}

func (m member) object(ctx context.Context) (source.Object, error) {
	if m.version == nil && m.err == nil {
		m.version, m.err = m.Open(ctx)
	}
	object, isFile := m.version.(source.Object)
	if m.err == nil && !isFile {
		return nil, fault.Invalid.New("it is a folder, not a file")
	}
	return object, m.err
}

// openMember reads a file's footer, outside the tree.
func (t *Tree) openMember(ctx context.Context, m member) (f *file.File, size meta.Count, err error) {
	object, err := m.object(ctx)
	if err != nil {
		return nil, size, err
	}
	f, _, err = file.Open(ctx, object, t.cache.NewSpace(), &t.files)
	return f, thrift.Some(object.Size()), err
}
