package nodes

import (
	"context"
	_ "embed" // the README file
	"strings"

	"pqfs/decode/query"
	"pqfs/decode/text"
	"pqfs/nodes/vfs"
)

//go:embed readme/rows.txt
var rowsReadme []byte

var rowStyles = map[string]text.Style{"csv": text.CSV, "jsonl": text.JSON}

const sampleRows = 10

var rowsTable = vfs.Table[*parquet]{
	{Name: "README.txt", Make: func(p *parquet) vfs.Node { return fixed(p.Space, rowsReadme) }},
	{Name: "head.csv", Make: func(p *parquet) vfs.Node { return p.namedRows("head.csv") }},
	{Name: "tail.csv", Make: func(p *parquet) vfs.Node { return p.namedRows("tail.csv") }},
	{Name: "all.csv", Unlisted: true, Make: func(p *parquet) vfs.Node { return p.namedRows("all.csv") }},
	{Name: "all.jsonl", Unlisted: true, Make: func(p *parquet) vfs.Node { return p.namedRows("all.jsonl") }},
}

func (p *parquet) rows() vfs.Node {
	return &vfs.Open{Dir: rowsTable.Of(p), Other: func(_ context.Context, name string) (vfs.Node, error) {
		if node := p.namedRows(name); node != nil {
			return node, nil
		}
		return nil, vfs.ErrNotFound
	}}
}

// namedRows returns the file of rows/ with this name, or nil.
func (p *parquet) namedRows(name string) vfs.Node {
	stem, extension, _ := strings.Cut(name, ".")
	style, known := rowStyles[extension]
	switch total := p.Rows(); {
	case !known:
		return nil
	case stem == "all":
		return p.rowRange(style, 0, total)
	case stem == "head":
		return p.rowRange(style, 0, min(sampleRows, total))
	case stem == "tail":
		return p.rowRange(style, max(total-sampleRows, 0), total)
	}
	firstName, lastName, isRange := strings.Cut(stem, "-")
	if !isRange {
		lastName = firstName
	}
	first, firstOK := vfs.Number(firstName)
	last, lastOK := vfs.Number(lastName)
	if !firstOK || !lastOK || first > last || first >= p.Rows() && p.noRows == nil {
		return nil
	}
	return p.rowRange(style, first, min(last, p.Rows()-1)+1)
}

// rowRange is the file of the rows from first up to end.
func (p *parquet) rowRange(style text.Style, first, end int64) *vfs.File {
	return p.rowsFile(style, query.Span{From: first, To: end}, nil)
}
