package nodes

import (
	"context"
	_ "embed" // the README file
	"slices"
	"strconv"
	"strings"
	"sync"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/schema"
	"pqfs/decode/record"
	"pqfs/decode/text"
	"pqfs/nodes/vfs"
)

//go:embed readme/select.txt
var selectReadme []byte

// selection is the fields that the files below rows/ and where/ have: those that select/A,B names, or
// all. It is safe to share.
type selection struct {
	*parquet
	isAll   bool
	fields  func() []record.Field
	writers map[text.Style]func() *record.Writer
}

// newSelection plans nothing until rows are read, as that takes a while for a wide file.
func (p *parquet) newSelection(fields func() []record.Field) *selection {
	s := &selection{parquet: p, fields: sync.OnceValue(fields), writers: map[text.Style]func() *record.Writer{}}
	for _, style := range rowStyles {
		s.writers[style] = sync.OnceValue(func() *record.Writer {
			return record.NewFieldWriter(p.File, style, s.fields())
		})
	}
	return s
}

var selectTable = vfs.Table[*parquet]{
	{Name: "README.txt", Make: readme(selectReadme)},
}

var selectionTable = vfs.Table[*selection]{
	{Name: "rows", Make: (*selection).rows},
	{Name: "where", Make: (*selection).where},
}

// selections is select/, in which any list of top-level columns is the name of a folder.
func (p *parquet) selections() vfs.Node {
	return &vfs.Open{Dir: selectTable.Of(p), Other: p.lookupSelection}
}

func (p *parquet) lookupSelection(_ context.Context, list string) (vfs.Node, error) {
	if isProbe(list) {
		return nil, vfs.ErrNotFound
	}
	isGroup := func(i int) bool { return p.Schema.Root.Children[i].Column == nil }
	chosen, err := parseSelection(list, p.fieldNames(), isGroup)
	if err != nil {
		return nil, err
	}
	fields := make([]record.Field, len(chosen))
	for n, i := range chosen {
		fields[n] = p.all.fields()[i]
	}
	return selectionTable.Of(p.newSelection(func() []record.Field { return fields })), nil
}

// isProbe is true for .git and the like, which tools look for everywhere. No NAME starts with a dot.
func isProbe(name string) bool { return strings.HasPrefix(name, ".") }

var unescapeComma = strings.NewReplacer("%2C", ",", "%2c", ",")

// parseSelection returns the numbers of the names in a list.
func parseSelection(list string, names *schema.Names, isGroup func(i int) bool) (chosen []int, err error) {
	// A comma at the end lets a column be called README.txt.
	for typed := range strings.SplitSeq(strings.TrimSuffix(list, ","), ",") {
		name := unescapeComma.Replace(typed)
		i, found := names.Index[name]
		if !found {
			return nil, noSuchField(name, list, names.List, isGroup)
		}
		if slices.Contains(chosen, i) {
			return nil, fault.Invalid.New("bad selection: the column %q is named twice", name)
		}
		chosen = append(chosen, i)
	}
	return chosen, nil
}

// nameFields spells each top-level column as NAME is. One that is no group has its very NAME.
func (p *parquet) nameFields() *schema.Names {
	fields := p.Schema.Root.Children
	names := &schema.Names{}
	for _, n := range fields {
		names.Add(n.Name)
	}
	clear(names.Index)
	for i, n := range fields {
		if n.Column != nil {
			names.List[i] = n.Column.Label()
			names.Index[names.List[i]] = i
		}
	}
	for i, n := range fields {
		if n.Column != nil {
			continue
		}
		if _, taken := names.Index[names.List[i]]; taken {
			names.List[i] += "~" + strconv.Itoa(i)
		}
		names.Index[names.List[i]] = i
	}
	return names
}

// noSuchField explains a name in a list that is no top-level column's.
func noSuchField(name, list string, names []string, isGroup func(i int) bool) error {
	escaped := func(name string) string { return strings.ReplaceAll(name, ",", "%2C") }
	for i, known := range names {
		if strings.Contains(known, ",") && strings.Contains(","+list+",", ","+known+",") {
			return fault.Invalid.New("bad selection: a comma parts names, so write %q as %q", known, escaped(known))
		}
		if isGroup(i) && strings.HasPrefix(name, known+".") {
			return fault.Invalid.New("bad selection: %q is not a top-level column; select all of %q",
				name, escaped(known))
		}
	}
	nearest := escaped(schema.Nearest(name, names))
	return fault.Invalid.New("bad selection: there is no column %q; the nearest is %q", name, nearest)
}

// bySelectedColumn is byColumn with only the columns of the selected fields.
func (s *selection) bySelectedColumn(node func(*schema.Column) vfs.Node) vfs.Node {
	if s.isAll {
		return s.byColumn(node)
	}
	columns := record.Columns(s.fields())
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Label()
	}
	return vfs.Named(names, func(i int) vfs.Node { return node(columns[i]) })
}
