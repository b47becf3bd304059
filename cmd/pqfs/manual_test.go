package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "pqfs/decode/pqtest"
)

var transcript = regexp.MustCompile("(?ms)^```console\n.*?^```$")

// Each page's transcripts run in order, in a folder with testdata/ and the files of `make demo`.
func TestTheManualsTranscripts(t *testing.T) {
	needPrograms(t, "jq", "git")
	samples := t.TempDir()
	Must(exec.Command("go", "run", "../../scripts/sample", samples).Output())
	for _, page := range append(Must(filepath.Glob("../../docs/*.md")), "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			dir := workDir(t)
			written := string(Must(os.ReadFile(page)))
			Must(0, os.CopyFS(dir, os.DirFS(samples)))
			actual := transcript.ReplaceAllStringFunc(written, func(block string) string {
				rerun := "```console\n"
				for line := range strings.Lines(block) {
					if command, ok := strings.CutPrefix(line, "$ "); ok {
						output, _ := shell(dir, command).CombinedOutput() // a failure shows in the output
						rerun += line + string(output)
					}
				}
				rerun += "```"
				if rerun != block && !*update {
					t.Errorf("the manual says\n%s\nbut it is\n%s", block, rerun)
				}
				return rerun
			})
			if *update {
				Must(0, os.WriteFile(page, []byte(actual), 0o600))
			}
		})
	}
}
