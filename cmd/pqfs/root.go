package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"pqfs/decode/source"
)

const rootHelp = `pqfs shows a Parquet file as a tree of text files: row groups, columns, pages, metadata, values
and reports. Files are made when they are read, so only the pages touched are decompressed.
"pqfs FILE" prints an overview, "pqfs ls --help" outlines the tree, and "pqfs man" prints all
of this help as a man page.

A SOURCE is a file, a directory, a quoted glob, an s3://, gs://, az://, abfss:// or http(s):// URL,
or - for standard input. A directory is a dataset, or a Delta Lake or Iceberg table if it has
such a log. Only mount and run need FUSE.

Exit status: 0 done; 1 failed, or check found a fault; 2 wrong usage; 3 check found no fault but
could not test everything. grep and diff exit as their namesakes do: 1 for no match or for a
difference, and 2 for trouble.`

const rootExamples = `  pqfs FILE                                  what is in it, and what is wrong with it
  pqfs cat FILE schema.txt rows/head.txt     its schema, and its first rows
  pqfs grep --rows VALUE FILE                the records that hold a value
  pqfs cat FILE 'where/fare>50/rows.csv'     the records that pass a filter
  pqfs cat FILE select/a,b,c/rows/all.csv    only the columns a, b and c, as CSV
  pqfs cat FILE reports/columns.txt          why it is big
  pqfs cat FILE reports/tuning.txt           which settings would make it smaller
  pqfs cat FILE reports/map.html > map.html  where its bytes go, as a page for a browser
  pqfs diff A B                              why two files differ in size or schema
  pqfs diff --data A B                       whether their records differ
  pqfs check FILE                            whether it is damaged
  pqfs run FILE                              a shell in the tree, for ls, grep and diff

  pqfs cat --like GOOD CUT salvaged.parquet > fixed.parquet
                                             a sound file from a cut one, with GOOD's schema`

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:                        "pqfs [flags] SOURCE",
		Short:                      "Browse, grep and diff the insides of Parquet files",
		Long:                       rootHelp,
		Example:                    rootExamples,
		Version:                    buildVersion(),
		Args:                       oneSource,
		SuggestionsMinimumDistance: 2,
		SilenceErrors:              true,
		SilenceUsage:               true,
	}
	root.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault) // files, besides commands
	s := addSettings(root)
	root.RunE = action(func(ctx context.Context, args []string) error {
		if len(args) == 0 {
			return root.Help()
		}
		return printOverview(ctx, s, args[0])
	})
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// In `pqfs head -n 5 FILE`, the flag is not what is wrong.
		if before := cmd.Flags().Args(); cmd == root && len(before) > 0 && !isSource(before[0]) {
			return unknownCommand(root, before[:1])
		}
		return err
	})
	root.AddCommand(
		newMount(),
		newUnmount(),
		newRun(),
		newLs(),
		newCat(),
		newGrep(),
		newDiff(),
		newCheck(),
		newServe(),
		newMan(),
	)
	return root
}

// oneSource checks the arguments of a line that has no command.
func oneSource(root *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case !isSource(args[0]), len(args) > 1 && otherToolsCommands[args[0]] != "":
		return unknownCommand(root, args)
	case len(args) > 1:
		return fmt.Errorf("an overview takes one source; `pqfs cat %s PATH` prints a file of its tree, "+
			"and `pqfs diff A B` compares two", pastedSource(args[0], "URL"))
	}
	return nil
}

// isSource tells a source from a mistyped command, which is a bare word that names no file.
func isSource(typed string) bool {
	_, err := os.Lstat(typed)
	return err == nil || typed == source.StandardInput || strings.ContainsAny(typed, "./:")
}
