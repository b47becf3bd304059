package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// calledByMount reports whether a command line came from mount(8), as
// "mount.fuse.pqfs SOURCE DIR -o OPTIONS" or as "pqfs SOURCE DIR -o OPTIONS".
func calledByMount(root *cobra.Command, argv []string) bool {
	if strings.HasPrefix(filepath.Base(argv[0]), "mount.") {
		return true
	}
	isCommand := func(c *cobra.Command) bool { return c.Name() == argv[1] || c.HasAlias(argv[1]) }
	const optionsAt = 3 // after the program, SOURCE and DIR
	return slices.Index(argv, "-o") == optionsAt && !slices.ContainsFunc(root.Commands(), isCommand)
}

// newMountHelper takes the flags that mount(8) gives its helpers.
func newMountHelper() *cobra.Command {
	cmd := &cobra.Command{
		Use:           "mount.fuse.pqfs SOURCE MOUNTPOINT [-sfnv] [-o OPTIONS]",
		Args:          arguments(2, 2),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := cmd.Flags()
	options := flags.StringSliceP("options", "o", nil, "the flags of pqfs mount, such as allow_other,cache=1GiB")
	fake := flags.BoolP("fake", "f", false, "check the options, and mount nothing")
	sloppy := flags.BoolP("sloppy", "s", false, "pass over unknown options")
	flags.BoolP("no-mtab", "n", false, "no effect: pqfs writes no /etc/mtab")
	flags.BoolP("verbose", "v", false, "no effect")
	flags.StringP("type", "t", "", "no effect")

	target := &cobra.Command{} // never run: it only holds the flags of pqfs mount, for the options to set
	job := addMountFlags(target)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		for _, option := range *options {
			if err := applyMountOption(target, option, *sloppy); err != nil {
				return err
			}
		}
		return nil
	}
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		if *fake {
			return nil
		}
		job.Sources = args[:1]
		job.Point = args[1]
		_, err := job.startServer(ctx)
		return err
	})
	return cmd
}

// settledOptions are meant for mount itself, or hold of every pqfs mount: nothing in it can be
// written or run, and its modes are enforced whenever they deny anything. mount passes rw by default.
var settledOptions = strings.Fields(`defaults auto noauto nofail _netdev user users nouser owner group comment
	ro rw suid nosuid dev nodev exec noexec sync async dirsync default_permissions
	atime noatime diratime nodiratime relatime norelatime strictatime lazytime nolazytime`)

func applyMountOption(target *cobra.Command, option string, sloppy bool) error {
	name, value, hasValue := strings.Cut(option, "=")
	flag := target.Flags().Lookup(strings.ReplaceAll(name, "_", "-"))
	switch {
	case name == "", slices.Contains(settledOptions, name), strings.HasPrefix(strings.ToLower(name), "x-"):
		return nil
	case flag == nil && sloppy:
		return nil
	case flag == nil:
		return fmt.Errorf("pqfs cannot honour the mount option %s", name)
	case !hasValue && flag.NoOptDefVal == "":
		return fmt.Errorf("the mount option %s needs a value", name)
	case !hasValue:
		value = flag.NoOptDefVal
	}
	return target.Flags().Set(flag.Name, value)
}
