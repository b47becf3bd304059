package main

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"pqfs/decode/source"
	"pqfs/nodes/vfs"
)

// hint returns a path that exists, and that a missing one was probably meant to be. It is empty if none
// is near. The first found of the names did exist.
func (b *browser) hint(ctx context.Context, names []string, found int) string {
	ctx, cancel := withPatience(ctx, time.Second) // a hint is not worth a wait
	defer cancel()
	root := []placedFolder{{Dir: b.root}}
	rest := names[found:]
	if _, isNumber := vfs.Number(rest[0]); isNumber { // a page's number is no hint for a row group's
		return firstBelow(ctx, root, names, nearNameOrNumber)
	}
	// The search widens from the deepest folder that exists, so as to stay in the same file or selection.
	var around []placedFolder
	for depth := found; depth >= 0; depth-- {
		node, _, _ := b.follow(ctx, names[:depth])
		dir, isDir := node.(vfs.Dir)
		if !isDir {
			continue
		}
		folders := b.sampleFolders(ctx, placedFolder{dir, path.Join(names[:depth]...)})
		if guess := firstBelow(ctx, folders, names[depth:], sameName); guess != "" {
			return guess // findings.txt is in reports/
		}
		around = append(around, folders...)
	}
	if guess := firstBelow(ctx, root, names, nearNameOrNumber); guess != "" {
		return guess // rowgroup/7 is rowgroups/2
	}
	if guess := firstBelow(ctx, around, rest, sameName); guess != "" {
		return guess // reports/head.csv is in rows/
	}
	return firstBelow(ctx, around, rest, nearName) // finding.txt is reports/findings.txt
}

// placedFolder is a folder and its path.
type placedFolder struct {
	vfs.Dir
	at string
}

// sampleFolders returns a folder of each kind, the top first and the deepest last. Row groups, columns,
// pages and a dataset's files all hold the same names, so the first of each stands for the others.
func (b *browser) sampleFolders(ctx context.Context, top placedFolder) []placedFolder {
	const (
		mostFolders = 64
		mostEntries = 32 // more than any folder with fixed names has
	)
	isRemote := source.IsRemote(b.tree.Locations()[0])
	folders := []placedFolder{top}
	for i := 0; i < len(folders) && len(folders) < mostFolders; i++ {
		parent := folders[i]
		if isRemote && i > 0 && strings.Contains(parent.at, "/") {
			break // the footer knows no more, and each step further would be a request
		}
		for _, entry := range firstEntries(ctx, parent, mostEntries) {
			dir, isDir := entry.Node.(vfs.Dir)
			_, isSource := dir.(vfs.Snapshot)
			if !isDir || entry.Unlisted || isSource && isRemote {
				continue
			}
			folders = append(folders, placedFolder{dir, path.Join(parent.at, entry.Name)})
			_, isNumber := vfs.Number(entry.Name)
			if isSource || isNumber || path.Base(parent.at) == "columns" {
				break
			}
		}
	}
	return folders
}

// firstEntries lists the start of a folder, as far as it can be read in time.
func firstEntries(ctx context.Context, dir vfs.Dir, most int) []vfs.Entry {
	var entries []vfs.Entry
	for entry, err := range dir.List(ctx, 0) {
		if err != nil || ctx.Err() != nil || len(entries) == most {
			break
		}
		entries = append(entries, entry)
	}
	return entries
}

// guesser returns the name to try in place of one that a folder lacks, or nothing.
type guesser func(ctx context.Context, dir vfs.Dir, typed string) string

// firstBelow returns the first path that the names lead to from one of the folders.
func firstBelow(ctx context.Context, folders []placedFolder, names []string, guess guesser) string {
	for _, folder := range folders {
		if guessed := followGuessing(ctx, folder.Dir, names, guess); guessed != "" {
			return path.Join(folder.at, guessed)
		}
	}
	return ""
}

