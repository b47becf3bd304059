package delta

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"path"
	"strings"
	"uuid"

	"pqfs/decode/base/fault"
	"pqfs/decode/dataset/table"
)

// vector says where a file's deletion vector is.
type vector struct {
	vectorID
	SizeInBytes int64
	Cardinality int64
}

// vectorID tells a file's deletion vectors apart.
type vectorID struct {
	StorageType    string
	PathOrInlineDv string
	Offset         int64
}

// The storage types.
const (
	inline     = "i"
	byUUID     = "u"
	byFullPath = "p"
)

// id is the zero value for a file without a vector.
func (v *vector) id() vectorID {
	if v == nil {
		return vectorID{}
	}
	return v.vectorID
}

func (v *vector) reader(home *table.Home) func(context.Context) ([]int64, error) {
	return func(ctx context.Context) ([]int64, error) {
		if v.StorageType == inline {
			return v.decodeInline()
		}
		stored, err := v.path(home)
		if err != nil {
			return nil, err
		}
		const first = 1 // after the file's version
		return home.ReadVector(ctx, stored, max(v.Offset, first), v.SizeInBytes+table.VectorFrame, v.Cardinality)
	}
}

func (v *vector) decodeInline() ([]int64, error) {
	padded, err := decodeZ85(v.PathOrInlineDv)
	if err != nil {
		return nil, err
	}
	return table.DecodeVector(padded, v.Cardinality)
}

// path returns the resolved path of the file that holds the vector.
func (v *vector) path(home *table.Home) (string, error) {
	const uuidLength = 20 // in Z85; what stands before it is a folder
	switch folderLength := len(v.PathOrInlineDv) - uuidLength; {
	case v.StorageType == byFullPath:
		return home.Resolve(table.Unescaped(v.PathOrInlineDv)), nil
	case v.StorageType != byUUID:
		return "", table.Lacks("deletion vectors of the storage type %q", v.StorageType)
	case folderLength < 0:
		return "", fault.Corrupt.New("the deletion vector's name %q is too short", v.PathOrInlineDv)
	default:
		id, err := decodeZ85(v.PathOrInlineDv[folderLength:])
		if err != nil {
			return "", err
		}
		name := fmt.Sprintf("deletion_vector_%s.bin", uuid.UUID(id))
		return home.Resolve(path.Join(v.PathOrInlineDv[:folderLength], name)), nil
	}
}

// decodeZ85 reads ZeroMQ's base 85, in which five digits stand for four bytes.
func decodeZ85(encoded string) (decoded []byte, err error) {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	var word int64
	for i := range len(encoded) {
		digit := strings.IndexByte(digits, encoded[i])
		word = word*85 + int64(digit)
		if digit < 0 || word > math.MaxUint32 || len(encoded)%5 != 0 {
			return nil, fault.Corrupt.New("a deletion vector in the log is not valid Z85")
		}
		if i%5 == 4 {
			decoded = binary.BigEndian.AppendUint32(decoded, uint32(word))
			word = 0
		}
	}
	return decoded, nil
}
