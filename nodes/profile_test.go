package nodes

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pqfs/decode/base/buffer"
	. "pqfs/decode/pqtest"
)

// BenchmarkShapes does the main jobs on the files that PQFS_SHAPES names, a glob, for `make pgo`.
func BenchmarkShapes(b *testing.B) {
	buffer.Poisoning = false
	for _, path := range Must(filepath.Glob(os.Getenv("PQFS_SHAPES"))) {
		if info := Must(os.Stat(path)); info.IsDir() || info.Size() > 500<<20 {
			continue
		}
		b.Run(filepath.Base(path), func(b *testing.B) {
			for b.Loop() {
				v := openWith(b, path, Options{CacheSize: 256 << 20})
				paths := append(v.files("rowgroups/0", false), "rows/all.csv", "rows/all.jsonl")
				paths = append(
					paths,
					"reports/check.txt",
					"reports/layout.txt",
					"reports/chunks.csv",
					"reports/profile.txt",
				)
				for _, at := range paths {
					if !strings.HasSuffix(at, "pages.csv") {
						Must(0, v.file(at).Stream(b.Context(), io.Discard))
					}
				}
			}
		})
	}
}
