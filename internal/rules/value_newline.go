package rules

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var valueNewline = &Rule{
	Name:    "value-newline",
	Summary: "A password or other single word that ends in a newline",
	Why: "`echo secret | base64` encodes the newline that `echo` adds, a `|` block keeps its last one, and so does an editor " +
		"that saves a generator's file. Kubernetes delivers it, and the login or the lookup fails with a value that looks right.",
	Cases: []*Case{trailingNewline, encodedNewline, newlineInFile, trailingBlank},
	Silent: "Binary data, JSON, placeholders, and anything with a second line. Flags, patterns, expressions, age keys and lists. " +
		"Keys that name a file: `htpasswd`, or any key with an extension, such as `app.ini`, unless it looks like a setting, " +
		"such as `db.host`. Values that look like a line of a file, such as `a=b`. Annotations that hold prose or a snippet. " +
		"ConfigMaps.",
	Example: Example{Bad: sampleSecret("password: c3RvbmV3YXJlCg=="), Good: sampleSecret("password: c3RvbmV3YXJl")},
	Value:   checkValueNewline,
}

var (
	trailingNewline = &Case{
		Severity: Warning, Fix: Unsafe, When: "one word followed by LF or CRLF, in a Secret, an annotation or an env value. For a key named like a credential, any single line, also in Helm values and an ExternalSecret's template",
		Headline:    "ends in a newline",
		Consequence: loginFails,
		Remedy:      "remove the newline",
	}
	encodedNewline = &Case{
		Severity: Warning, Fix: Unsafe, When: "the same inside base64, also in a Docker `auth`",
		Headline:    "decodes to a value that ends in a newline",
		Consequence: loginFails,
		Remedy:      "encode it with printf %s, not echo",

		RemedyInChart: "remove the newline from the value that is encoded",
	}
	newlineInFile = &Case{
		Severity: Warning, Fix: Unsafe, When: "the same in a generator's file",
		Headline:    "ends in a newline",
		Consequence: loginFails,
		Remedy:      "remove the newline, and exclude the file from tools such as end-of-file-fixer, which add it back",
	}
	trailingBlank = &Case{
		Severity: Warning, Fix: Unsafe, When: "a trailing space, for a key named like a credential",
		Headline:    "ends in a space",
		Consequence: "its consumer gets the space as part of the value, so a login or a comparison fails",
		Remedy:      "remove the space",
	}
)

const loginFails = "its consumer gets the newline as part of the value, so a login or a comparison fails"

func checkValueNewline(p *Pass, v *value.Value) {
	if !v.Delivered || !text.Is(v.Text, len(v.Text)-1, "\n ") {
		return
	}
	credential := v.Type.Decoder == schema.Docker || names.IsCredential(v.Name)
	line := strings.TrimRight(v.Text, text.Breaks)
	if credential {
		line = strings.TrimRight(line, " ")
	}
	if line == v.Text || !isReadWhole(v, credential) || !isOneValue(v, line, credential) {
		return
	}
	found := Finding{Case: trailingNewline, At: text.Span{Start: len(line), End: len(v.Text)}, Repaired: line}
	found.ByStyle = strings.HasSuffix(v.Text, "\n")
	switch {
	case !found.ByStyle:
		found.Case = trailingBlank
	case v.Layer == value.Base64:
		found.Case = encodedNewline
	case v.Doc.Tree.Format == document.Raw:
		found.Case = newlineInFile
	}
	p.Report(found)
}

// isReadWhole reports whether a value stands where its consumer takes it as it is, and not for a file.
func isReadWhole(v *value.Value, credential bool) bool {
	switch {
	case v.Type.Decoder == schema.Docker:
		return !v.Unknown()
	case v.Holds != schema.Anything || v.IsJSON || v.PEM != nil || v.Documents != nil:
		return false
	case v.Type.Role == schema.EntryTemplate:
		return credential && !namesFile(v.Name) && !namesLines(v.Name) && printsOneValue(v.Text)
	case inEnvFile(v.Field) && quotedPart(v.Text) != "":
		return false // env-file-quotes has it
	case isSetting(v):
		return !isProse(v) && !v.Unknown()
	}
	return (isSecretEntry(v) || (v.Type.InValues && credential)) && !namesFile(v.Name) && !v.Unknown()
}

// isOneValue reports whether a line is a value, and no line of a file or of a small language.
func isOneValue(v *value.Value, line string, credential bool) bool {
	switch {
	case v.Type.Decoder == schema.Docker:
		return isOneLine(line)
	case readsAsFileLine(v.Name, line):
		return false
	case credential:
		return isOneWord(line) || (isOneLine(line) && !readsAsSetting(line))
	}
	return isOneWord(line) && !readsAsSyntax(v.Name, line)
}
