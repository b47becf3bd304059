package main

import (
	"fmt"
	"strings"

	"pqfs/decode/source"
	"pqfs/decode/text"
)

// pastedSource spells a source for a command that the user may paste. A URL with a secret becomes the
// variable, which the user must set.
func pastedSource(typed, variable string) string {
	if _, isStream := source.Descriptor(typed); isStream {
		return source.StandardInput
	}
	if hasSecret(typed) {
		return `"$` + variable + `"`
	}
	if strings.HasPrefix(typed, "-") {
		typed = "./" + typed
	}
	return shellWord(typed)
}

func hasSecret(typed string) bool {
	// withoutSecrets is for prose, and leaves a query that it cannot tell from punctuation.
	return withoutSecrets(typed) != typed || strings.HasPrefix(typed, "http") && strings.Contains(typed, "?")
}

// pasted returns the flags that a command needs to read the source in the same way, each with a space before it.
func (s *settings) pasted() string {
	var flags string
	if s.KeysFile != "" {
		flags += " --keys " + shellWord(s.KeysFile)
	}
	if s.Like != "" {
		flags += " --like " + pastedSource(s.Like, "LIKE")
	}
	if s.Salvage {
		flags += " --salvage"
	}
	if s.IgnoreChecksums {
		flags += " --ignore-checksums"
	}
	if s.Anonymous {
		flags += " --no-sign-request"
	}
	if s.RequesterPays {
		flags += " --requester-pays"
	}
	if s.Snapshot != "" {
		flags += " --snapshot " + shellWord(string(s.Snapshot))
	}
	if s.AllFiles {
		flags += " --all-files"
	}
	return flags
}

// shellWord quotes a text, if it needs that, so that a shell takes it as one word and a terminal as no command.
func shellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%"
	if word != "" && word[0] != '=' && strings.Trim(word, plain) == "" { // zsh expands a leading =
		return word
	}
	if text.Printable(word) == word {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var escaped strings.Builder
	for _, b := range []byte(word) {
		if strings.IndexByte(plain, b) >= 0 {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, `\%03o`, b)
		}
	}
	return "$'" + escaped.String() + "'"
}
