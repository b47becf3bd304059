package source

import (
	"context"
	"path"
	"slices"
	"strings"

	"pqfs/decode/base/parallel"
)

// IsRemote reports whether reading a location costs round trips.
func IsRemote(l Location) bool {
	_, isLocal := LocalPath(l)
	return !isLocal
}

// Workers is how many goroutines should read the footers below a location.
func Workers(l Location) int {
	if IsRemote(l) {
		return parallel.Requests
	}
	return min(parallel.Processors(), mostDescriptors())
}

// magicSize is the length of the mark that a Parquet file starts with.
const magicSize = 4

func isMagic(mark []byte) bool { return string(mark) == "PAR1" || string(mark) == "PARE" }

// candidate is a folder's member that may belong to the dataset.
type candidate struct {
	Entry
	mark func(ctx context.Context) ([]byte, error) // the first four bytes, or the last if those are Parquet's
}

// hidden reports whether readers pass over a name, by Hadoop's rule. A folder that starts with an
// underscore is hidden, unless it is a partition such as _day=1.
func hidden(name string, isFolder bool) bool {
	if name == "" || name[0] == '.' {
		return true
	}
	return isFolder && name[0] == '_' && !strings.Contains(name, "=")
}

func namedParquet(name string) bool {
	return name == "_metadata" || name == "_common_metadata" ||
		slices.Contains([]string{".parquet", ".parq", ".pq", ".pqt"}, strings.ToLower(path.Ext(name)))
}

func namedOther(name string) bool {
	return slices.Contains([]string{".crc", ".csv", ".json", ".txt", ".md", ".avro"}, strings.ToLower(path.Ext(name)))
}

// members parts the subfolders and the Parquet files from the rest. Where a name does not tell, the first bytes
// do. A file that cannot be read is kept, so that its error shows.
func members(ctx context.Context, watched Watched, candidates []candidate, workers int) (*Folder, error) {
	keep := make([]bool, len(candidates))
	err := parallel.Each(len(candidates), workers, func(i int) error {
		switch c := candidates[i]; {
		case hidden(c.Name(), c.IsFolder):
		case c.IsFolder || namedParquet(c.Name()):
			keep[i] = true
		case c.Size >= magicSize && !namedOther(c.Name()):
			mark, err := c.mark(ctx)
			keep[i] = err != nil || isMagic(mark)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	folder := &Folder{Watched: watched}
	for i, c := range candidates {
		if keep[i] {
			folder.Entries = append(folder.Entries, c.Entry)
		} else {
			folder.Others = append(folder.Others, c.Entry)
		}
	}
	slices.SortStableFunc(folder.Entries, byName)
	slices.SortStableFunc(folder.Others, byName)
	return folder, nil
}

func byName(a, b Entry) int { return strings.Compare(a.Name(), b.Name()) }

// asVersion keeps a nil pointer from becoming a Version that is not nil.
func asVersion[V Version](version V, err error) (Version, error) {
	if err != nil {
		return nil, err
	}
	return version, nil
}
