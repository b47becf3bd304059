package main

import (
	"os"
	"regexp"
	"strings"
	"sync"
	"unsafe"
)

// urlParts matches a URL: its scheme, its user and password, its host and path, and its query. A path
// that has been cleaned has only one slash after the scheme.
var urlParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(\b(?:https?|s3a?):/+|\w://)([^\s/?]*@)?([^\s?]*)(\?\S*[^\s:;,"])?`)
})

// withoutSecrets drops the password, and the query that signs it, from each URL in a text.
func withoutSecrets(text string) string {
	if !strings.Contains(text, ":/") {
		return text
	}
	return urlParts().ReplaceAllString(text, "$1$3")
}

// hideArguments returns the process's arguments, and takes their secrets out of what ps shows.
func hideArguments() []string {
	var arguments []string
	for _, argument := range os.Args {
		arguments = append(arguments, strings.Clone(argument))
		if shown := withoutSecrets(argument); shown != argument {
			// The strings of os.Args are the very memory that the kernel shows.
			memory := unsafe.Slice(unsafe.StringData(argument), len(argument))
			kept := copy(memory, shown)
			clear(memory[kept:])
		}
	}
	return arguments
}
