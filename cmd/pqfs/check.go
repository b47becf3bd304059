package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"pqfs/decode/check"
	"pqfs/decode/text"
	"pqfs/nodes"
	"pqfs/nodes/report"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [--json] [flags] SOURCE...",
		Short: "Decode everything, and test what the files claim",
		Long: `Check tests checksums, counts, sizes, offsets, bounds, indexes, sort orders, bloom filters and
strings against the data. A directory or prefix stands for all its Parquet files.

It exits with 1 if it finds a fault, and with 3 if it finds none but cannot test a claim, as when
a key is missing.`,
		Example: `  pqfs check trips.parquet
  pqfs check --json lake/ | jq -r 'select(.status != "ok") | .source'`,
		Args: arguments(1, -1),
	}
	s := addSettings(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print a line of JSON for each file")
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		tree, err := s.open(ctx, args, "")
		if err != nil {
			return err
		}
		progress := startProgress("checked")
		defer progress.stop()
		statuses := map[string]bool{}
		var printErr error
		err = tree.Check(ctx, progress.add, func(c nodes.Checked) {
			progress.above(func() {
				status, err := printChecked(c, *asJSON)
				statuses[status], printErr = true, err
			})
		})
		switch {
		case err != nil || printErr != nil:
			return errors.Join(err, printErr)
		case statuses["fault"] || statuses["error"]:
			return exit(exitFailed)
		case statuses["incomplete"]:
			return exit(exitIncomplete)
		}
		return nil
	})
	return cmd
}

func printChecked(c nodes.Checked, asJSON bool) (status string, err error) {
	result := report.CheckResult{Source: c.Source, Status: "error", Report: check.New()}
	if c.Err != nil {
		complain(fmt.Errorf("%s: %w", c.Source, c.Err))
		result.Error = c.Err.Error()
	} else {
		result.Status, result.Report = c.Report.Status(), c.Report
	}
	if asJSON {
		err = json.NewEncoder(os.Stdout).Encode(result)
	} else if c.Err == nil {
		_, err = fmt.Printf("%s: %s", text.Printable(c.Source), report.Check(c.Report))
	}
	return result.Status, err
}
