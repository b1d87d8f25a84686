package kube

import (
	"path"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/document"
)

// IsShell reports whether a program is a POSIX shell.
func IsShell(program string) bool {
	switch path.Base(program) {
	case "sh", "bash", "ash", "dash", "ksh", "zsh":
		return true
	}
	return false
}

// takesOptionName recognises the -o of "-o pipefail", also at the end of "-euo".
func takesOptionName(flag string) bool {
	return strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--") && strings.HasSuffix(flag, "o")
}

// scriptIndex is the item of a container's command or args that a shell runs after -c, or -1.
func scriptIndex(container *document.Node, key string) int {
	if key != "command" && key != "args" {
		return -1
	}
	command, skipped := container.Get("command").Items(), 0
	if key == "args" {
		command, skipped = append(command[:len(command):len(command)], container.Get("args").Items()...), len(command)
	}
	shell, runs := false, false
	for i, item := range command {
		switch word := item.Text(); {
		case !shell:
			shell = IsShell(word)
		case strings.HasPrefix(word, "-") && !strings.ContainsAny(word, " \n"):
			runs = runs || !strings.HasPrefix(word, "--") && strings.Contains(word, "c")
		case takesOptionName(command[i-1].Text()):
		case runs:
			return i - skipped
		default:
			return -1
		}
	}
	return -1
}
