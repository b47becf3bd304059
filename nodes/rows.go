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

// sampleRows is how many rows head.csv and tail.csv have, as with head(1).
const sampleRows = 10

var rowsTable = vfs.Table[*parquet]{
	{Name: "README.txt", Make: readme(rowsReadme)},
	{Name: "head.csv", Make: rowsNamed("head.csv")},
	{Name: "tail.csv", Make: rowsNamed("tail.csv")},
	{Name: "all.csv", Unlisted: true, Make: rowsNamed("all.csv")},
	{Name: "all.jsonl", Unlisted: true, Make: rowsNamed("all.jsonl")},
}

func rowsNamed(name string) func(*parquet) vfs.Node {
	return func(p *parquet) vfs.Node { return p.namedRows(name) }
}

// rows is rows/. Besides its table it has a name for every range, such as 100-199.csv.
func (p *parquet) rows() vfs.Node {
	return &vfs.Open{Dir: rowsTable.Of(p), Other: p.lookupRows}
}

func (p *parquet) lookupRows(_ context.Context, name string) (vfs.Node, error) {
	if node := p.namedRows(name); node != nil {
		return node, nil
	}
	return nil, vfs.ErrNotFound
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
	if !firstOK || !lastOK || first > last {
		return nil
	}
	// If salvage has found no rows, every range exists, so that reading it says why.
	if first >= p.Rows() && p.noRows == nil {
		return nil
	}
	return p.rowRange(style, first, min(last, p.Rows()-1)+1)
}

// rowRange is the file of the rows from first up to end.
func (p *parquet) rowRange(style text.Style, first, end int64) *vfs.File {
	return p.rowsFile(style, query.Span{From: first, To: end}, nil)
}
