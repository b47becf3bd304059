package report

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"pqfs/decode/analyze/search"
	"pqfs/decode/text"
)

// GrepShows is what is printed of the selected lines.
type GrepShows uint8

// The choices.
const (
	ShowLines GrepShows = iota
	ShowCounts
	ShowNames
)

// GrepStyle is how a search's output looks.
type GrepStyle struct {
	Shows    GrepShows
	Terminal bool // what a terminal would act on is escaped
	Colour   bool
}

// grep's own colours.
const (
	pathColour   = "\x1b[35m"
	numberColour = "\x1b[32m"
	matchColour  = "\x1b[1;31m"
	noColour     = "\x1b[m"
)

func (s GrepStyle) appendText(dst, piece []byte) []byte {
	if s.Terminal {
		return append(dst, text.Printable(string(piece))...)
	}
	return append(dst, piece...)
}

func (s GrepStyle) appendIn(dst []byte, colour string, piece []byte) []byte {
	if !s.Colour {
		return s.appendText(dst, piece)
	}
	return append(s.appendText(append(dst, colour...), piece), noColour...)
}

// AppendCount adds a file's line for -c or -l.
func (s GrepStyle) AppendCount(dst []byte, name string, count int64) []byte {
	if s.Shows == ShowLines || s.Shows == ShowNames && count == 0 {
		return dst
	}
	dst = s.appendIn(dst, pathColour, []byte(name))
	if s.Shows == ShowCounts {
		dst = text.AppendInt(append(dst, ':'), count)
	}
	return append(dst, '\n')
}

// GrepLines is a search.Sink that writes what grep -rn would.
type GrepLines struct {
	GrepStyle
	Pattern *search.Pattern
	Folder  string // of the file, in the tree
	Out     []byte
	Limit   int // of Out, at which it is full

	Matched bool
	Damage  []error

	page      search.Place // of the last line
	prefix    []byte
	firstLine int64
}

func (g *GrepLines) pathOf(at search.Place) string {
	page := "rowgroups/" + strconv.Itoa(at.Group) + "/columns/" + at.Column.Label() + "/pages/" + strconv.Itoa(at.Page)
	return path.Join(g.Folder, page, "values.csv")
}

// Line adds path:line:text.
func (g *GrepLines) Line(_ context.Context, hit *search.Hit) error {
	g.Matched = true
	if g.Shows != ShowLines {
		return nil
	}
	if hit.Place != g.page {
		g.page = hit.Place
		g.prefix = append(g.appendIn(g.prefix[:0], pathColour, []byte(g.pathOf(hit.Place))), ':')
		g.firstLine = 2 + int64(strings.Count(hit.Column.DottedPath(), "\n")) // after the header
	}
	var digits [32]byte
	g.Out = append(g.Out, g.prefix...)
	g.Out = append(g.appendIn(g.Out, numberColour, text.AppendInt(digits[:0], g.firstLine+hit.Line())), ':')
	shown := 0
	if g.Colour {
		for _, span := range g.Pattern.Spans(hit.Text) {
			g.Out = g.appendText(g.Out, hit.Text[shown:span[0]])
			g.Out = g.appendIn(g.Out, matchColour, hit.Text[span[0]:span[1]])
			shown = span[1]
		}
	}
	g.Out = append(g.appendText(g.Out, hit.Text[shown:]), '\n')
	return nil
}

// PageDone adds the page's line for -c or -l.
func (g *GrepLines) PageDone(at search.Place, lines int64) {
	if g.Shows != ShowLines {
		g.Out = g.AppendCount(g.Out, g.pathOf(at), lines)
	}
}

// Damaged keeps the error.
func (g *GrepLines) Damaged(err error) { g.Damage = append(g.Damage, err) }

// Full reports whether Out has reached its limit.
func (g *GrepLines) Full() bool { return len(g.Out) >= g.Limit }

func appendRecordStart(dst []byte, file string, row int64) []byte {
	dst = text.AppendJSONBytes(append(dst, `{"file":`...), []byte(file))
	return append(text.AppendInt(append(dst, `,"row":`...), row), `,"record":`...)
}

// AppendRecord adds a line of --rows. The record is a line of JSON.
func (s GrepStyle) AppendRecord(dst []byte, file string, row int64, record []byte) []byte {
	start := len(dst)
	dst = append(appendRecordStart(dst, file, row), record[:len(record)-1]...)
	if s.Terminal {
		dst = append(dst[:start], printableJSON(dst[start:])...)
	}
	return append(dst, "}\n"...)
}

// WriteRecord is AppendRecord for a record that is too long to hold.
func (s GrepStyle) WriteRecord(w io.Writer, file string, row int64, write func(io.Writer) error) error {
	inner := &recordWriter{w: w, terminal: s.Terminal}
	if _, err := inner.Write(appendRecordStart(nil, file, row)); err != nil {
		return err
	}
	if err := write(inner); err != nil {
		return err
	}
	_, err := io.WriteString(w, "}\n")
	return err
}

// recordWriter drops a record's line feed. Long values are never cut within a character.
type recordWriter struct {
	w        io.Writer
	terminal bool
}

func (r *recordWriter) Write(piece []byte) (int, error) {
	out := bytes.TrimSuffix(piece, []byte{'\n'})
	if r.terminal {
		out = printableJSON(out)
	}
	_, err := r.w.Write(out)
	return len(piece), err
}

// printableJSON escapes what JSON allows and a terminal would act on. All such characters fit \uXXXX.
func printableJSON(json []byte) (out []byte) {
	for _, r := range string(json) {
		if spelt := string(r); text.Printable(spelt) == spelt {
			out = append(out, spelt...)
		} else {
			out = fmt.Appendf(out, `\u%04x`, r)
		}
	}
	return out
}
