package main

import (
	"strings"
	"testing"

	. "pqfs/decode/pqtest"
)

func TestThePathsAdvisedForOtherToolsCommandsExist(t *testing.T) {
	examples := strings.NewReplacer("FILE", "plain.parquet", "a,b,c", "id", "a>1", "id>1")
	for word, command := range otherToolsCommands {
		if !strings.HasPrefix(command, "pqfs cat ") {
			continue
		}
		if output, err := shell(Path(""), examples.Replace(command)).CombinedOutput(); err != nil {
			t.Errorf("%s: %s: %v\n%s", word, command, err, output)
		}
	}
}
