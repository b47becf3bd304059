package source

import (
	"net/url"
	"os"
	"strings"

	"pqfs/decode/base/fault"
)

// Locate parses a path, URL or glob as a user types it.
func (s *System) Locate(typed string) (Location, error) {
	if typed == "" {
		return nil, fault.Invalid.New("the source is an empty string; the current folder is .")
	}
	if descriptor, isStream := Descriptor(typed); isStream {
		return s.locateStream(typed, descriptor)
	}
	if scheme, rest, _ := strings.Cut(typed, ":"); strings.EqualFold(scheme, "file") && strings.HasPrefix(rest, "/") {
		return s.locateLocal(fileURLPath(rest))
	}
	scheme, rest, isURL := strings.Cut(typed, "://")
	if !isURL || strings.ContainsAny(scheme, "/.") {
		return s.locateLocal(typed)
	}
	scheme = strings.ToLower(scheme)
	name, key, _ := strings.Cut(rest, "/")
	switch scheme {
	case "http", "https":
		return s.locateHTTP(scheme, typed)
	case "s3", "s3a":
		return s.locateInStore("s3", name, key, s.newS3Bucket)
	case "gs", "gcs":
		return s.locateInStore("gs", name, key, s.newGCSBucket)
	case "az", "azure", "abfs", "abfss", "wasb", "wasbs":
		if _, query, _ := strings.Cut(rest, "?"); strings.Contains(query, "sig=") {
			return nil, fault.Invalid.New("give a shared access signature in AZURE_STORAGE_SAS_TOKEN, not in the URL")
		}
		name, key = cutAzure(rest)
		newBucket := func(name string) (*bucket, error) { return s.newAzureBucket(scheme, name) }
		return s.locateInStore(scheme, name, key, newBucket)
	}
	return nil, fault.Invalid.New("%s:// is not supported: a source is a path, "+
		"or an s3://, gs://, az://, abfss://, http:// or https:// URL", scheme)
}

// fileURLPath returns the path of what follows "file:". Hadoop leaves out the two slashes, and neither
// it nor most scripts escape anything, so a path that exists only as it is written is taken so.
func fileURLPath(rest string) string {
	written := strings.TrimPrefix(rest, "//")
	if path, ok := strings.CutPrefix(rest, "//localhost/"); ok {
		written = "/" + path
	}
	decoded, err := url.PathUnescape(written)
	if err != nil || decoded == written || !exists(decoded) && exists(written) {
		return written
	}
	return decoded
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (s *System) locateLocal(typed string) (Location, error) {
	literal, err := newLocal(s, typed)
	if err != nil || !hasWildcard(typed) || exists(typed) {
		return literal, err
	}
	above, pattern := cutGlob(typed)
	// The folders that lead to the pattern may have brackets in their names.
	for {
		name, below, ok := strings.Cut(pattern, "/")
		if !ok || !exists(above+name) {
			break
		}
		above += name + "/"
		pattern = below
	}
	if !hasWildcard(pattern) {
		return literal, nil
	}
	root, err := newLocal(s, above)
	if err != nil {
		return nil, err
	}
	return s.newGlob(literal, root, pattern), nil
}

// locateInStore shares a bucket, and so its credentials and connections, among all the locations in it.
func (s *System) locateInStore(scheme, name, key string, newBucket func(string) (*bucket, error)) (Location, error) {
	id := scheme + "://" + name
	known, ok := s.buckets.Load(id)
	if !ok {
		made, err := newBucket(name)
		if err != nil {
			return nil, err
		}
		known, _ = s.buckets.LoadOrStore(id, made)
	}
	b, _ := known.(*bucket)
	literal := &storeLocation{bucket: b, key: key}
	if !hasWildcard(key) {
		return literal, nil
	}
	above, pattern := cutGlob(key)
	return s.newGlob(literal, &storeLocation{bucket: b, key: above}, pattern), nil
}

func (s *System) locateHTTP(scheme, typed string) (Location, error) {
	address, err := url.Parse(typed)
	if err != nil || address.Host == "" { // the parser's message would repeat the query
		return nil, fault.Invalid.New("the %s:// source is not a valid URL", scheme)
	}
	l := &httpLocation{system: s, address: address}
	if !s.Anonymous {
		l.token, err = findToken(address)
	}
	return l, err
}
