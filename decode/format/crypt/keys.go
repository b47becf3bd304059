package crypt

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Keys are the user's keys. The zero value has none.
type Keys struct {
	footer         []byte
	byColumn, byID map[string][]byte
	aadPrefix      []byte
}

const keysShape = `{"footer": HEX, "columns": {"path": HEX}, "keys": {"key id": HEX}, "aad_prefix": HEX}`

// ReadKeys parses a keys file. No error quotes any of it, as a misplaced key could be quoted.
func ReadKeys(file io.Reader) (Keys, error) {
	const largest = 16 << 20                         // the path may name something endless by mistake
	withoutBOM := unicode.BOMOverride(transform.Nop) // editors on Windows write one, and perhaps UTF-16
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, largest), withoutBOM))
	if err != nil {
		return Keys{}, err
	}
	var typed struct {
		Footer, AADPrefix string
		Columns, Keys     map[string]string
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
			return Keys{}, fmt.Errorf("line %d is not valid JSON; the form is %s", line, keysShape)
		}
		return Keys{}, errors.New("the form is " + keysShape)
	}
	known := map[string]any{
		"footer":     &typed.Footer,
		"columns":    &typed.Columns,
		"keys":       &typed.Keys,
		"aad_prefix": &typed.AADPrefix,
	}
	for name, value := range fields {
		if target := known[strings.ToLower(name)]; target == nil || json.Unmarshal(value, target) != nil {
			return Keys{}, errors.New("a field has an unknown name or the wrong type; the form is " + keysShape)
		}
	}
	var k Keys
	if k.aadPrefix, err = parseHex(typed.AADPrefix); err != nil {
		return k, errors.New(`"aad_prefix" is not hexadecimal`)
	}
	if typed.Footer != "" {
		if k.footer, err = parseKey("footer", typed.Footer); err != nil {
			return k, err
		}
	}
	if k.byColumn, err = parseKeys("columns", typed.Columns); err != nil {
		return k, err
	}
	k.byID, err = parseKeys("keys", typed.Keys)
	return k, err
}

// parseHex allows spaces, either case and a leading 0x.
func parseHex(typed string) ([]byte, error) {
	digits := strings.ToLower(strings.Join(strings.Fields(typed), ""))
	return hex.DecodeString(strings.TrimPrefix(digits, "0x"))
}

func parseKey(field, typed string) ([]byte, error) {
	key, err := parseHex(typed)
	if err != nil || len(key) != 16 && len(key) != 24 && len(key) != 32 {
		return nil, fmt.Errorf("a key in %q is not 32, 48 or 64 hexadecimal digits", field)
	}
	return key, nil
}

func parseKeys(field string, typed map[string]string) (keys map[string][]byte, err error) {
	keys = map[string][]byte{}
	for name, key := range typed {
		if keys[name], err = parseKey(field, key); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// withID finds a key by its stored metadata, which JSON can hold only in hex if it is binary.
func (k Keys) withID(id []byte) []byte {
	if key := k.byID[string(id)]; key != nil {
		return key
	}
	return k.byID[hex.EncodeToString(id)]
}
