package layout

import (
	"pqfs/decode/file"
	"pqfs/decode/format/meta"
)

// DataEncodings returns the encodings of a chunk's values. Without encoding_stats there is only a list in
// which they are mixed with those of the levels and of the dictionary, so a fallback to PLAIN does not show.
func DataEncodings(chunk *file.Chunk) meta.EncodingSet {
	listed, counted := chunk.EncodingSets()
	if counted != 0 {
		return oneDictionarySpelling(counted)
	}
	listed = oneDictionarySpelling(listed).Without(meta.BitPacked)
	if listed.Has(meta.RLEDictionary) {
		listed = listed.Without(meta.Plain)
	}
	if others := listed.Without(meta.RLE); others != 0 {
		return others
	}
	return listed
}

func oneDictionarySpelling(set meta.EncodingSet) meta.EncodingSet {
	if set.Has(meta.PlainDictionary) {
		return set.Without(meta.PlainDictionary).With(meta.RLEDictionary)
	}
	return set
}
