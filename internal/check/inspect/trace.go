package inspect

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/envsubst"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// trace is a value with its chain. It is not masked.
type trace struct {
	text string
	verdict
	// unknown says why the text is not what the consumer gets.
	unknown                string
	isTyped, isUndecodable bool
	links                  []link
}

// link is a step with the text that it gives, if it gives one.
type link struct {
	Step
	text string
	verdict
}

func linkAt(n *document.Node, role Role, detail string) link {
	return link{Step: Step{at: deploy.At(n), Role: role, Detail: detail}}
}

// maxLinks bounds a chain, which variables that repeat each other can multiply.
const maxLinks = 64

func (t *trace) add(links []link, depth int, isReplaced bool) {
	for _, l := range links {
		l.Depth, l.Replaced = l.Depth+depth, l.Replaced || isReplaced
		if len(t.links) < maxLinks && l.at.Path != "" {
			t.links = append(slices.Clip(t.links), l)
		}
	}
}

// takeIn adds something that went into the text.
func (t *trace) takeIn(part trace) {
	t.verdict, t.unknown = t.and(part.verdict), cmp.Or(t.unknown, part.unknown)
	t.add(part.links, 1, false)
}

// over adds what the value has replaced.
func (t trace) over(old trace) trace {
	t.add(old.links, 0, true)
	return t
}

// after puts a step before the chain.
func (t trace) after(first link) trace {
	t.links = append([]link{first}, t.links...)
	return t
}

// as renames the first step.
func (t trace) as(role Role, detail string) trace {
	if t.links = slices.Clone(t.links); len(t.links) > 0 {
		t.links[0].Role, t.links[0].Detail = role, detail
	}
	return t
}

func decoded(n *document.Node, isEncoded bool) (content string, ok bool) {
	if n.IsAbsent() {
		return "", true
	}
	if !isEncoded {
		return n.Value, true
	}
	bytes, err := base64.StdEncoding.DecodeString(n.Value)
	return string(bytes), err == nil
}

// rewrites lists a node and its earlier forms. The last is the one that its source spells.
func rewrites(n *document.Node) []*document.Node {
	forms := []*document.Node{n}
	for n.IsRewritten() {
		n = n.Origin.Replaces
		forms = append(forms, n)
	}
	return forms
}

// trace follows a built node back. isEncoded says that its consumer decodes base64.
func (u *unit) trace(n *document.Node, isEncoded bool) trace {
	forms := rewrites(n)
	spelt := forms[len(forms)-1]
	content, decodes := decoded(u.withSecrets(n), isEncoded)
	t := trace{text: content, isUndecodable: !decodes, unknown: cmp.Or(engine.WhyUnknown(n.Value), engine.WhyUnknown(content))}
	if n.Origin == nil {
		return t
	}
	fields := u.written(deploy.At(n))
	// What the kubelet puts in is judged by itself, and the whole where it ends up. A digit fits every shape.
	t.verdict = judgeAt(fields, kubeletReference().ReplaceAllString(content, "1"))
	t.isSecret = t.isSecret || u.withSecrets(n) != n
	own := link{Step: Step{at: deploy.At(n), Role: roleOf(fields)}, text: content}
	t.links = []link{own}
	isExplained := slices.ContainsFunc(fields, func(f *value.Field) bool { return f.Value.Received() != nil && f.Value.Received().Text == content })
	if p := u.printerOf(spelt, u.declaration); p != nil {
		t.links[0].Role = Template
		isExplained = p.addValues(&t, isEncoded, isExplained)
	}
	if u.addVariables(&t, forms) {
		isExplained = t.links[0].Role != Template
	}
	if spelt.Templated || (n.Templated && !u.isSubstituted(n)) {
		t.unknown = cmp.Or(t.unknown, whyTemplated(t.links[0].Role))
	}
	old := spelt.Origin.Replaces
	for _, target := range spelt.Origin.Via {
		t.add([]link{linkAt(target, Replacement, "")}, 0, false)
		// With a delimiter, some of the old text stays.
		if target.At("options", "delimiter") != nil && old != nil {
			kept := u.trace(old, isEncoded)
			t.verdict, t.unknown = t.and(verdict{isSecret: kept.isSecret}), cmp.Or(t.unknown, kept.unknown)
			t.add(kept.links, 1, false)
			old = nil
		}
	}
	t.isPublic = t.isPublic && isExplained
	t.links[0].verdict = t.verdict
	if t.unknown != "" {
		t.links[0].text = ""
	}
	if old.Is(document.Scalar) && len(t.links) < maxLinks {
		t = t.over(u.trace(old, isEncoded))
	}
	return t
}

func whyTemplated(role Role) string {
	if role == Template {
		return "the chart generates it randomly, or from the cluster or something else that is not available locally"
	}
	return "it is filled in from something that is not available locally"
}

func roleOf(fields []*value.Field) Role {
	for _, f := range fields {
		switch {
		case f.Type.Decoder == schema.Kustomize || (f.Object != nil && f.Object.Kustomization != ""):
			return Generator
		case f.Doc.IsPatch():
			return Patch
		}
	}
	return Manifest
}

