package report

import (
	"io"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

type rdName struct {
	Name string `json:"name"`
}

// rdPosition counts columns in bytes. One with no column stands for a whole line.
type rdPosition struct {
	Line   int `json:"line"`
	Column int `json:"column,omitempty"`
}

type rdRange struct {
	Start rdPosition `json:"start"`
	End   rdPosition `json:"end"`
}

type rdSuggestion struct {
	Range rdRange `json:"range"`
	Text  string  `json:"text"`
}

type rdDiagnostic struct {
	Message  string `json:"message"`
	Severity string `json:"severity"`
	Code     struct {
		Value string `json:"value"`
	} `json:"code"`
	Location struct {
		Path  string  `json:"path"`
		Range rdRange `json:"range"`
	} `json:"location"`
	Suggestions []rdSuggestion `json:"suggestions,omitempty"`
}

// RDJSON writes the report that reviewdog reads. It names files from the current folder, as reviewdog expects.
func RDJSON(w io.Writer, result *scan.Result, options Options) error {
	diagnostics := []rdDiagnostic{}
	for i := range result.Findings {
		f := &result.Findings[i]
		if f.Severity == rules.Note && !options.Verbose {
			continue
		}
		d := rdDiagnostic{Message: reviewMessage(*f), Severity: [...]string{rules.Note: "INFO", rules.Warning: "WARNING", rules.Error: "ERROR"}[f.Severity]}
		d.Code.Value = f.Key.Rule
		d.Location.Path = realName(result, f.File)
		d.Location.Range = rdRange{rdPosition{f.Start.Line, f.Start.Byte}, rdPosition{f.End.Line, f.End.Byte}}
		if lines := f.Suggestion.Lines; lines.First > 0 && d.Location.Path != "" {
			d.Suggestions = []rdSuggestion{{rdRange{rdPosition{Line: lines.First}, rdPosition{Line: lines.Last}}, lines.Text}}
		}
		diagnostics = append(diagnostics, d)
	}
	return writeJSON(w, struct {
		Source      rdName         `json:"source"`
		Diagnostics []rdDiagnostic `json:"diagnostics"`
	}{rdName{"manifest-guard"}, diagnostics})
}

// codeSpan is a word that already is one, and that no neighbour can reopen.
const codeSpan = "`[^`]+`[.,]?(?: |$)"

var (
	markdownWord = text.Pattern(codeSpan + "|\\S*(?:[@#$<>&*~\\[\\]`\\\\]|\\b_|_\\b|:\\S|www\\.)\\S*")
	onlyCode     = text.Pattern("^" + codeSpan + "$")
)

// reviewMessage sets as code each word that Markdown might act on, since reviewdog posts a message as it is.
func reviewMessage(f engine.Diagnostic) string {
	return markdownWord().ReplaceAllStringFunc(text.Printable(MessageWithCode(f)), func(word string) string {
		if onlyCode().MatchString(word) {
			return word
		}
		word, punctuation := text.CutPunctuation(word)
		return "`" + strings.ReplaceAll(word, "`", "'") + "`" + punctuation
	})
}
