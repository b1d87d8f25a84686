package flux

import (
	"cmp"
	"slices"
	"strings"

	fluxenvsubst "github.com/fluxcd/pkg/envsubst"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/envsubst"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// maxGrowth bounds what substitution adds to one scalar. Parents that pass variables on can multiply them at each level.
const maxGrowth = 1 << 20

// substitute is the last step of a sync that has a postBuild.
func (s syncBuilder) substitute(b *deploy.Build) {
	postBuild := s.spec.Get("postBuild")
	if postBuild.IsAbsent() {
		return
	}
	b.Borrows = append(b.Borrows, definers(s.repository, postBuild.Get("substituteFrom").Items())...)
	b.Finally(func(out *deploy.Output) {
		v := s.variablesOf(b, postBuild, out)
		if len(v.entries) == 0 && v.Complete && postBuild.Get("substituteStrategy").Text() != "Always" {
			return
		}
		out.Variables = &v.Variables
		for i, o := range out.Objects {
			if deploy.IsExempt(o.Root) {
				continue
			}
			if root := o.Root.MapScalars(func(n *document.Node) *document.Node { return v.substitute(n, out) }); root != o.Root {
				out.Objects[i] = o.With(root, deploy.Part{Entry: s.spec.Key("postBuild")})
			}
		}
	})
}

// substitute leaves a variable as it is written if its value is not known, or is a secret that no message may have.
func (v *variables) substitute(n *document.Node, out *deploy.Output) *document.Node {
	if !text.ContainsAny(n.Value, "${", "$$") {
		return n
	}
	built := v.evaluate(n, false, out)
	if slices.ContainsFunc(envsubst.Expressions(n.Value), func(e envsubst.Expression) bool { return v.entries[e.Name].isSecret }) {
		if revealed := v.evaluate(n, true, &deploy.Output{}); revealed.Kind == document.Scalar && built != n {
			built.Type, v.WithSecrets[built] = revealed.Type, revealed.Value
		}
	}
	v.Before[built] = n.Value
	return built
}

// evaluation is the work on one scalar.
type evaluation struct {
	*variables
	withSecrets bool
	via         []*document.Node
	grown       int
	// isLost says that it has met a variable that it cannot leave in place, and hasUndefined one that Flux does not have.
	isLost, hasUndefined bool
}

func (e *evaluation) isOpen(name string) bool {
	given, isDefined := e.entries[name]
	return (!isDefined && !e.Complete) || (isDefined && (!given.isKnown || (given.isSecret && !e.withSecrets)))
}

func (e *evaluation) lookUp(name string) (string, bool) {
	given := e.entries[name]
	e.grown += len(given.text)
	e.isLost = e.isLost || e.isOpen(name) || e.grown > maxGrowth
	if e.isLost {
		return "", true
	}
	return given.text, true
}

// evaluate substitutes in the scalar as kustomize prints it. That has no quotes around ${X}, so YAML gives the result a new type.
func (v *variables) evaluate(n *document.Node, withSecrets bool, out *deploy.Output) *document.Node {
	e := &evaluation{variables: v, withSecrets: withSecrets}
	isBlock := strings.Contains(n.Value, "\n")
	source := n.Value
	if !isBlock {
		source = v.spellings.Get(n.Value, func() string {
			printed, _ := kubeyaml.Marshal(map[string]string{"key": n.Value}) // a string always has a spelling
			return string(printed)
		})
	}
	result, ok := e.execute(e.keepingOpen(source))
	if !ok {
		// The rule on substitution reports what Flux cannot parse.
		return n.Rewritten(n.Value, n.Type)
	}
	built := n.Rewritten(result, document.String, e.via...)
	if !isBlock {
		built = e.reread(n, result, out)
	}
	// What follows from an undefined variable is left to the one finding on that.
	built.Templated = built.Templated || e.hasUndefined
	return built
}

func (e *evaluation) execute(source string) (result string, ok bool) {
	template := e.templates.Get(source, func() *fluxenvsubst.Template {
		parsed, _ := fluxenvsubst.Parse(source) // it is nil after an error
		return parsed
	})
	if template == nil {
		return "", false
	}
	result, err := template.Execute(e.lookUp)
	return result, err == nil && !e.isLost
}

// keepingOpen escapes each expression whose variable stays as it is written.
func (e *evaluation) keepingOpen(source string) string {
	var escapes []text.Edit
	for _, expression := range envsubst.Expressions(source) {
		_, isDefined := e.entries[expression.Name]
		if isDefined {
			e.via = append(e.via, e.Sources[expression.Name])
		}
		if e.isOpen(expression.Name) {
			escapes = append(escapes, text.Edit{Span: expression.Span, Text: strings.ReplaceAll(expression.Span.Of(source), "$", "$$")})
		} else if !isDefined && expression.Unset != envsubst.Default {
			e.hasUndefined = true
		}
	}
	return text.Apply(source, escapes)
}

func (e *evaluation) reread(n *document.Node, printed string, out *deploy.Output) *document.Node {
	at := deploy.At(n)
	parse := func() *document.Node {
		stream := deploy.ParseStream(printed, document.Split, func(text.Span) (string, text.Span) { return at.Path, at.Span })
		return cmp.Or(stream.Roots...).Get("key")
	}
	read := e.readings.Get(printed, parse)
	switch {
	case read == nil && !e.hasUndefined && !strings.Contains(printed, "{{"):
		fault := deploy.Fault{At: at, Problem: "substituting a variable here produces invalid YAML, because kustomize drops any quotes around it first", Remedy: "put the quotes in the variable's own value"}
		for _, source := range e.via {
			fault.Via = append(fault.Via, deploy.At(source))
		}
		out.Fail(fault)
		fallthrough
	case read == nil:
		return n.Rewritten(n.Value, n.Type)
	case read.Kind != document.Scalar:
		return parse().Replacing(n, e.via...)
	case read.IsOldBoolean():
		return n.Rewritten(read.Printed(), document.Boolean, e.via...)
	}
	return n.Rewritten(read.Value, read.Type, e.via...)
}
