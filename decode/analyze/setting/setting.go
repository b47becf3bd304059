// Package setting spells other writers' settings as code that can be pasted.
//
// Names come from a file, and so are always quoted for their language: pasting runs nothing else.
package setting

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pqfs/decode/format/schema"
)

// SparkTimestamps has Spark write INT64 timestamps. It is a setting of the session, and not of a writer.
const SparkTimestamps = `spark.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")`

// Option is a keyword argument in Python, or an option of DuckDB's COPY or of Spark's writer.
// Its value is a bool, an integer, a float, a string, a []string or Options.
type Option struct {
	Name  string
	Value any
}

// Options keep their order. As a value they are a Python dictionary.
type Options []Option

// With returns the options and one more.
func (o Options) With(name string, value any) Options {
	return append(slices.Clip(o), Option{name, value})
}

// Keywords spells the options as Python's keyword arguments.
func (o Options) Keywords() string { return strings.Join(o.KeywordPieces(), " ") }

// KeywordPieces is Keywords in pieces, between which a line may be broken.
func (o Options) KeywordPieces() []string {
	return sequence("", "", o, func(option Option) []string { return prefixed(option.Name+"=", pieces(option.Value)) })
}

// Copy spells them as the options of DuckDB's COPY. Strings are words that pqfs chose, and stand bare.
func (o Options) Copy() string {
	return strings.Join(o.spell(func(option Option) string { return fmt.Sprint(option.Name, " ", option.Value) }), ", ")
}

// Calls spells them as calls on PySpark's DataFrameWriter.
func (o Options) Calls() []string {
	return o.spell(func(option Option) string {
		return fmt.Sprintf("option(%s, %s)", Python(option.Name), Python(option.Value))
	})
}

// Properties spells them as Hadoop's configuration.
func (o Options) Properties() []string {
	return o.spell(func(option Option) string { return Python(option.Name) + " = " + fmt.Sprint(option.Value) })
}

func (o Options) spell(one func(Option) string) []string {
	spelt := make([]string, len(o))
	for i, option := range o {
		spelt[i] = one(option)
	}
	return spelt
}

// MarshalJSON writes an object.
func (o Options) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, option := range o {
		member, err := json.Marshal(map[string]any{option.Name: option.Value})
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, member[1:len(member)-1]...)
	}
	return append(out, '}'), nil
}

// Python spells a value as a literal.
func Python(value any) string { return strings.Join(pieces(value), " ") }

// pieces cuts a literal after each comma between its items.
func pieces(value any) []string {
	switch v := value.(type) {
	case bool:
		if v {
			return []string{"True"}
		}
		return []string{"False"}
	case string:
		return []string{strconv.Quote(v)} // Python has all of Go's escapes
	case []string:
		return sequence("[", "]", v, func(item string) []string { return pieces(item) })
	case Options:
		return sequence("{", "}", v, func(o Option) []string { return prefixed(Python(o.Name)+": ", pieces(o.Value)) })
	default:
		return []string{fmt.Sprint(v)}
	}
}

// sequence returns the pieces of items that stand between brackets.
func sequence[T any](opening, closing string, items []T, piecesOf func(T) []string) []string {
	if len(items) == 0 {
		return []string{opening + closing}
	}
	var all []string
	for i, item := range items {
		if i > 0 {
			all[len(all)-1] += ","
		}
		all = append(all, piecesOf(item)...)
	}
	all[len(all)-1] += closing
	return prefixed(opening, all)
}

func prefixed(prefix string, pieces []string) []string {
	pieces[0] = prefix + pieces[0]
	return pieces
}

// SQLName quotes a name for DuckDB.
func SQLName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// SparkName quotes a top-level column's name for PySpark, where a dot would mean a field.
func SparkName(name string) string {
	if strings.ContainsAny(name, ".`*") {
		name = "`" + strings.ReplaceAll(name, "`", "``") + "`"
	}
	return Python(name)
}

// Path returns the dotted path that pyarrow and Spark give a column when they write it again. They
// spell every list and map in the standard way, whatever the file has.
func Path(c *schema.Column) string { return strings.Join(c.StandardPath(), ".") }
