// Package table holds what Delta Lake and Iceberg have in common: a snapshot, its schema, the paths that a log
// gives, and bitmaps of deleted rows.
//
// A log is as little trusted as a Parquet file. None of its counts sizes an allocation unchecked, and none of its
// paths leads out of the bucket, server or file system that the table is in.
package table

import (
	"context"
	"slices"
	"time"

	"pqfs/decode/base/fault"
)

// Snapshot is a table at one commit. It never changes once it is returned, and is safe to share.
type Snapshot struct {
	Format    string // with its version, for people
	ID        string // empty if nothing has been committed
	Time      time.Time
	Operation string
	ReadFrom  string // the files of the log that gave it, for people
	Features  []string

	Schema     Schema
	Keys       []*Field  // the top-level fields that the table is partitioned by
	Partitions [][]Value // each has a value for every key

	Files       []File   // the live data files
	DeleteFiles []string // the paths of the live files that say which rows are deleted

	// NoRows is why no file's records can be read rightly.
	NoRows error
}

// File is a live data file.
type File struct {
	Path      string // as Home.Resolve gives it
	Size      int64
	Partition int // an index into the snapshot's Partitions

	// Deleted, if it is set, returns the numbers of the deleted rows in ascending order.
	Deleted func(context.Context) ([]int64, error)
	// NoRows is why this file's records cannot be read rightly.
	NoRows error
}

// Value is a partition's value of a key. The zero Value is not known, and leaves it to the file.
type Value struct {
	Known bool
	Raw   []byte // as the key's type stores it; nil for null
}

// MostFiles bounds the memory that a log can ask for, however well it compresses.
const MostFiles = 2_000_000

// ErrTooManyFiles is the error for more than MostFiles.
var ErrTooManyFiles = fault.Limit.New("the table's log lists more than 2,000,000 files")

// Lacks is the error for something that a table uses, and that pqfs would need to give its rows.
func Lacks(format string, args ...any) error {
	return fault.Unsupported.New("the table's rows cannot be read, as pqfs does not support "+format, args...)
}

// SortFiles puts the files in the order of a walk through their folders.
func (s *Snapshot) SortFiles() {
	slices.SortFunc(s.Files, func(a, b File) int { return comparePaths(a.Path, b.Path) })
}

// Below returns the files below a folder of the table. For "" they are all, with those outside its folder.
func (s *Snapshot) Below(folder string) []File {
	if folder == "" {
		return s.Files
	}
	// In this order, no path comes between those below a folder and the folder's name with a zero byte.
	return s.Files[s.search(folder+"/"):s.search(folder+"\x00")]
}

func (s *Snapshot) search(path string) int {
	i, _ := slices.BinarySearchFunc(s.Files, path, func(f File, path string) int { return comparePaths(f.Path, path) })
	return i
}

// comparePaths compares name by name, so that a/z comes before a-b.
func comparePaths(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case a[i] == '/':
			return -1
		case b[i] == '/':
			return 1
		default:
			return int(a[i]) - int(b[i])
		}
	}
	return len(a) - len(b)
}
