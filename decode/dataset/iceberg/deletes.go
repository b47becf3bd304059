package iceberg

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pqfs/decode/dataset/table"
)

// deletion is a live delete file, or a deletion vector in a Puffin file.
type deletion struct {
	path     string // resolved
	sequence int64
	noRows   error // why it cannot be applied

	// The data files that it may name, as the manifests spell them. An empty highest is no bound.
	lowest, highest string

	isVector             bool
	offset, length, rows int64
}

// deleteIndex finds the deletions of a data file. It does not change once the data files are being read.
type deleteIndex struct {
	byFile      map[string][]*deletion // those that name only one, by its path in the manifests
	byPartition map[int][]*deletion
	// The highest sequence numbers of equality deletes, which apply to all older files.
	equalityIn       map[int]int64 // by partition
	equalityAnywhere int64
}

// The field ids of a position delete file's columns.
const (
	filePathID = 2147483546
	positionID = 2147483545
)

func pathBound(bounds []bound) string {
	if i := slices.IndexFunc(bounds, func(b bound) bool { return b.FieldID == filePathID }); i >= 0 {
		return string(bounds[i].Value)
	}
	return ""
}

func (r *reader) addDeleteFile(l *live[deleteFile]) error {
	partition, err := r.partitions.number(l.specID, l.file.Partition)
	if err != nil {
		return err
	}
	d := &deletion{
		path:     r.Home.Resolve(l.file.Path, l.formerFolders...),
		sequence: l.sequence,
		lowest:   cmp.Or(l.file.Referenced, pathBound(l.file.LowerBounds)),
		highest:  cmp.Or(l.file.Referenced, pathBound(l.file.UpperBounds)),
		isVector: strings.EqualFold(l.file.Format, "puffin"),
		offset:   l.file.Offset,
		length:   l.file.Length,
		rows:     l.file.Rows,
	}
	r.out.DeleteFiles = append(r.out.DeleteFiles, d.path)
	if !d.isVector {
		d.noRows = l.file.lacking("delete")
	} else if l.file.Referenced == "" {
		d.noRows = table.Lacks("a deletion vector that names no data file")
	}
	switch index := &r.deletes; {
	case l.file.Content != positionDeletes && r.partitions.isWhole(l.specID):
		index.equalityAnywhere = max(index.equalityAnywhere, d.sequence)
	case l.file.Content != positionDeletes:
		index.equalityIn[partition] = max(index.equalityIn[partition], d.sequence)
	case d.lowest != "" && d.lowest == d.highest:
		index.byFile[d.lowest] = append(index.byFile[d.lowest], d)
	default:
		index.byPartition[partition] = append(index.byPartition[partition], d)
	}
	return nil
}

func newDeleteIndex() deleteIndex {
	return deleteIndex{
		byFile:      map[string][]*deletion{},
		byPartition: map[int][]*deletion{},
		equalityIn:  map[int]int64{},
	}
}

// target is a data file, as deletions know it.
type target struct {
	path     string // as the manifest spells it
	sequence int64
	// The deletions that may apply. They are shared, as a list for each file could take files times deletions.
	own, ofPartition []*deletion
}

// attach tells a data file how to find its deleted rows, or why it cannot.
func (index deleteIndex) attach(home *table.Home, f *table.File, path string, sequence int64) {
	if sequence < max(index.equalityAnywhere, index.equalityIn[f.Partition]) {
		f.NoRows = errEqualityDeletes
		return
	}
	t := target{path: path, sequence: sequence, own: index.byFile[path], ofPartition: index.byPartition[f.Partition]}
	deletions := t.deletions()
	if len(deletions) == 0 {
		return
	}
	for _, d := range deletions {
		f.NoRows = cmp.Or(f.NoRows, d.noRows)
	}
	f.Deleted = func(ctx context.Context) ([]int64, error) { return t.deletedRows(ctx, home) }
}

var errEqualityDeletes = table.Lacks("Iceberg's equality deletes")

// deletions returns those that apply. A vector has all the rows of the delete files before it.
func (t target) deletions() (applying []*deletion) {
	for _, list := range [][]*deletion{t.own, t.ofPartition} {
		for _, d := range list {
			if d.sequence >= t.sequence && t.path >= d.lowest && (d.highest == "" || t.path <= d.highest) {
				applying = append(applying, d)
			}
		}
	}
	if slices.ContainsFunc(applying, func(d *deletion) bool { return d.isVector }) {
		return slices.DeleteFunc(applying, func(d *deletion) bool { return !d.isVector })
	}
	return applying
}

func (t target) deletedRows(ctx context.Context, home *table.Home) (all []int64, err error) {
	for _, d := range t.deletions() {
		var rows []int64
		if d.isVector {
			rows, err = home.ReadVector(ctx, d.path, d.offset, d.length, d.rows)
		} else {
			rows, err = readPositions(ctx, home, d.path, t.path)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
		slices.Sort(all)
		all = slices.Compact(all)
		if len(all) > table.MostDeleted {
			return nil, table.ErrTooManyDeleted
		}
	}
	return all, nil
}
