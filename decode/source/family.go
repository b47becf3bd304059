package source

import (
	"context"
	"errors"
	"net/http"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// hierarchical is a Location that has a place in a tree of folders. A stream has none.
type hierarchical interface {
	child(relativePath string) Location
	parent() (Location, bool)
}

// Child returns the place at a path below l, and reads nothing. The path has slashes between its names,
// and neither escapes nor wildcards. A final slash says that it is a folder, which saves a store a request.
func Child(l Location, relativePath string) Location {
	if h, ok := l.(hierarchical); ok {
		return h.child(relativePath)
	}
	return nowhere(l.String() + "/" + relativePath)
}

// Parent returns the folder that l is in, if there is one, and reads nothing.
func Parent(l Location) (Location, bool) {
	if h, ok := l.(hierarchical); ok {
		return h.parent()
	}
	return nil, false
}

var errNotFound = errors.New("no such object or prefix")

// IsNotFound reports whether Open failed because there is nothing at the location.
func IsNotFound(err error) bool {
	if isRefusal(err) { // its cause may be a missing file of credentials
		return refusedWith(err, http.StatusNotFound, http.StatusGone)
	}
	return errors.Is(err, errNotFound) || errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR)
}

// nowhere is a path below something that cannot be a folder.
type nowhere string

func (n nowhere) Name() string                          { return path.Base(string(n)) }
func (n nowhere) String() string                        { return string(n) }
func (n nowhere) Open(context.Context) (Version, error) { return nil, unix.ENOTDIR }

func (l *local) child(relativePath string) Location {
	return &local{
		system:    l.system,
		path:      filepath.Join(l.path, relativePath),
		shown:     filepath.Join(l.shown, relativePath),
		ancestors: l.ancestors,
	}
}

func (l *local) parent() (Location, bool) {
	if l.path == "/" {
		return nil, false
	}
	return &local{system: l.system, path: filepath.Dir(l.path), shown: filepath.Join(l.shown, "..")}, true
}

// asPrefix returns what the keys below a key start with.
func asPrefix(key string) string {
	if key == "" || strings.HasSuffix(key, "/") {
		return key
	}
	return key + "/"
}

// prefixAbove returns the prefix that a key or another prefix is directly below.
func prefixAbove(key string) string {
	above, _ := path.Split(strings.TrimSuffix(key, "/"))
	return above
}
