package rules

import (
	"strings"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

var envFileSyntax = &Rule{
	Name:    "env-file-syntax",
	Summary: "Shell or dotenv syntax in a kustomize `envs` file",
	Why: "kustomize reads each line on its own: the key is everything before the first `=`, and the value is everything after " +
		"it. It does not support `export`, multi-line values or comments after a value.",
	Cases:  []*Case{exportedKey, spaceInKey, severalLines, repeatedKey, overlongLine, loneCarriageReturn, otherEncoding, commentInValue},
	Silent: "Env files that no kustomization lists, and encrypted ones. A `#` that is in quotes or is not surrounded by spaces.",
	Example: Example{
		File: "app.env", Bad: "HOST=db # primary\n", Good: "HOST=db\n",
		Kustomization: "configMapGenerator:\n- name: app\n  envs: [app.env]\n",
	},
	Field: checkEnvLines,
	Value: checkEnvComment,
}

var (
	exportedKey = &Case{
		Severity: Error, When: "a line that starts with `export`",
		Headline:    "starts with export",
		Consequence: "kustomize builds it, and the API server rejects the key",
		Remedy:      "remove export",
	}
	spaceInKey = &Case{
		Severity: Error, When: "a space in a key",
		Headline:    "has a space in its key",
		Consequence: "kustomize builds it, and the API server rejects the key",
		Remedy:      "write KEY=value, with no space before the =",
	}
	severalLines = &Case{
		Severity:    Error,
		Headline:    "spans several lines",
		Consequence: "kustomize uses only the first line as the value, and reads the other lines as keys",
		Remedy:      "move the value to its own file, and list that under files",
	}
	repeatedKey = &Case{
		Severity: Error, When: "a key that is defined twice",
		Headline:    "is defined twice",
		Consequence: "kustomize fails",
		Remedy:      "keep only one",
	}
	overlongLine = &Case{
		Severity: Error, When: "a line of 64 KiB or more",
		Headline:    "is on or after a line that is 64 KiB or longer",
		Consequence: "kustomize silently drops that line and all later ones",
		Remedy:      "move the value to its own file, and list that under files",
	}
	loneCarriageReturn = &Case{
		Severity: Error, When: "CR-only line endings",
		Headline:    "has CR-only line endings",
		Consequence: "kustomize reads them as one line, so every key but the first is lost",
		Remedy:      "save the file with LF line endings",
	}
	otherEncoding = &Case{
		Severity: Error, When: "a line that is not UTF-8",
		Headline:    "is not UTF-8",
		Consequence: "kustomize fails",
		Remedy:      "save the file as UTF-8",
	}
	commentInValue = &Case{
		Severity: Warning, Fix: Unsafe, When: "` # comment` after a value",
		Headline:    "has a comment after it",
		Consequence: "kustomize keeps the comment as part of the value",
		Remedy:      "remove the comment, or move it to its own line",
	}
)

var keyAfterCR = text.Pattern(`\r[ \t]*[\w.-]+=`)

func checkEnvLines(p *Pass, f *value.Field) {
	if !inEnvFile(f) || f.Value != nil || f.Doc.Encrypted {
		return
	}
	if at := keyAfterCR().FindStringIndex(f.Doc.Source()); at != nil {
		p.Report(Finding{Case: loneCarriageReturn, In: f.Doc.Outer, At: text.Span{Start: at[0], End: at[0] + len("\r")}})
		return
	}
	dropped := firstDropped(f.Doc.Source())
	seen := map[string]*value.Field{}
	for i := 0; i < len(f.Children); i++ {
		entry := f.Children[i]
		found := Finding{Field: entry}
		more := value.ContinuedLines(f.Children[i:])
		switch {
		case entry.Node.Span.End >= dropped:
			p.Report(Finding{Field: entry, Case: overlongLine})
			return
		case !utf8.ValidString(entry.Name + entry.Node.Value):
			found.Case = otherEncoding
		case more > 0:
			found.Case = severalLines
		case strings.HasPrefix(entry.Name, "export "):
			found.Case = exportedKey
		case strings.ContainsAny(entry.Name, text.Blanks) && !strings.Contains(entry.Name, "{{"):
			found.Case = spaceInKey
		case seen[entry.Name] != nil:
			found.Case, found.Related = repeatedKey, seen[entry.Name]
		}
		if found.Case != nil {
			p.Report(found)
		}
		seen[entry.Name] = entry
		i += more
	}
}

func checkEnvComment(p *Pass, v *value.Value) {
	if !inEnvFile(v.Field) || !v.IsScalar() || quotedPart(v.Text) != "" {
		return
	}
	if start := commentStart(v.Text); start >= 0 {
		p.Report(Finding{Case: commentInValue, At: text.Span{Start: start, End: len(v.Text)}, Repaired: v.Text[:start]})
	}
}
