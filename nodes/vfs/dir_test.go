package vfs_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"testing"

	"pqfs/nodes/vfs"
)

// label is a node that says which it is.
type label string

func (label) IsDir() bool { return false }

func labelled(name string) func(string) vfs.Node {
	return func(subject string) vfs.Node { return label(subject + name) }
}

func numbered(i int) vfs.Node { return label(strconv.Itoa(i)) }

func exists(yes bool, err error) func(string, context.Context) (bool, error) {
	return func(string, context.Context) (bool, error) { return yes, err }
}

var table = vfs.Table[string]{
	{Name: "absent", Make: labelled("absent"), If: exists(false, nil)},
	{Name: "a", Make: labelled("a")},
	{Name: "unlisted", Make: labelled("unlisted"), Unlisted: true},
	{Name: "missing", Make: labelled("missing"), If: exists(false, nil)},
	{Name: "b", Make: labelled("b"), If: exists(true, nil)},
}

func oddBelowSeven(context.Context) (int, func(int) vfs.Node, error) {
	return 7, func(i int) vfs.Node {
		if i%2 == 0 {
			return nil
		}
		return numbered(i)
	}, nil
}

var (
	threeNames = []string{"z", "y", "x"}
	twoEntries = []vfs.Entry{{Name: "x", Node: label("x")}, {Name: "y", Node: label("y")}}
)

// In these folders, each node's label is its name.
var folders = map[string]struct {
	dir           vfs.Dir
	names, absent []string
}{
	"Table": {
		dir:    table.Of(""),
		names:  []string{"a", "unlisted", "b"},
		absent: []string{"absent", "missing", "c", ""},
	},
	"Indexed": {
		dir:    &vfs.Indexed{At: vfs.Below(3, numbered)},
		names:  []string{"0", "1", "2"},
		absent: []string{"3", "-1", "+1", "01", "1a", "", "99999999999999999999"},
	},
	"Named": {
		dir:    vfs.Named(threeNames, func(i int) vfs.Node { return label(threeNames[i]) }),
		names:  threeNames,
		absent: []string{"0", "w"},
	},
	"Plus": {
		dir:    vfs.Plus{Dir: table.Of(""), Extra: twoEntries},
		names:  []string{"x", "y", "a", "unlisted", "b"},
		absent: []string{"missing", "z"},
	},
	"Subset": {
		dir:    vfs.Subset(oddBelowSeven),
		names:  []string{"1", "3", "5"},
		absent: []string{"0", "2", "7", "01", "x"},
	},
}

func names(entries vfs.Entries) (found []string, err error) {
	for entry, err := range entries {
		if err != nil {
			return found, err
		}
		found = append(found, entry.Name)
	}
	return found, nil
}

func TestAListingResumesAtAnyOffset(t *testing.T) {
	for kind, c := range folders {
		for from := range len(c.names) + 3 {
			got := must(names(c.dir.List(t.Context(), from)))
			if want := c.names[min(from, len(c.names)):]; !slices.Equal(got, want) {
				t.Errorf("%s from %d: got %q, want %q", kind, from, got, want)
			}
		}
	}
}

func TestAListingStopsWhenItIsToldTo(t *testing.T) {
	for kind, c := range folders {
		for from := range c.names {
			calls := 0
			c.dir.List(t.Context(), from)(func(vfs.Entry, error) bool {
				calls++
				return false
			})
			if calls != 1 {
				t.Errorf("%s from %d: it yielded %d times", kind, from, calls)
			}
		}
	}
}

func TestAListingHasEachNamesNode(t *testing.T) {
	for kind, c := range folders {
		for entry, err := range c.dir.List(t.Context(), 0) {
			if err != nil {
				t.Fatal(kind, err)
			}
			if entry.Unlisted != (entry.Name == "unlisted") || !entry.Unlisted && entry.Node != label(entry.Name) {
				t.Errorf("%s: got %+v", kind, entry)
			}
		}
	}
}

func TestLookupFindsWhatIsListed(t *testing.T) {
	for kind, c := range folders {
		for _, name := range c.names {
			if node, err := c.dir.Lookup(t.Context(), name); node != label(name) {
				t.Errorf("%s, %s: got %v, %v", kind, name, node, err)
			}
		}
	}
}

func TestLookupFindsNothingElse(t *testing.T) {
	for kind, c := range folders {
		for _, name := range c.absent {
			if node, err := c.dir.Lookup(t.Context(), name); !errors.Is(err, vfs.ErrNotFound) {
				t.Errorf("%s, %q: got %v, %v", kind, name, node, err)
			}
		}
	}
}

func TestAFolderThatFailsDoesNotPassForAnEmptyOne(t *testing.T) {
	broken := vfs.Table[string]{{Name: "0", If: exists(false, errOutage)}}.Of("")
	other := func(context.Context, string) (vfs.Node, error) { return label("other"), nil }
	for kind, dir := range map[string]vfs.Dir{
		"Table":   broken,
		"Plus":    vfs.Plus{Dir: broken},
		"Open":    &vfs.Open{Dir: broken, Other: other},
		"Indexed": &vfs.Indexed{At: func(context.Context, int) (vfs.Node, error) { return nil, errOutage }},
		"Subset":  vfs.Subset(func(context.Context) (int, func(int) vfs.Node, error) { return 0, nil, errOutage }),
	} {
		if _, err := names(dir.List(t.Context(), 0)); !errors.Is(err, errOutage) {
			t.Errorf("%s: the listing ended with %v", kind, err)
		}
		if _, err := dir.Lookup(t.Context(), "0"); !errors.Is(err, errOutage) {
			t.Errorf("%s: the lookup gave %v", kind, err)
		}
	}
}

func TestWhichOfTwoEntriesOfOneNameCounts(t *testing.T) {
	other := func(context.Context, string) (vfs.Node, error) { return label("other"), nil }
	for want, dir := range map[label]vfs.Dir{
		"extra":   vfs.Plus{Dir: table.Of(""), Extra: []vfs.Entry{{Name: "a", Node: label("extra")}}},
		"fixed a": &vfs.Open{Dir: table.Of("fixed "), Other: other},
		"other":   &vfs.Open{Dir: vfs.Named(nil, nil), Other: other},
		"1":       vfs.Named([]string{"b", "a", "a"}, numbered),
	} {
		if got := must(dir.Lookup(t.Context(), "a")); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
