package iceberg

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"pqfs/decode/base/fault"
	"pqfs/decode/dataset/table"
)

// manifest is a row of a manifest list.
type manifest struct {
	Path       string `avro:"manifest_path"`
	SpecID     int    `avro:"partition_spec_id"`
	Content    int    `avro:"content"` // dataContent, or else it lists delete files
	Sequence   int64  `avro:"sequence_number"`
	SnapshotID *int64 `avro:"added_snapshot_id"`
}

// entry is a row of a manifest. What it leaves null, it inherits from the manifest.
type entry[F weighed] struct {
	Status     int    `avro:"status"`
	SnapshotID *int64 `avro:"snapshot_id"`
	Sequence   *int64 `avro:"sequence_number"`
	File       F      `avro:"data_file"`
}

const statusDeleted = 2

// What a file holds. The third kind is equality deletes.
const (
	dataContent = iota
	positionDeletes
)

type dataFile struct {
	Content   int              `avro:"content"`
	Path      string           `avro:"file_path"`
	Format    string           `avro:"file_format"`
	Partition avro.ArrayRecord `avro:"partition"` // in the order of the spec's fields
	Rows      int64            `avro:"record_count"`
	Size      int64            `avro:"file_size_in_bytes"`
	Key       []byte           `avro:"key_metadata"`
}

// deleteFile has more fields, which would only slow the reading of data files down.
type deleteFile struct {
	dataFile
	LowerBounds []bound `avro:"lower_bounds"`
	UpperBounds []bound `avro:"upper_bounds"`
	Referenced  string  `avro:"referenced_data_file"`
	Offset      int64   `avro:"content_offset"`
	Length      int64   `avro:"content_size_in_bytes"`
}

type bound struct {
	FieldID int64  `avro:"key"`
	Value   []byte `avro:"value"`
}

// weighed is a record that can say how much of its text is kept. A few compressed bytes can stand for any amount.
type weighed interface{ weight() int }

func (m manifest) weight() int { return len(m.Path) }
func (e entry[F]) weight() int { return e.File.weight() }

func (f dataFile) weight() int {
	weight := len(f.Path) + len(f.Format) + len(f.Key)
	for _, v := range f.Partition {
		weight += 16 // the interface
		switch v := v.(type) {
		case string:
			weight += len(v)
		case []byte:
			weight += len(v)
		}
	}
	return weight
}

func (f deleteFile) weight() int {
	weight := f.dataFile.weight() + len(f.Referenced)
	for _, b := range slices.Concat(f.LowerBounds, f.UpperBounds) {
		weight += 32 + len(b.Value)
	}
	return weight
}

// heaviest is the most weight of one Avro file, and of a snapshot's manifests together.
const heaviest = 512 << 20

var errHeavy = fault.Limit.New("the manifests' paths and values take more than 512 MiB")

// avroOptions leave values as they are stored, as writers differ in the logical types that they give.
func avroOptions() []ocf.ReaderOpt {
	options := []avro.SchemaOpt{avro.WithLaxNames(func(string) error { return nil })}
	for _, logical := range []string{
		"date", "time-micros", "timestamp-micros", "timestamp-nanos", "local-timestamp-micros",
		"local-timestamp-nanos", "decimal", "uuid",
	} {
		options = append(options, avro.WithCustomType(avro.CustomType{LogicalType: logical}))
	}
	return []ocf.ReaderOpt{ocf.WithSchemaOpts(options...), ocf.WithDecodeOpts(avro.SkipUnknown())}
}

// eachRecord passes on the records of an Avro file, and returns its header. The library bounds a block's size.
func eachRecord[T weighed](
	ctx context.Context,
	home *table.Home,
	resolved string,
	visit func(*T),
) (header map[string][]byte, err error) {
	err = home.Parse(ctx, resolved, func(stored *bufio.Reader) error {
		r, err := ocf.NewReader(stored, avroOptions()...)
		if err != nil {
			return err
		}
		defer r.Close() //nolint:errcheck // only read
		header = r.Metadata()
		weight := 0
		for range table.MostFiles {
			var record T
			err := r.Decode(&record)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			weight += record.weight()
			if weight > heaviest {
				return errHeavy
			}
			visit(&record)
		}
		return table.ErrTooManyFiles
	})
	return header, err
}

// manifests lists those of a snapshot.
func (r *reader) manifests(ctx context.Context, s *snapshot) (list []manifest, err error) {
	if s.ManifestList != "" {
		_, err = eachRecord(ctx, r.Home, r.resolveMetadata(s.ManifestList), func(m *manifest) {
			list = append(list, *m)
		})
		return list, err
	}
	for _, path := range s.Manifests { // as version 1 allows
		header, err := eachRecord(ctx, r.Home, r.resolveMetadata(path), func(*entry[dataFile]) {})
		if err != nil {
			return nil, err
		}
		specID, _ := strconv.Atoi(string(header["partition-spec-id"])) // the first spec goes without saying
		list = append(list, manifest{Path: path, SpecID: specID})
	}
	return list, nil
}
