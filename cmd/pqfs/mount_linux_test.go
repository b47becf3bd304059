package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
	"pqfs/nodes"
	"pqfs/nodes/vfs"
)

// eventually waits far longer than the manual promises, as it must not time anything.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

func statsOf(point string) (stats nodes.Stats) {
	Must(0, json.Unmarshal(Must(os.ReadFile(point+"/.pqfs/stats.json")), &stats))
	return stats
}

func ended(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err != nil || bytes.Contains(status, []byte("zombie"))
}

// streamed is what pqfs cat prints, without a process for each file.
func streamed(t *testing.T, node vfs.Node, path string) []byte {
	for name := range strings.SplitSeq(path, "/") {
		node = Must(node.(vfs.Dir).Lookup(t.Context(), name))
	}
	var out bytes.Buffer
	Must(0, node.(*vfs.File).Stream(t.Context(), &out))
	return out.Bytes()
}

func TestOrdinaryToolsSeeTheSameBytesOnAColdMount(t *testing.T) {
	dir := workDir(t)
	needPrograms(t, "rsync", "git")
	tree := Must(nodes.New(t.Context(), []string{dir + "/spark.parquet"}, nodes.Options{CacheSize: 64 << 20}))
	root, _ := tree.Root(t.Context())
	for path := range strings.FieldsSeq(sh(t, dir, "pqfs ls -R spark.parquet")) {
		if strings.HasSuffix(path, "/") {
			Must(0, os.MkdirAll(dir+"/want/"+path, 0o700))
		} else if strings.HasPrefix(path, "rowgroups/1/") || strings.HasPrefix(path, "reports/") {
			Must(0, os.WriteFile(dir+"/want/"+path, streamed(t, root, path), 0o600))
		}
	}
	for _, copy := range []string{"cp -r $PWD $OUT", "mkdir $OUT; tar -cS . | tar -xC $OUT", "rsync -r . $OUT"} {
		sh(t, dir, `OUT=$PWD/got pqfs run spark.parquet -- sh -c '`+copy+`'; chmod -R u+w got
			diff -r got/rowgroups/1 want/rowgroups/1; diff -r got/reports want/reports; rm -r got`)
	}
	sh(t, dir, "pqfs mount spark.parquet mnt; git diff --no-index --exit-code mnt/rowgroups/1 want/rowgroups/1")

	want := sh(t, dir, "pqfs cat spark.parquet rows/all.csv") + "\n"
	file := Must(os.Open(dir + "/mnt/rows/all.csv"))
	mapped := Must(syscall.Mmap(int(file.Fd()), 0, len(want), syscall.PROT_READ, syscall.MAP_SHARED))
	if string(mapped) != want {
		t.Error("the mapped bytes differ")
	}
	Must(0, errors.Join(syscall.Munmap(mapped), file.Close()))
}

