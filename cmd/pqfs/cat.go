package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"pqfs/nodes/vfs"
)

func newCat() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cat [flags] SOURCE PATH...",
		Short: "Print files of the tree, without FUSE",
		Long: `Cat prints the file at each PATH of the source's tree, listed or not. It writes the text as it is
made, where a mount must first make it once to learn its size. "pqfs ls --help" outlines the paths.`,
		Example: `  pqfs cat trips.parquet schema.txt rows/head.csv
  pqfs cat trips.parquet rowgroups/0/columns/fare/pages/3/metadata.json
  pqfs cat trips.parquet "where/fare>50/rows.jsonl"
  pqfs cat trips.parquet reports/map.html > map.html
  pqfs cat --like good.parquet cut.parquet salvaged.parquet > fixed.parquet`,
		Args: arguments(2, unlimited),
	}
	s := addSettings(cmd)
	cmd.ValidArgsFunction = s.completePath
	cmd.RunE = action(func(ctx context.Context, args []string) (status error) {
		progress := startProgress("written")
		defer progress.stop()
		b, err := s.browse(ctx, args[0])
		if err != nil {
			return err
		}
		widenPipe(os.Stdout)
		out := &output{progress: progress, terminal: term.IsTerminal(int(os.Stdout.Fd()))}
		for _, path := range args[1:] {
			if err := b.cat(ctx, path, out); err != nil {
				progress.above(func() { complain(err) })
				b.tree.Failed(path, err)
				status = exit(exitFailed)
			}
		}
		return status
	})
	return cmd
}

func (b *browser) cat(ctx context.Context, path string, out *output) error {
	node, err := b.find(ctx, path)
	if err != nil {
		return err
	}
	file, isFile := node.(*vfs.File)
	if !isFile {
		return b.about(path, errors.New("it is a folder; `pqfs ls` lists it"))
	}
	if err := file.Stream(ctx, out); err != nil {
		return b.about(path, err)
	}
	return nil
}

// output is standard output, with progress until something shows on the screen.
type output struct {
	progress *progress
	terminal bool
}

func (o *output) Write(data []byte) (int, error) {
	o.progress.add(int64(len(data)))
	if o.terminal {
		o.progress.stop()
	}
	o.progress.waiting.Store(true)
	defer o.progress.waiting.Store(false)
	return os.Stdout.Write(data)
}
