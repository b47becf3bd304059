package nodes

import (
	"bytes"
	"path"
	"strings"
	"testing"

	. "pqfs/decode/pqtest"
	"pqfs/nodes/describe"
	"pqfs/nodes/vfs"
)

// view is a tree without a mount.
type view struct {
	*Tree
	t    testing.TB
	root vfs.Snapshot
	errs []error
}

// openWith gives the tree a roomy cache, unless the options name a size.
func openWith(t testing.TB, source string, options Options) *view {
	if options.CacheSize == 0 {
		options.CacheSize = 64 << 20
	}
	return openExactly(t, source, options)
}

func openExactly(t testing.TB, source string, options Options) *view {
	v := &view{Tree: Must(New(t.Context(), []string{source}, options)), t: t}
	v.root, v.errs = v.Root(t.Context())
	return v
}

func openTestdata(t testing.TB, name string) *view {
	return openWith(t, Path(name+".parquet"), Options{})
}
func openBytes(t testing.TB, data []byte) *view { return openWith(t, Write(t, data), Options{}) }

func (v *view) find(at string) (node vfs.Node, err error) {
	node = v.root
	for name := range strings.FieldsFuncSeq(at, func(r rune) bool { return r == '/' }) {
		if node, err = node.(vfs.Dir).Lookup(v.t.Context(), name); err != nil {
			return nil, err
		}
	}
	return node, nil
}

func (v *view) file(at string) *vfs.File { return Must(v.find(at)).(*vfs.File) }

func (v *view) try(at string) (string, error) {
	node, err := v.find(at)
	var out bytes.Buffer
	if err == nil {
		err = node.(*vfs.File).Stream(v.t.Context(), &out)
	}
	return out.String(), err
}

func (v *view) cat(at string) string {
	v.t.Helper()
	text, err := v.try(at)
	if err != nil {
		v.t.Fatalf("%s: %v", at, err)
	}
	return text
}

func (v *view) wants(at, want string) {
	v.t.Helper()
	if got := v.cat(at); got != want {
		v.t.Errorf("%s: got\n%.2000s\nwant\n%.2000s", at, got, want)
	}
}

func (v *view) fails(at, reason string) {
	v.t.Helper()
	if _, err := v.try(at); err == nil || !strings.Contains(describe.Error(err), reason) {
		v.t.Errorf("%s: got %v, want an error with %q", at, err, reason)
	}
}

// files lists the paths of all files below a folder.
func (v *view) files(at string, unlistedToo bool) (paths []string) {
	dir := Must(v.find(at)).(vfs.Dir)
	for entry, err := range dir.List(v.t.Context(), 0) {
		Must(0, err)
		if entry.Unlisted && !unlistedToo || entry.Name == statusName {
			continue
		}
		below := path.Join(at, entry.Name)
		if _, isDir := Must(dir.Lookup(v.t.Context(), entry.Name)).(vfs.Dir); isDir {
			paths = append(paths, v.files(below, unlistedToo)...)
		} else {
			paths = append(paths, below)
		}
	}
	return paths
}

func (v *view) decompressed() int64 { return v.Stats().PagesDecompressed }
