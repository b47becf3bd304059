package storetest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"testing"
)

// GCS returns a bucket in a fake, or in fake-gcs-server.
func GCS(t *testing.T) *Bucket {
	name := newName()
	objects := &memory{}
	b := &Bucket{URL: "gs://" + name + "/", put: objects.put}
	fake := http.NewServeMux()
	fake.HandleFunc("GET /storage/v1/b/"+name+"/o", objects.listAsGCS)
	fake.HandleFunc("GET /storage/v1/b/"+name+"/o/{key}", objects.getAsGCS)
	endpoint := b.endpoint(t, "PQFS_TEST_GCS", fake)
	Isolate(t, map[string]string{"STORAGE_EMULATOR_HOST": endpoint})
	if !b.IsFake {
		upload(t, http.MethodPost, endpoint+"/storage/v1/b", []byte(`{"name": "`+name+`"}`))
		b.put = func(key string, data []byte) {
			query := url.Values{"uploadType": {"media"}, "name": {key}}
			upload(t, http.MethodPost, endpoint+"/upload/storage/v1/b/"+name+"/o?"+query.Encode(), data)
		}
	}
	return b
}

func (m *memory) getAsGCS(w http.ResponseWriter, r *http.Request) {
	o, ok := m.get(r.PathValue("key"))
	generation := strconv.Itoa(o.generation)
	switch wanted := r.FormValue("ifGenerationMatch"); {
	case !ok || r.FormValue("alt") != "media":
		w.WriteHeader(http.StatusNotFound)
	case wanted != "" && wanted != generation:
		w.WriteHeader(http.StatusPreconditionFailed)
	default:
		w.Header().Set("X-Goog-Generation", generation)
		http.ServeContent(w, r, "", modified, bytes.NewReader(o.data))
	}
}

func (m *memory) listAsGCS(w http.ResponseWriter, r *http.Request) {
	page, next := m.list(r.FormValue("prefix"), r.FormValue("pageToken"))
	var items []map[string]any
	var prefixes []string
	for _, o := range page {
		if o.generation == 0 {
			prefixes = append(prefixes, o.key)
			continue
		}
		items = append(items, map[string]any{
			"name":       o.key,
			"generation": strconv.Itoa(o.generation),
			"size":       strconv.Itoa(len(o.data)),
			"updated":    modified,
		})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"items": items, "prefixes": prefixes, "nextPageToken": next})
}
