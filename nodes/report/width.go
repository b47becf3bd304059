package report

import (
	"unicode"

	"golang.org/x/text/width"

	"pqfs/decode/text"
)

// ellipsis ends a text that has been cut.
const ellipsis = "..."

// displayWidth is how many of a terminal's cells a text takes.
func displayWidth(s string) (cells int) {
	for _, r := range s {
		cells += runeWidth(r)
	}
	return cells
}

// runeWidth is how many of a terminal's cells a printable character takes.
func runeWidth(r rune) int {
	const firstMark = 0x300 // nothing below it needs looking up
	if r < firstMark {
		return 1
	}
	isJamoTail := r >= 0x1160 && r <= 0x11FF // it joins the Hangul syllable before it
	if isJamoTail || unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// cut ends a text with dots if it takes more than so many of a terminal's cells.
func cut(s string, cells int) string {
	if displayWidth(s) <= cells {
		return s
	}
	return withEllipsis(s, cells)
}

// fitted makes text safe for a terminal, and cuts it to a width. goesOn says that it has been cut before.
func fitted(s string, widest int, goesOn bool) string {
	const mostBytes = 1 << 10 // marks take no cells, so the width alone bounds nothing
	goesOn = goesOn || len(s) > mostBytes
	s = text.Printable(s[:min(len(s), mostBytes)])
	if !goesOn && displayWidth(s) <= widest {
		return s
	}
	return withEllipsis(s, widest)
}

// withEllipsis keeps as much of a text as leaves room for the ellipsis after it.
func withEllipsis(s string, widest int) string {
	used := len(ellipsis)
	for i, r := range s {
		used += runeWidth(r)
		if used > widest {
			return s[:i] + ellipsis
		}
	}
	return s + ellipsis
}
