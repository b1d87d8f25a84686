package shell

import (
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestHasShebang(t *testing.T) {
	testkit.Sorts(t, HasShebang, []string{"#!/bin/sh\n", "#!/usr/bin/env bash"}, []string{"#!/usr/bin/env python\nsh", "sh"})
}

func TestScriptIndex(t *testing.T) {
	for line, want := range map[string]int{"sh -c a": 2, "tini -- /bin/bash -euo pipefail -c a b": 6, "sh run.sh -c a": -1, "python -c a": -1, "sh -c": -1} {
		if got := ScriptIndex(strings.Fields(line)); got != want {
			t.Errorf("%q has its script at %d, want %d", line, got, want)
		}
	}
}

func TestBrokenContinuations(t *testing.T) {
	testkit.Sorts(t, func(script string) bool {
		gaps, _ := BrokenContinuations(script, nil)
		return len(gaps) == 1
	},
		[]string{
			"fire \\ \n now",
			"A=<token>\necho $$(date) {{ a (b) }} ${{ a.b }} ${a.b}\nfire \\ \n now",
			"m=\"$(echo \"it's up\")\"\nfire \\\t\n now",
			"m=\"$(fire \\ \n now)\"",
			"for pot in a \\  \n b; do :; done",
			"cat <<EOF\nart \\ \nEOF\nfire \\ \n now",
			"# why \\ \nfire \\ \n now",
		},
		[]string{
			"fire \\\n now", "fire \\\\ \n now", "ls My\\ Pots\nls", "fire \\ \n",
			"m=\"$(echo \"it's up\")\"\nprintf %s 'art \\ \nmore'",
			"echo \"art \\ \nmore\"",
			"cat <<'EOF'\nart \\ \nEOF\nls",
			"cat <<EOF\n \\ \nEOF\nls",
			"cat <<EOF\n\\ \n$A\nEOF\nls",
			"fire \\ \n 'never closed",
		})
}

func TestStrayFlags(t *testing.T) {
	testkit.Sorts(t, func(script string) bool { return len(StrayFlags(script)) == 1 },
		[]string{"fire\n  --heat 1200", "fire 'a b'\n\n -v", "a=$(fire\n --now)"},
		[]string{"fire\n - item", "fire\n ---", "case $1 in\n -h) a;;\n --all|-a) b;;\nesac", "a # b\n --c", "a # 'b'\n --c", "a=(b\n --c)", "echo 'a\n --b'", "a;\n --b"})
}
