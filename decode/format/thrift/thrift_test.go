package thrift_test

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	reference "github.com/parquet-go/parquet-go/encoding/thrift"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/thrift"
	"pqfs/decode/pqtest"
)

type sample struct {
	Flag  bool     `thrift:"1,required"`
	Count int64    `thrift:"2,required"`
	Words []string `thrift:"3,required"`
	Ratio float64  `thrift:"40,required"`
}

func TestWriterAndReaderAgreeWithParquetGo(t *testing.T) {
	fields := thrift.Fields{1: true, 2: int64(-1 << 40), 3: []any{[]byte("a"), []byte{}}, 40: 2.5}
	want := sample{true, -1 << 40, []string{"a", ""}, 2.5}
	var got sample
	err := reference.Unmarshal(new(reference.CompactProtocol), fields.Encode(), &got)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("parquet-go reads %+v, %v", got, err)
	}
	parsed, _ := pqtest.Parse(pqtest.Must(reference.Marshal(new(reference.CompactProtocol), want)))
	if !reflect.DeepEqual(parsed, fields) {
		t.Errorf("we read %+v", parsed)
	}
}

func TestLiesAreRefused(t *testing.T) {
	billions := thrift.NewReader([]byte{0x19, 0xFC, 0xFF, 0xFF, 0xFF, 0xFF, 0x07, 0})
	billions.Skip()
	if !errors.Is(billions.Err(), thrift.ErrShort) {
		t.Errorf("a list of two billion: %v", billions.Err())
	}
	deep := thrift.NewReader(bytes.Repeat([]byte{0x1C}, 1000))
	deep.Skip()
	if fault.KindOf(deep.Err()) != fault.Limit {
		t.Errorf("deep nesting: %v", deep.Err())
	}
}

func FuzzThrift(f *testing.F) {
	special := pqtest.Open(pqtest.Read("special.parquet"))
	f.Add(special.Raw)
	f.Add(special.RowGroups[0].RawChunk(1))
	f.Add(pqtest.DataPage(1, meta.Plain).Header.Encode())
	f.Fuzz(func(t *testing.T, raw []byte) {
		r := thrift.NewReader(raw)
		r.Skip()
		if footer, err := meta.ParseFooter(raw); err == nil && (r.Err() != nil || len(footer.Raw) != r.Pos()) {
			t.Errorf("parsing took %d bytes, and skipping %d (%v)", len(footer.Raw), r.Pos(), r.Err())
		}
		if header, err := meta.ParsePageHeader(raw); err == nil && header.Statistics().Size > len(header.Raw) {
			t.Error("the statistics are larger than their header")
		}
		chunk := meta.ParseColumnChunk(raw)
		chunk.Details()
		chunk.Encodings()
		_, _ = meta.ParseColumnIndex(raw)
		_, _ = meta.ParseOffsetIndex(raw)
		_, _ = meta.ParseBloomFilterHeader(raw)
		_, _, _ = meta.ParseFileCrypto(raw)
	})
}
