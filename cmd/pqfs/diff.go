package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"pqfs/decode/base/fault"
	"pqfs/nodes"
	"pqfs/nodes/report"
)

func newDiff() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [--data] [--json] [flags] A B",
		Short: "Say why two files or datasets differ in size, or which records differ",
		Long: `Diff says in one screen how B differs from A: the schema, the writer, and the size of each column,
largest change first, with its visible cause. It reads only the footers.

With --data it compares the records instead, whatever their layout: rows by position, and columns by
name. It says how many rows differ, and shows the first few. NaN equals NaN, and null differs from empty.

A folder stands for its files in the order of their paths, and its partition keys are columns.

Exit status: 0 the same; 1 different; 2 trouble.`,
		Example: `  pqfs diff old.parquet new.parquet
  pqfs diff --data old.parquet new.parquet
  pqfs diff --data lake/ compacted/
  pqfs diff --json old.parquet new.parquet | jq '.columns[0]'`,
		Args: arguments(2, 2),
	}
	d := &differ{settings: addSettings(cmd)}
	cmd.Flags().BoolVar(&d.data, "data", false, "compare the records, and not how they are stored")
	cmd.Flags().BoolVar(&d.asJSON, "json", false, "print JSON, with every column")
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		same, err := d.run(ctx, args)
		if err != nil {
			complain(err)
			return exit(exitTrouble)
		}
		if !same {
			return exit(exitDifferent)
		}
		return nil
	})
	return cmd
}

// differ holds the flags of diff.
type differ struct {
	settings     *settings
	data, asJSON bool
}

func (d *differ) run(ctx context.Context, sources []string) (same bool, err error) {
	defer fault.Recover(&err) // here, or a bug's status would say that the files differ
	tree, err := d.settings.open(ctx, sources, "")
	if err != nil {
		return false, err
	}
	compare := d.layout
	if d.data {
		compare = d.records
	}
	out, same, err := compare(ctx, tree)
	if err != nil {
		return false, err
	}
	_, err = os.Stdout.Write(out)
	return same, err
}

func (d *differ) layout(ctx context.Context, tree *nodes.Tree) (out []byte, same bool, err error) {
	diff, err := tree.DiffLayout(ctx)
	if err != nil {
		return nil, false, err
	}
	if !d.asJSON {
		return report.LayoutDiff(diff), diff.Same(), nil
	}
	out, err = report.LayoutDiffJSON(diff)
	return out, diff.Same(), err
}

func (d *differ) records(ctx context.Context, tree *nodes.Tree) (out []byte, same bool, err error) {
	progress := startProgress("compared")
	defer progress.stop()
	diff, err := tree.DiffRecords(ctx, progress.add)
	if err != nil {
		return nil, false, err
	}
	if !d.asJSON {
		return report.RecordDiff(diff), diff.Same(), nil
	}
	out, err = report.RecordDiffJSON(diff)
	return out, diff.Same(), err
}
