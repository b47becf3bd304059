package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// urlParts matches a URL: its scheme, its user and password, its host and path, and its query. A path
// that has been cleaned has only one slash after the scheme.
var urlParts = sync.OnceValue(func() *regexp.Regexp {
	const schemes = `https?|s3a?|gc?s|az|azure|abfss?|wasbs?`
	return regexp.MustCompile(`(?i)(\b(?:` + schemes + `):/+|\w://)([^\s/?]*@)?([^\s?]*)(\?\S*[^\s:;,"])?`)
})

// parameter matches the first parameter of a query, and so tells that from a glob's question mark.
var parameter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\?[\w-]+=.*`) })

// withoutSecrets drops the password, and the query that signs it, from each URL in a text.
func withoutSecrets(text string) string {
	if !strings.Contains(text, ":/") {
		return text
	}
	return urlParts().ReplaceAllStringFunc(text, urlWithoutSecrets)
}

func urlWithoutSecrets(url string) string {
	parts := urlParts().FindStringSubmatch(url)
	start := parts[1]
	user := parts[2]
	place := parts[3]
	query := parts[4]
	scheme, _, _ := strings.Cut(strings.ToLower(start), ":")
	isAzure := slices.Contains([]string{"az", "azure", "abfs", "abfss", "wasb", "wasbs"}, scheme)
	if isAzure && !strings.Contains(user, ":") { // it is the container
		start += user
	}
	if isAzure || slices.Contains([]string{"s3", "s3a", "gs", "gcs"}, scheme) {
		place += parameter().ReplaceAllString(query, "")
	}
	return start + place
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
