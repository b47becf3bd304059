package nodes

import (
	"context"
	"strconv"
	"time"

	"pqfs/decode/base/parallel"
	"pqfs/nodes/vfs"
)

// several is the root of more than one source. It never changes; its folders do.
type several struct {
	vfs.Indexed
	tree     *Tree
	modified time.Time

	lock    parallel.Lock // guards folders, so that a source that has changed is opened again only once
	folders []*sourceFolder
}

func (t *Tree) several(folders []*sourceFolder) *several {
	s := &several{tree: t, folders: folders}
	names := make([]string, len(folders))
	index := map[string]int{statusName: -1} // so that no source takes that name
	for i, folder := range folders {
		names[i] = freeName(folder.Name(), index)
		index[names[i]] = i
		if folder.ModTime().After(s.modified) {
			s.modified = folder.ModTime()
		}
	}
	s.Names = func() ([]string, map[string]int) { return names, index }
	s.At = s.current
	return s
}

// freeName returns the first of name, name~2, name~3 and so on that is not in use.
func freeName(name string, used map[string]int) string {
	candidate := name
	for n := 2; ; n++ {
		if _, taken := used[candidate]; !taken {
			return candidate
		}
		candidate = name + "~" + strconv.Itoa(n)
	}
}

// current returns the folder of source i as it is now.
func (s *several) current(ctx context.Context, i int) (vfs.Node, error) {
	if i < 0 || i >= len(s.folders) {
		return nil, nil
	}
	if err := s.lock.Lock(ctx); err != nil {
		return nil, err
	}
	defer s.lock.Unlock()
	if s.folders[i].Stale() {
		s.folders[i] = s.tree.newSourceFolder(s.folders[i].Entry, s.folders[i].place)
		_ = s.folders[i].problem(ctx) // opened for its time of modification; it shows any error itself
	}
	return s.folders[i], nil
}

func (s *several) Open(context.Context) error   { return nil }
func (s *several) Stale() bool                  { return false }
func (s *several) ModTime() time.Time           { return s.modified }
func (s *several) Version() vfs.Version         { return vfs.Version{} }
func (s *several) Weight() int64                { return 0 }
func (s *several) Retire()                      {}
func (s *several) TrustedFor() time.Duration    { return 0 }
func (s *several) Recheck(context.Context) bool { return false }
