package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"pqfs/decode/format/meta"
)

// Fingerprint covers names, nesting and types, and not how a writer happens to spell them. Its first
// letter keeps loaders from reading it as a number. People store fingerprints, so the text that is
// hashed must never change for a schema that has one.
func (s *Schema) Fingerprint() string {
	sum := sha256.Sum256(appendFields(nil, s.Root))
	return "s" + hex.EncodeToString(sum[:6])
}

func appendFields(text []byte, group *Node) []byte {
	for _, n := range group.Children {
		l := n.Logical
		if n.Column != nil && l.Kind == meta.Integer && !l.Unsigned && l.Bits == 8*n.Column.Type.Width {
			l = meta.Logical{} // it says no more than the physical type
		}
		text = fmt.Appendf(text, "%q %d %s ", n.Name, n.Repetition, n.PhysicalName())
		text = fmt.Appendf(text, "{%s %d %d %d %t %d %t %s {%d %t}} %d;",
			l.Kind, l.Scale, l.Precision, l.Digits, l.UTC, l.Bits, l.Unsigned, l.CRS,
			l.Parameter.Value, l.Parameter.Set, len(n.Children))
		text = appendFields(text, n)
	}
	return text
}
