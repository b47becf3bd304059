package source

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"pqfs/decode/base/fault"
)

// bearerToken is a secret for one origin. Each token is tied to one, as a redirect or a table's log may
// name any other. The zero value is no token.
type bearerToken struct {
	origin     string
	value      string
	file       string // is read for each request, so that it can be renewed
	isOptional bool   // the file may be missing
}

// findToken returns the token that the environment has for a URL.
func findToken(address *url.URL) (bearerToken, error) {
	token := bearerToken{value: os.Getenv("PQFS_TOKEN"), file: os.Getenv("PQFS_TOKEN_FILE")}
	if token != (bearerToken{}) {
		token.origin = parseOrigin(os.Getenv("PQFS_TOKEN_HOST"))
		if token.origin == "" {
			return token, fault.Invalid.New("set PQFS_TOKEN_HOST to the host that the bearer token is for")
		}
	}
	if token.origin != originOf(address) {
		token = huggingFaceToken()
	}
	if token.origin != originOf(address) || address.User != nil {
		return bearerToken{}, nil
	}
	if token.file == "" {
		return token, nil
	}
	var err error
	token.file, err = filepath.Abs(token.file) // a mount's server leaves its folder
	return token, err
}

// parseOrigin takes a host alone to mean HTTPS. It returns "" if there is no host.
func parseOrigin(host string) string {
	if !strings.Contains(host, "://") {
		host = "https://" + host
	}
	address, err := url.Parse(host)
	if err != nil || address.Host == "" {
		return ""
	}
	return originOf(address)
}

// huggingFaceToken looks where Hugging Face's own library does.
func huggingFaceToken() bearerToken {
	caches := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(caches, "huggingface"))
	return bearerToken{
		origin:     parseOrigin(cmp.Or(os.Getenv("HF_ENDPOINT"), "huggingface.co")),
		value:      os.Getenv("HF_TOKEN"),
		file:       cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token")),
		isOptional: true,
	}
}

// read returns what to send to a URL, which is "" for another origin.
func (t bearerToken) read(address *url.URL) (string, error) {
	if t.origin != originOf(address) {
		return "", nil
	}
	if t.value != "" {
		return strings.TrimSpace(t.value), nil
	}
	data, err := os.ReadFile(t.file)
	if err != nil && !t.isOptional {
		// The path is left out in case it is the token itself.
		return "", refusal{error: fmt.Errorf("PQFS_TOKEN_FILE: %w", withoutPath(err))}
	}
	return strings.TrimSpace(string(data)), nil
}
