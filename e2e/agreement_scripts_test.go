//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func generateScript(random *rand.Rand, depth int) string {
	simple := oneOf(random, `echo "a $b"`, "echo 'a (b)'", "a=$(date | cut -c1)", "cat <<END\nheat $a\nEND", "true && echo a # it's", "echo ${a:-b} `date`",
		"a=$(cat <<'END'\nit's\nEND\n)", "echo $((1 + 2)) > a")
	if depth == 0 {
		return simple
	}
	inner := generateScript(random, depth-1)
	return fmt.Sprintf(oneOf(random, "if true; then\n%s\nelse\ntrue\nfi", "for a in 1 2; do\n%s\ndone", "while false; do\n%s\ndone",
		"case $a in\nb)\n%s\n;;\nesac", "f() {\n%s\n}", "(\n%s\n)"), inner) + "\n" + simple
}

// slip drops a line or a byte, indents a line, or joins two.
func slip(random *rand.Rand, script string) string {
	lines, at := strings.Split(script, "\n"), random.IntN(len(script))
	line := random.IntN(len(lines))
	switch random.IntN(5) {
	case 0:
		lines = slices.Delete(lines, line, line+1)
	case 1:
		return script[:at] + script[at+1:]
	case 2:
		lines[line] = "  " + lines[line]
	case 3:
		return script[:at] + strings.Replace(script[at:], "\n", " ", 1)
	}
	return strings.Join(lines, "\n")
}

// Both shells only parse here, and run nothing.
func TestBashAndDashRefuseEachScriptThatIsReported(t *testing.T) {
	sh, random := newShell(t), seeded()
	scripts := make([]string, 1500)
	for i := range scripts {
		scripts[i] = slip(random, generateScript(random, random.IntN(3))) + "\n"
		sh.write(fmt.Sprint("c", i, ".yaml"), "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - command: [sh, -c, "+strconv.Quote(scripts[i])+"]\n")
	}
	findings, seen := judged(sh).byFile("script-invalid"), census{}
	for i, script := range scripts {
		complaint := sh.reading(script).run("bash", "-n").stderr
		// dash is silent on a here-document that runs to the end.
		isBroken := complaint != "" && (sh.reading(script).run("dash", "-n").stderr != "" || strings.Contains(complaint, "here-document"))
		isReported := len(findings[fmt.Sprint("c", i, ".yaml")]) > 0
		seen[fmt.Sprintf("broken: %v, reported: %v", isBroken, isReported)]++
		if isReported && !isBroken {
			t.Errorf("a shell takes:\n%s", script)
		}
	}
	if missed := seen["broken: true, reported: false"]; 10*missed > seen["broken: true, reported: true"] {
		t.Errorf("%d broken scripts are missed", missed)
	}
	seen.log(t, "broken: true, reported: true", "broken: false, reported: false")
}

func TestAnArgumentIsLostWhereTheShellLosesIt(t *testing.T) {
	for _, script := range []string{"echo", "echo a", `echo "$@"`, "echo $0", "echo ${1}", "echo $#", "for a; do echo $a; done", "shift; echo $*"} {
		sh := newShell(t)
		sh.write("a.yaml", "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - command: [sh, -c, '"+script+"']\n    args: [one, two, three]\n")
		isLost := sh.must("sh", "-c", script, "one", "two", "three") == sh.must("sh", "-c", script, "four", "five")
		if got := judged(sh).grades(); (got == "argument-lost warning none") != isLost {
			t.Errorf("%s loses its arguments: %v, but the findings are [%s]", script, isLost, got)
		}
	}
}
