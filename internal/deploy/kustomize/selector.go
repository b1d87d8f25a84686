package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// selector is a patch's target, or the select of a replacement.
type selector struct {
	group, version, kind, name, namespace pattern
	labels, annotations                   []requirement
}

// pattern matches a whole word. An empty one matches any.
type pattern func(string) bool

func patternOf(n *document.Node) pattern {
	source := n.Text()
	if regexp.QuoteMeta(source) == source {
		return func(word string) bool { return source == "" || word == source }
	}
	compiled, err := regexp.Compile("^(?:" + source + ")$")
	if err != nil {
		return func(string) bool { return false }
	}
	return compiled.MatchString
}

// refusedField is the first of a target that kustomize cannot parse, or nil.
func refusedField(target *document.Node) *document.Node {
	for key, n := range target.Pairs() {
		isRefused := false
		if strings.HasSuffix(key.Value, "Selector") {
			isRefused = n.Text() != "" && !terms().MatchString(n.Value)
		} else if regexp.QuoteMeta(n.Value) != n.Value {
			_, err := regexp.Compile("^(?:" + n.Value + ")$")
			isRefused = err != nil
		}
		if isRefused && deploy.IsKnown(n) && !strings.ContainsAny(n.Value, "<>") {
			return n
		}
	}
	return nil
}

func selectorOf(target *document.Node) selector {
	field := func(name string) pattern { return patternOf(target.Get(name)) }
	return selector{
		field("group"), field("version"), field("kind"), field("name"), field("namespace"),
		requirementsOf(target.Get("labelSelector").Text()), requirementsOf(target.Get("annotationSelector").Text()),
	}
}

// targets is the test of a patch, which knows an object by its first name and namespace and by its present ones.
func (s selector) targets(r *resource) bool {
	original := r.original()
	return s.takesKind(r.id) && (s.name(r.id.name) || s.name(original.name)) &&
		(s.namespace(r.id.namespace) || s.namespace(original.namespace)) && s.takesMetadata(r)
}

func (s selector) takesKind(of id) bool {
	return s.kind(of.kind) && s.group(of.group) && s.version(of.version)
}

func (s selector) takesID(of id) bool {
	return s.takesKind(of) && s.name(of.name) && s.namespace(of.namespace)
}

func (s selector) takesMetadata(r *resource) bool {
	return meets(r.Root.At("metadata", "labels"), s.labels) && meets(r.Root.At("metadata", "annotations"), s.annotations)
}

// requirement is one term of a label selector. With no choices, the key only has to be there.
type requirement struct {
	key       string
	choices   []string
	isNegated bool
}

const termPattern = `(!?)\s*([\w./-]+)(?:\s*(!=|==?)\s*([\w.-]*)|\s+(in|notin)\s*\(([^)]*)\))?`

var (
	term  = text.Pattern(termPattern)
	terms = text.Pattern(`^\s*(?:` + termPattern + `\s*(?:,\s*|$))*$`)
)

func requirementsOf(selector string) (all []requirement) {
	if selector == "" {
		return nil
	}
	for _, match := range term().FindAllStringSubmatch(selector, -1) {
		not, key, operator, choices := match[1], match[2], match[3]+match[5], match[4]+match[6]
		next := requirement{key: key, isNegated: not != "" || operator == "!=" || operator == "notin"}
		if operator != "" {
			next.choices = strings.Split(strings.ReplaceAll(choices, " ", ""), ",")
		}
		all = append(all, next)
	}
	return all
}

func meets(labels *document.Node, requirements []requirement) bool {
	return !slices.ContainsFunc(requirements, func(r requirement) bool {
		label := labels.Get(r.key)
		holds := label != nil && (r.choices == nil || slices.Contains(r.choices, label.Text()))
		return holds == r.isNegated
	})
}

// nearestTo says what the build has that an entry may have been meant for. It is empty if there is nothing like it.
func (a *accumulation) nearestTo(wanted id) string {
	var namesOfKind []string
	for _, r := range a.resources {
		isNamed := r.hasID(func(had id) bool { return had.name == wanted.name })
		isOfKind := wanted.kind == "" || r.id.kind == wanted.kind
		switch {
		case isOfKind && (isNamed || wanted.name == "") && !wanted.takes(r.id.gvk):
			return r.String() + " has the apiVersion " + r.APIVersion()
		case isOfKind && isNamed && wanted.namespace != "" && r.id.namespace != wanted.namespace:
			return r.String() + " is in the namespace " + r.id.namespace
		case isOfKind:
			namesOfKind = append(namesOfKind, r.original().name)
		}
	}
	if nearest := names.Close(wanted.name, namesOfKind); nearest != "" {
		return "the build has " + nearest
	}
	return ""
}

func (a *accumulation) noSuchObject(at deploy.Place, wanted id, problem string) deploy.Fault {
	fault := deploy.Fault{At: at, Problem: problem, Remedy: "correct the name, or add the object to resources"}
	if nearest := a.nearestTo(wanted); nearest != "" {
		fault.Remedy = "make them match: " + nearest
	}
	return fault
}

// noteSelector records whether an entry picks anything. One with a placeholder may pick what it stands for.
func (a *accumulation) noteSelector(entry *document.Node, selector deploy.Selector, nearest func() string) {
	selector.At = deploy.At(entry)
	entry.Walk(func(n *document.Node) bool {
		selector.IsUsed = selector.IsUsed || (n.Kind == document.Scalar && n.Type != document.Null && !deploy.IsKnown(n))
		return true
	})
	selector.IsUsed = selector.IsUsed || a.Partial
	if !selector.IsUsed {
		selector.Nearest = nearest()
	}
	a.Selectors = append(a.Selectors, selector)
}

// nearestLabel finds a label that a selector is one slip away from.
func (a *accumulation) nearestLabel(s selector) string {
	for _, r := range a.resources {
		for key, label := range r.Root.At("metadata", "labels").Pairs() {
			given := key.Text() + "=" + label.Text()
			isMeant := func(wanted requirement) bool {
				return !wanted.isNegated && len(wanted.choices) == 1 && given != wanted.key+"="+wanted.choices[0] && names.IsMistakenFor(wanted.key+"="+wanted.choices[0], given)
			}
			if s.takesKind(r.id) && slices.ContainsFunc(s.labels, isMeant) {
				return r.String() + " has the label " + given
			}
		}
	}
	return ""
}
