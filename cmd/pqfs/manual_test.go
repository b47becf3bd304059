package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pqfs/decode/format/meta"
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

// probe points at the map, zooms in, and writes what it sees into the page's title.
const probe = `<script>
const map = document.getElementById("map"), box = map.getBoundingClientRect();
const at = {clientX: box.left + box.width / 2, clientY: box.top + 30};
map.dispatchEvent(new MouseEvent("mousemove", at));
map.dispatchEvent(new MouseEvent("click", at));
const painted = map.getContext("2d").getImageData(5, 5, 1, 1).data[3];
const shown = document.getElementById("tip").textContent.split("\n")[0];
document.title = [shown, trail.children.length, painted, document.images.length, window.injected].join("|");
</script>`

func TestTheMapInABrowser(t *testing.T) {
	needPrograms(t, "chromium")
	const name = `<img src=x onerror="injected=1">`
	leaves := []Struct{Leaf(name, meta.Required, meta.Int32)}
	sound := Build(500, 1, leaves, []Page{DataPage(500, meta.Plain, make([]byte, 2000))})
	data := Edit(sound, func(e *Editor) { e.Footer[6] = "</script><script>injected=1</script>" })
	dir := t.TempDir()
	page := Must(exec.Command("pqfs", "cat", Write(t, data), "reports/map.html").Output())
	Must(0, os.WriteFile(dir+"/map.html", append(page, probe...), 0o600))
	flags := strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --dump-dom`)
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	flags = append(
		flags,
		"--host-resolver-rules=MAP * ~NOTFOUND",
		"--user-data-dir="+dir+"/profile",
		"file://"+dir+"/map.html",
	)
	title := regexp.MustCompile("<title>(.*)</title>").FindSubmatch(Must(exec.Command("chromium", flags...).Output()))
	if want := `rowgroups/0/columns/&lt;img src=x onerror="injected=1"&gt;/pages/0/|2|255|0|`; title == nil ||
		string(title[1]) != want {
		t.Errorf("got %q, want %s", title, want)
	}
}
