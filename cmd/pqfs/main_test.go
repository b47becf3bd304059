package main

import (
	"errors"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/moby/sys/mountinfo"
	"github.com/rogpeppe/go-internal/testscript"

	. "pqfs/decode/pqtest"
	"pqfs/fs"
)

var update = flag.Bool("update", false, "rewrite the transcripts of the manual and the scripts")

// TestMain puts this binary on PATH as pqfs, so that servers run under the race detector too.
func TestMain(m *testing.M) {
	Must(0, os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0"))
	testscript.Main(m, map[string]func(){"pqfs": main, "mount.fuse.pqfs": main})
}

var fuseError = sync.OnceValue(func() error {
	if output, err := exec.Command("pqfs", "run", Path("special.parquet"), "--", "true").CombinedOutput(); err != nil {
		return errors.New(string(output))
	}
	return nil
})

func needPrograms(t *testing.T, names ...string) {
	for _, name := range names {
		_, err := exec.LookPath(name)
		Need(t, name, err)
	}
}

func unmountBelow(dir string) {
	for _, m := range Must(mountinfo.GetMounts(mountinfo.PrefixFilter(dir))) {
		_ = fs.Unmount(m.Mountpoint)
	}
}

// workDir is a folder with a copy of testdata/, in which nothing stays mounted.
func workDir(t *testing.T) string {
	Need(t, "FUSE", fuseError())
	dir := t.TempDir()
	Must(0, os.CopyFS(dir, os.DirFS(Path(""))))
	t.Cleanup(func() { unmountBelow(dir) })
	return dir
}

func shell(dir, script string) *exec.Cmd {
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "LC_ALL=C", "PWD="+dir)
	return cmd
}

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	output, err := shell(dir, "set -e\n"+script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func condition(name string) (bool, error) {
	if name != "root" {
		return false, errors.New("no such condition")
	}
	return os.Getuid() == 0, nil
}

// servePublicBucket shows the script's folder as s3://public/, to requests that are not signed.
func servePublicBucket(env *testscript.Env) {
	files := http.StripPrefix("/public", http.FileServer(http.Dir(env.WorkDir)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		files.ServeHTTP(w, r)
	}))
	env.Defer(server.Close)
	env.Setenv("AWS_ENDPOINT_URL", server.URL)
	env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	env.Setenv("AWS_CONFIG_FILE", os.DevNull)
	env.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
}

func setUpScript(env *testscript.Env) error {
	env.Setenv("GORACE", os.Getenv("GORACE"))
	env.Defer(func() { unmountBelow(env.WorkDir) })
	servePublicBucket(env)
	return os.CopyFS(env.WorkDir, os.DirFS(Path("")))
}

// A script whose name starts with mount needs FUSE.
func TestScripts(t *testing.T) {
	for _, script := range Must(filepath.Glob("testdata/*.txtar")) {
		t.Run(filepath.Base(script), func(t *testing.T) {
			if strings.HasPrefix(filepath.Base(script), "mount") {
				Need(t, "FUSE", fuseError())
			}
			testscript.Run(t, testscript.Params{
				Files:         []string{script},
				UpdateScripts: *update,
				Condition:     condition,
				Setup:         setUpScript,
			})
		})
	}
}
