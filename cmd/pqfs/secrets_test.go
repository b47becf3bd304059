package main

import (
	"cmp"
	"testing"
)

func TestOnlySecretsAreTakenOutOfAURL(t *testing.T) {
	const unchanged = ""
	for text, want := range map[string]string{
		"see https://user:word@host/a?secret: 403":     "see https://host/a: 403",
		"s3://id:word@bucket/a?X-Amz-Signature=secret": "s3://bucket/a",
		"az://c/part-?.parquet?sv=1&sig=secret":        "az://c/part-?.parquet",
		"abfss://c:word@a.dfs.core.windows.net/k":      "abfss://a.dfs.core.windows.net/k",
		"abfss://c@a.dfs.core.windows.net/k":           unchanged,
		"gs://bucket/day=?/hour=1/part-??.parquet":     unchanged,
	} {
		if got := withoutSecrets(text); got != cmp.Or(want, text) {
			t.Errorf("%s became %s", text, got)
		}
	}
}
