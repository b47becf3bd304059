package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"pqfs/fs"
	"pqfs/nodes"
)

func newMount() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mount [flags] SOURCE... MOUNTPOINT",
		Short: "Mount sources as a read-only tree",
		Long: `Mount returns once the tree answers. One file is the root of the tree; several sources are a
folder each. MOUNTPOINT is made if it is missing, and must be empty.

"mount -t fuse.pqfs SOURCE MOUNTPOINT" and fstab work too. They take these flags as options, as in
-o allow_other,cache=1GiB.`,
		Example: `  pqfs mount trips.parquet mnt
  pqfs mount a.parquet b.parquet mnt
  pqfs mount --no-sign-request s3://bucket/table/ mnt`,
		Args: arguments(2, unlimited),
	}
	job := addMountFlags(cmd)
	foreground := cmd.Flags().BoolP("foreground", "f", false, "stay in the foreground; Ctrl-C unmounts")
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		job.Sources = args[:len(args)-1]
		job.Point = args[len(args)-1]
		if *foreground {
			return job.serve(ctx, func() {})
		}
		_, err := job.startServer(ctx)
		return err
	})
	return cmd
}

func addMountFlags(cmd *cobra.Command) *mountJob {
	job := &mountJob{Settings: addSettings(cmd)}
	setUmask := func(typed string) error {
		const permissionBits = 9
		mask, err := strconv.ParseUint(typed, 8, permissionBits)
		if err != nil {
			return errors.New("a umask is like 077")
		}
		job.Umask = uint32(mask)
		return nil
	}
	flags := cmd.Flags()
	flags.BoolVar(&job.AllowOther, "allow-other", false, "let other users read the mount")
	flags.Uint32Var(&job.UID, "uid", uint32(os.Getuid()), "the `ID` of the files' owner")
	flags.Uint32Var(&job.GID, "gid", uint32(os.Getgid()), "the `ID` of the files' group")
	flags.Lookup("uid").DefValue = "yours"
	flags.Lookup("gid").DefValue = "yours"
	flags.Func("umask", "take these permissions away, in `OCTAL`, and enforce the rest", setUmask)
	return job
}

func newUnmount() *cobra.Command {
	return &cobra.Command{
		Use:     "unmount MOUNTPOINT",
		Aliases: []string{"umount"},
		Short:   "Unmount a tree, even if it is busy",
		Long:    "Unmount also clears a mount whose server has died. It refuses any mount that is not pqfs's.",
		Example: "  pqfs unmount mnt",
		Args:    arguments(1, 1),
		RunE: action(func(_ context.Context, args []string) error {
			if err := unmount(args[0]); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return nil
		}),
	}
}

func unmount(typed string) error {
	point, err := fs.Resolve(typed)
	if err != nil {
		return err
	}
	waitForExit := watchServer(point)
	if err := fs.Unmount(point); err != nil {
		return err
	}
	waitForExit()
	return nil
}

// watchServer asks a mount for its server's process, and returns a function that waits for that to end.
// The server may be dead or stopped, so it gets only a second to answer.
func watchServer(point string) (wait func()) {
	pid := make(chan int, 1)
	go func() {
		var stats nodes.Stats
		if data, err := os.ReadFile(filepath.Join(point, ".pqfs/stats.json")); err == nil {
			_ = json.Unmarshal(data, &stats)
		}
		pid <- stats.PID
	}()
	select {
	case server := <-pid:
		return exitOf(server)
	case <-time.After(time.Second):
		return func() {}
	}
}
