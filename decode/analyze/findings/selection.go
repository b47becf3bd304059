package findings

import (
	"fmt"
	"slices"
	"strings"
)

// Selection is the names of some rules. Warning among them stands for every finding of that severity.
type Selection []string

// Names lists what a Selection may hold.
func Names() []string {
	names := []string{Warning}
	for _, r := range rules {
		names = append(names, r.name)
	}
	for _, r := range datasetRules {
		names = append(names, r.name)
	}
	return names
}

// Validate refuses a name that nothing could match, which would let every file pass.
func (s Selection) Validate() error {
	for _, name := range s {
		if !slices.Contains(Names(), name) {
			return fmt.Errorf("there is no rule %q; choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	return nil
}

// Has reports whether a finding is among those selected.
func (s Selection) Has(f Finding) bool {
	return slices.Contains(s, f.Rule) || slices.Contains(s, f.Severity)
}

// HasDatasetRule reports whether a finding on how files go together may be among those selected.
func (s Selection) HasDatasetRule() bool {
	for _, r := range datasetRules {
		if s.Has(Finding{Rule: r.name, Severity: Warning}) {
			return true
		}
	}
	return false
}
