package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"pqfs/decode/text"
	"pqfs/nodes/vfs"
)

const lsHelp = `Ls lists the folder at PATH, or the tree's root. Some names are unlisted: they open by name, and
grep -r and find never meet them. -a adds them, except for those that you make up, such as a filter.

A file's tree has these names, and "pqfs cat FILE README.txt" has those further down:

  metadata.json       the footer; footer.bin has its bytes
  schema.txt          the schema; also schema.json and arrow_schema.txt
  keyvalue/           a file for each of the footer's key-values
  rowgroups/N/        each chunk and page, with its metadata and values
  columns/NAME/       a whole column's values and profile
  rows/               head.txt, all.csv, or a range like 100-199.jsonl
  where/EXPR/         the rows that pass a filter, and what is skipped
  select/A,B/         rows/ and where/, with only these columns
  reports/            summary.txt layout.txt columns.txt skipping.txt
                      findings.txt findings.json profile.txt check.txt
                      check.json tuning.txt tuning.json chunks.csv
                      pages.csv bytes.csv, and map.html for a browser
  .pqfs/              errors.txt says why a read failed; stats.json

With --salvage or --like, the root also has these:

  salvage.txt         what was recovered, lost and inferred
  salvaged.parquet    a sound file of the whole row groups; unlisted
  pages/K/            the pages whose column is unknown
  files/N/            the whole files that stand among other bytes

A dataset has a folder for each of its files. Its unlisted files.csv, reports/, rows/, where/ and
select/ answer for all of them together.`

// lister is one run of pqfs ls.
type lister struct {
	*browser
	all, long, recursive bool
	terminal             bool
	out                  *bufio.Writer
	status               error
}

func newLs() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ls [-alR] [flags] SOURCE [PATH]",
		Short: "List a folder of the tree, without FUSE",
		Long:  lsHelp,
		Example: `  pqfs ls trips.parquet
  pqfs ls -a trips.parquet rowgroups/0/columns/fare/pages/3
  pqfs ls -R lake/`,
		Args: arguments(1, 2),
	}
	s := addSettings(cmd)
	l := &lister{}
	cmd.ValidArgsFunction = s.completePath
	cmd.Flags().BoolVarP(&l.all, "all", "a", false, "add the unlisted names")
	cmd.Flags().BoolVarP(&l.long, "long", "l", false, "show sizes, which takes making each file")
	cmd.Flags().BoolVarP(&l.recursive, "recursive", "R", false, "list everything below, a path a line")
	cmd.RunE = action(func(ctx context.Context, args []string) (err error) {
		l.browser, err = s.browse(ctx, args[0])
		if err != nil {
			return err
		}
		typed := ""
		if len(args) > 1 {
			typed = args[1]
		}
		return l.run(ctx, typed)
	})
	return cmd
}

func (l *lister) run(ctx context.Context, typed string) error {
	node, err := l.find(ctx, typed)
	if err != nil {
		return err
	}
	l.out = bufio.NewWriter(os.Stdout)
	l.terminal = term.IsTerminal(int(os.Stdout.Fd()))
	at := path.Join(components(typed)...)
	if dir, isDir := node.(vfs.Dir); isDir {
		l.list(ctx, dir, at)
	} else {
		l.show(ctx, node, at, at)
	}
	if err := l.out.Flush(); err != nil {
		return err
	}
	return l.status
}

func (l *lister) fail(at string, err error) {
	_ = l.out.Flush() // its error is kept for the last flush
	complain(l.about(at, err))
	l.status = exit(exitFailed)
}

func (l *lister) list(ctx context.Context, dir vfs.Dir, at string) {
	for entry, err := range dir.List(ctx, 0) {
		if entry.Unlisted && !l.all {
			continue
		}
		var node vfs.Node
		if err == nil {
			node, err = entryNode(ctx, dir, entry)
		}
		below := path.Join(at, entry.Name)
		switch inner, isDir := node.(vfs.Dir); {
		case err != nil:
			l.fail(at, err)
		case !l.recursive:
			l.show(ctx, node, below, entry.Name)
		case !isDir:
			l.show(ctx, node, below, below)
		default:
			l.show(ctx, node, below, below+"/")
			l.list(ctx, inner, below)
		}
	}
	if snapshot, ok := dir.(vfs.Snapshot); ok {
		snapshot.Retire()
	}
}

func (l *lister) modeAndSize(ctx context.Context, node vfs.Node, at string) string {
	file, isFile := node.(*vfs.File)
	if !isFile {
		return fmt.Sprintf("dr-xr-xr-x %12d", 0)
	}
	size, err := file.Size(ctx)
	if err != nil {
		l.fail(at, err)
		size = vfs.FailedSize
	}
	return fmt.Sprintf("-r--r--r-- %12d", size)
}

func (l *lister) show(ctx context.Context, node vfs.Node, at, name string) {
	if l.terminal {
		name = text.Printable(name)
	}
	if l.long {
		name = l.modeAndSize(ctx, node, at) + " " + name
	}
	_, _ = l.out.WriteString(name + "\n") // its error is kept for the last flush
}
