package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

var stressFor = flag.Duration("stress", 700*time.Millisecond, "how long each phase of TestStress lasts")

const (
	numberedPages = 6
	pageValues    = 140_000 // its text is more than one segment
	lineSize      = 8
)

// numberAt has seven digits, the first of which tells the version.
func numberAt(version, row int) int32 { return int32((version+1)*1_000_000 + row%1_000_000) }

func numbered(version int) []byte {
	var pages []Page
	for k := range numberedPages {
		values := make([]int32, pageValues)
		for i := range values {
			values[i] = numberAt(version, k*pageValues+i)
		}
		pages = append(pages, DataPage(pageValues, meta.Plain, Ints(values...)))
	}
	return Column(meta.Int32, pages...)
}

// readSome reads twice through one descriptor. It may fail, but what it gets must be right, and
// of one version.
func readSome(t *testing.T, point string, random *rand.Rand) (ok bool) {
	name := []string{"rows/all.csv", "columns/x/values.csv"}[random.IntN(2)]
	first := 0
	rows := numberedPages * pageValues
	if k := random.IntN(2 * numberedPages); k < numberedPages {
		name = fmt.Sprintf("rowgroups/0/columns/x/pages/%d/values.csv", k)
		first = k * pageValues
		rows = pageValues
	}
	file, err := os.Open(filepath.Join(point, name))
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read
	if random.IntN(4) == 0 {
		_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED) // drops the kernel's cache of it
	}
	version := -1
	for range 2 {
		row := random.IntN(rows - 500)
		got := make([]byte, 500*lineSize)
		if _, err := file.ReadAt(got, int64(len("x\n")+row*lineSize)); errors.Is(err, io.EOF) && version >= 0 {
			t.Errorf("%s ends early", name)
		} else if err != nil {
			return false
		}
		if version < 0 {
			version = int(got[0] - '1')
		}
		var want []byte
		for i := range 500 {
			want = append(strconv.AppendInt(want, int64(numberAt(version, first+row+i)), 10), '\n')
		}
		if !bytes.Equal(got, want) {
			t.Errorf("%s has wrong bytes at row %d", name, row)
		}
	}
	return true
}

// underLoad runs 64 readers while disturb is called again and again. It returns the good reads.
func underLoad(t *testing.T, point string, disturb func(round int)) int64 {
	var good atomic.Int64
	var stop atomic.Bool
	var readers sync.WaitGroup
	for n := range uint64(64) {
		readers.Go(func() {
			for random := rand.New(rand.NewPCG(n, 1)); !stop.Load(); time.Sleep(5 * time.Millisecond) {
				if readSome(t, point, random) {
					good.Add(1)
				}
			}
		})
	}
	defer readers.Wait()
	defer stop.Store(true)
	end := time.Now().Add(*stressFor)
	for round := 0; time.Now().Before(end) || good.Load() == 0 && round < 100; round++ {
		disturb(round)
	}
	return good.Load()
}

func TestStress(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	source := dir + "/large.parquet"
	point := dir + "/mnt"
	versions := [][]byte{numbered(0), numbered(1)}
	Must(0, os.WriteFile(source, versions[0], 0o600))
	sh(t, dir, "pqfs mount --cache 1MiB large.parquet mnt")
	level := statsOf(point)
	descriptors := func() int { return len(Must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", level.PID)))) }
	before := descriptors()

	good := underLoad(t, point, func(round int) {
		victim := exec.Command("cat", point+fmt.Sprintf("/rows/%d-1000000.jsonl", round))
		Must(0, victim.Start())
		time.Sleep(100 * time.Millisecond)
		_ = victim.Process.Kill()
		_ = victim.Wait()
	})
	good = min(good, underLoad(t, point, func(round int) {
		time.Sleep(600 * time.Millisecond)
		Must(0, os.Truncate(source, 100_000))
		time.Sleep(100 * time.Millisecond)
		Must(0, os.WriteFile(source, versions[(round+1)%2], 0o600))
		time.Sleep(600 * time.Millisecond)
	}))
	if good == 0 {
		t.Error("no read worked")
	}
	// A reading that was given up keeps its pages until its source goes. Any that are left after that have leaked.
	Must(0, os.WriteFile(source, Column(meta.Int32, DataPage(1, meta.Plain, Ints(int32(7)))), 0o600))
	eventually(t, "the server saw the last version", func() bool {
		rows, _ := os.ReadFile(point + "/rows/all.csv")
		return string(rows) == "x\n7\n"
	})
	eventually(t, "the server was back at its level", func() bool {
		now := statsOf(point)
		return now.Goroutines <= level.Goroutines+8 && now.CacheBytes <= 1<<20 && descriptors() <= before+2
	})
	Must(0, os.WriteFile(source, versions[0], 0o600))
	underLoad(t, point, func(int) {
		time.Sleep(700 * time.Millisecond)
		pid := statsOf(point).PID
		sh(t, dir, "pqfs unmount mnt; pqfs mount --cache 1MiB large.parquet mnt")
		eventually(t, "the old server ended", func() bool { return ended(pid) })
	})
}
