package probe

import (
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// words say what went in and what arrived. They quote only markers, and what became of those.
func (f *fault) words() rules.Words {
	words := rules.Words{
		"sent": "the value " + shown(f.sent), "outcome": f.fate(), "syntax": "YAML",
	}
	if f.kind == certificate {
		words["sent"] = "a certificate"
	}
	if f.kind == certificate && f.outcome == changed {
		words["outcome"] = "arrives as base64, in which its consumer finds no PEM"
	}
	if f.inJSON() {
		words["syntax"] = "JSON"
	} else if f.layer != nil && f.layer.tree.Format == document.Embedded {
		words["syntax"] = "embedded YAML"
	}
	return words
}

// shownInput is what the command sends.
func (f *fault) shownInput() string {
	if f.kind == certificate {
		return rules.SampleCertificates[0]
	}
	return f.sent
}

func (f *fault) inJSON() bool { return f.layer != nil && f.layer.tree.Format == document.JSON }

func (f *fault) fate() string {
	switch {
	case f.outcome == changed && !f.wrapped && strings.Trim(f.got, f.sent+text.Spaces+`+"'`) != "":
		return "arrives changed" // with some text of the chart's
	case f.outcome == changed && strings.Contains(f.got, "\n") && !strings.Contains(f.got, f.sent):
		return `arrives with its \n turned into a line break`
	case f.outcome == changed && strings.TrimSpace(f.got) != f.got:
		return "arrives as " + strconv.Quote(f.got)
	case f.outcome == changed:
		return "arrives as " + shown(f.got)
	case f.outcome == lost:
		return "does not arrive"
	case f.outcome == retyped:
		return "arrives as a number"
	case f.layer == nil:
		return "breaks the URL"
	case f.layer == &f.layers[0]:
		return "breaks the manifest"
	}
	return "breaks the embedded file"
}

func shown(s string) string { return "`" + text.Printable(s) + "`" }
