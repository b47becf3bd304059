package compare

import (
	"encoding/binary"
	"math"
	"testing"

	"pqfs/decode/format/encoding"
	"pqfs/decode/format/meta"
	"pqfs/decode/format/schema"
)

type typed struct {
	schema.Type
	raw []byte
}

func integer(n int64, logical meta.Logical) typed {
	return typed{schema.NewType(meta.Int64, logical), binary.LittleEndian.AppendUint64(nil, uint64(n))}
}

func double(f float64) typed {
	return typed{
		schema.NewType(meta.Double, meta.Logical{}),
		binary.LittleEndian.AppendUint64(nil, math.Float64bits(f)),
	}
}

func wideDecimal(scale int, raw ...byte) typed {
	return typed{schema.NewType(meta.ByteArray, meta.Logical{Kind: meta.Decimal, Scale: scale}), raw}
}

func TestEqualityAcrossTypes(t *testing.T) {
	plain := meta.Logical{}
	unsigned := meta.Logical{Kind: meta.Integer, Bits: 64, Unsigned: true}
	millis := meta.Logical{Kind: meta.Timestamp, Digits: 3}
	nanos := meta.Logical{Kind: meta.Timestamp, Digits: 9}
	for name, c := range map[string]struct {
		a, b  typed
		equal bool
	}{
		"the two zeros":        {double(0), double(math.Copysign(0, -1)), true},
		"two NaNs":             {double(math.NaN()), double(math.Float64frombits(0xFFF8 << 48)), true},
		"signed and unsigned":  {integer(-1, plain), integer(-1, unsigned), false},
		"an integer as float":  {integer(1<<60, plain), double(1 << 60), true},
		"a rounded integer":    {integer(1<<60+1, plain), double(1 << 60), false},
		"a decimal as float":   {wideDecimal(1, 15), double(1.5), true},
		"a negative decimal":   {integer(-1, plain), wideDecimal(2, 0xFF, 0x9C), true},
		"a very wide decimal":  {integer(1, plain), wideDecimal(1, append(make([]byte, 20), 10)...), true},
		"another scale":        {wideDecimal(1, 5), wideDecimal(2, 5), false},
		"two units":            {integer(-3, millis), integer(-3e6, nanos), true},
		"a lost nanosecond":    {integer(3, millis), integer(3e6+1, nanos), false},
		"a product that wraps": {integer(1<<58, millis), integer(0, nanos), false},
		"a count and a time":   {integer(3, plain), integer(3, millis), false},
	} {
		forward := pair{equality: equalityOf(c.a.Type, c.b.Type)}
		backward := pair{equality: equalityOf(c.b.Type, c.a.Type)}
		if forward.same(c.a.raw, c.b.raw) != c.equal || backward.same(c.b.raw, c.a.raw) != c.equal {
			t.Errorf("%s: equal should be %t", name, c.equal)
		}
		if forward.byBytes {
			a := encoding.Values{Len: 1, Width: 8, Data: c.a.raw}
			b := encoding.Values{Len: 1, Width: 8, Data: c.b.raw}
			if equal := unequalWords(nil, &a, &b, c.a.IsFloat()) == nil; equal != c.equal {
				t.Errorf("%s: as words, equal should be %t", name, c.equal)
			}
		}
	}
}
