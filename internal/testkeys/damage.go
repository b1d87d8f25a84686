package testkeys

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Damage is one thing that happens to a PEM block on its way into a manifest. Not all of them do harm.
type Damage struct {
	Name  string
	Apply func(block string) string
}

// Layouts change the lines inside a clean block. Each takes one block and can be followed by any of Coatings.
func Layouts() []Damage {
	rewrapped := func(width int, separator string) func(string) string {
		return inBody(func(lines []string) []string { return []string{text.Wrap(strings.Join(lines, ""), width, separator)} })
	}
	blankAt := func(place func(lines int) int) func(string) string {
		return inBody(func(lines []string) []string { return slices.Insert(lines, place(len(lines)), "") })
	}
	return []Damage{
		{"body joined by spaces", rewrapped(64, " ")},
		{"body on one line", rewrapped(0xffff, "")},
		{"body wrapped at 76", rewrapped(76, "\n")},
		{"body wrapped at 40", rewrapped(40, "\n")},
		{"body indented", eachBodyLine("  ", "")},
		{"body indented by tabs", eachBodyLine("\t", "")},
		{"spaces after body lines", eachBodyLine("", "  ")},
		{"CR after body lines", eachBodyLine("", "\r")},
		{"no-break space in the body", eachBodyLine("\u00a0", "")},
		{"blank line after BEGIN", blankAt(func(int) int { return 0 })},
		{"blank line in the body", blankAt(func(int) int { return 1 })},
		{"blank line before END", blankAt(func(lines int) int { return lines })},
	}
}

// Losses take something from a clean block that no repair can know.
func Losses() []Damage {
	lineLost := func(place func(lines int) int) func(string) string {
		return inBody(func(lines []string) []string { return slices.Delete(lines, place(len(lines)), place(len(lines))+1) })
	}
	return []Damage{
		{"first line lost", lineLost(func(int) int { return 0 })},
		{"middle line lost", lineLost(func(lines int) int { return lines / 2 })},
		{"last line lost", lineLost(func(lines int) int { return lines - 1 })},
		{"character lost", inBody(func(lines []string) []string {
			lines[0] = lines[0][:30] + lines[0][31:]
			return lines
		})},
		{"stray characters in the body", eachBodyLine("", "$")},
		{"END lost", func(s string) string { return strings.Split(s, "-----END")[0] }},
		{"END has another label", replacing("END ", "END OTHER ")},
		{"END closed by 4 dashes", func(s string) string { return strings.TrimSuffix(s, "-\n") + "\n" }},
		{"END closed by 6 dashes", func(s string) string { return strings.TrimSuffix(s, "\n") + "-\n" }},
		{"BEGIN opened by 4 dashes", func(s string) string { return s[1:] }},
		{"prompt after END", func(s string) string { return strings.TrimSuffix(s, "\n") + "%\n" }},
	}
}

// Coatings change a block's line breaks or its ends. They take any text, and so each other's results.
func Coatings() []Damage {
	indented := func(s string) string {
		return strings.TrimSuffix(strings.ReplaceAll(s, "\n", "\n  "), "  ")
	}
	return []Damage{
		{"no final newline", func(s string) string { return strings.TrimSuffix(s, "\n") }},
		{"space for the final newline", func(s string) string { return strings.TrimSuffix(s, "\n") + " " }},
		{"extra final newline", func(s string) string { return s + "\n" }},
		{"folded", func(s string) string { return strings.ReplaceAll(strings.TrimSuffix(s, "\n"), "\n", " ") + "\n" }},
		{"CRLF", replacing("\n", "\r\n")},
		{"CR only", replacing("\n", "\r")},
		{"backslash-n", func(s string) string { return strings.ReplaceAll(s, "\n", `\n`) + "\n" }},
		{"blank line after every line", replacing("\n", "\n\n")},
		{"spaces after markers", replacing("-\n", "- \n")},
		{"BEGIN indented", func(s string) string { return "  " + s }},
		{"all lines indented", func(s string) string { return "  " + indented(s) }},
		{"all lines but BEGIN indented", indented},
		{"BOM", func(s string) string { return text.BOM + s }},
		{"blank line before BEGIN", func(s string) string { return "\n" + s }},
		{"comment before BEGIN", func(s string) string { return "# a comment\n" + s }},
		{"comment on the END line", func(s string) string { return strings.TrimSuffix(s, "\n") + " # a comment\n" }},
	}
}

func replacing(old, with string) func(string) string {
	return func(s string) string { return strings.ReplaceAll(s, old, with) }
}

func inBody(change func(lines []string) []string) func(string) string {
	return func(block string) string {
		lines := strings.Split(block, "\n")
		end := len(lines) - 2
		return strings.Join(slices.Concat(lines[:1], change(slices.Clone(lines[1:end])), lines[end:]), "\n")
	}
}

func eachBodyLine(prefix, suffix string) func(string) string {
	return inBody(func(lines []string) []string {
		for i, line := range lines {
			lines[i] = prefix + line + suffix
		}
		return lines
	})
}
