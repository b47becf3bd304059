package storetest

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// memory is the objects of a fake.
type memory struct {
	mu      sync.Mutex
	objects map[string]object
	puts    int
}

// object is also a prefix in a listing, and then has no generation.
type object struct {
	key        string
	data       []byte
	generation int
}

var modified = time.Date(2024, 5, 6, 7, 8, 9, 0, time.UTC)

func (m *memory) put(key string, data []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.objects == nil {
		m.objects = map[string]object{}
	}
	m.puts++
	m.objects[key] = object{key: key, data: data, generation: m.puts}
}

func (m *memory) get(key string) (object, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	o, ok := m.objects[key]
	return o, ok
}

// list returns the page that starts at a key, and the key of the next. Pages are short, so that most
// listings have several.
func (m *memory) list(prefix, from string) (page []object, next string) {
	const pageSize = 3
	m.mu.Lock()
	defer m.mu.Unlock()
	found := map[string]object{}
	for key, o := range m.objects {
		rest, isBelow := strings.CutPrefix(key, prefix)
		if folder, _, isDeeper := strings.Cut(rest, "/"); isDeeper {
			o = object{key: prefix + folder + "/"}
		}
		if isBelow && o.key >= from {
			found[o.key] = o
		}
	}
	for _, key := range slices.Sorted(maps.Keys(found)) {
		if len(page) == pageSize {
			return page, key
		}
		page = append(page, found[key])
	}
	return page, ""
}
