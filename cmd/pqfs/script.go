package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// run's command starts inside the tree, where `python count.py` would not find its script. Not every
// argument that names a file of the user's may be redirected, as it may be a pattern or a path of the
// tree. So only the scripts of known programs are.

// inlineFlags has, for each interpreter, the letters of the flags with which it runs no script file.
var inlineFlags = map[string]string{
	"sh": "cs", "bash": "cs", "dash": "cs", "ksh": "cs", "zsh": "cs", "fish": "c",
	"python": "cm", "pypy": "cm", "perl": "eE", "ruby": "e", "node": "ep",
	"Rscript": "e", "julia": "eE", "lua": "e", "php": "r",
}

// scriptAfterF are the programs that take their script as -f FILE.
var scriptAfterF = []string{"awk", "gawk", "mawk", "sed", "jq", "duckdb"}

// withScriptFound returns the command with its script, if it has one in the origin, named by a full path.
func withScriptFound(command []string, origin string) []string {
	at := scriptIndex(command)
	if at < 0 || filepath.IsAbs(command[at]) {
		return command
	}
	found := slices.Clone(command)
	found[at] = origin + "/" + command[at] // Join would take .. back across a symbolic link
	return found
}

// scriptIndex returns which argument is a script file, or -1.
func scriptIndex(command []string) int {
	program := strings.TrimRight(filepath.Base(command[0]), "0123456789.") // as in python3.12
	if slices.Contains(scriptAfterF, program) {
		at := slices.Index(command, "-f") + 1
		if at > 0 && at < len(command) && isFile(command[at]) {
			return at
		}
		return -1
	}
	inline, isInterpreter := inlineFlags[program]
	if !isInterpreter {
		return -1
	}
	for at := 1; at < len(command); at++ {
		argument := command[at]
		switch {
		case meansNoScript(argument, inline):
			return -1
		case strings.HasPrefix(argument, "-"):
		case isFile(argument):
			return at
		case !strings.HasPrefix(command[at-1], "-"): // so it is no flag's value either
			return -1
		}
	}
	return -1
}

func meansNoScript(argument, inline string) bool {
	if slices.Contains([]string{"-", "--eval", "--print", "--command"}, argument) {
		return true
	}
	isShortFlags := strings.HasPrefix(argument, "-") && !strings.HasPrefix(argument, "--")
	isLetters := len(argument) <= len("-euxc") // a longer one, such as -Wignore, carries a value
	return isShortFlags && isLetters && strings.ContainsAny(argument, inline)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
