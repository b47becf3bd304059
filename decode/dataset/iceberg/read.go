package iceberg

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"pqfs/decode/base/fault"
	"pqfs/decode/base/parallel"
	"pqfs/decode/dataset/table"
	"pqfs/decode/source"
)

const newestFormatVersion = 3

// Log is a table's folder of metadata.
type Log struct {
	Home    *table.Home
	Folder  string         // its name
	Entries []source.Entry // by name; nil if it cannot be listed
	Pinned  string         // the name of the metadata file to read, if the user has said
}

func (l *Log) has(name string) bool {
	_, found := slices.BinarySearchFunc(l.Entries, name, func(e source.Entry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	return found
}

// Read returns a snapshot by its id, or by a branch or tag. If wanted is empty, it is the current one.
func (l *Log) Read(ctx context.Context, wanted string) (*table.Snapshot, error) {
	r := &reader{Log: l, deletes: newDeleteIndex(), out: &table.Snapshot{}}
	if err := r.open(ctx); err != nil {
		return nil, err
	}
	err := r.read(ctx, wanted)
	if r.metadata.FormatVersion > newestFormatVersion {
		r.out.NoRows = table.Lacks("Iceberg's format version %d", r.metadata.FormatVersion)
		if err != nil && fault.KindOf(err) == fault.Corrupt {
			err = r.out.NoRows
		}
	}
	if err != nil {
		return nil, err
	}
	return r.out, nil
}

// reader makes one snapshot.
type reader struct {
	*Log
	metadata   *metadata
	misfits    misfits
	partitions *partitions
	deletes    deleteIndex
	out        *table.Snapshot
}

func (r *reader) open(ctx context.Context) (err error) {
	if r.Pinned != "" {
		r.out.ReadFrom = r.Folder + "/" + r.Pinned
		r.metadata, err = r.readMetadata(ctx, r.Pinned)
		return err
	}
	var name string
	name, r.metadata, err = r.current(ctx)
	r.out.ReadFrom = r.Folder + "/" + name + ", the highest version; no catalog was asked"
	return err
}

func (r *reader) read(ctx context.Context, wanted string) error {
	r.out.Format = fmt.Sprintf("Iceberg, format version %d", r.metadata.FormatVersion)
	s, schemaID, err := r.metadata.pick(wanted)
	if err != nil {
		return err
	}
	if err := r.readSchema(schemaID); err != nil || s == nil {
		return err
	}
	if s.KeyID != "" {
		return table.Lacks("Iceberg's encrypted manifests")
	}
	r.out.ID = strconv.FormatInt(s.ID, 10)
	r.out.Time = time.UnixMilli(s.Timestamp)
	r.out.Operation = s.Summary.Operation
	manifests, err := r.manifests(ctx, s)
	if err != nil {
		return err
	}
	// The deletes come first, so that each data file finds its own while its path is still at hand.
	ofDeletes := slices.DeleteFunc(slices.Clone(manifests), func(m manifest) bool { return m.Content == dataContent })
	if err := r.eachLive(ctx, ofDeletes, r.addDeleteFile); err != nil {
		return err
	}
	ofData := slices.DeleteFunc(manifests, func(m manifest) bool { return m.Content != dataContent })
	if err := r.eachLive(ctx, ofData, r.addDataFile); err != nil {
		return err
	}
	r.out.Partitions = r.partitions.values
	r.out.SortFiles()
	return nil
}

func (r *reader) readSchema(id int) error {
	i := slices.IndexFunc(r.metadata.Schemas, func(s tableSchema) bool { return s.ID == id })
	if i < 0 {
		return fault.Corrupt.New("the table's metadata lacks its schema %d", id)
	}
	fields, err := r.metadata.Schemas[i].convert()
	if err != nil {
		return err
	}
	if err := fields.applyNameMapping(r.metadata.Properties.NameMapping); err != nil {
		return err
	}
	r.out.Schema = table.Schema{Fields: fields.top, ByID: true}
	r.partitions = newPartitions(r.metadata.Specs, fields.top)
	r.out.Keys = r.partitions.keys
	r.misfits, err = newMisfits(r.metadata, fields, id)
	return err
}

// formerFolders returns where the table was when a manifest was written, as metadata has only absolute paths.
func (r *reader) formerFolders(manifestPath string) (folders []string) {
	folder, name := path.Split(manifestPath)
	if above, found := strings.CutSuffix(folder, "/"+r.Folder+"/"); found && r.has(name) {
		folders = append(folders, above)
	}
	if r.Folder == MetadataFolder && r.metadata.Location != "" { // otherwise it is kept apart from the data
		folders = append(folders, r.metadata.Location)
	}
	return folders
}

func (r *reader) resolveMetadata(path string) string {
	return r.Home.Resolve(path, r.formerFolders(path)...)
}

// live is a file that a manifest lists, with what it inherits.
type live[F any] struct {
	file          F
	specID        int
	sequence      int64
	snapshotID    int64
	formerFolders []string
}

// eachLive passes on the live files of some manifests in order, while the next manifests are read.
func (r *reader) eachLive[F weighed](ctx context.Context, manifests []manifest, add func(*live[F]) error) error {
	type result struct {
		files []live[F]
		err   error
	}
	read := func(i int) (found result) {
		m := manifests[i]
		former := r.formerFolders(m.Path)
		_, found.err = eachRecord(ctx, r.Home, r.Home.Resolve(m.Path, former...), func(e *entry[F]) {
			if e.Status == statusDeleted {
				return
			}
			found.files = append(found.files, live[F]{
				file:          e.File,
				specID:        m.SpecID,
				sequence:      *cmp.Or(e.Sequence, &m.Sequence),
				snapshotID:    *cmp.Or(e.SnapshotID, m.SnapshotID, new(int64)),
				formerFolders: former,
			})
		})
		return found
	}
	weight := 0
	for _, found := range parallel.Ahead(len(manifests), source.Workers(r.Home.Root), read) {
		if found.err != nil {
			return found.err
		}
		for i := range found.files {
			weight += found.files[i].file.weight()
			if weight > heaviest {
				return errHeavy
			}
			if err := add(&found.files[i]); err != nil {
				return err
			}
		}
		if len(r.out.Files)+len(r.out.DeleteFiles) > table.MostFiles {
			return table.ErrTooManyFiles
		}
	}
	return nil
}

func (r *reader) addDataFile(l *live[dataFile]) error {
	partition, err := r.partitions.number(l.specID, l.file.Partition)
	if err != nil {
		return err
	}
	f := table.File{
		Path:      r.Home.Resolve(l.file.Path, l.formerFolders...),
		Size:      l.file.Size,
		Partition: partition,
		NoRows:    cmp.Or(l.file.lacking("data"), r.misfits.of(l.snapshotID)),
	}
	r.deletes.attach(r.Home, &f, l.file.Path, l.sequence)
	r.out.Files = append(r.out.Files, f)
	return nil
}

// lacking returns why a data file or a delete file cannot be read.
func (f *dataFile) lacking(kind string) error {
	switch {
	case !strings.EqualFold(f.Format, "parquet"):
		return table.Lacks("%s files in the format %s", kind, f.Format)
	case len(f.Key) > 0:
		return table.Lacks("Iceberg's encrypted %s files", kind)
	}
	return nil
}
