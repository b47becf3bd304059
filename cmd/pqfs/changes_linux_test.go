package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	. "pqfs/decode/pqtest"
)

func TestAWalkSeesOneVersionOrFails(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	sh(t, dir, "cp spark.parquet f.parquet; pqfs mount f.parquet mnt")
	walk := Must(os.OpenRoot(dir + "/mnt/rowgroups")) // as grep -r holds it
	defer walk.Close()                                //nolint:errcheck // only read
	Must(walk.ReadFile("0/metadata.json"))

	sh(t, dir, "chmod 600 f.parquet; sleep 0.5")
	if _, err := walk.ReadFile("1/columns/id/pages/0/values.csv"); err != nil {
		t.Errorf("after chmod: %v", err)
	}

	sh(t, dir, "cp plain.parquet new; mv new f.parquet")
	eventually(t, "the tree followed", func() bool {
		text, _ := os.ReadFile(dir + "/mnt/rowgroups/0/metadata.json")
		return bytes.Contains(text, []byte(`"num_rows": 200,`))
	})
	if text, err := walk.ReadFile("2/metadata.json"); !errors.Is(err, syscall.ESTALE) {
		t.Errorf("the walk went on with %s, %v", text, err)
	}
}

func TestAListingOutlastsChangesToItsFolder(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	Must(0, os.Mkdir(dir+"/lake", 0o700))
	for i := 1000; i < 3000; i++ {
		Must(0, os.Link(dir+"/special.parquet", fmt.Sprintf("%s/lake/%d.parquet", dir, i)))
	}
	sh(t, dir, "pqfs mount lake mnt")
	for _, c := range []struct{ change, shown string }{
		{"rm lake/100?.parquet", "test ! -e mnt/1000.parquet/schema.txt"},
		{"for i in $(seq 100 109); do ln special.parquet lake/0$i.parquet; done", "test -e mnt/0109.parquet"},
	} {
		folder := Must(os.Open(dir + "/mnt"))
		names := Must(folder.Readdirnames(100))
		sh(t, dir, c.change)
		eventually(t, "a new listing followed", func() bool { return sh(t, dir, "ls -I README.txt mnt") == sh(t, dir, "ls lake") })
		names = append(names, Must(folder.Readdirnames(-1))...)
		Must(0, folder.Close())
		seen := map[string]int{}
		for _, name := range names {
			seen[name]++
		}
		for i := 1010; i < 3000; i++ {
			if times := seen[fmt.Sprint(i, ".parquet")]; times != 1 {
				t.Fatalf("after %s, part %d was listed %d times", c.change, i, times)
			}
		}
		sh(t, dir, c.shown)
	}
}

func TestFewDescriptorsAreEnough(t *testing.T) {
	got := sh(t, workDir(t), `mkdir lake; tee $(seq -f lake/%g 100) < special.parquet >/dev/null; ulimit -n 32
		pqfs check lake | tail -n 1; pqfs run lake -- sh -c 'cat */rows/head.csv >/dev/null'`)
	if got != "100 files: 100 ok" {
		t.Error(got)
	}
}

func TestAShortageOfDescriptorsIsNotRemembered(t *testing.T) {
	dir := workDir(t)
	needPrograms(t, "prlimit")
	sh(t, dir, "mkdir lake; cp plain.parquet lake; pqfs mount lake mnt")
	limit := fmt.Sprintf("prlimit --pid %d --nofile=", statsOf(dir+"/mnt").PID)
	const schema = "mnt/plain.parquet/schema.txt"
	got := sh(t, dir, limit+"1: ; cat "+schema+" || true; "+limit+"100: ; head -c 7 "+schema)
	if !strings.HasSuffix(got, "Input/output error\nmessage") {
		t.Error(got)
	}
}
