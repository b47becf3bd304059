package fs

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

func signalSet(signals ...syscall.Signal) (set uint64) {
	for _, signal := range signals {
		set |= 1 << (signal - 1)
	}
	return set
}

var (
	// harmless signals do not end a process that has no handler for them.
	harmless = signalSet(syscall.SIGCHLD, syscall.SIGWINCH, syscall.SIGURG, syscall.SIGCONT,
		syscall.SIGTSTP, syscall.SIGSTOP, syscall.SIGTTIN, syscall.SIGTTOU)
	// pleas are the signals that a process handles in order to end well.
	pleas = signalSet(syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGHUP)
)

// procIsOurs reports whether /proc numbers processes as the kernel does in our requests.
var procIsOurs = sync.OnceValue(func() bool {
	self, err := os.Readlink("/proc/self")
	return err == nil && self == strconv.Itoa(os.Getpid())
})

// wantsToStop reports whether a thread has a signal pending that will end it, or asks it to end.
// Where that cannot be seen, as in another pid namespace, it is left to wait.
func wantsToStop(thread uint32) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", thread))
	if err != nil || !procIsOurs() {
		return false
	}
	sets := map[string]uint64{}
	for line := range strings.Lines(string(status)) {
		name, value, _ := strings.Cut(line, ":")
		sets[name], _ = strconv.ParseUint(strings.TrimSpace(value), 16, 64) // other lines are not used
	}
	deliverable := (sets["SigPnd"] | sets["ShdPnd"]) &^ sets["SigBlk"] &^ sets["SigIgn"]
	fatal := ^sets["SigCgt"] &^ harmless
	return deliverable&(fatal|pleas) != 0
}
