// Package iceberg reads which files an Iceberg table has, from its metadata and manifests.
//
// Only a catalog knows for certain which metadata file is the current one. Without one, it is the file with the
// highest version in its name, unless the folder shows a reason for doubt.
package iceberg

import (
	"bufio"
	"context"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"pqfs/decode/base/fault"
	"pqfs/decode/source"
)

// MetadataFolder is the usual folder of a table's metadata.
const MetadataFolder = "metadata"

const hintName = "version-hint.text"

// IsMetadata reports whether a file's name is that of a table's metadata.
func IsMetadata(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".metadata.json") && name[0] != '.'
}

// versionOf reads the number in v3.metadata.json or 00003-UUID.metadata.json. It is -1 if there is none.
func versionOf(name string) int64 {
	const mostDigits = 7 // a UUID's first eight may all be decimal
	digits := strings.TrimPrefix(name[:strings.IndexAny(name, "-.")], "v")
	version, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || len(digits) > mostDigits {
		return -1
	}
	return version
}

// current returns the name and the content of the current metadata file.
func (l *Log) current(ctx context.Context) (string, *metadata, error) {
	name, isCertain, err := l.highest(ctx)
	if err != nil {
		return "", nil, err
	}
	m, err := l.readMetadata(ctx, name)
	if err != nil || isCertain {
		return name, m, err
	}
	for _, rival := range l.rivals(name, m) {
		other, err := l.readMetadata(ctx, rival)
		if err != nil && fault.Passing(err) {
			return "", nil, err
		}
		if err == nil && other.LastUpdated > m.LastUpdated {
			return "", nil, l.ambiguous(name + " has the highest version, but " + rival + " is newer")
		}
	}
	return name, m, nil
}

func (l *Log) ambiguous(reason string) error {
	return fault.Unsupported.New("the table's current metadata file is ambiguous: %s; ask its catalog, and give "+
		"the path of that file in %s/ as the source", reason, l.Folder)
}

func (l *Log) metadataFiles() []source.Entry {
	return slices.DeleteFunc(slices.Clone(l.Entries), func(e source.Entry) bool {
		return e.IsFolder || !IsMetadata(e.Name())
	})
}

// highest returns the file with the highest version. Of several, it is the one that the hint names.
func (l *Log) highest(ctx context.Context) (name string, isHinted bool, err error) {
	var tied []string
	for _, entry := range l.metadataFiles() {
		switch version := versionOf(entry.Name()); {
		case len(tied) == 0 || version > versionOf(tied[0]):
			tied = []string{entry.Name()}
		case version == versionOf(tied[0]):
			tied = append(tied, entry.Name())
		}
	}
	if len(tied) == 1 {
		return tied[0], false, nil
	}
	hint, err := l.hint(ctx)
	if err != nil {
		return "", false, err
	}
	for _, name := range tied {
		if name == hint || name == hint+".metadata.json" {
			return name, true, nil
		}
	}
	const mostShown = 4
	return "", false, l.ambiguous(strings.Join(tied[:min(len(tied), mostShown)], " and ") + " have the same version")
}

func (l *Log) hint(ctx context.Context) (hint string, err error) {
	const longest = 1024
	if !l.has(hintName) {
		return "", nil
	}
	err = l.Home.Parse(ctx, l.Folder+"/"+hintName, func(r *bufio.Reader) error {
		content, err := io.ReadAll(io.LimitReader(r, longest))
		hint = strings.TrimSpace(string(content))
		return err
	})
	return hint, err
}

// rivals returns the files that might be newer than the chosen one, as when a table has been dropped and made
// again in the same folder. They are those that it does not descend from, and that share their version with
// another, have none, or were modified last.
func (l *Log) rivals(chosen string, m *metadata) (names []string) {
	const most = 4
	ancestors := map[string]bool{chosen: true}
	for _, earlier := range m.MetadataLog {
		ancestors[path.Base(earlier.File)] = true
	}
	files := l.metadataFiles()
	sharers := map[int64]int{}
	for _, entry := range files {
		sharers[versionOf(entry.Name())]++
	}
	for _, entry := range slices.Backward(files) {
		version := versionOf(entry.Name())
		if !ancestors[entry.Name()] && (version < 0 || sharers[version] > 1) && len(names) < most {
			names = append(names, entry.Name())
		}
	}
	last := slices.MaxFunc(files, func(a, b source.Entry) int { return a.Modified.Compare(b.Modified) })
	if !ancestors[last.Name()] && !slices.Contains(names, last.Name()) {
		names = append(names, last.Name())
	}
	return names
}
