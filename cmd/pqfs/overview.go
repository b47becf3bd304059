package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"pqfs/decode/base/fault"
	"pqfs/decode/source"
	"pqfs/decode/text"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

// overview is one run of `pqfs SOURCE`: the starts of a few files of the tree, and what to try next.
type overview struct {
	*browser
	settings *settings
	typed    string
	width    int
	next     []suggestion
	status   error
	writeErr error // the first sticks
}

// suggestion is a command to try.
type suggestion struct{ command, purpose string }

// overviewPatience is how long a part may take whose cost grows with the source.
const overviewPatience = 3 * time.Second

func printOverview(ctx context.Context, s *settings, typed string) error {
	tree, err := s.open(ctx, []string{typed}, "")
	if err != nil {
		return err
	}
	progress := startProgress("")
	root, problems := tree.Root(ctx)
	progress.stop()
	o := &overview{browser: &browser{tree, root}, settings: s, typed: typed, width: screenWidth()}
	switch {
	case len(problems) > 0:
		o.unopened(ctx, problems[0])
	case root.Version().IsFolder:
		o.folder(ctx)
	default:
		o.file(ctx)
	}
	o.suggest()
	if o.writeErr != nil {
		return o.writeErr
	}
	return o.status
}

func screenWidth() int {
	const narrowest = 40
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width >= narrowest {
		return width
	}
	return report.HeadWidth
}

func (o *overview) isRemote() bool { return source.IsRemote(o.tree.Locations()[0]) }

// try suggests a command, by its words before and after the source.
func (o *overview) try(before, after, purpose string) {
	command := strings.TrimSpace("pqfs "+before) + o.settings.pasted() + " " + pastedSource(o.typed, "URL")
	s := suggestion{strings.TrimSpace(command + " " + after), purpose}
	if !slices.Contains(o.next, s) {
		o.next = append(o.next, s)
	}
}

func (o *overview) trySearch() { o.try("grep --rows VALUE", "", "the records that hold a value") }

func (o *overview) fail(err error) {
	complain(err)
	o.status = exit(exitFailed)
}

// print writes a line as it is.
func (o *overview) print(line string) {
	if o.writeErr == nil {
		_, o.writeErr = fmt.Println(line)
	}
}

// section prints a title and, below it, lines that are cut to the screen.
func (o *overview) section(title string, lines ...string) {
	const indent = "  "
	o.print(text.Printable(title))
	for _, line := range lines {
		o.print(strings.TrimRight(cut(indent+text.Printable(line), o.width), " "))
	}
	o.print("")
}

// read returns the lines of a file of the tree.
func (o *overview) read(ctx context.Context, path string) ([]string, error) {
	node, _, err := o.follow(ctx, components(path))
	if err != nil {
		return nil, err
	}
	file, isFile := node.(*vfs.File)
	if !isFile {
		return nil, vfs.ErrNotFound
	}
	var content bytes.Buffer
	if err := file.Stream(ctx, &content); err != nil {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(content.String(), "\n"), "\n"), nil
}

// errSlow means that a part was left out, as it is not worth the wait.
var errSlow = errors.New("it takes too long for an overview")

// readIfQuick is read for a file that takes a pass over the whole source.
func (o *overview) readIfQuick(ctx context.Context, path string) ([]string, error) {
	ctx, cancel := withPatience(ctx, overviewPatience)
	defer cancel()
	lines, err := o.read(ctx, path)
	if err != nil && ctx.Err() != nil {
		return nil, errSlow
	}
	return lines, err
}

// withPatience is WithTimeout, but its error is Canceled: the tree takes any other for a failure of the source.
func withPatience(ctx context.Context, patience time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	time.AfterFunc(patience, cancel)
	return ctx, cancel
}

// failIn reports a part that cannot be read. The others are still shown.
func (o *overview) failIn(path string, err error) {
	o.fail(o.about(path, err))
	if fault.RemedyOf(err) == fault.IgnoreChecksums {
		o.try("--ignore-checksums", "", "this overview, whatever the checksums say")
	}
}

func (o *overview) suggest() {
	if len(o.next) == 0 {
		return
	}
	widest := 0
	for _, s := range o.next {
		widest = max(widest, len(s.command))
	}
	o.print("Try next" + o.precondition())
	for _, s := range o.next {
		o.print(fmt.Sprintf("  %-*s  # %s", widest, s.command, s.purpose))
	}
}

// precondition says what the suggestions need that they cannot spell.
func (o *overview) precondition() string {
	if _, isStream := source.Descriptor(o.typed); isStream {
		return ", with the file on standard input again"
	}
	if hasSecret(o.typed) {
		return ", with the whole URL in the variable URL"
	}
	return ""
}

// firstLines keeps at most so many lines, and says how many it has left out.
func firstLines(lines []string, most int, rest string) []string {
	if len(lines) <= most {
		return lines
	}
	kept := most - 1
	return append(lines[:kept:kept], fmt.Sprintf("... and %s more %s", humanize.Comma(int64(len(lines)-kept)), rest))
}
