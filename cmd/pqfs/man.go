package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// newMan writes the man page from the command definitions. cobra's own generator would link a
// Markdown and a YAML library into every start, and writes a page for each command.
func newMan() *cobra.Command {
	cmd := &cobra.Command{Use: "man", Short: "Print the man page", Hidden: true, Args: cobra.NoArgs}
	cmd.RunE = action(func(context.Context, []string) error {
		_, err := fmt.Print(manPage(cmd.Root()))
		return err
	})
	return cmd
}

func manPage(root *cobra.Command) string {
	const flagsWidth = 72 // with man's indent, that fills a terminal of 80 columns
	page := fmt.Sprintf(".TH PQFS 1 \"\" \"pqfs %s\"\n", root.Version)
	page += ".SH NAME\npqfs \\- " + root.Short + "\n"
	page += ".SH SYNOPSIS\n" + verbatim(root.Use+"\npqfs COMMAND [flags] ARGUMENT...")
	page += ".SH DESCRIPTION\n" + paragraphs(root.Long)
	root.InitDefaultHelpFlag() // cobra adds these two only to the command that it runs
	root.InitDefaultVersionFlag()
	page += verbatim(root.Flags().FlagUsagesWrapped(flagsWidth))
	page += ".SH COMMANDS\n"
	for _, c := range root.Commands() {
		if !c.IsAvailableCommand() {
			continue
		}
		page += fmt.Sprintf(".SS \"pqfs %s\"\n%s.\n", roff(c.Use), roff(c.Short))
		page += paragraphs(c.Long)
		page += verbatim(c.Flags().FlagUsagesWrapped(flagsWidth))
		page += verbatim(c.Example)
	}
	return page + ".SH EXAMPLES\n" + verbatim(root.Example)
}

// paragraphs has man fill a help's prose, and leave its tables, which are indented, as they are.
func paragraphs(help string) (page string) {
	for paragraph := range strings.SplitSeq(strings.TrimSpace(help), "\n\n") {
		if strings.HasPrefix(paragraph, " ") {
			page += verbatim(paragraph)
		} else {
			page += ".PP\n" + roff(paragraph) + "\n"
		}
	}
	return page
}

// roff escapes plain text for a man page.
var roff = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n\n", "\n.PP\n", "\n.", "\n\\&.").Replace

func verbatim(lines string) string {
	if lines == "" {
		return ""
	}
	return ".PP\n.nf\n" + roff(strings.TrimRight(lines, "\n")) + "\n.fi\n"
}
