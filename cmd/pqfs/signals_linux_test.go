package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	. "pqfs/decode/pqtest"
)

// slowly serves a file with a pause before each reply, under a URL that has secrets.
func slowly(t *testing.T, data []byte, pause *atomic.Int64) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(time.Duration(pause.Load())):
			w.Header().Set("ETag", `"1"`)
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "//", "//user:SECRET@", 1) + "/a.parquet?signature=SECRET"
}

// openUnderSignals opens a file through libc, which does not try again, while a signal comes every
// 10 ms. It prints how often it had to try.
const openUnderSignals = `
import ctypes, os, signal, sys, threading, time
number, blocked = getattr(signal, sys.argv[1]), len(sys.argv) > 2
for each in (number, signal.SIGWINCH):
    signal.signal(each, lambda *_: None)
if blocked:
    signal.pthread_sigmask(signal.SIG_BLOCK, [number])
def pester(thread):
    while True:
        time.sleep(0.01)
        signal.pthread_kill(thread, number)
        signal.pthread_kill(thread, signal.SIGWINCH)
threading.Thread(target=pester, args=[threading.get_ident()], daemon=True).start()
tries = 1
while ctypes.CDLL(None).open(b"mnt/rows/all.csv", 0) < 0 and tries < 2000:
    tries += 1
print(tries, flush=True)
os._exit(0)
`

func TestOnlyASignalThatAsksForTheEndFailsAnOpen(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	needPrograms(t, "python3")
	Must(0, os.WriteFile(dir+"/open.py", []byte(openUnderSignals), 0o600))
	var pause atomic.Int64
	pause.Store(int64(50 * time.Millisecond))
	url := slowly(t, numbered(0), &pause)
	for _, signal := range []string{"SIGALRM", "SIGUSR1", "SIGTERM blocked", "SIGINT"} {
		tries := sh(t, dir, "pqfs mount '"+url+"' mnt; python3 open.py "+signal)
		if interrupted := tries != "1"; interrupted != (signal == "SIGINT") || tries == "2000" {
			t.Errorf("%s: it took %s tries", signal, tries)
		}
		if pages := statsOf(dir + "/mnt").PagesDecompressed; pages > 2*numberedPages {
			t.Errorf("%s: %d pages were decompressed", signal, pages)
		}
		sh(t, dir, "pqfs unmount mnt")
	}
}

func TestRunShowsNoSecretAndLeavesNoFolder(t *testing.T) {
	dir := workDir(t)
	var pause atomic.Int64
	url := slowly(t, numbered(0), &pause)
	shown := sh(t, dir, fmt.Sprintf(`pqfs run '%s' -- sh -c 'cat /proc/$PPID/cmdline'`, url))
	if strings.Contains(shown, "SECRET") || !strings.Contains(shown, "/a.parquet") {
		t.Errorf("%q", shown)
	}

	pause.Store(int64(time.Hour))
	run := shell(dir, fmt.Sprintf("mkdir tmp; TMPDIR=$PWD/tmp exec pqfs run '%s' -- true", url))
	Must(0, run.Start())
	folders := func() int {
		entries, _ := os.ReadDir(dir + "/tmp")
		return len(entries)
	}
	eventually(t, "run made its folder", func() bool { return folders() > 0 })
	Must(0, run.Process.Signal(os.Interrupt))
	_ = run.Wait()
	if status := run.ProcessState.ExitCode(); status != 128+int(syscall.SIGINT) || folders() > 0 {
		t.Errorf("it ended with %d, and left %d folders", status, folders())
	}
}
