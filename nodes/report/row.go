package report

import (
	"strings"

	"pqfs/decode/format/meta"
	"pqfs/decode/text"
	"pqfs/nodes/describe"
)

// row builds a line of a report that may have millions, without fmt.
type row []byte

func (r row) text(s string) row { return append(r, s...) }
func (r row) int(n int64) row   { return text.AppendInt(r, n) }

// cell and its kin add a CSV field and a comma. Words must need no quotes.
func (r row) cell(n int64) row  { return append(r.int(n), ',') }
func (r row) word(s string) row { return append(r.text(s), ',') }
func (r row) name(s string) row { return append(text.AppendSheetCell(r, s), ',') }

func (r row) count(n meta.Count) row {
	if n.Set {
		return r.cell(n.Value)
	}
	return r.word("")
}

// known adds a number, or nothing for a negative one.
func (r row) known(n int64) row { return r.count(meta.Count{Value: n, Set: n >= 0}) }

// end closes a CSV line with its error field. That never needs quotes, which a loader that has
// sampled only the first lines would not expect.
func (r row) end(err error) row {
	if err != nil {
		r = text.AppendSheetCell(r, strings.NewReplacer(",", ";", `"`, "'").Replace(describe.Error(err)))
	}
	return append(r, '\n')
}
