package trust

import (
	"slices"
	"strconv"
	"strings"
)

// writer is a parsed created_by, such as "parquet-mr version 1.16.0 (build 402c381)".
type writer struct {
	name       string
	version    []int // nil if it gives none
	prerelease bool
}

func parseWriter(createdBy string) writer {
	name, rest, _ := strings.Cut(createdBy, " ")
	w := writer{name: name}
	rest, versioned := strings.CutPrefix(rest, "version ")
	if !versioned {
		return w
	}
	version, _, _ := strings.Cut(strings.TrimPrefix(rest, "v"), " ")
	version, _, w.prerelease = strings.Cut(version, "-")
	for part := range strings.SplitSeq(version, ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		w.version = append(w.version, number)
	}
	return w
}

// before reports whether this is the named writer, and older than a version. One that gives none is.
func (w writer) before(name string, version ...int) bool {
	return w.name == name && slices.Compare(w.version, version) < 0
}

// reached reports whether the writer has all of a release. That release's snapshots may not.
func (w writer) reached(release []int) bool {
	order := slices.Compare(w.version, release)
	return order > 0 || order == 0 && !w.prerelease
}
