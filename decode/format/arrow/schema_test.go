package arrow_test

import (
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"testing"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/arrow"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func TestCategoricalsAreFound(t *testing.T) {
	fields := Must(arrow.Stored(Open(Read("cases/arrow-types.parquet")).Footer))
	if !arrow.IsDictionary(fields, []string{"cat"}) || arrow.IsDictionary(fields, []string{"wait"}) {
		t.Errorf("%+v", fields)
	}
}

func TestADamagedSchemaIsAnError(t *testing.T) {
	entry := Open(Read("cases/arrow-types.parquet")).KeyValues[0]
	sound := Must(base64.StdEncoding.AppendDecode(nil, entry.Value))
	random := rand.New(rand.NewPCG(1, 1))
	refused := 0
	for range 2000 {
		damaged := slices.Clone(sound)
		damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		entry.Value = base64.StdEncoding.AppendEncode(nil, damaged)
		_, err := arrow.Stored(&meta.Footer{KeyValues: []meta.KeyValue{entry}})
		if err != nil && fault.KindOf(err) == fault.Corrupt {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
