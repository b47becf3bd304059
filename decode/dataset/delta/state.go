package delta

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset/table"
	"pqfs/decode/source"
)

// state is what the actions so far add up to.
type state struct {
	home     *table.Home
	files    map[string]liveFile // by resolved path
	metadata *metadata
	protocol *protocol
	info     *commitInfo // of the last commit
	sidecars []string    // names below the log's folder

	partitions map[string]string // each text of partition values, so that files share it
}

type liveFile struct {
	size      int64
	partition string
	vector    *vector
}

func newState(home *table.Home) *state {
	return &state{home: home, files: map[string]liveFile{}, partitions: map[string]string{}}
}

func (s *state) loadCheckpoint(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	if err := s.replay(ctx, names); err != nil {
		return err
	}
	if s.metadata == nil || s.protocol == nil {
		return fault.Corrupt.New("%s/%s lacks the table's metadata or protocol", LogFolder, names[0])
	}
	return s.replay(ctx, slices.Clone(s.sidecars))
}

// replay applies the actions of some files of the log in order, while the next files are read.
func (s *state) replay(ctx context.Context, names []string) error {
	type result struct {
		actions []action
		err     error
	}
	read := func(i int) result {
		actions, err := readActions(ctx, s.home, names[i])
		return result{actions, err}
	}
	for _, r := range parallel.Ahead(len(names), source.Workers(s.home.Root), read) {
		if r.err != nil {
			return r.err
		}
		s.info = nil
		for _, a := range r.actions {
			s.apply(a)
		}
		if len(s.files) > table.MostFiles {
			return table.ErrTooManyFiles
		}
	}
	return nil
}

// apply passes over a struct of nulls, which some checkpoints have where there is no action.
func (s *state) apply(a action) {
	if a.MetaData != nil && a.MetaData.SchemaString != "" {
		s.metadata = a.MetaData
	}
	if a.Protocol != nil && a.Protocol.MinReaderVersion != 0 {
		s.protocol = a.Protocol
	}
	s.info = cmp.Or(a.CommitInfo, s.info)
	if a.Sidecar != nil && a.Sidecar.Path != "" { // wherever its URI says, it must be in this folder
		s.sidecars = append(s.sidecars, "_sidecars/"+path.Base(table.Unescaped(a.Sidecar.Path)))
	}
	if a.Remove != nil {
		s.remove(a.Remove)
	}
	if a.Add != nil && a.Add.Path != "" {
		s.add(a.Add)
	}
}

func (s *state) add(a *fileAction) {
	partition, known := s.partitions[string(a.PartitionValues)]
	if !known {
		partition = string(a.PartitionValues)
		s.partitions[partition] = partition
	}
	live := liveFile{size: a.Size, partition: partition}
	if a.DeletionVector.id() != (vectorID{}) {
		live.vector = a.DeletionVector
	}
	s.files[s.home.Resolve(table.Unescaped(a.Path))] = live
}

// remove goes by the deletion vector too. A commit that deletes rows adds the file with its new vector, and removes
// it with the old one, in either order.
func (s *state) remove(a *fileAction) {
	resolved := s.home.Resolve(table.Unescaped(a.Path))
	if s.files[resolved].vector.id() == a.DeletionVector.id() {
		delete(s.files, resolved)
	}
}

func (s *state) snapshot() (*table.Snapshot, error) {
	if s.metadata == nil || s.protocol == nil {
		return nil, fault.Corrupt.New("%s lacks the table's metadata or protocol", LogFolder)
	}
	snapshot, err := describe(s.metadata, s.protocol)
	if err != nil {
		return nil, err
	}
	if s.info != nil {
		snapshot.Operation, _ = s.info.Operation.(string)
		if milliseconds, isNumber := s.info.Timestamp.(float64); isNumber {
			snapshot.Time = time.UnixMilli(int64(milliseconds))
		}
	}
	s.listFiles(snapshot)
	return snapshot, nil
}

func (s *state) listFiles(snapshot *table.Snapshot) {
	type partition struct {
		number int
		err    error
	}
	parsed := map[string]partition{}
	snapshot.Files = make([]table.File, 0, len(s.files))
	for resolved, live := range s.files {
		p, known := parsed[live.partition]
		if !known {
			values, err := partitionValues(snapshot.Keys, live.partition)
			p = partition{len(snapshot.Partitions), err}
			parsed[live.partition] = p
			snapshot.Partitions = append(snapshot.Partitions, values)
		}
		f := table.File{Path: resolved, Size: live.size, Partition: p.number, NoRows: p.err}
		if live.vector != nil {
			f.Deleted = live.vector.reader(s.home)
			if stored, err := live.vector.path(s.home); err == nil {
				snapshot.DeleteFiles = append(snapshot.DeleteFiles, stored)
			}
		}
		snapshot.Files = append(snapshot.Files, f)
	}
	snapshot.SortFiles()
}
