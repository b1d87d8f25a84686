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

// Shebang gives the words of the #! line that s starts with, if it does.
func Shebang(s string) []string {
	if !strings.HasPrefix(s, "#!") {
		return nil
	}
	return strings.Fields(s[len("#!"):text.LineEnd(s, 0)])
}

// HasShebang reports whether s starts with a #! line that runs a shell.
func HasShebang(s string) bool { return slices.ContainsFunc(Shebang(s), IsShell) }

// RunsBourne reports whether the first shell among some words is one whose syntax is a part of bash's.
func RunsBourne(words []string) bool {
	first := slices.IndexFunc(words, IsShell)
	return first >= 0 && !slices.Contains([]string{"ksh", "zsh"}, path.Base(words[first]))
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
