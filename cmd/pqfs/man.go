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
		root := cmd.Root()
		page := fmt.Sprintf(
			".TH PQFS 1 \"\" \"pqfs %s\"\n.SH NAME\npqfs \\- %s\n.SH DESCRIPTION\n%s\n.SH COMMANDS\n",
			root.Version,
			root.Short,
			roff(root.Long),
		)
		for _, c := range root.Commands() {
			if c.IsAvailableCommand() {
				page += fmt.Sprintf(
					".SS \"pqfs %s\"\n%s.\n%s\n",
					roff(c.Use),
					c.Short,
					roff(c.Long),
				) + verbatim(
					c.Flags().FlagUsagesWrapped(72),
				) + verbatim(
					c.Example,
				)
			}
		}
		_, err := fmt.Print(page + ".SH EXAMPLES\n" + verbatim(root.Example))
		return err
	})
	return cmd
}

var roff = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n\n", "\n.PP\n", "\n.", "\n\\&.").Replace

func verbatim(lines string) string {
	if lines == "" {
		return ""
	}
	return ".PP\n.nf\n" + roff(strings.TrimRight(lines, "\n")) + "\n.fi\n"
}
