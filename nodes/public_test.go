package nodes

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/variant"

	"pqfs/decode/format/crypt"
	. "pqfs/decode/pqtest"
)

func TestBytesTileEveryPublicFile(t *testing.T) {
	for _, path := range Must(filepath.Glob(Public(t, "data/*.parquet"))) {
		t.Run(filepath.Base(path), func(t *testing.T) { checkTiling(t, openWith(t, path, Options{})) })
	}
}

func unshredded(t *testing.T, metadata, value []byte) any {
	return field(variantFileWith(t, string(metadata), string(value)).cat("rows/0.jsonl"), "v")
}

func field(line, name string) any {
	var row map[string]any
	Must(0, json.Unmarshal([]byte(line), &row))
	return row[name]
}

func TestPublicVariants(t *testing.T) {
	var want map[string]any
	// The file has a comma after its last entry.
	text := strings.TrimRight(string(Must(os.ReadFile(Public(t, "variant/data_dictionary.json")))), ",} \n") + "}"
	Must(0, json.Unmarshal([]byte(text), &want))
	// It spells these as Spark does. Here they are as the manual does.
	for name, spelt := range map[string]any{
		"binary":             `\x03\x137ޭ\xBE\xEF\xCA\xFE`,
		"decimal4":           "12.34",
		"decimal8":           "12345678.90",
		"decimal16":          "12345678912345678.90",
		"float":              1234568000.0,
		"time":               "12:33:54.123456",
		"timestamp":          "2025-04-16T16:34:56.780000Z",
		"timestampntz":       "2025-04-16T12:34:56.780000",
		"timestamp_nanos":    "2024-11-07T12:33:54.123456789Z",
		"timestampntz_nanos": "2024-11-07T12:33:54.123456789",
	} {
		want["primitive_"+name] = spelt
	}
	want["object_primitive"].(map[string]any)["double_field"] = "1.23456789" // it is stored as a decimal
	for name, value := range want {
		read := func(part string) []byte { return Must(os.ReadFile(Public(t, "variant/"+name+"."+part))) }
		if got := unshredded(t, read("metadata"), read("value")); !reflect.DeepEqual(got, value) {
			t.Errorf("%s: got %v, want %v", name, got, value)
		}
	}
}

func TestPublicShreddedVariants(t *testing.T) {
	var cases []struct {
		Parquet string   `json:"parquet_file"`
		Variant string   `json:"variant_file"`
		Rows    []string `json:"variant_files"`
		Error   string   `json:"error_message"`
	}
	Must(0, json.Unmarshal(Must(os.ReadFile(Public(t, "shredded_variant/cases.json"))), &cases))
	for _, c := range cases {
		if c.Parquet == "" {
			continue
		}
		v := openWith(t, Public(t, "shredded_variant/"+c.Parquet), Options{})
		// Case 84 only makes a required group optional, as DuckDB does.
		if c.Error != "" || strings.Contains(c.Parquet, "INVALID") && !strings.Contains(c.Parquet, "084") {
			v.fails("rows/all.jsonl", "invalid variant")
			continue
		}
		if c.Rows == nil {
			c.Rows = []string{c.Variant}
		}
		for row, name := range c.Rows {
			var want any
			if name != "" {
				stored := Must(os.ReadFile(Public(t, "shredded_variant/"+name)))
				width := int(stored[0]>>6) + 1
				names := strings.Join(Must(variant.DecodeMetadata(stored)).Strings, "")
				end := 1 + width*(int(stored[1])+2) + len(names)
				want = unshredded(t, stored[:end], stored[end:])
			}
			if got := field(v.cat(fmt.Sprintf("rows/%d.jsonl", row)), "var"); !reflect.DeepEqual(got, want) {
				t.Errorf("%s, row %d: got %v, want %v", c.Parquet, row, got, want)
			}
		}
	}
}

func keysOf(t *testing.T, fields map[string]any) crypt.Keys {
	t.Helper()
	return Must(crypt.ReadKeys(strings.NewReader(string(Must(json.Marshal(fields))))))
}

// unwrap opens the key material of parquet-mr's test KMS: AES-GCM with the key's name as its AAD.
func unwrap(key []byte, wrapped string, aad []byte) []byte {
	sealed := Must(base64.StdEncoding.DecodeString(wrapped))
	return Must(Must(cipher.NewGCM(Must(aes.NewCipher(key)))).Open(nil, sealed[:12], sealed[12:], aad))
}

func TestPublicEncryptedFiles(t *testing.T) {
	short := map[string]string{"kf": "0123456789012345", "kc1": "1234567890123450", "kc2": "1234567890123451"}
	long := map[string]string{"kf": "01234567890123456789012345678901"}
	for n := 1; n <= 8; n++ {
		long[fmt.Sprint("kc", n)] = fmt.Sprint("1234567890123456789012345678901", n+1)
	}
	paths := slices.Concat(
		Must(filepath.Glob(Public(t, "data/*.encrypted"))),
		Must(filepath.Glob(Public(t, "data/aes256/*"))),
	)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			byID := map[string]string{}
			masterKeys := short
			if strings.Contains(path, "aes256") {
				masterKeys = long
			}
			for id, key := range masterKeys {
				byID[id] = hex.EncodeToString([]byte(key))
			}
			keys := map[string]any{
				"keys":       byID,
				"footer":     byID["kf"],
				"aad_prefix": hex.EncodeToString([]byte("tester")),
			}
			beside := filepath.Join(filepath.Dir(path), "_KEY_MATERIAL_FOR_"+filepath.Base(path)+".json")
			if stored, err := os.ReadFile(beside); err == nil {
				var materials map[string]string
				Must(0, json.Unmarshal(stored, &materials))
				for name, material := range materials {
					var m struct{ MasterKeyID, WrappedKEK, WrappedDEK, KeyEncryptionKeyID string }
					Must(0, json.Unmarshal([]byte(material), &m))
					kek := unwrap([]byte(short[m.MasterKeyID]), m.WrappedKEK, []byte(m.MasterKeyID))
					kekID := Must(base64.StdEncoding.DecodeString(m.KeyEncryptionKeyID))
					byID[name] = hex.EncodeToString(unwrap(kek, m.WrappedDEK, kekID))
				}
				keys = map[string]any{
					"footer":  byID["footerKey"],
					"columns": map[string]string{"integers": byID["columnKey0"], "strings": byID["columnKey1"]},
				}
			}
			v := openWith(t, path, Options{Keys: keysOf(t, keys)})
			checkWhole(t, v)
			if report := v.cat("reports/check.txt"); !strings.HasPrefix(report, "ok: ") {
				t.Error(report)
			}
		})
	}
}

func TestAMissingAADPrefixIsAskedFor(t *testing.T) {
	path := Public(t, "data/encrypt_columns_and_footer_disable_aad_storage.parquet.encrypted")
	keys := keysOf(t, map[string]any{"footer": hex.EncodeToString([]byte("0123456789012345"))})
	openWith(t, path, Options{Keys: keys}).fails("schema.txt", `give it as "aad_prefix" in --keys FILE`)
}
