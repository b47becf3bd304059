package findings

import (
	"fmt"
	"path"
	"strings"

	"pqfs/decode/analyze/compare"
)

// The rules on how a dataset's files go together. They need only the footers.

var datasetRules = []struct {
	name string
	find func(*Census) []Finding
}{
	{"small-files", smallFiles},
	{"schema-drift", schemaDrift},
	{"unreadable-parts", unreadableParts},
}

// Census is what those rules know of a dataset. The zero Census has no files. It is for one goroutine.
type Census struct {
	Schemas  compare.Schemas
	Coverage compare.Coverage
	IsTable  bool // its log says what the schema is, and readers go by that

	small      int
	smallBytes int64
	folders    int // about how many hold files: those of one folder mostly follow each other
	lastFolder string
}

// smallFile is the size under which a row group is tiny too.
const smallFile = tinyGroupBytes

// Add counts a file.
func (c *Census) Add(p compare.Part) {
	c.Schemas.Add(p)
	if p.Source.Size() < smallFile {
		c.small++
		c.smallBytes += p.Source.Size()
	}
	if folder := path.Dir(p.Path); folder != c.lastFolder {
		c.folders++
		c.lastFolder = folder
	}
}

// Find applies the rules on datasets.
func (c *Census) Find() (found []Finding) {
	for _, r := range datasetRules {
		for _, f := range r.find(c) {
			f.Rule = r.name
			found = append(found, f)
		}
	}
	return found
}

func smallFiles(c *Census) []Finding {
	all := c.Schemas.All
	if !areMany(c.small, all.Files) {
		return nil
	}
	advice := "Merge the files of each folder, into files of 128 MiB or more where there is that much."
	if c.IsTable {
		advice = "Compact the table with its own tools, such as OPTIMIZE or rewrite_data_files."
	}
	if c.folders >= 10 && all.Bytes/int64(c.folders) < smallFile {
		advice = "Partition by fewer or coarser keys: merging each folder's files would still leave them small."
	}
	evidence := fmt.Sprintf("%s of %s files have under %s; the mean is %s",
		number(c.small), number(all.Files), size(smallFile), size(all.Bytes/int64(all.Files)))
	return []Finding{{Severity: Warning, Bytes: c.smallBytes, Files: c.small, Evidence: evidence, Advice: advice}}
}

// schemaDrift puts at stake the files that do not have a column's commonest type.
func schemaDrift(c *Census) (found []Finding) {
	for _, column := range c.Schemas.Columns {
		types := c.Schemas.Types(column)
		if len(types) == 1 {
			continue
		}
		f := Finding{Severity: Warning, Column: column.Name, File: types[1].First, Evidence: Drift(types)}
		for _, t := range types[1:] {
			f.Files += t.Files
			f.Bytes += t.Bytes
		}
		switch {
		case c.IsTable:
			f.Severity = Note
			f.Advice = "Read the files through the table's log, which has their common schema."
		case column.Conflicts():
			f.Advice = "Write the odd files again with the usual type. Readers fail on them, or cast silently."
		default:
			f.Advice = "Write the column in every file, or have readers match columns by name, " +
				"as DuckDB's union_by_name and Spark's mergeSchema do."
		}
		found = append(found, f)
	}
	return found
}

// Drift says which types a column has: double in 357 files, string in 1 (region=eu/part-7.parquet).
func Drift(types []compare.TypeShare) string {
	const mostNamed = 8
	noun := "files"
	if types[0].Files == 1 {
		noun = "file"
	}
	pieces := []string{fmt.Sprintf("%s in %s %s", types[0].Type, number(types[0].Files), noun)}
	for _, t := range types[1:min(len(types), mostNamed)] {
		example := t.First
		if t.Files > 1 {
			example += ", ..."
		}
		pieces = append(pieces, fmt.Sprintf("%s in %s (%s)", t.Type, number(t.Files), example))
	}
	if len(types) > mostNamed {
		pieces = append(pieces, "and "+number(len(types)-mostNamed)+" more")
	}
	return strings.Join(pieces, ", ")
}

// unreadableParts puts the whole dataset at stake, as a reader of it stops at the first.
func unreadableParts(c *Census) []Finding {
	lost := c.Coverage
	if lost.LeftOut == 0 {
		return nil
	}
	return []Finding{{
		Severity: Warning,
		File:     lost.First,
		Files:    lost.LeftOut,
		Bytes:    c.Schemas.All.Bytes,
		Evidence: fmt.Sprintf("%s of %s files cannot be read; the first is %s: %v",
			number(lost.LeftOut), number(lost.LeftOut+c.Schemas.All.Files), lost.First, lost.FirstErr),
		Advice: "Restore them, or take them out of the dataset.",
	}}
}
