package main

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"pqfs/decode/text"
	"pqfs/nodes/describe"
)

// reasons gathers why requests to a mount failed. A program is given only a number, which it prints as
// "Invalid argument" or "Input/output error", so run tells the rest. It is safe to share.
type reasons struct {
	mu      sync.Mutex
	first   []reason
	hasMore bool
}

// reason is an error, and the first path that had it.
type reason struct{ path, why string }

// Half a screen at most: a recursive grep of a damaged file may meet thousands.
const (
	mostReasons   = 10
	longestReason = 1000
)

func (r *reasons) add(at string, err error) {
	if isProbe(path.Base(at)) {
		return
	}
	why := describe.Error(err)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case slices.ContainsFunc(r.first, func(known reason) bool { return known.why == why }):
	case len(r.first) == mostReasons:
		r.hasMore = true
	default:
		r.first = append(r.first, reason{at, why})
	}
}

// isProbe reports whether a name is one that git, rg and shell prompts try in every folder, unasked.
func isProbe(name string) bool {
	isDotFile := len(name) > 1 && name[0] == '.' && !strings.ContainsAny(name, " =<>")
	return isDotFile || name == "HEAD"
}

// write gives each reason a line.
func (r *reasons) write(out io.Writer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var lines strings.Builder
	for _, known := range r.first {
		line := text.Printable(withoutSecrets(known.path + ": " + known.why))
		lines.WriteString(cut(line, longestReason) + "\n")
	}
	if r.hasMore {
		fmt.Fprintf(&lines, "there were more errors than these %d; `pqfs check` tests a whole file\n", mostReasons)
	}
	_, _ = io.WriteString(out, lines.String()) // run may have been killed
}

// cut shortens a line to so many characters.
func cut(line string, width int) string {
	const ellipsis = "..."
	characters := []rune(line)
	if len(characters) <= width {
		return line
	}
	return string(characters[:width-len(ellipsis)]) + ellipsis
}
