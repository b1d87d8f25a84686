// Package shell says which parts of a shell script are code, and which programs are shells.
package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// IsShell reports whether a program is a POSIX shell.
func IsShell(program string) bool {
	switch path.Base(program) {
	case "sh", "bash", "ash", "dash", "ksh", "zsh":
		return true
	}
	return false
}

// HasShebang reports whether s starts with a #! line that runs a shell.
func HasShebang(s string) bool {
	return strings.HasPrefix(s, "#!") && slices.ContainsFunc(strings.Fields(s[len("#!"):text.LineEnd(s, 0)]), IsShell)
}

// ScriptIndex is the word of a command line that a shell runs after -c, or -1.
func ScriptIndex(words []string) int {
	shell, runs := false, false
	for i, word := range words {
		switch {
		case !shell:
			shell = IsShell(word)
		case strings.HasPrefix(word, "-") && !strings.ContainsAny(word, " \n"):
			runs = runs || (isShortFlags(word) && strings.Contains(word, "c"))
		case isShortFlags(words[i-1]) && strings.HasSuffix(words[i-1], "o"):
			// The word is an option's name, as in -euo pipefail.
		case runs:
			return i
		default:
			return -1
		}
	}
	return -1
}

func isShortFlags(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--")
}

// MayInterpret reports whether a word of a command line names a program that may read the others as a shell does.
func MayInterpret(word string) bool {
	name := strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe")
	switch name {
	case "pwsh", "powershell", "cmd", "fish", "su", "ssh", "eval", "watch", "make", "npm", "yarn", "envsubst":
		return true
	}
	isScript := strings.HasSuffix(name, ".sh") || strings.HasSuffix(name, ".bash") || strings.Contains(name, "entrypoint")
	return IsShell(word) || (isScript && !strings.HasPrefix(word, "-"))
}
