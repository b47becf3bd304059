package dataset_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pqfs/decode/base/cache"
	"pqfs/decode/dataset"
	. "pqfs/decode/dataset/tabletest"
	. "pqfs/decode/pqtest"
	"pqfs/decode/source"
	"pqfs/decode/text"
)

func placeOf(path string) dataset.Place {
	system := &source.System{Memory: cache.New(0).NewSpace()}
	return dataset.Whole(Must(system.Locate(path)))
}

// findIn writes files, and lists a path among them.
func findIn(t *testing.T, files Files, path, snapshot string) (*dataset.Dataset, error) {
	finder := &dataset.Finder{Snapshot: snapshot}
	return finder.Find(t.Context(), placeOf(filepath.Join(WriteFolder(t, files), path)))
}

// outcome spells all that was found: each member's path, partition and deleted rows, or the first error.
func outcome(t *testing.T, files Files, path, snapshot string) string {
	d, err := findIn(t, files, path, snapshot)
	if err != nil {
		return "error: " + err.Error()
	}
	if d.NoRows != nil {
		return "no rows: " + d.NoRows.Error()
	}
	var spelt []string
	for _, m := range d.Members {
		line := m.Path
		for k, v := range m.Partition {
			if v.Known && v.Raw == nil {
				line += fmt.Sprintf(" %s is null", d.Keys[k].Name)
			} else if v.Known {
				line += fmt.Sprintf(" %s=%s", d.Keys[k].Name, text.Bare(d.Keys[k].Type, v.Raw))
			}
		}
		if m.Deleted != nil {
			rows, err := m.Deleted(t.Context())
			if err != nil {
				return "no deletes: " + err.Error()
			}
			line += fmt.Sprint(" ", rows)
		}
		spelt = append(spelt, line)
	}
	return strings.Join(spelt, "; ")
}

func expect(t *testing.T, files Files, want string) {
	t.Helper()
	expectAt(t, files, "", "", want)
}

// expectAt takes ... in want for any text.
func expectAt(t *testing.T, files Files, path, snapshot, want string) {
	t.Helper()
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*") + "$"
	if got := outcome(t, files, path, snapshot); !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
