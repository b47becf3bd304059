package nodes

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func TestHeadAlignsByTerminalCells(t *testing.T) {
	type row struct {
		Word string
		N    *int32
	}
	data := Rows([]row{{"日本語", new(int32(1))}, {"e\u0301", nil}, {"\x1b[m\n", new(int32(-20))}})
	openBytes(t, data).wants("rows/head.txt", ""+
		"Word           N\n"+
		"日本語         1\n"+
		"e\u0301           NULL\n"+
		`\x1B[m\x0A   -20`+"\n"+
		"\n3 of 3 rows\n")
}

func TestHeadCutsHugeValues(t *testing.T) {
	type row struct {
		Text string
		List []int32
		Tags []string
	}
	huge := strings.Repeat("v", 3<<20)
	head := openBytes(t, Rows([]row{{huge, make([]int32, 1<<20), []string{huge}}})).cat("rows/head.txt")
	want := huge[:33] + "...  [" + strings.Repeat("0,", 16) + `...  ["` + huge[:31] + "..."
	if strings.Split(head, "\n")[1] != want {
		t.Errorf("%.500s", head)
	}
}

func TestHeadOfAWideFileReadsLittle(t *testing.T) {
	const columns = 10_000
	var leaves []Struct
	var chunks [][]Page
	for i := range columns {
		leaves = append(leaves, Leaf(fmt.Sprint("c", i), meta.Required, meta.Int32))
		chunks = append(chunks, []Page{DataPage(1, meta.Plain, Ints(7))})
	}
	inStruct := append([]Struct{Group("s", meta.Required, columns, meta.Unannotated)}, leaves...)
	for _, data := range [][]byte{Build(1, columns, leaves, chunks...), Build(1, 1, inStruct, chunks...)} {
		v := openBytes(t, data)
		if head := v.cat("rows/head.txt"); len(head) > 600 || v.decompressed() > 50 {
			t.Errorf("%d pages for\n%.1000s", v.decompressed(), head)
		}
	}
}

func TestHeadShowsGeoParquetAsWKT(t *testing.T) {
	type row struct{ Place []byte }
	point := binary.LittleEndian.AppendUint64([]byte{1, 1, 0, 0, 0}, math.Float64bits(1.5))
	point = binary.LittleEndian.AppendUint64(point, math.Float64bits(-2))
	const points = 1 << 18
	line := append(binary.LittleEndian.AppendUint32([]byte{1, 2, 0, 0, 0}, points), make([]byte, 16*points)...)
	geo := parquetgo.KeyValueMetadata("geo", `{"columns": {"Place": {"encoding": "WKB"}}}`)
	openBytes(t, Rows([]row{{point}, {line}, {[]byte("no\x00")}}, geo)).wants("rows/head.txt",
		"Place\nPOINT (1.5 -2)\nLINESTRING (0 0, 0 0, 0 0, 0 0, 0...\nno\\x00\n\n3 of 3 rows\n")
}

func TestTheArrowSchemaExistsOnlyIfStored(t *testing.T) {
	if got := openTestdata(t, "cases/arrow-types").cat("arrow_schema.txt"); !strings.Contains(got, "wait: duration[") {
		t.Error(got)
	}
	openTestdata(t, "indexed").fails("arrow_schema.txt", "no such file")
}
