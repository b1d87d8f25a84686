package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Diff writes the repairs as a unified diff, and reports whether it had to mask any of it.
// With inert set, no line can be taken for a workflow command, at the cost of the patch's exactness.
func Diff(w io.Writer, result *scan.Result, color, inert bool) (masked bool, err error) {
	p := newPrinter(w, false)
	write := func(line string) {
		body := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		ending := line[len(body):]
		body = text.Escape(body, func(r rune) bool { return r == '\t' || !unicode.IsControl(r) })
		if inert {
			body = text.Inert(body)
		}
		if colour := map[byte]style{'-': red, '+': green, '@': cyan}[line[0]]; color && colour != plain {
			body = "\x1b[" + string(colour) + "m" + body + "\x1b[0m"
		}
		_, _ = p.WriteString(body + ending)
		if !strings.HasSuffix(ending, "\n") {
			_, _ = p.WriteString("\n\\ No newline at end of file\n")
		}
	}
	for _, repair := range result.Repairs {
		write("--- " + diffName("a/", repair.File) + "\n")
		write("+++ " + diffName("b/", repair.File) + "\n")
		for _, hunk := range repair.Diff {
			write(fmt.Sprintf("@@ -%s +%s @@\n", lineRange(hunk, hunk.OldStart, engine.Added), lineRange(hunk, hunk.NewStart, engine.Removed)))
			for _, line := range hunk.Lines {
				write(string(line.Change) + line.Text)
				masked = masked || line.Masked
			}
		}
	}
	return masked, p.Flush()
}

// lineRange is one side of a hunk's heading. That side lacks the lines with the given change.
func lineRange(hunk engine.Hunk, start int, without engine.Change) string {
	count := 0
	for _, line := range hunk.Lines {
		if line.Change != without {
			count++
		}
	}
	if count == 0 {
		start--
	}
	return fmt.Sprintf("%d,%d", start, count)
}

// diffName writes a name so that git apply and patch read it back.
func diffName(prefix, name string) string {
	if text.Printable(name) != name || strings.ContainsAny(name, `"\`) {
		return strconv.Quote(prefix + name)
	}
	if strings.Contains(name, " ") {
		return prefix + name + "\t"
	}
	return prefix + name
}
