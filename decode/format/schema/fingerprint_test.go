package schema_test

import (
	"testing"

	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

// People store fingerprints. These are the ones that a released pqfs printed, and they must never change.

func TestTheFingerprintsOfTheTestdataNeverChange(t *testing.T) {
	for name, want := range map[string]string{
		"duckdb":       "s54e05dbf992a",
		"fastparquet":  "s6212006d9fcf",
		"indexed":      "s8e5eea231a81",
		"plain":        "s3187b26f111f",
		"polars":       "s54e05dbf992a",
		"polars-types": "sae6d001b6365",
		"pyarrow":      "s54e05dbf992a",
		"spark":        "s54e05dbf992a",
		"special":      "s4ee7d10e56e7",
	} {
		if got := Open(Read(name + ".parquet")).Schema.Fingerprint(); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestTheFingerprintsOfTypesNeverChange(t *testing.T) {
	leaf := func(physical meta.Type, kind meta.Annotation, parameters Struct) []byte {
		return withField(annotated(physical, kind, parameters))
	}
	variant := func(parameters Struct) []byte {
		return withField(
			Annotated(Group("x", meta.Optional, 2, 0), meta.Variant, parameters),
			Leaf("metadata", meta.Required, meta.ByteArray),
			Leaf("value", meta.Required, meta.ByteArray),
		)
	}
	for i, c := range []struct {
		want string
		data []byte
	}{
		{"s95e77458f18c", leaf(meta.Int32, meta.Decimal, Struct{1: int32(2), 2: int32(9)})},
		{"sa630590412b7", leaf(meta.ByteArray, meta.Decimal, Struct{1: int32(3), 2: int32(38)})},
		{"s489f615c6405", leaf(meta.Int64, meta.Timestamp, Struct{1: true, 2: Struct{1: Struct{}}})},
		{"s2fbb65afc1a6", leaf(meta.Int64, meta.Timestamp, Struct{1: false, 2: Struct{3: Struct{}}})},
		{"s111942b8c44d", leaf(meta.Int32, meta.Integer, Struct{1: int8(8), 2: true})},
		{"s95481f1db553", leaf(meta.Int32, meta.Integer, Struct{1: int8(32), 2: true})},
		{"sa86794963e8c", leaf(meta.Int64, meta.Integer, Struct{1: int8(64), 2: false})},
		{"sf7aadfed18c0", leaf(meta.ByteArray, meta.Geography, nil)},
		{"s28e97099e3ae", leaf(meta.ByteArray, meta.Geography, Struct{1: "srid:4326", 2: int32(4)})},
		{"s7b380d597101", variant(nil)},
		{"sc43e2784116b", variant(Struct{1: int8(1)})},
	} {
		if got := Open(c.data).Schema.Fingerprint(); got != c.want {
			t.Errorf("case %d: got %s, want %s", i, got, c.want)
		}
	}
}

func TestAFingerprintIgnoresHowATypeIsSpelt(t *testing.T) {
	for name, spellings := range map[string][2]Struct{
		"UTF8":   {converted(meta.ByteArray, 0), Text("x", meta.Optional)},
		"INT_64": {converted(meta.Int64, 18), Leaf("x", meta.Optional, meta.Int64)},
	} {
		first := Open(withField(spellings[0])).Schema.Fingerprint()
		second := Open(withField(spellings[1])).Schema.Fingerprint()
		if first != second {
			t.Errorf("%s: %s is not %s", name, first, second)
		}
	}
}
