package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"pqfs/decode/base/fault"
	"pqfs/decode/text"
	"pqfs/nodes"
	"pqfs/nodes/vfs"
)

// browser is the tree of one source, without FUSE.
type browser struct {
	tree *nodes.Tree
	root vfs.Snapshot
}

func (s *settings) browse(ctx context.Context, source string) (*browser, error) {
	tree, err := s.open(ctx, []string{source}, "")
	if err != nil {
		return nil, err
	}
	root, problems := tree.Root(ctx)
	if len(problems) > 0 && fault.KindOf(problems[0]) != fault.Locked {
		return nil, problems[0]
	}
	return &browser{tree, root}, nil
}

// about puts the source and a path before an error.
func (b *browser) about(at string, err error) error {
	return fmt.Errorf("%s: %s: %w", b.tree.Locations()[0], path.Clean("./"+at), err)
}

func components(typed string) []string {
	return strings.FieldsFunc(path.Clean("/"+typed), func(r rune) bool { return r == '/' })
}

// find follows a path. If that does not exist, the error names a near one that does.
func (b *browser) find(ctx context.Context, typed string) (vfs.Node, error) {
	names := components(typed)
	node, found, err := b.follow(ctx, names)
	if errors.Is(err, vfs.ErrNotFound) {
		if hint := b.hint(ctx, names, found); hint != "" {
			err = fmt.Errorf("%w; the nearest is %s", err, hint)
		}
	}
	if err != nil {
		return nil, b.about(typed, err)
	}
	return node, nil
}

// follow returns the node at the end of a path, and how many of its names exist.
func (b *browser) follow(ctx context.Context, names []string) (node vfs.Node, found int, err error) {
	node = b.root
	for i, name := range names {
		dir, isDir := node.(vfs.Dir)
		if !isDir {
			return nil, i, vfs.ErrNotFound
		}
		node, err = dir.Lookup(ctx, name)
		if err != nil {
			return nil, i, err
		}
	}
	return node, len(names), nil
}

// entryNode returns the node of a listed or an unlisted entry.
func entryNode(ctx context.Context, dir vfs.Dir, entry vfs.Entry) (vfs.Node, error) {
	if entry.Unlisted {
		return dir.Lookup(ctx, entry.Name)
	}
	return entry.Node, nil
}

// completes reports whether to offer a name for what has been typed of it. As in a shell, a name
// with a dot first is offered only once the dot is typed.
func completes(name, start string) bool {
	if start == "" && name[0] == '.' {
		return false
	}
	return strings.HasPrefix(name, start) && text.Printable(name) == name
}

// completePath completes SOURCE as a file, and a PATH after it from the tree.
func (s *settings) completePath(
	cmd *cobra.Command, args []string, typed string,
) (names []string, directive cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	ctx := cmd.Context()
	directive = cobra.ShellCompDirectiveNoFileComp
	b, err := s.browse(ctx, args[0])
	if err != nil {
		return nil, directive
	}
	parent, start := path.Split(typed)
	node, _, _ := b.follow(ctx, components(parent))
	dir, isDir := node.(vfs.Dir)
	if !isDir {
		return nil, directive
	}
	for entry, err := range dir.List(ctx, 0) {
		if err != nil || !completes(entry.Name, start) {
			continue
		}
		node, _ := entryNode(ctx, dir, entry)
		if _, isDir := node.(vfs.Dir); isDir {
			entry.Name += "/"
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		names = append(names, parent+entry.Name)
	}
	return names, directive
}
