package rules

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var envReference = &Rule{
	Name:    "env-reference",
	Summary: "A reference to a variable that the kubelet does not expand",
	Why: "The kubelet expands `$(X)` only from variables defined earlier in the list, and leaves any other text unchanged. It " +
		"never expands `${X}`: only a shell does.",
	Cases: []*Case{definedLater, noShell, noShellInAction},
	Silent: "A variable that is not in the list, since it may be a kustomize variable. A container with `envFrom`. Templates, which " +
		"may add to the list. A container with no `command`, or with one that expands variables itself, such as `java`. Flux " +
		"variables and OpenShift template parameters.",
	Example: Example{Bad: sampleContainer("env: [{name: HOOK, value: cool}]\ncommand: [/bin/kiln, \"--hook=${HOOK}\"]"),
		Good: sampleContainer("env: [{name: HOOK, value: cool}]\ncommand: [/bin/kiln, \"--hook=$(HOOK)\"]"),
	},
	Field: checkEnvOrder,
	Value: checkShellReference,
}

var (
	definedLater = &Case{
		Severity: Warning, When: "`$(X)` in an env value, where X comes later in the same list",
		Headline:    "refers to {variable}, which comes later in the list",
		Consequence: "the kubelet does not expand the reference",
		Remedy:      "move that variable above this one",
	}
	noShell = &Case{
		Severity: Warning, Fix: Unsafe, When: "`${X}` for a declared variable in `command` or `args`, where `command` is not a shell",
		Headline:    "refers to {variable} in shell syntax, but the command does not run in a shell",
		Consequence: "the program gets the reference unexpanded",
		Remedy:      "use parentheses instead of braces",
	}
	noShellInAction = &Case{
		Severity: Warning, When: "the same in a lifecycle hook, or in a probe unless X has a literal value",
		Headline:    noShell.Headline,
		Consequence: noShell.Consequence,
		Remedy:      "run the command with sh -c, since $(NAME) does not give the value here",
	}
)

var (
	kubeletReference = text.Pattern(`\$\(([\w.-]+)\)`)
	shellReference   = text.Pattern(`\$\{(\w+)\}`)
)

func checkEnvOrder(p *Pass, env *value.Field) {
	if env.Type.Role != schema.EnvList || env.Parent == nil || env.Doc.IsPatch() || inTemplate(env) || env.Parent.Node.Get("envFrom") != nil {
		return
	}
	first := map[string]int{}
	for i, variable := range slices.Backward(env.Node.Items()) {
		first[variable.Get("name").Text()] = i
	}
	for _, variable := range env.Children {
		content := variable.Get("value")
		if variable.Key != nil || content == nil || content.Value == nil || !strings.Contains(content.Value.Text, "$(") {
			continue
		}
		for name, at := range unescaped(content.Value.Text, kubeletReference()) {
			if first[name] > variable.Index {
				p.Report(Finding{Case: definedLater, Words: Words{"variable": name}, In: content.Value, At: at})
				break
			}
		}
	}
}

// unexpanded lists the ${X} of an argument that were meant for the kubelet.
func unexpanded(v *value.Value) (references []text.Span) {
	if v.Type.Role != schema.Argument || !strings.Contains(v.Text, "${") {
		return nil
	}
	line, found := commandLineOf(v)
	inOpenShiftTemplate := v.Object != nil && v.Outermost().Kind == "Template"
	if !found || len(line.command) == 0 || slices.ContainsFunc(line.command, expandsVariables) || inOpenShiftTemplate || !isOneLine(v.Text) {
		return nil
	}
	for name, at := range unescaped(v.Text, shellReference()) {
		if containerDefines(v.Field, name) {
			references = append(references, at)
		}
	}
	return references
}

func checkShellReference(p *Pass, v *value.Value) {
	var found Finding
	var edits []text.Edit
	for _, at := range unexpanded(v) {
		name := strings.Trim(at.Of(v.Text), "${}")
		if slices.ContainsFunc(substitutionsOf(p, v.Field), func(s substitution) bool { return s.Sources[name] != nil }) {
			continue
		}
		if edits == nil {
			found = Finding{Case: noShell, Words: Words{"variable": name}, At: at}
		}
		if !kubeletExpands(p, v.Field, name) {
			found.Case = noShellInAction
		}
		edits = append(edits, text.Edit{Span: at, Text: "$(" + name + ")"})
	}
	if edits != nil {
		found.Repaired = text.Apply(v.Text, edits)
		p.Report(found)
	}
}

// kubeletExpands reports whether $(name) in an argument becomes the variable's value.
// A lifecycle hook is run as it stands, and a probe gets only the text of each value.
func kubeletExpands(p *Pass, argument *value.Field, name string) bool {
	action := argument.Parent.Parent
	if action.Name != "exec" || action.Parent == nil {
		return true
	}
	literal, _ := declared(argument, name)
	isOpaque := slices.ContainsFunc(p.landings(argument), func(l deploy.Landing) bool { return l.Build.Output().Opaque })
	return strings.HasSuffix(action.Parent.Name, "Probe") && literal != "" && !strings.Contains(literal, "$(") && !isOpaque
}
