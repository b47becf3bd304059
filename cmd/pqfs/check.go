package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"pqfs/decode/analyze/check"
	"pqfs/decode/analyze/findings"
	"pqfs/decode/text"
	"pqfs/nodes/describe"
	"pqfs/nodes/report"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [--json] [-q] [flags] SOURCE...",
		Short: "Decode everything, and test what the files claim",
		Long: `Check tests checksums, counts, sizes, offsets, bounds, indexes, sort orders, bloom filters and
strings against the data. A directory or prefix stands for all its Parquet files.

It exits with 1 if it finds a fault, and with 3 if it finds none but cannot test a claim, as when
a key is missing. With --fail-on, the findings of the named rules are faults too.`,
		Example: `  pqfs check trips.parquet
  pqfs check --fail-on tiny-row-groups,schema-drift lake/
  pqfs check --json lake/ | jq -r 'select(.status != "ok") | .source'`,
		Args: arguments(1, unlimited),
	}
	s := addSettings(cmd)
	printer := &checkPrinter{}
	cmd.Flags().BoolVar(&printer.asJSON, "json", false, "print a line of JSON for each file")
	cmd.Flags().BoolVarP(&printer.quiet, "quiet", "q", false, "print only what is not ok")
	const failOnHelp = "fail if one of these `rules` fires; \"warning\" stands for any warning"
	failOn := cmd.Flags().StringSlice("fail-on", nil, failOnHelp)
	completeRule := cobra.FixedCompletions(findings.Names(), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("fail-on", completeRule) // it fails only for a mistaken name
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if cmd.Flags().Changed("fail-on") && len(*failOn) == 0 {
			return errors.New("--fail-on needs a rule") // an unset variable must not let every file pass
		}
		return findings.Selection(*failOn).Validate()
	}
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		tree, err := s.open(ctx, args, "")
		if err != nil {
			return err
		}
		progress := startProgress("checked")
		defer progress.stop()
		done := func(c check.Outcome) { progress.above(func() { printer.file(c) }) }
		err = tree.Check(ctx, check.Run{FailOn: *failOn, Progress: progress.add, Done: done})
		if err != nil {
			return err
		}
		faulty, err := tree.CheckDatasets(ctx, *failOn)
		if err != nil {
			return err
		}
		progress.stop()
		for _, c := range faulty {
			printer.dataset(c)
		}
		return printer.finish()
	})
	return cmd
}

// checkPrinter prints each file's outcome. Its first error sticks.
type checkPrinter struct {
	asJSON, quiet bool
	several       bool
	totals        report.CheckTotals
	err           error
}

func (p *checkPrinter) file(c check.Outcome) {
	result := report.NewCheckResult(cmp.Or(c.Report, &check.Report{}))
	result.Source = c.Source
	if c.Err != nil {
		complain(fmt.Errorf("%s: %w", c.Source, c.Err))
		result.Status = "error"
		result.Error = describe.Error(c.Err)
	}
	p.several = c.Files > 1
	p.totals.Add(result)
	p.print(result)
}

// dataset prints the faults of a folder as a whole.
func (p *checkPrinter) dataset(c check.Outcome) {
	result := report.NewCheckResult(c.Report)
	result.Source = c.Source
	result.IsDataset = true
	p.totals.Datasets++
	p.print(result)
}

func (p *checkPrinter) print(result report.CheckResult) {
	switch {
	case p.err != nil, p.quiet && result.Status == "ok":
	case p.asJSON:
		p.err = json.NewEncoder(os.Stdout).Encode(result)
	case result.Error == "":
		_, p.err = fmt.Printf("%s: %s", text.Printable(result.Source), p.shown(result).Text())
	}
}

// shown leaves out what the summary says once, and what -q does not want.
func (p *checkPrinter) shown(r report.CheckResult) report.CheckResult {
	if p.several || p.quiet {
		isNoCRC := func(item report.CheckItem) bool { return item.Kind == check.NoCRC }
		r.Untested = slices.DeleteFunc(slices.Clone(r.Untested), isNoCRC)
	}
	if p.quiet {
		r.Notes = nil
	}
	return r
}

// finish prints the summary, and returns the exit status.
func (p *checkPrinter) finish() error {
	if p.several && !p.asJSON && !p.quiet && p.err == nil {
		_, p.err = os.Stdout.Write(p.totals.Text())
	}
	switch count := p.totals.ByStatus; {
	case p.err != nil:
		return p.err
	case count["fault"] > 0 || count["error"] > 0 || p.totals.Datasets > 0:
		return exit(exitFailed)
	case count["incomplete"] > 0:
		return exit(exitIncomplete)
	}
	return nil
}
