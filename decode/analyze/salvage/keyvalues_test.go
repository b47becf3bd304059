package salvage_test

import (
	"encoding/base64"
	"maps"
	"strings"
	"testing"

	"pqfs/decode/analyze/salvage"
	"pqfs/decode/format/meta"
	. "pqfs/decode/pqtest"
)

func keptOf(entries map[string]string) map[string]string {
	like := Open(Column(meta.Int32, numbers(1)))
	for key, value := range entries {
		like.KeyValues = append(like.KeyValues, meta.KeyValue{Key: []byte(key), Value: []byte(value)})
	}
	kept := map[string]string{}
	for _, entry := range (&salvage.Result{Like: like}).KeyValues() {
		kept[string(entry.Key)] = string(entry.Value)
	}
	return kept
}

func TestKeyValuesLoseWhatDescribesTheOtherFilesRows(t *testing.T) {
	got := keptOf(map[string]string{
		"owner":                       "billing",
		"pandas":                      `{"index_columns": ["id", {"kind": "range", "start": 5}], "n": 12345678901234567890}`,
		"geo":                         `{"columns": {"g": {"bbox": [0, 0, 1, 1], "crs": null, "geometry_types": ["Point"]}}}`,
		"hoodie_min_record_key":       "a",
		"org.apache.hudi.bloomfilter": "bits",
	})
	want := map[string]string{
		"owner":  "billing",
		"pandas": `{"index_columns":["id"],"n":12345678901234567890}`,
		"geo":    `{"columns":{"g":{"crs":null,"geometry_types":[]}}}`,
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAnArrowSchemasCopyIsEditedInPlace(t *testing.T) {
	const ranged, plain = `{"index_columns": [{"kind": "range"}]}`, `{"index_columns":[]}`
	encode := func(value string) string { return base64.StdEncoding.EncodeToString([]byte("<" + value + ">")) }
	got := keptOf(map[string]string{"pandas": ranged, "ARROW:schema": encode(ranged)})
	if want := encode(plain + strings.Repeat(" ", len(ranged)-len(plain))); got["ARROW:schema"] != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestAValueThatCannotBeEditedIsDropped(t *testing.T) {
	if got := keptOf(map[string]string{"pandas": "{", "geo": "null", "ARROW:schema": "?"}); len(got) > 0 {
		t.Errorf("got %q", got)
	}
}
