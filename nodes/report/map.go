package report

import (
	"bytes"
	"context"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/gzip"

	"pqfs/decode/analyze/layout"
)

//go:embed map
var mapFiles embed.FS

// Map is map.html: the files of the folder map in one page, with the file's facts.
func Map(ctx context.Context, s *layout.Survey) ([]byte, error) {
	data, err := newMapData(ctx, s)
	if err != nil {
		return nil, err
	}
	packed, err := pack(data)
	if err != nil {
		return nil, err
	}
	parts := strings.NewReplacer("/*STYLE*/", embedded("map/*.css"), "/*SCRIPT*/", embedded("map/*.js"), "@DATA@", packed)
	return []byte(parts.Replace(embedded("map/page.html"))), nil
}

// embedded joins the files that match a pattern. They are part of the program, so reading cannot fail.
func embedded(pattern string) string {
	var text []byte
	names, _ := fs.Glob(mapFiles, pattern)
	for _, name := range names {
		content, _ := mapFiles.ReadFile(name)
		text = append(text, content...)
	}
	return string(text)
}

// pack returns JSON in gzip and base64. That keeps the page small, and no name in it can be taken for markup.
func pack(data any) (string, error) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	err := json.NewEncoder(w).Encode(data)
	err = errors.Join(err, w.Close())
	return base64.StdEncoding.EncodeToString(compressed.Bytes()), err
}
