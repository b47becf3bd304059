// Package delta reads which files a Delta Lake table has, from its log.
//
// The log is a folder of commits, numbered from 0, and of checkpoints that each stand for all commits up to one. The
// folder is always listed whole, so _last_checkpoint, which only says where a listing may start, is not read.
package delta

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pqfs/decode/base/fault"
	"pqfs/decode/dataset/table"
	"pqfs/decode/source"
)

// LogFolder is the folder that makes the one above it a table.
const LogFolder = "_delta_log"

// checkpoint is the files that together hold the state at a version.
type checkpoint struct {
	version int64
	names   []string
}

// log is what the names in the log's folder say.
type log struct {
	commits     map[int64]source.Entry
	checkpoints []checkpoint // the complete ones, the newest first
	newest      int64        // -1 if there is nothing
}

// splitName parts a name of the log into its version and the words after it.
func splitName(name string) (version int64, words []string, ok bool) {
	const digits = 20
	words = strings.Split(name, ".")
	number, err := strconv.ParseUint(words[0], 10, 62)
	return int64(number), words[1:], err == nil && len(words[0]) == digits && len(words) > 1
}

func newLog(entries []source.Entry) *log {
	type series struct{ version, parts int64 }
	l := &log{commits: map[int64]source.Entry{}, newest: -1}
	inParts := map[series]map[int64]string{}
	for _, entry := range entries {
		version, words, ok := splitName(entry.Name())
		if !ok || entry.IsFolder {
			continue
		}
		extension := words[len(words)-1]
		switch {
		case len(words) == 1 && extension == "json":
			l.commits[version] = entry
			l.newest = max(l.newest, version)
		case words[0] != "checkpoint" || extension != "parquet" && extension != "json":
		case len(words) <= 3: // with or without a UUID
			l.checkpoints = append(l.checkpoints, checkpoint{version, []string{entry.Name()}})
		case len(words) == 4:
			part, _ := strconv.ParseInt(words[1], 10, 64)
			parts, _ := strconv.ParseInt(words[2], 10, 64)
			if part < 1 || part > parts {
				continue
			}
			key := series{version, parts}
			if inParts[key] == nil {
				inParts[key] = map[int64]string{}
			}
			inParts[key][part] = entry.Name()
		}
	}
	for key, names := range inParts {
		if int64(len(names)) == key.parts { // otherwise its writer has not finished, or never will
			l.checkpoints = append(l.checkpoints, checkpoint{key.version, slices.Sorted(maps.Values(names))})
		}
	}
	slices.SortFunc(l.checkpoints, func(a, b checkpoint) int {
		return cmp.Or(cmp.Compare(b.version, a.version), cmp.Compare(a.names[0], b.names[0]))
	})
	if len(l.checkpoints) > 0 {
		l.newest = max(l.newest, l.checkpoints[0].version)
	}
	return l
}

// commitsAfter returns the names of the commits that lead from one version to a later one.
func (l *log) commitsAfter(from, to int64) (names []string, err error) {
	for version := to; version > from; version-- {
		entry, exists := l.commits[version]
		if !exists {
			return nil, fault.Corrupt.New("version %d cannot be read: %s lacks commit %d, and has no checkpoint "+
				"that stands for it", to, LogFolder, version)
		}
		names = append(names, entry.Name())
	}
	slices.Reverse(names)
	return names, nil
}

func (l *log) pick(wanted string) (int64, error) {
	if l.newest < 0 {
		return 0, fault.Corrupt.New("%s holds no commit", LogFolder)
	}
	if wanted == "" {
		return l.newest, nil
	}
	version, err := strconv.ParseInt(wanted, 10, 64)
	if err != nil || version < 0 || version > l.newest {
		return 0, fault.Invalid.New("the table has no version %q: its newest is %d", wanted, l.newest)
	}
	return version, nil
}

// Read returns a version of a table whose log has these entries. If wanted is empty, that is the newest.
func Read(ctx context.Context, home *table.Home, entries []source.Entry, wanted string) (*table.Snapshot, error) {
	l := newLog(entries)
	version, err := l.pick(wanted)
	if err != nil {
		return nil, err
	}
	// A checkpoint only saves work, so if one is damaged, an older one or the commits alone may still do.
	var firstErr error
	for _, start := range append(l.checkpoints, checkpoint{version: -1}) {
		if start.version > version {
			continue
		}
		commits, err := l.commitsAfter(start.version, version)
		if err != nil {
			return nil, cmp.Or(firstErr, err)
		}
		s := newState(home)
		err = s.loadCheckpoint(ctx, start.names)
		if err != nil && fault.KindOf(err) == fault.Corrupt {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		if err != nil {
			return nil, err
		}
		if err := s.replay(ctx, commits); err != nil {
			return nil, err
		}
		snapshot, err := s.snapshot()
		if err != nil {
			return nil, err
		}
		snapshot.ID = strconv.FormatInt(version, 10)
		snapshot.ReadFrom = describeStart(start, version)
		if snapshot.Time.IsZero() {
			snapshot.Time = l.commits[version].Modified
		}
		return snapshot, nil
	}
	return nil, firstErr
}

func describeStart(start checkpoint, version int64) string {
	var parts []string
	if start.version >= 0 {
		parts = append(parts, fmt.Sprintf("the checkpoint of version %d", start.version))
	}
	switch first := start.version + 1; {
	case first == version:
		parts = append(parts, fmt.Sprintf("commit %d", version))
	case first < version:
		parts = append(parts, fmt.Sprintf("commits %d to %d", first, version))
	}
	return strings.Join(parts, " and ")
}
