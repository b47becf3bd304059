// Package source finds and reads files: local ones, pipes, over HTTP and in object stores.
//
// A Location is a place. Opening it gives a Version: the Object or Folder that is there now. A file may be
// rewritten while it is being read, and bytes of two versions could decode to rows that neither has. So
// reads are checked against the version, by time stamps, a tag or a hash of the footer, and fail with
// ErrChanged when it is gone. The caller then opens the Location again.
//
// Locations and Versions are safe for concurrent use. No message holds a credential or a URL's query.
package source

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
)

// Location is a place that may hold a file or a folder. Making one reads nothing.
type Location interface {
	// Open returns the *Folder or Object that is there now.
	Open(ctx context.Context) (Version, error)
	// Name is the last part of the path.
	Name() string
	// String names the place in messages. It holds no credentials.
	String() string
}

// Watched is something that may change.
type Watched interface {
	ModTime() time.Time
	// Stale reports whether the location has changed. It does not wait for the network, but may start a
	// request, whose answer a later call gives.
	Stale() bool
}

// Version is the state of a location at one time.
type Version interface {
	Watched
	// ID is the same for two versions with the same bytes, or with the same names if they are folders.
	ID() uint64
}

// Object is one version of a file.
type Object interface {
	Version
	Size() int64
	// ReadAt fills p. If the file is no longer this version, the error is fault.Changed.
	ReadAt(ctx context.Context, p []byte, offset int64) error
	// Remote reports whether a read costs a round trip.
	Remote() bool
	// Prefetch starts fetching bytes that are about to be read.
	Prefetch(offset, length int64)
	// Release gives up what is held open for reads. Later ones still work.
	Release()
	// Remember takes some of the file's bytes, its footer, as a witness. Where time stamps and tags
	// cannot tell whether the file has changed, the witness does.
	Remember(offset int64, data []byte)
	// Confirm reads the witness again, unless every read has proved the version already.
	Confirm(ctx context.Context) error
}

// Folder is one version of a directory or a store's prefix.
type Folder struct {
	Watched
	Entries []Entry // its subfolders and Parquet files, by name
	Others  []Entry // the rest, by name: hidden names such as _delta_log, and files that are not Parquet
}

// ID goes by the entries' names.
func (f *Folder) ID() uint64 {
	var id uint64
	for _, entry := range f.Entries {
		id = hashOf(id, entry.Name())
	}
	return id
}

// Entry is a member of a folder.
type Entry struct {
	Location
	IsFolder bool
	Modified time.Time
	Size     int64  // of a file, when it was listed
	Tag      string // differs between versions of a file; it is opaque, and empty if the store gives none
}

// Options apply to every source.
type Options struct {
	Anonymous     bool          // send no credentials
	RequesterPays bool          // agree to pay for requests to a bucket whose owner does not
	MountPoint    string        // a local directory never to look into
	Stall         time.Duration // how long a server may send nothing; 0 is 20 seconds
	Pause         time.Duration // before a failed request is first tried again; 0 is 50 milliseconds
	Recheck       time.Duration // how long a remote source is taken to be unchanged; 0 is 30 seconds
}

// System opens sources, and counts what is read from them. It owns what they share: open files, fetched
// bytes and clients. It is safe for concurrent use, and must not be copied.
type System struct {
	Options
	Memory           *cache.Space // is charged for the fetched bytes that are kept
	Reads, BytesRead atomic.Int64

	descriptors descriptors
	extents     extents
	sniffed     sniffed
	questions   questions
	buckets     sync.Map // of *bucket, by URL
	streams     sync.Map // the descriptors that have been located
}

// ErrChanged is returned for a read of a file that has been rewritten, replaced or removed.
var ErrChanged = fault.Changed.New("the file changed while it was being read")

func (s *System) count(bytes int) {
	s.Reads.Add(1)
	s.BytesRead.Add(int64(bytes))
}
