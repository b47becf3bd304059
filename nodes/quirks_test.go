package nodes

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pqfs/decode/format/crypt"
	. "pqfs/decode/pqtest"
)

func TestLZ4FramesAreRead(t *testing.T) {
	want := strings.Repeat("fig\nkale\nfig\n\nleek\n", 20)
	if _, got, _ := strings.Cut(openTestdata(t, "cases/lz4-frame").cat("rows/all.csv"), "\n"); got != want {
		t.Errorf("got %q", got)
	}
}

func TestAChunksSizeMayEndAnywhere(t *testing.T) {
	data := Column(1, DataPage(2, 0, Ints(1, 2)), DataPage(1, 0, Ints(3)))
	for size := range Open(data).NewChunk(0, 0).CompressedSize {
		short := Edit(data, func(e *Editor) { e.Meta(0)[7] = size })
		openBytes(t, short).wants("rows/all.csv", "x\n1\n2\n3\n")
	}
	if got := openTestdata(t, "cases/size-without-dict-header").cat("rows/all.csv"); strings.Count(got, "fig\n") != 3 {
		t.Errorf("got %q", got)
	}
}

func TestJavasEncryptedPagesHaveTheirLevelsInClear(t *testing.T) {
	var want strings.Builder
	for i := range 300 {
		word := fmt.Sprintf(`"v%d"`, i%7)
		if i%3 == 0 {
			word = "null"
		}
		fmt.Fprintf(&want, `{"id":%d,"s":%s,"l":%s}`+"\n", i, word, []string{"[]", "[0]", "[0,1]"}[i%3])
	}
	keys := Must(crypt.ReadKeys(bytes.NewReader(Read("java-keys.json"))))
	for _, cipher := range []string{"gcm", "ctr"} {
		v := openWith(t, Path("java-"+cipher+".parquet"), Options{Keys: keys})
		v.wants("rows/all.jsonl", want.String())
		if verdict := v.cat("reports/check.txt"); !strings.HasPrefix(verdict, "ok") {
			t.Errorf("%s: %s", cipher, verdict)
		}
	}
}

func TestAVariantsKeysAreSortedHoweverItIsShredded(t *testing.T) {
	row := openTestdata(t, "cases/variant-unsorted-keys").cat("rows/0.jsonl")
	a := strings.Index(row, `"a"`)
	m := strings.Index(row, `"m"`)
	z := strings.Index(row, `"z"`)
	if a < 0 || a > m || m > z {
		t.Error(row)
	}
}
