// Command pqfs shows Parquet files as a tree of text files, through FUSE or without it.
//
// The overview, ls, cat and check use the tree of package nodes directly. mount and run start this program again
// as `pqfs serve`, which hands the same tree to package fs.
//
// The type of a command's error sets the exit status: see exit and failure. Every error is printed
// by complain, which keeps secrets and control characters off the screen.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"pqfs/decode/base/fault"
	"pqfs/decode/text"
	"pqfs/nodes/describe"
)

// version is set by the Makefile.
var version string

const (
	exitFailed     = 1
	exitUsage      = 2
	exitIncomplete = 3
)

// grep and diff exit as their namesakes do, for which 1 is an answer and no failure.
const (
	exitNoMatch   = 1
	exitDifferent = 1
	exitTrouble   = 2
)

// exit is a status whose reason has been printed, or needs no words.
type exit int

func (e exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

// failure is an error met while doing what was asked. Any other is one of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// advice is an error of usage that ends with a command to paste, and so is printed as it is.
type advice struct{ error }

func main() { os.Exit(execute(hideArguments())) }

func execute(argv []string) int {
	root := newRoot()
	args := argv[1:]
	if calledByMount(root, argv) {
		root = newMountHelper()
	}
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exit](err); ok {
		return int(status)
	}
	if _, ok := errors.AsType[failure](err); ok {
		complain(err)
		return exitFailed
	}
	if _, ok := errors.AsType[advice](err); ok {
		complain(err)
		return exitUsage
	}
	oneLine := strings.Join(strings.Fields(err.Error()), " ")
	complain(fmt.Errorf("%s; see `%s --help`", oneLine, cmd.CommandPath()))
	return exitUsage
}

func complain(err error) {
	fmt.Fprintln(os.Stderr, "pqfs:", text.Printable(withoutSecrets(describe.Error(err))))
}

// action adapts a command's work, whose errors are failures.
func action(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := func() (err error) {
			defer fault.Recover(&err)
			return work(cmd.Context(), args)
		}()
		if _, isExit := errors.AsType[exit](err); err == nil || isExit {
			return err
		}
		return failure{err}
	}
}

// unlimited is the most arguments of a command that takes any number.
const unlimited = -1

// arguments checks their number, and names what is missing in the words of the usage line.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most != unlimited && len(args) > most {
			return fmt.Errorf("usage: pqfs %s", cmd.Use)
		}
		return nil
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
