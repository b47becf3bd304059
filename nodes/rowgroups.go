package nodes

import (
	"pqfs/decode/format/schema"
	"pqfs/decode/query"
	"pqfs/decode/text"
	"pqfs/nodes/describe"
	"pqfs/nodes/vfs"
)

// groupFolder is rowgroups/N.
type groupFolder struct {
	*parquet
	index  int
	filter *filterFolder // nil unless it is under where/
}

func (p *parquet) rowGroups() vfs.Node {
	groupAt := func(i int) vfs.Node { return groupTable.Of(groupFolder{parquet: p, index: i}) }
	return &vfs.Indexed{At: vfs.Below(len(p.RowGroups), groupAt)}
}

var groupTable = vfs.Table[groupFolder]{
	{Name: "metadata.json", Make: groupFolder.metadata},
	{Name: "rows.csv", Unlisted: true, Make: groupFolder.rowsCSV},
	{Name: "rows.jsonl", Unlisted: true, Make: groupFolder.rowsJSON},
	{Name: "columns", Make: groupFolder.chunks},
}

// selected is the fields that the row group shows. Only by way of a filter is it under select/.
func (g groupFolder) selected() *selection {
	if g.filter != nil {
		return g.filter.selection
	}
	return g.all
}

func (g groupFolder) metadata() vfs.Node {
	return g.fromFooter(func(dst []byte) []byte { return describe.RowGroup(dst, g.File, g.index) })
}

func (g groupFolder) chunks() vfs.Node {
	return g.selected().bySelectedColumn(func(c *schema.Column) vfs.Node { return chunkTable.Of(chunkFolder{g, c}) })
}

func (g groupFolder) rowsCSV() vfs.Node  { return g.records(text.CSV) }
func (g groupFolder) rowsJSON() vfs.Node { return g.records(text.JSON) }

func (g groupFolder) records(style text.Style) vfs.Node {
	return g.selected().rowsFile(style, query.Span{From: g.FirstRow(g.index), To: g.FirstRow(g.index + 1)}, g.filter)
}
