package main

import (
	"context"
	"errors"
	"io"
	"math"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"pqfs/decode/analyze/search"
	"pqfs/decode/base/fault"
	"pqfs/nodes"
	"pqfs/nodes/report"
)

// grepFlags have grep's names and meanings.
type grepFlags struct {
	search.Options
	patterns, columns           []string
	invert, count, names, quiet bool
	rows                        bool
	most                        int64
	colour                      string
}

func newGrep() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grep [flags] PATTERN SOURCE...",
		Short: "Search the values, without FUSE",
		Long: `Grep prints what grep -rnE --include=values.csv PATTERN rowgroups would print in a mount, as
path:line:text in the file's order, without the header lines. With --rows it prints each matching
record once instead, as JSON with its file and row.

It exits with 0 if something matched, with 1 if nothing did, and with 2 if there was trouble. A
damaged page is reported, and the search goes on.`,
		Example: `  pqfs grep needle trips.parquet
  pqfs grep --rows -x 123456 --column id lake/
  pqfs grep -ic 'error|fatal' logs.parquet`,
	}
	f := addGrepFlags(cmd)
	s := addSettings(cmd)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if f.colour != "auto" && f.colour != "always" && f.colour != "never" {
			return errors.New("--color takes auto, always or never")
		}
		if f.patterns != nil {
			return arguments(1, unlimited)(cmd, args)
		}
		return arguments(2, unlimited)(cmd, args)
	}
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		if f.patterns == nil {
			f.patterns = args[:1]
			args = args[1:]
		}
		return f.run(ctx, s, args)
	})
	return cmd
}

func addGrepFlags(cmd *cobra.Command) *grepFlags {
	f := &grepFlags{}
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.patterns, "regexp", "e", nil, "a `PATTERN`; may be repeated")
	flags.BoolVarP(&f.Fixed, "fixed-strings", "F", false, "patterns are plain text")
	flags.BoolVarP(&f.IgnoreCase, "ignore-case", "i", false, "ignore case")
	flags.BoolVarP(&f.Words, "word-regexp", "w", false, "match only whole words")
	flags.BoolVarP(&f.Lines, "line-regexp", "x", false, "match only whole lines")
	flags.BoolVarP(&f.invert, "invert-match", "v", false, "select lines, or with --rows records, without a match")
	flags.BoolVarP(&f.count, "count", "c", false, "print a count for each page, or with --rows for each file")
	flags.BoolVarP(&f.names, "files-with-matches", "l", false, "print only the pages, or with --rows the files")
	flags.Int64VarP(&f.most, "max-count", "m", -1, "stop after `N` lines of a page, or with --rows N records of a file")
	flags.Lookup("max-count").DefValue = "0" // so that the help shows no default
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print nothing, and stop at the first match")
	flags.StringArrayVar(&f.columns, "column", nil, "search only the column or group of this `NAME`; may be repeated")
	flags.BoolVar(&f.rows, "rows", false, "print each matching record once, as JSON")
	flags.StringVar(&f.colour, "color", "auto", "`WHEN` to colour: auto, always or never")
	flags.Lookup("color").NoOptDefVal = "auto"
	// These are always on, and fingers type them.
	for short, long := range map[string]string{"E": "extended-regexp", "r": "recursive", "n": "line-number"} {
		flags.BoolP(long, short, false, "")
		flags.Lookup(long).Hidden = true
	}
	return f
}

func (f *grepFlags) search(pattern *search.Pattern) *nodes.Grep {
	g := &nodes.Grep{Columns: f.columns, Rows: f.rows}
	g.Settings = search.Settings{Pattern: pattern, Invert: f.invert, MostLines: f.most}
	if f.most < 0 {
		g.MostLines = math.MaxInt64
	}
	switch {
	case f.names || f.quiet:
		g.Shows = report.ShowNames
		g.MostLines = min(g.MostLines, 1)
	case f.count:
		g.Shows = report.ShowCounts
		g.EveryPage = true
	}
	g.Terminal = term.IsTerminal(int(os.Stdout.Fd()))
	wantsColour := g.Terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	g.Colour = f.colour == "always" || f.colour == "auto" && wantsColour
	return g
}

func (f *grepFlags) run(ctx context.Context, s *settings, sources []string) error {
	progress := startProgress("written")
	defer progress.stop()
	troubled := false
	trouble := func(err error) {
		troubled = true
		progress.above(func() { complain(err) })
	}
	matched, err := f.grep(ctx, s, sources, progress, trouble)
	if errors.Is(err, errFound) {
		return nil
	}
	if err != nil {
		trouble(err)
	}
	switch {
	case troubled:
		return exit(exitTrouble)
	case !matched:
		return exit(exitNoMatch)
	}
	return nil
}

func (f *grepFlags) grep(
	ctx context.Context, s *settings, sources []string, progress *progress, trouble func(error),
) (matched bool, err error) {
	defer fault.Recover(&err) // here, or a bug's status would say that nothing matched
	pattern, err := search.Compile(f.patterns, f.Options)
	if err != nil || f.most == 0 {
		return false, err
	}
	tree, err := s.open(ctx, sources, "")
	if err != nil {
		return false, err
	}
	g := f.search(pattern)
	g.Trouble = trouble
	widenPipe(os.Stdout)
	var out io.Writer = &output{progress: progress, terminal: g.Terminal}
	if f.quiet {
		out = firstMatch{}
	}
	return tree.Grep(ctx, g, out)
}

var errFound = errors.New("something matched")

// firstMatch ends a search as soon as it has output.
type firstMatch struct{}

func (firstMatch) Write(data []byte) (int, error) {
	if len(data) > 0 {
		return 0, errFound
	}
	return 0, nil
}
