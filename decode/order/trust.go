package order

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pqfs/decode/file"
	"pqfs/decode/meta"
	"pqfs/decode/schema"
)

// Bounds are what the statistics of a chunk or a page prove about its values other than NaN.
type Bounds struct {
	Min, Max []byte // nil where nothing is proved
	Why      string // why there are none
}

// The reasons for having no bounds that callers tell apart.
const (
	NoneStored = "no statistics"
	WrongSize  = "a bound is not a value of the column's type"
	Undeclared = "the footer declares no column order"
	Inverted   = "the minimum is above the maximum"
)

// Known reports whether there are both bounds.
func (b Bounds) Known() bool { return b.Min != nil && b.Max != nil }

// Trust applies the specification's rules, and what is known of writers, to one column's statistics.
type Trust struct {
	Order

	// LosesNaNPages is set for Polars' floats. It marks a page that holds a NaN as a null page, and
	// leaves that page's values out of the chunk's bounds.
	LosesNaNPages bool

	// refused is why no bound of the column counts. signedOnly is why only those count that are
	// the same in a signed order of the physical type.
	refused, signedOnly string
}

// NewTrust prepares the rules for a column.
func NewTrust(f *file.File, c *schema.Column) Trust {
	t, declared := Trust{Order: For(c.Type)}, f.ColumnOrder(c.Index)
	w := parseWriter(f.CreatedBy)
	t.LosesNaNPages = w.name == "Polars" && t.kind == floating
	switch {
	case !t.Defined():
		t.refused = "the type has no order"
	case c.Type.Misannotated:
		t.refused = "the logical type's order is unknown"
	case t.kind == legacyInstant && declared != meta.Int96TimestampOrder:
		t.refused = "INT96 bounds have no declared order"
	case declared > meta.TypeOrder && (declared != meta.IEEE754TotalOrder || t.kind != floating) && t.kind != legacyInstant:
		t.refused = "the declared column order is unknown for this type"
	case c.Type.IsBytes() && w.before("parquet-mr", 1, 8):
		t.refused = "parquet-mr before 1.8 stored wrong bounds for bytes"
	case w.name == "Polars" && c.Type.Width == 16 && c.Type.Kind == meta.Unannotated:
		t.refused = "Polars stores the bounds of 128-bit integers in another byte order than the values"
	case w.before("parquet-mr", 1, 10) || w.before("parquet-cpp", 1, 3):
		t.signedOnly = "this version of the writer compared as signed"
	case t.kind == wideDecimal && (w.name == "parquet-cpp" || w.before("parquet-cpp-arrow", 4, 0)):
		t.signedOnly = "Arrow before 4.0 compared decimals wrongly"
	case declared == meta.NoOrder:
		t.signedOnly = Undeclared
	}
	return t
}

// Of returns what statistics prove.
func (t Trust) Of(s *meta.Statistics) Bounds {
	low, high := s.Stored()
	if s.Min == nil && s.Max == nil {
		return t.OfDeprecated(low, high)
	}
	return t.judge(low, high, t.signedOnly)
}

// OfDeprecated is Of for the fields min and max.
func (t Trust) OfDeprecated(low, high []byte) Bounds {
	return t.judge(low, high, "the deprecated min and max are in signed order")
}

func (t Trust) judge(low, high []byte, signedOnly string) Bounds {
	sameWhenSigned := t.kind == signed || t.kind == boolean || t.kind == floating && t.width > 2
	switch {
	case low == nil && high == nil:
		return Bounds{Why: NoneStored}
	case t.refused != "":
		return Bounds{Why: t.refused}
	case low != nil && !t.Fits(low) || high != nil && !t.Fits(high):
		return Bounds{Why: WrongSize}
	case signedOnly != "" && !sameWhenSigned && (low == nil || high == nil || !bytes.Equal(low, high)):
		return Bounds{Why: signedOnly}
	case low != nil && t.IsNaN(low) || high != nil && t.IsNaN(high):
		return Bounds{Why: "a bound is NaN"}
	case low != nil && high != nil && t.Compare(low, high) > 0:
		return Bounds{Why: Inverted}
	}
	return Bounds{Min: low, Max: high}
}

// writer is a parsed created_by.
type writer struct {
	name    string
	version []int
}

var versionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`version (\d+)\.(\d+)`) })

func parseWriter(createdBy string) (w writer) {
	if w.name, _, _ = strings.Cut(createdBy, " "); strings.HasPrefix(w.name, "parquet-") {
		for i, number := range versionPattern().FindStringSubmatch(createdBy) {
			if n, err := strconv.Atoi(number); i > 0 && err == nil {
				w.version = append(w.version, n)
			}
		}
	}
	return w
}

// before takes a writer that gives no version for the oldest.
func (w writer) before(name string, version ...int) bool {
	return w.name == name && slices.Compare(w.version, version) < 0
}
