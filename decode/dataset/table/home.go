package table

import (
	"context"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/file"
	"pqfs/decode/source"
)

// Home is a table's folder, through which everything that its log names is reached. It is safe to share.
//
// Locations are made only by going up and down from that folder. So whatever a log says, no request, and no
// credential, goes to a host or bucket that the user did not name.
type Home struct {
	Root    source.Location
	Cache   *cache.Cache  // for the pages of checkpoints and delete files
	Options *file.Options // for the same

	address address
}

// NewHome reads nothing.
func NewHome(root source.Location, memory *cache.Cache, options *file.Options) *Home {
	spelt, isLocal := source.LocalPath(root)
	if !isLocal {
		spelt = root.String()
	}
	return &Home{Root: root, Cache: memory, Options: options, address: parseAddress(spelt)}
}

// address is a path or URL in one spelling of the several that writers use.
type address struct {
	store string // scheme://host; empty for the local file system
	path  string // without a final slash
}

func parseAddress(spelt string) address {
	scheme, rest, found := strings.Cut(spelt, ":/")
	if !found || strings.ContainsAny(scheme, "/=") {
		return address{path: strings.TrimRight(spelt, "/")}
	}
	host := ""
	if withHost, hasHost := strings.CutPrefix(rest, "/"); hasHost {
		host, rest, _ = strings.Cut(withHost, "/")
	}
	a := address{store: usualScheme(scheme) + "://" + host, path: strings.TrimRight("/"+rest, "/")}
	if a.store == "file://" || a.store == "file://localhost" {
		a.store = ""
	}
	return a
}

func usualScheme(scheme string) string {
	switch scheme = strings.ToLower(scheme); scheme {
	case "s3a", "s3n":
		return "s3"
	case "gcs":
		return "gs"
	case "abfs":
		return "abfss"
	}
	return scheme
}

// below returns the path from a folder down to a.
func (a address) below(folder address) (string, bool) {
	rest, found := strings.CutPrefix(a.path, folder.path+"/")
	return rest, found && a.store == folder.store
}

// Unescaped decodes the %XX in a path. One with a stray % stays as it is, as its writer did not escape.
func Unescaped(spelt string) string {
	if plain, err := url.PathUnescape(spelt); err == nil {
		return plain
	}
	return spelt
}

// Resolve turns a path or URL from a log, without escapes, into a path from the table's folder. That starts with
// ../ for a file elsewhere in the same store. For a file in another store it stays a URL, which Locate refuses.
//
// The former folders are where the table was when the log was written, if it has been copied or moved since.
func (h *Home) Resolve(spelt string, formerFolders ...string) string {
	a := parseAddress(spelt)
	for _, former := range formerFolders {
		if rest, found := a.below(parseAddress(former)); found {
			return tidy(rest)
		}
	}
	switch {
	case a.store == "" && !strings.HasPrefix(a.path, "/"):
		return tidy(a.path)
	case a.store != h.address.store:
		return withoutSecrets(a)
	}
	relative, _ := filepath.Rel(h.address.path+"/", a.path) // both are absolute
	return relative
}

// tidy makes a relative path the one spelling of its file. It copies, so as not to keep a longer string alive.
func tidy(relative string) string { return strings.Clone(path.Clean(strings.TrimLeft(relative, "/"))) }

// withoutSecrets spells a URL for messages.
func withoutSecrets(a address) string {
	if a.store == "" {
		return "file://" + a.path
	}
	scheme, host, _ := strings.Cut(a.store, "://")
	if scheme != "abfss" { // which has its container there
		host = host[strings.LastIndex(host, "@")+1:]
	}
	shown, _, _ := strings.Cut(scheme+"://"+host+a.path, "?")
	return shown
}

// IsInside reports whether a resolved path is below the table's folder.
func IsInside(resolved string) bool {
	return !strings.HasPrefix(resolved+"/", "../") && resolved != "." && !isForeign(resolved)
}

// isForeign goes by the two slashes, which a tidy path cannot have.
func isForeign(resolved string) bool { return strings.Contains(resolved, "://") }

// Locate returns the place of a resolved path, and reads nothing.
func (h *Home) Locate(resolved string) source.Location {
	if isForeign(resolved) {
		return foreign(resolved)
	}
	folder := h.Root
	rest := resolved
	for strings.HasPrefix(rest+"/", "../") {
		above, exists := source.Parent(folder)
		if !exists {
			return foreign(resolved)
		}
		folder = above
		rest = strings.TrimPrefix(rest[len(".."):], "/")
	}
	return source.Child(folder, rest)
}

// foreign is a file that is not in the table's store.
type foreign string

func (f foreign) Name() string   { return path.Base(string(f)) }
func (f foreign) String() string { return string(f) }

func (f foreign) Open(context.Context) (source.Version, error) {
	return nil, fault.Unsupported.New("the table's log puts it outside the table's own bucket, server or " +
		"file system, and pqfs goes only where you send it: give it as a source")
}