// withSecrets puts in the variables that Flux takes from Secrets, which a build leaves out.
func (u *unit) withSecrets(n *document.Node) *document.Node {
	if variables := u.Output().Variables; variables != nil {
		if content, has := variables.WithSecrets[n]; has {
			return document.NewString(content, n)
		}
	}
	return n
}

// addVariables adds those that were substituted in a node, and reports whether there are any.
func (u *unit) addVariables(t *trace, forms []*document.Node) (has bool) {
	for _, form := range forms[:len(forms)-1] {
		for i, source := range form.Origin.Via {
			if !source.Is(document.Scalar) || slices.Contains(form.Origin.Via[:i], source) {
				continue
			}
			// Each scalar of an inline patch has the variables of all of it.
			names, detail := u.variableNames(source), ""
			for _, e := range envsubst.Expressions(form.Origin.Replaces.Value) {
				if slices.Contains(names, e.Name) {
					detail = "${" + u.shownName(e.Name) + "}"
				}
			}
			if names != nil && detail == "" {
				continue
			}
			t.takeIn(u.trace(source, u.isEncodedSource(source)).as(Variable, detail))
			has = true
		}
	}
	n, path := forms[0], deploy.At(forms[0]).Path
	if u.isSubstituted(n) {
		u.addOpenVariables(t, u.Output().Variables.Before[n], u.withSecrets(n).Value)
		return has
	}
	if envsubst.Expressions(deploy.Spelt(n)) == nil {
		return has
	}
	// A release's inline values, and a sync's patches, are substituted by the unit that deploys their object.
	i := slices.IndexFunc(u.Ancestors(), func(b *deploy.Build) bool { return b.Reads(path) })
	switch {
	case i > 0 && u.unit(u.Ancestors()[i]).Output().Variables != nil:
		u.unit(u.Ancestors()[i]).addOpenVariables(t, deploy.Spelt(n), n.Value)
	case u.Settings.IsSubstituted(path) && envsubst.Expressions(n.Value) != nil:
		t.unknown = cmp.Or(t.unknown, "the settings say that its variables are substituted elsewhere")
	}
	return has
}

// isSubstituted reports whether Flux has met a variable in a built node.
func (u *unit) isSubstituted(n *document.Node) bool {
	variables := u.Output().Variables
	return variables != nil && variables.Before[n] != ""
}

// addOpenVariables says why a variable of Flux is still in a text.
func (u *unit) addOpenVariables(t *trace, before, after string) {
	variables := u.Output().Variables
	for _, e := range envsubst.Expressions(before) {
		name := "a variable"
		// In a secret, what looks like a variable may be a part of the value.
		if variables.Sources[e.Name] != nil || !t.isSecret || u.ShowSecrets {
			name = "${" + u.shownName(e.Name) + "}"
		}
		switch isOpen := strings.Contains(after, e.Span.Of(before)); {
		case isOpen && t.unknown == engine.Encrypted:
			t.unknown = name + " is encrypted"
		case isOpen && variables.Sources[e.Name] != nil:
			t.unknown = cmp.Or(t.unknown, name+" comes from a Secret, or from an object whose value is not known")
		case isOpen:
			t.unknown = cmp.Or(t.unknown, "Flux may take "+name+" from an object that is not in the repository")
		case variables.Sources[e.Name] == nil:
			// Its default stands in for it.
			t.isPublic = t.isPublic && !names.MayBeSecret(e.Name)
			undefined := t.links[0].Step
			undefined.Role, undefined.Detail = Variable, name+" is not defined, and becomes "+string(e.Unset)
			t.add([]link{{Step: undefined}}, 1, false)
		}
	}
}

// variableNames lists the variables of Flux that a node gives, in this unit or one above.
func (u *unit) variableNames(source *document.Node) (names []string) {
	for _, b := range u.Ancestors() {
		if b.Release != nil || u.unit(b).Output().Variables == nil {
			continue
		}
		for name, given := range u.unit(b).Output().Variables.Sources {
			if given.Span == source.Span && deploy.At(given) == deploy.At(source) {
				names = append(names, name)
			}
		}
	}
	return names
}

// isEncodedSource reports whether a variable's node is under a Secret's data, where a generator puts its entries too.
func (u *unit) isEncodedSource(n *document.Node) bool {
	fields := u.written(deploy.At(n))
	return slices.ContainsFunc(fields, func(f *value.Field) bool {
		return f.Type.Decoder.IsBase64() || (f.Type.Role == schema.SecretEntry && roleOf(fields) == Generator)
	})
}

// traceGiven is trace for a node of a release's values.
func (u *unit) traceGiven(n *document.Node, key string) trace {
	t := u.builderOf(n).trace(n, false)
	if helm.IsUnknown(n) && !n.Templated {
		t.unknown = cmp.Or(t.unknown, "helmfile looks it up")
	}
	if len(t.links) > 0 && t.links[0].Role == Template {
		return t
	}
	return t.as(Values, key)
}

// builderOf is the unit above if its chart has printed a node of this unit's declaration, and else this one.
func (u *unit) builderOf(n *document.Node) *unit {
	if u.Parent == nil || u.unit(u.Parent).printerOf(n, u.Declaration) == nil {
		return u
	}
	parent := *u.unit(u.Parent)
	parent.declaration = u.Declaration
	return &parent
}