func followGuessing(ctx context.Context, node vfs.Node, names []string, guess guesser) (at string) {
	for _, name := range names {
		dir, isDir := node.(vfs.Dir)
		if !isDir || ctx.Err() != nil {
			return ""
		}
		var err error
		node, err = dir.Lookup(ctx, name)
		if errors.Is(err, vfs.ErrNotFound) {
			name = guess(ctx, dir, name)
			if name == "" {
				return ""
			}
			node, err = dir.Lookup(ctx, name)
		}
		if err != nil {
			return ""
		}
		at = path.Join(at, name)
	}
	return at
}

// mostCompared is how many of a folder's names a guess looks at.
const mostCompared = 200_000

func sameName(context.Context, vfs.Dir, string) string { return "" }

// nearNameOrNumber takes a number that is too high for the last one below it.
func nearNameOrNumber(ctx context.Context, dir vfs.Dir, typed string) (below string) {
	wanted, isNumber := vfs.Number(typed)
	if !isNumber {
		return nearName(ctx, dir, typed)
	}
	for _, entry := range firstEntries(ctx, dir, mostCompared) {
		if n, ok := vfs.Number(entry.Name); ok && n < wanted {
			below = entry.Name
		}
	}
	if below == "" {
		return nearName(ctx, dir, typed) // rows/7 lacks only its extension
	}
	return below
}

// nearName returns the name whose stem is nearest, if that is near. The extension only breaks a tie.
func nearName(ctx context.Context, dir vfs.Dir, typed string) (nearest string) {
	const longest = 255 // comparing takes the product of two lengths
	first := firstEntries(ctx, dir, 1)
	if len(typed) > longest || len(first) == 1 && first[0].Name == "0" { // listing pages would read the file
		return ""
	}
	var best []int
	for _, name := range candidateNames(ctx, dir, typed) {
		if len(name) > longest {
			continue
		}
		edits, isNear := stemDistance(stem(typed), stem(name))
		if !isNear {
			continue
		}
		score := []int{edits, levenshtein.ComputeDistance(typed, name)}
		if best == nil || slices.Compare(score, best) < 0 {
			nearest = name
			best = score
		}
	}
	return nearest
}

// candidateNames adds to a folder's names those that no listing has, such as 0-2.jsonl for 0-2.json.
func candidateNames(ctx context.Context, dir vfs.Dir, typed string) []string {
	var names []string
	for _, entry := range firstEntries(ctx, dir, mostCompared) {
		names = append(names, entry.Name)
	}
	for _, extension := range []string{".csv", ".jsonl", ".txt", ".bin"} {
		name := strings.TrimSuffix(typed, path.Ext(typed)) + extension
		node, err := dir.Lookup(ctx, name)
		if err == nil && !node.IsDir() {
			names = append(names, name)
		}
	}
	return names
}

// stem is a name in lower case, without its extension. The dots of a column's name start none.
func stem(name string) string {
	name = strings.ToLower(name)
	extensions := []string{".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".txt", ".text", ".md", ".bin", ".html"}
	if slices.Contains(extensions, path.Ext(name)) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// stemDistance counts the edits between two stems, and says whether a slip or an abbreviation explains them.
func stemDistance(typed, name string) (edits int, isNear bool) {
	const (
		oneEditFrom  = 3 // letters; in a shorter word, one edit makes another word
		prefixFrom   = 4 // as meta for metadata
		twoEditsFrom = 7 // they leave most of such a word
	)
	edits = levenshtein.ComputeDistance(typed, name)
	switch {
	case edits == 0, len(typed) < oneEditFrom:
		return edits, edits == 0
	case len(typed) >= prefixFrom && strings.HasPrefix(name, typed):
		return edits, true
	case edits == 2:
		return edits, len(typed) >= twoEditsFrom || sortedBytes(typed) == sortedBytes(name) // two letters swapped
	}
	return edits, edits == 1
}

func sortedBytes(word string) string { return string(slices.Sorted(slices.Values([]byte(word)))) }
