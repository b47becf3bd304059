package schema

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	// File systems allow 255 bytes, and a name needs room for an extension. A longer one is cut further,
	// to leave room for the number that keeps it distinct too.
	longestName = 240
	cutName     = 200
)

// Names turns arbitrary strings into distinct file names.
type Names struct {
	List  []string
	Index map[string]int
}

// Add appends the file name for text.
func (n *Names) Add(text string) {
	name := escape(text)
	cut := len(name) > longestName
	if cut {
		end := cutName
		for !utf8.RuneStart(name[end]) {
			end--
		}
		name = name[:end]
	}
	if _, taken := n.Index[name]; taken || cut || name == "" {
		name += "~" + strconv.Itoa(len(n.List))
	}
	if n.Index == nil {
		n.Index = map[string]int{}
	}
	n.Index[name] = len(n.List)
	n.List = append(n.List, name)
}

// escape writes as %XX what a path or a command line cannot hold, and the ~ that Add puts before a number.
// It stops once the name is too long to keep.
func escape(text string) string {
	var name []byte
	for i := 0; i < len(text) && len(name) <= longestName; {
		r, size := utf8.DecodeRuneInString(text[i:])
		invalid := r == utf8.RuneError && size == 1
		control := r < ' ' || r == 0x7F
		reserved := r == '/' || r == '%' || r == '~'
		hiddenOrFlag := i == 0 && (r == '.' || r == '-')
		if invalid || control || reserved || hiddenOrFlag {
			name = fmt.Appendf(name, "%%%02X", text[i])
		} else {
			name = append(name, text[i:i+size]...)
		}
		i += size
	}
	return string(name)
}

// Nearest returns the name that is fewest edits from a mistyped one, or "" if there are none.
func Nearest(typed string, names []string) (nearest string) {
	typed = typed[:min(len(typed), longestName)]
	fewest := -1
	for _, name := range names {
		if edits := levenshtein.ComputeDistance(typed, name); fewest < 0 || edits < fewest {
			nearest = name
			fewest = edits
		}
	}
	return nearest
}
