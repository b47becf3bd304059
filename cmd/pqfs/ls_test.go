package main

import (
	"strings"
	"testing"

	. "pqfs/decode/pqtest"
)

func TestTheHelpOfLsHasTheRootsNamesAndEveryReport(t *testing.T) {
	names := sh(t, Path(""), `pqfs ls -a pyarrow.parquet
		pqfs ls -a pyarrow.parquet reports
		pqfs ls -a --salvage pyarrow.parquet`)
	for name := range strings.FieldsSeq(names) {
		if !strings.Contains(lsHelp, name) {
			t.Errorf("it lacks %s", name)
		}
	}
}
