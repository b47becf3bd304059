package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// otherToolsCommands maps the commands of other Parquet tools to the pqfs command that does the same.
var otherToolsCommands = map[string]string{
	"schema":   "pqfs cat FILE schema.txt",
	"head":     "pqfs cat FILE rows/head.txt",
	"show":     "pqfs cat FILE rows/head.txt",
	"tail":     "pqfs cat FILE rows/tail.csv",
	"meta":     "pqfs cat FILE metadata.json",
	"metadata": "pqfs cat FILE metadata.json",
	"footer":   "pqfs cat FILE metadata.json",
	"summary":  "pqfs cat FILE reports/summary.txt",
	"count":    "pqfs cat FILE reports/summary.txt",
	"rowcount": "pqfs cat FILE reports/summary.txt",
	"stats":    "pqfs cat FILE reports/profile.txt",
	"profile":  "pqfs cat FILE reports/profile.txt",
	"describe": "pqfs cat FILE reports/profile.txt",
	"size":     "pqfs cat FILE reports/columns.txt",
	"columns":  "pqfs cat FILE reports/columns.txt",
	"layout":   "pqfs cat FILE reports/layout.txt",
	"pages":    "pqfs cat FILE reports/pages.csv",
	"findings": "pqfs cat FILE reports/findings.txt",
	"lint":     "pqfs cat FILE reports/findings.txt",
	"tune":     "pqfs cat FILE reports/tuning.txt",
	"csv":      "pqfs cat FILE rows/all.csv",
	"export":   "pqfs cat FILE rows/all.csv",
	"json":     "pqfs cat FILE rows/all.jsonl",
	"dump":     "pqfs cat FILE rows/all.jsonl",
	"select":   "pqfs cat FILE select/a,b,c/rows/all.csv",
	"where":    "pqfs cat FILE 'where/a>1/rows.csv'",
	"filter":   "pqfs cat FILE 'where/a>1/rows.csv'",
	"salvage":  "pqfs cat --salvage FILE salvage.txt",
	"search":   "pqfs grep --rows VALUE FILE",
	"validate": "pqfs check FILE",
	"verify":   "pqfs check FILE",
	"tree":     "pqfs ls -R FILE",
	"info":     "pqfs FILE",
	"inspect":  "pqfs FILE",
	"version":  "pqfs --version",
}

// unknownCommand says what to type instead.
func unknownCommand(root *cobra.Command, args []string) error {
	if command, known := otherToolsCommands[args[0]]; known {
		if len(args) == 2 {
			command = strings.Replace(command, "FILE", pastedSource(args[1], "URL"), 1)
		}
		return advice{fmt.Errorf("there is no %s command; use: %s", args[0], command)}
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 && args[0] != "" {
		return fmt.Errorf("%q is no command or file. Did you mean this? %s", args[0], strings.Join(near, ", "))
	}
	return fmt.Errorf("%q is no command or file", args[0])
}
