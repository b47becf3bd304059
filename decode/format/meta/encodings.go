package meta

import "pqfs/decode/format/thrift"

// EncodingSet has a bit for each encoding. Numbers that no encoding can have are left out.
type EncodingSet uint64

// With returns the set with one more encoding.
func (s EncodingSet) With(e Encoding) EncodingSet { return s | 1<<uint32(e) }

// Without returns the set less one encoding.
func (s EncodingSet) Without(e Encoding) EncodingSet { return s &^ (1 << uint32(e)) }

// Has reports whether an encoding is in the set.
func (s EncodingSet) Has(e Encoding) bool { return s&(1<<uint32(e)) != 0 }

// List returns the encodings by number.
func (s EncodingSet) List() (list []Encoding) {
	for e := Encoding(0); s>>e != 0; e++ {
		if s.Has(e) {
			list = append(list, e)
		}
	}
	return list
}

// EncodingSets returns all the encodings that a chunk lists, and those that its encoding_stats give for
// data pages. Unlike Details it allocates nothing, so it suits a pass over every chunk.
func (m *ColumnMetaData) EncodingSets() (listed, ofDataPages EncodingSet) {
	r := thrift.NewReader(m.RawMetaData)
	for id := range r.Fields() {
		switch id {
		case columnEncodings:
			for range r.Elements() {
				listed = listed.With(Encoding(r.Int()))
			}
		case columnEncodingStats:
			for range r.Elements() {
				stat := parseEncodingStat(r)
				if stat.Count > 0 && (stat.PageType == DataPage || stat.PageType == DataPageV2) {
					ofDataPages = ofDataPages.With(stat.Encoding)
				}
			}
			return listed, ofDataPages
		}
	}
	return listed, ofDataPages
}
