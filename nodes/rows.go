package nodes

import (
	"context"
	_ "embed" // the README file
	"math"
	"strings"

	"pqfs/decode/query"
	"pqfs/decode/text"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

//go:embed readme/rows.txt
var rowsReadme []byte

var rowStyles = map[string]text.Style{"csv": text.CSV, "jsonl": text.JSON}

// sampleRows is how many rows head.txt, head.csv and tail.csv have, as with head(1).
const sampleRows = 10

var rowsTable = vfs.Table[*selection]{
	{Name: "README.txt", Make: func(s *selection) vfs.Node { return fixed(s.Space, rowsReadme) }},
	{Name: "head.txt", Make: (*selection).headText},
	{Name: "head.csv", Make: rowsNamed("head.csv")},
	{Name: "tail.csv", Make: rowsNamed("tail.csv")},
	{Name: "all.csv", Unlisted: true, Make: rowsNamed("all.csv")},
	{Name: "all.jsonl", Unlisted: true, Make: rowsNamed("all.jsonl")},
}

func rowsNamed(name string) func(*selection) vfs.Node {
	return func(s *selection) vfs.Node { return s.namedRows(name) }
}

func (s *selection) headText() vfs.Node {
	widest := math.MaxInt // whoever names columns wants to see them all
	if s.isAll {
		widest = report.HeadWidth
	}
	return s.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
		if s.noRows != nil {
			return nil, s.noRows
		}
		return report.Head(ctx, s.File, s.fields(), sampleRows, widest)
	}))
}

// rows is rows/. Besides its table it has a name for every range, such as 100-199.csv.
func (s *selection) rows() vfs.Node {
	return &vfs.Open{Dir: rowsTable.Of(s), Other: s.lookupRows}
}

func (s *selection) lookupRows(_ context.Context, name string) (vfs.Node, error) {
	if node := s.namedRows(name); node != nil {
		return node, nil
	}
	return nil, vfs.ErrNotFound
}

// namedRows returns the file of rows/ with this name, or nil.
func (s *selection) namedRows(name string) vfs.Node {
	stem, extension, _ := strings.Cut(name, ".")
	style, known := rowStyles[extension]
	switch total := s.Rows(); {
	case !known:
		return nil
	case stem == "all":
		return s.rowRange(style, 0, total)
	case stem == "head":
		return s.rowRange(style, 0, min(sampleRows, total))
	case stem == "tail":
		return s.rowRange(style, max(total-sampleRows, 0), total)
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
	if first >= s.Rows() && s.noRows == nil {
		return nil
	}
	return s.rowRange(style, first, min(last, s.Rows()-1)+1)
}

// rowRange is the file of the rows from first up to end.
func (s *selection) rowRange(style text.Style, first, end int64) *vfs.File {
	return s.rowsFile(style, query.Span{From: first, To: end}, nil)
}
