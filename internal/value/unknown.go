package value

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/template"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// This file decides whether another tool has yet to fill a text in.

// Within other text only a name counts as a placeholder, since a generated password can have any brackets.
var placeholder = text.Pattern(`\$\{[^}]*\}|\$\([A-Z_][A-Z0-9_]*\)|(?s:\{\{.*\}\})|<%.*%>|\[\[ .* \]\]|\(\([\w./ -]{3,}\)\)|#\{[\w.]+\}|` +
	`<(path:[^<>\n]+|[a-z][a-z0-9 ._|#-]{2,}|[A-Z][A-Z0-9 _-]{2,})>|` +
	`^\s*["']?(<[^<>\n]+>|\$?\(.+\)|(\$[A-Z_][A-Z0-9_]*)+|\$[a-z]+_\w+|__\w+__|%+[A-Z_]+%+|@+[A-Z_]+@+|` +
	`(ref\+\w+:|vault:|op:/)\S+|[.*]{3,}|\?*\*|…)["']?\s*$|^\$ANSIBLE_VAULT;`)

// standIn is a word that asks to be replaced, or a variable in a looser form. It counts only where it cannot be the value.
var standIn = text.Pattern(`(?i)^\s*(\$[a-z_]\w*|@[\w.-]+@|x{3,}|todo|tbd|fixme)\s*$|^\W*(your|insert|enter|put|paste)[-_ ]|[-_ ]here\W*$|` +
	`(change|replace|override|fill|set|update)[-_ ]?(me|it|this|with|in|by)(\b|_)|placeholder|^redacted$|base64[-_ ]?encoded|^(%s|\{\w+\})$`)

// capitals are words such as REPLACED, which no encoder writes.
var capitals = text.Pattern(`^\[?([A-Z]{4,24}([-_. ][A-Z]{1,24})*|[A-Z]{2,3}([-_. ][A-Z]{2,24})+|[A-Z]{6,24}\d)\]?\n?$`)

// Unknown reports whether another tool, or a person, has yet to put the real value in, or it is encrypted.
func (v *Value) Unknown() bool {
	if IsPlaceholder(v.Text) {
		return true
	}
	if !v.Decoder.IsBase64() || v.Base64 == nil {
		return false
	}
	return capitals().MatchString(v.Text) || (v.Base64.Fault == b64.NotBase64 && (standIn().MatchString(v.Text) || v.inForeignTemplate()))
}

// AwaitsValue is Unknown for a text that a consumer receives, also by the way in which its field spells it.
func (v *Value) AwaitsValue() bool {
	return v.Unknown() || v.Value.Unknown() || capitals().MatchString(v.Text)
}

// IsStandIn is AwaitsValue for a place that takes no text at all, where any word that asks to be replaced counts.
func (v *Value) IsStandIn() bool { return v.AwaitsValue() || standIn().MatchString(v.Text) }

// inForeignTemplate reports whether a tool other than Go's templates reads the object first, and may encode its values.
func (f *Field) inForeignTemplate() bool {
	if f.Doc.Template != nil {
		return f.Doc.Template.Foreign
	}
	return f.Object != nil && template.IsForeign(f.Object.Name+f.Object.Namespace)
}

// IsEncrypted reports whether SOPS, Ansible Vault or Sealed Secrets has encrypted the value.
func (v *Value) IsEncrypted() bool {
	isMAC := (v.Name == "mac" && v.Parent != nil && v.Parent.Name == "sops") || v.Name == "sops_mac"
	return v.Type.Role == schema.Sealed || (strings.HasPrefix(v.Text, sopsValue) && !isMAC) || strings.HasPrefix(v.Text, "$ANSIBLE_VAULT;")
}

// sopsValue opens a value that SOPS has encrypted.
const sopsValue = "ENC["

// IsPlaceholder reports whether a text is yet to be filled in or decrypted. It spares most texts the pattern, which is slow on a long one.
func IsPlaceholder(s string) bool {
	mayMatch := strings.ContainsAny(s, "${<([_%@:.*") || strings.Contains(s, "…")
	return strings.Contains(s, sopsValue) || (mayMatch && placeholder().MatchString(s))
}

