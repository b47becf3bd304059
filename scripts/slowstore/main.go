// Command slowstore serves a folder on loopback as the S3 bucket "bucket", 20 ms late.
// It prints its address. /counts gives the requests and bytes since it was last asked.
package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

type counting struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (c counting) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.ResponseWriter.Write(p)
}

func load(folder fs.FS) (*s3mem.Backend, error) {
	store := s3mem.New()
	if err := store.CreateBucket("bucket"); err != nil {
		return nil, err
	}
	return store, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		if err == nil {
			headers := map[string]string{"Last-Modified": time.Now().UTC().Format(http.TimeFormat)}
			_, err = store.PutObject("bucket", name, headers, bytes.NewReader(data), int64(len(data)), nil)
		}
		return err
	})
}

func main() {
	store, err := load(os.DirFS(os.Args[1]))
	if err != nil {
		log.Fatal(err)
	}
	var requests, sent atomic.Int64
	s3 := gofakes3.New(store).Server()
	serve := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/counts" {
			_, _ = fmt.Fprintf(w, "%d requests, %d bytes", requests.Swap(0), sent.Swap(0))
			return
		}
		requests.Add(1)
		time.Sleep(20 * time.Millisecond)
		s3.ServeHTTP(counting{w, &sent}, r)
	}
	server := httptest.NewServer(http.HandlerFunc(serve))
	fmt.Println(server.URL)
	select {}
}
