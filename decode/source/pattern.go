package source

import (
	"path"
	"slices"
	"strings"
)

const (
	wildcards  = "*?["
	anyFolders = "**"
)

func hasWildcard(text string) bool { return strings.ContainsAny(text, wildcards) }

// cutGlob parts a glob after the last slash before its first wildcard.
func cutGlob(glob string) (above, pattern string) {
	above, _ = path.Split(glob[:strings.IndexAny(glob, wildcards)])
	return above, glob[len(above):]
}

// pattern is a glob, part of which the folders above have matched. Since ** matches any number of
// folders, it may stand at several segments at once. It never changes.
type pattern struct {
	segments    []string // between the slashes
	foldersOnly bool     // it ends with a slash
	at          []int    // the segments that the next name may match
}

// parsePattern reports false if a segment is malformed, as "[a" is.
func parsePattern(text string) (pattern, bool) {
	p := pattern{foldersOnly: strings.HasSuffix(text, "/")}
	for segment := range strings.SplitSeq(text, "/") {
		if segment == "" || segment == "." {
			continue
		}
		segment = strings.ReplaceAll(segment, "[!", "[^") // the shell's spelling
		if _, err := path.Match(segment, ""); err != nil {
			return p, false
		}
		p.segments = append(p.segments, segment)
	}
	p.reach(0)
	return p, true
}

// reach adds a segment to those that the pattern stands at, and those that follow if it can match nothing.
func (p *pattern) reach(i int) {
	if i == len(p.segments) || slices.Contains(p.at, i) {
		return
	}
	p.at = append(p.at, i)
	if p.segments[i] == anyFolders {
		p.reach(i + 1)
	}
}

// step matches one entry. It returns whether that is a match of the whole pattern, and what is left for
// the entries below it. As in a shell, no wildcard matches the first letter of a hidden name.
func (p pattern) step(entry Entry) (rest pattern, isMatch bool) {
	rest = pattern{segments: p.segments, foldersOnly: p.foldersOnly}
	name := entry.Name()
	for _, i := range p.at {
		segment := p.segments[i]
		matches, _ := path.Match(segment, name) // parsePattern has checked it
		if !matches || hidden(name, entry.IsFolder) && segment[0] != name[0] {
			continue
		}
		if i == len(p.segments)-1 && (entry.IsFolder || !p.foldersOnly) {
			isMatch = true
		}
		if segment == anyFolders {
			rest.reach(i)
		} else {
			rest.reach(i + 1)
		}
	}
	return rest, isMatch
}

// start returns what every name that the pattern can match next begins with.
func (p pattern) start() string {
	if len(p.at) != 1 {
		return ""
	}
	segment := p.segments[p.at[0]]
	if end := strings.IndexAny(segment, wildcards+`\`); end >= 0 {
		return segment[:end]
	}
	return segment
}
