package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// BySeverity is the findings with the most severe first, and otherwise in their order.
func BySeverity(result *scan.Result) []engine.Diagnostic {
	findings := slices.Clone(result.Findings)
	slices.SortStableFunc(findings, func(a, b engine.Diagnostic) int { return cmp.Compare(b.Severity, a.Severity) })
	return findings
}

// GitHub writes annotations, most severe first because GitHub shows only ten of each level, and then the text report.
func GitHub(w io.Writer, result *scan.Result, options Options) error {
	var commands strings.Builder
	for _, f := range BySeverity(result) {
		if f.Severity > rules.Note || options.Verbose {
			commands.WriteString(annotation(HostPath(result, f.File), &f))
		}
	}
	if _, err := io.WriteString(w, commands.String()); err != nil {
		return err
	}
	return Text(w, result, options)
}

func annotation(file string, f *engine.Diagnostic) string {
	level := [...]string{rules.Note: "notice", rules.Warning: "warning", rules.Error: "error"}[f.Severity]
	// Past GitHub's limit only the message reaches the log, so it names the place too.
	message := text.Printable(fmt.Sprintf("%s:%d: %s [%s]", cmp.Or(file, f.File), f.Start.Line, f.Message(), f.Key.Rule))
	return Command(level, message, append(placeProperties(file, f), Property{"title", "manifest-guard " + f.Key.Rule})...)
}

func placeProperties(file string, f *engine.Diagnostic) []Property {
	if file == "" {
		return nil
	}
	// The protocol has escapes for line breaks, and none for other control characters.
	file = text.Escape(file, func(r rune) bool { return r == '\n' || r == '\r' || !unicode.IsControl(r) })
	properties := []Property{{"file", file}, {"line", strconv.Itoa(f.Start.Line)}, {"endLine", strconv.Itoa(f.End.Line)}}
	if f.Start.Line == f.End.Line {
		properties = append(properties, Property{"col", strconv.Itoa(f.Start.Column)}, Property{"endColumn", strconv.Itoa(f.End.Column)})
	}
	return properties
}
