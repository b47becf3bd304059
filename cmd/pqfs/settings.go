package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"pqfs/decode/format/crypt"
	"pqfs/decode/source"
	"pqfs/nodes"
)

// settings are the flags that say how to read sources.
type settings struct {
	Cache           byteSize
	IgnoreChecksums bool
	KeysFile        string
	Keys            []byte
	Salvage         bool
	Like            string
	Anonymous       bool
	RequesterPays   bool
	Snapshot        identifier
	AllFiles        bool
}

type byteSize uint64

func (b *byteSize) String() string { return fmt.Sprintf("%dMiB", *b>>20) }
func (b *byteSize) Type() string   { return "SIZE" }

func (b *byteSize) Set(typed string) error {
	size, err := humanize.ParseBytes(typed)
	*b = byteSize(size)
	const largest = 1 << 50 // more than any machine has, and far from overflowing in sums
	if err != nil || size > largest {
		return errors.New("a size is like 64MiB or 2GB")
	}
	return nil
}

// identifier is a string that the help calls ID.
type identifier string

func (i *identifier) String() string { return string(*i) }
func (i *identifier) Type() string   { return "ID" }

func (i *identifier) Set(typed string) error {
	*i = identifier(typed)
	return nil
}

func addSettings(cmd *cobra.Command) *settings {
	s := &settings{Cache: 256 << 20}
	flags := cmd.Flags()
	flags.Var(&s.Cache, "cache", "memory for decoded pages and text")
	flags.BoolVar(&s.IgnoreChecksums, "ignore-checksums", false, "read pages whose stored CRC does not match")
	flags.StringVar(&s.KeysFile, "keys", "", "JSON `FILE` with the hex keys of encrypted files")
	flags.BoolVar(&s.Salvage, "salvage", false, "ignore the footer, and find the pages by their headers")
	flags.StringVar(&s.Like, "like", "", "salvage with the schema of this sound `FILE`; implies --salvage")
	flags.BoolVar(&s.Anonymous, "no-sign-request", false, "read a public bucket, and send no credentials")
	flags.BoolVar(&s.RequesterPays, "requester-pays", false, "agree to pay for reading a requester-pays bucket")
	flags.Var(&s.Snapshot, "snapshot", "read this version of a Delta Lake table or snapshot of an Iceberg table")
	flags.BoolVar(&s.AllFiles, "all-files", false, "list a table's dead files too")
	return s
}

// readKeys reads the keys file once, as it may be a pipe.
func (s *settings) readKeys() error {
	if s.KeysFile == "" || s.Keys != nil {
		return nil
	}
	keys, err := os.ReadFile(s.KeysFile)
	if err != nil {
		// The path is left out of the message, in case it is the keys themselves.
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return fmt.Errorf("--keys takes the path of a JSON file: %w", err)
	}
	s.Keys = keys
	return nil
}

func (s *settings) open(ctx context.Context, sources []string, mountPoint string) (*nodes.Tree, error) {
	options := nodes.Options{
		Source:          source.Options{Anonymous: s.Anonymous, RequesterPays: s.RequesterPays, MountPoint: mountPoint},
		CacheSize:       int64(s.Cache),
		IgnoreChecksums: s.IgnoreChecksums,
		Salvage:         s.Salvage,
		Like:            s.Like,
		Snapshot:        string(s.Snapshot),
		AllFiles:        s.AllFiles,
	}
	err := s.readKeys()
	if err != nil {
		return nil, err
	}
	if s.KeysFile != "" {
		options.Keys, err = crypt.ReadKeys(bytes.NewReader(s.Keys))
		if err != nil {
			return nil, fmt.Errorf("--keys %s: %w", s.KeysFile, err)
		}
	}
	tuneRuntime(int64(s.Cache))
	return nodes.New(ctx, sources, options)
}

// ballast is never touched, so it takes no memory. It makes the collector wait until there is
// that much garbage: each collection would empty the pools of page buffers.
var ballast []byte

// tuneRuntime has the collector keep garbage within what the manual promises beyond the cache.
func tuneRuntime(cacheSize int64) {
	const (
		ballastSize = 64 << 20
		beyondCache = 256 << 20
		outsideHeap = 48 << 20 // the program's own pages, and the collector's lag
	)
	ballast = make([]byte, ballastSize)
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(cacheSize + beyondCache - outsideHeap + int64(len(ballast)))
	}
}
