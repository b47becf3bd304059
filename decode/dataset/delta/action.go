package delta

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pqfs/decode/base/cache"
	"pqfs/decode/base/fault"
	"pqfs/decode/column"
	"pqfs/decode/dataset/table"
	"pqfs/decode/file"
	"pqfs/decode/record"
	"pqfs/decode/text"
)

// action is a line of a commit, or a row of a checkpoint, as far as a reader needs it. At most one field is set.
type action struct {
	Add        *fileAction
	Remove     *fileAction
	MetaData   *metadata
	Protocol   *protocol
	Sidecar    *fileAction
	CommitInfo *commitInfo
}

type fileAction struct {
	Path            string          // a URI
	PartitionValues json.RawMessage // a stringMap, which files share and which is parsed once for them all
	Size            int64
	DeletionVector  *vector
}

type metadata struct {
	Format           struct{ Provider string }
	SchemaString     string
	PartitionColumns []string
	Configuration    stringMap
}

type protocol struct {
	MinReaderVersion int
	ReaderFeatures   []string
}

// commitInfo has no fixed form, so a value of another type is no error.
type commitInfo struct{ Timestamp, Operation any }

// checkpointFields are the columns of a checkpoint that fill an action. Its statistics are most of it, and its
// removals are only for cleaning up.
func checkpointFields(name string) []string {
	switch name {
	case "add":
		return []string{"path", "partitionValues", "size", "deletionVector"}
	case "metaData":
		return []string{"format", "schemaString", "partitionColumns", "configuration"}
	case "protocol":
		return []string{"minReaderVersion", "readerFeatures"}
	case "sidecar":
		return []string{"path"}
	}
	return nil
}

// stringMap is an object in a commit, and a list of keys and values in a checkpoint's record. Null is empty.
type stringMap map[string]string

func (m *stringMap) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*map[string]string)(m))
	}
	var pairs []struct{ Key, Value string }
	if err := json.Unmarshal(data, &pairs); err != nil {
		return err
	}
	*m = stringMap{}
	for _, pair := range pairs {
		(*m)[pair.Key] = pair.Value
	}
	return nil
}

// actionList gathers the actions of one file of the log.
type actionList struct {
	actions []action
	weight  int // the text of a checkpoint's records, of which a few stored bytes can make any amount
}

const (
	longestAction = 64 << 20
	heaviestList  = 512 << 20
)

var errLongAction = fault.Limit.New("an action is longer than 64 MiB")

func (l *actionList) parse(line []byte) error {
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	var a action
	if err := json.Unmarshal(line, &a); err != nil {
		return fault.Corrupt.New("%v", err)
	}
	if a == (action{}) {
		return nil
	}
	l.actions = append(l.actions, a)
	if len(l.actions) > 2*table.MostFiles { // a commit may replace every file
		return table.ErrTooManyFiles
	}
	return nil
}

// readActions reads a file below the log's folder, in JSON or Parquet.
func readActions(ctx context.Context, home *table.Home, name string) ([]action, error) {
	var list actionList
	var err error
	if path := LogFolder + "/" + name; strings.HasSuffix(name, ".json") {
		err = home.Parse(ctx, path, list.readLines)
	} else {
		err = home.UseParquet(ctx, path, func(f *file.File) error { return list.readRecords(ctx, f) })
	}
	return list.actions, err
}

func (l *actionList) readLines(r *bufio.Reader) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, longestAction)
	for number := 1; lines.Scan(); number++ {
		if err := l.parse(lines.Bytes()); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errLongAction
	}
	return lines.Err()
}

// readRecords has a checkpoint's rows written as JSON, so that they are parsed as a commit's lines are.
func (l *actionList) readRecords(ctx context.Context, f *file.File) error {
	fields := actionFields(f)
	if len(fields) == 0 {
		return nil // a sidecar may have only removals
	}
	w := record.NewFieldWriter(f, text.JSON, fields)
	var hold cache.Hold
	defer hold.Close()
	var lines []byte
	for group := range f.RowGroups {
		for rows := (column.Rows{To: f.RowsIn(group)}); rows.Len() > 0; {
			written, count, err := w.Append(ctx, lines[:0], group, rows, &hold, record.Forward)
			if errors.Is(err, record.ErrLongRow) {
				return fault.Limit.New("an action is too long to hold")
			}
			if err != nil {
				return err
			}
			if err := l.parseRecords(written); err != nil {
				return err
			}
			lines = written
			_, rows = rows.Split(count)
		}
	}
	return nil
}

func (l *actionList) parseRecords(lines []byte) error {
	l.weight += len(lines)
	if l.weight > heaviestList {
		return fault.Limit.New("its actions take more than 512 MiB")
	}
	for line := range bytes.Lines(lines) {
		if err := l.parse(line); err != nil {
			return err
		}
	}
	return nil
}

// actionFields returns copies of a checkpoint's columns that have only their checkpointFields.
func actionFields(f *file.File) (fields []record.Field) {
	for _, node := range f.Schema.Root.Children {
		wanted := checkpointFields(node.Name)
		pruned := *node
		pruned.Children = nil
		for _, child := range node.Children {
			if slices.Contains(wanted, child.Name) {
				pruned.Children = append(pruned.Children, child)
			}
		}
		if len(pruned.Children) > 0 {
			fields = append(fields, record.Field{Name: node.Name, Node: &pruned})
		}
	}
	return fields
}