// IsLooseJSON reports whether a text that fails as JSON has comments, template actions or variables
// outside its strings. Its consumer then reads some other format.
func (v *Value) IsLooseJSON() bool {
	var cuts []text.Edit
	for _, token := range document.JSONStrings(v.Text) {
		cuts = append(cuts, text.Edit{Span: token, Text: `""`})
	}
	outside := text.Apply(v.Text, cuts)
	return strings.ContainsAny(outside, "#$%<@") || text.ContainsAny(outside, "//", "/*", "...", "{{", "((", "__", "[[ ")
}

var (
	// statement is a construct of Jinja, ERB, confd or Terraform's templates, which may stand for any lines.
	statement = text.Pattern(`(?m)\{%[ -]|\{# |<%|^\s*(%\{|\[\[-? .*\]\]\s*$)`)
	// variableLine stands for whole lines.
	variableLine = text.Pattern(`^(\$\S+|<[^<>]+>|@+\w+@+|%+\w+%+|__\w+__|\.\.\.|…)$`)
	// variable is one that YAML stumbles over, where it opens a scalar or stands in brackets.
	variable = text.Pattern(`[$%@]\{|\{[{=]|\[[\[%] |(^|[^<])<< |<path:|(^|[-:,\[] *)(@[\w@.-]+@|%[\w%.-]+%|%\(\w+\))`)
	// dialect is valid YAML that Kubernetes' parser refuses, and another program's may read.
	dialect = text.Pattern(`^%(YAML|TAG) |\\/`)
)

// OtherTool reports whether another tool's syntax explains why a document does not parse.
// A variable far from the fault explains nothing.
func (d *Document) OtherTool() bool {
	if d.Template != nil {
		return d.Outer.Type.Role != schema.EntryTemplate || d.actionExplains()
	}
	source, at := d.Source(), d.Err.Offset
	// Helm trims each document, so an indented first line does no harm in a chart.
	if d.Layer == "" && strings.Contains("/"+d.Outer.Name, "/templates/") && text.Is(source, 0, text.Blanks) {
		return true
	}
	failing := strings.TrimSpace(source[text.LineStart(source, at):text.LineEnd(source, at)])
	aboveEnd := text.SkipBack(source, text.LineStart(source, at), text.Spaces)
	above := strings.TrimSpace(source[text.LineStart(source, aboveEnd):aboveEnd])
	isDialect := dialect().MatchString(failing) && d.Layer != "" && d.Outer.Holds != schema.Patch
	return variable().MatchString(failing) || variableLine().MatchString(failing) || variableLine().MatchString(above) ||
		statement().MatchString(source) || isDialect || strings.HasPrefix(failing, "%YAML ")
}

// actionExplains reports whether an action may print what a template's YAML lacks: whole lines, or a part of those at the fault.
func (d *Document) actionExplains() bool {
	source, at := d.Outer.Text, d.Span.Start+d.Err.Offset
	above := text.LineStart(source, text.SkipBack(source, text.LineStart(source, at), text.Spaces))
	near := text.Span{Start: above, End: text.LineEnd(source, at)}
	return d.Template.Foreign || d.Template.HasBranches() || d.Template.PrintsLinesIn(d.Span) || len(d.Template.ActionsIn(near)) > 0
}

// AwaitsOtherTool reports whether a file of a chart has the syntax of a tool that reads it before Helm does.
func AwaitsOtherTool(source string, fault int) bool {
	line := strings.TrimSpace(source[text.LineStart(source, fault):text.LineEnd(source, fault)])
	return foreignStatement().MatchString(source) || variableLine().MatchString(line) || (template.IsForeign(source) && foreignAction().MatchString(source))
}

var (
	foreignStatement = text.Pattern(`\{%[ -]|<%=`)
	// foreignAction starts with a variable, which in Go's templates has a dot or a $ before it.
	foreignAction = text.Pattern(`\{\{ *[#/^]?[a-z]\w*[._]`)
)