func TestDuckDBLoadsTheTables(t *testing.T) {
	dir := workDir(t)
	needPrograms(t, "duckdb")
	got := sh(t, dir, `pqfs run indexed.parquet -- duckdb -csv -noheader -c "set autoinstall_known_extensions=false;
		select count(*) from 'reports/chunks.csv';
		select sum(num_values) from 'reports/pages.csv' where \"column\" = 'id' and page >= 0;
		select sum(length) from 'reports/bytes.csv'; select sum(id) from read_csv('columns/id/values.csv')"`)
	if want := fmt.Sprintf("48\n600\n%d\n179700", len(Read("indexed.parquet"))); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWalkDecompressesEachPageOnce(t *testing.T) {
	dir := workDir(t)
	Must(0, os.WriteFile(dir+"/large.parquet", numbered(0), 0o600))
	for _, walk := range []string{
		"grep -r needle rowgroups",
		"cat rowgroups/*/columns/*/pages/*/values.csv",
		"tar -cf - rowgroups | cat",
	} {
		got := sh(t, dir, `pqfs run large.parquet -- sh -c '`+walk+` >/dev/null; grep pages_dec .pqfs/stats.json'`)
		if want := fmt.Sprintf(`"pages_decompressed": %d,`, numberedPages); got != want {
			t.Errorf("%s: %s", walk, got)
		}
	}
}

func TestEveryWayToStopLeavesNoProcess(t *testing.T) {
	dir := workDir(t)
	for _, stop := range []string{
		"pqfs unmount mnt",
		"kill -TERM $PID",
		"kill -INT $PID",
		"fusermount3 -uz mnt",
		"kill -KILL $PID",
	} {
		sh(t, dir, "pqfs mount plain.parquet mnt")
		pid := statsOf(dir + "/mnt").PID
		inside := shell(dir+"/mnt/rowgroups", "exec sleep 100")
		Must(0, inside.Start())
		sh(t, dir, fmt.Sprintf("PID=%d; %s", pid, stop))
		eventually(t, stop+" ended the server", func() bool { return ended(pid) })
		if stop == "kill -KILL $PID" { // it leaves a dead mount, which the next replaces
			sh(t, dir, "pqfs mount plain.parquet mnt; test -s mnt/schema.txt; pqfs unmount mnt")
		}
		if left := sh(t, dir, "ls mnt"); left != "" {
			t.Errorf("%s left %s", stop, left)
		}
		Must(0, inside.Process.Kill())
		_ = inside.Wait()
	}
}

func TestTheTreeFollowsItsSource(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	sh(t, dir, "mkdir lake; cp spark.parquet lake/a.parquet; pqfs mount lake/a.parquet one; pqfs mount lake all")
	inside := Must(os.OpenRoot(dir + "/one")) // as a shell that sits there
	defer inside.Close()                      //nolint:errcheck // only read
	for _, step := range []struct{ change, rows string }{
		{"true", "2048"},
		{"cp plain.parquet lake/a.parquet", "200"},
		{"cp duckdb.parquet new; mv new lake/a.parquet", "2048"},
		{"truncate -s 999 lake/a.parquet", ""},
		{"cp indexed.parquet lake/a.parquet", "200"},
		{"rm lake/a.parquet", ""},
		{"cp polars.parquet lake/a.parquet", "2048"},
	} {
		sh(t, dir, step.change)
		shows := func(text []byte, err error) bool {
			return step.rows == "" && err != nil || bytes.Contains(text, []byte(`"num_rows": `+step.rows+","))
		}
		eventually(t, "the tree followed "+step.change, func() bool {
			return shows(inside.ReadFile("rowgroups/0/metadata.json")) &&
				shows(os.ReadFile(dir+"/all/a.parquet/rowgroups/0/metadata.json"))
		})
		if step.rows != "" {
			eventually(t, "the listings followed "+step.change, func() bool {
				return shell(dir, `test "$(ls -U one/columns)" = "$(pqfs ls lake/a.parquet columns)"`).Run() == nil
			})
		}
	}
	sh(t, dir, "mkdir lake/new; cp plain.parquet lake/new/b.parquet; rm lake/a.parquet")
	eventually(t, "the dataset's listing followed", func() bool {
		shown := sh(t, dir, "cd all; ls . new 2>&1 || true; tail -n +2 files.csv | cut -d, -f1")
		return shown == ".:\nREADME.txt\nnew\n\nnew:\nb.parquet\nnew/b.parquet"
	})
}

func TestASourceThatChangesBeforeItIsFirstRead(t *testing.T) {
	got := sh(t, workDir(t), `pqfs mount spark.parquet duckdb.parquet mnt; ls mnt >/dev/null
		cp plain.parquet spark.parquet; grep num_rows mnt/spark.parquet/metadata.json`)
	if got != `"num_rows": 600,` {
		t.Error(got)
	}
}

func TestAStalledReadCanBeInterruptedAndNoSecretShows(t *testing.T) {
	dir := workDir(t)
	data := numbered(0)
	var stalled atomic.Bool
	waiting := make(chan struct{}, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if stalled.Load() {
			waiting <- struct{}{}
			<-r.Context().Done()
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}))
	defer server.Close()
	url := strings.Replace(server.URL, "//", "//user:SECRET@", 1) + "/a.parquet?signature=SECRET"
	sh(t, dir, "pqfs mount '"+url+"' plain.parquet mnt")
	defer unmountBelow(dir)
	shown := sh(t, dir, fmt.Sprintf("cat /proc/mounts /proc/%d/cmdline; ls mnt", statsOf(dir+"/mnt").PID))
	if strings.Contains(shown, "SECRET") {
		t.Error(shown)
	}
	stalled.Store(true)
	reader := exec.Command("cat", dir+"/mnt/a.parquet/rows/head.csv")
	Must(0, reader.Start())
	<-waiting
	Must(0, reader.Process.Signal(os.Interrupt))
	eventually(t, "the reader ended", func() bool { return ended(reader.Process.Pid) })
	_ = reader.Wait()
	if len(waiting) > 0 {
		t.Error("the reader waited until the request was tried again")
	}
}

func TestAnOrdinaryUser(t *testing.T) {
	dir := workDir(t)
	needPrograms(t, "setpriv", "fusermount3")
	if info, err := os.Stat("/dev/fuse"); os.Getuid() != 0 || err != nil || info.Mode()&0o006 != 0o006 {
		t.Skip("it needs root, and a /dev/fuse that everybody can open")
	}
	Must(0, errors.Join(os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o777)))
	got := sh(t, dir, `cp "$(command -v pqfs)" pqfs; as() { setpriv --reuid $1 --regid $1 --clear-groups "${@:2}"; }
		as 65534 ./pqfs mount plain.parquet mnt; as 65534 stat -c %u mnt/schema.txt
		as 1 ls mnt 2>&1 || true
		as 65534 ./pqfs unmount mnt; ls mnt
		./pqfs mount --allow-other plain.parquet mnt; as 1 head -n 1 mnt/columns/id/values.csv
		mount.fuse.pqfs plain.parquet own -o allow_other,default_permissions,uid=1000,umask=077
		as 1000 head -n 1 own/columns/id/values.csv; as 1 cat own/schema.txt 2>&1 || true`)
	const want = "65534\nls: cannot access 'mnt': Permission denied\nid\nid\ncat: own/schema.txt: Permission denied"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWithoutFUSETheErrorSaysWhatToDo(t *testing.T) {
	dir := workDir(t)
	if shell(dir, "unshare -m true").Run() != nil {
		t.Skip("it needs a mount namespace")
	}
	got := sh(t, dir, `unshare -m sh -c 'mount -t tmpfs none /dev; touch /dev/null
		pqfs mount plain.parquet mnt || pqfs ls plain.parquet rows'`)
	if !strings.Contains(got, "install the fuse3 package") || !strings.Contains(got, "need no FUSE\nREADME.txt") {
		t.Error(got)
	}
}

func TestOneReadCanSpanThousandsOfFiles(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	tiny := Write(t, Column(meta.Int32, DataPage(1, meta.Plain, Ints(7))))
	Must(0, os.Mkdir(dir+"/lake", 0o700))
	for i := range 1100 {
		Must(0, os.Link(tiny, fmt.Sprintf("%s/lake/%d.parquet", dir, i)))
	}
	if got := sh(t, dir, "timeout -s KILL 30 pqfs run lake -- grep -c 7 rows/all.csv"); got != "1100" {
		t.Errorf("got %s", got)
	}
}
