package value

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Target is the object that a patch's target selects. Its kind is empty if that is left open.
func Target(target *document.Node) Object {
	return Object{
		Group: cmp.Or(target.Get("group").Text(), schema.AnyGroup), Kind: target.Get("kind").Text(), Name: target.Get("name").Text(),
		LabelSelector: target.Get("labelSelector").Text(), AnnotationSelector: target.Get("annotationSelector").Text(),
	}
}

// IsOpen reports whether a patch has no target, so that its own kind and name say what it is for.
func (o *Object) IsOpen() bool { return o.Kind+o.Name+o.LabelSelector+o.AnnotationSelector == "" }

// Selects reports whether a target takes an object of its kind. Its name is a regular expression.
func (o *Object) Selects(name string, labels, annotations map[string]string) bool {
	named := o.Name == "" || o.Name == name
	if !named && regexp.QuoteMeta(o.Name) != o.Name {
		named, _ = regexp.MatchString("^(?:"+o.Name+")$", name) // kustomize refuses a bad one
	}
	return named && meets(labels, o.LabelSelector) && meets(annotations, o.AnnotationSelector)
}

var requirement = text.Pattern(`(!?)\s*([\w./-]+)\s*(?:(!=|==?)\s*([\w.-]*)|\s(in|notin)\s*\(([^)]*)\))?`)

// meets evaluates a label selector of Kubernetes.
func meets(labels map[string]string, selector string) bool {
	for _, match := range requirement().FindAllStringSubmatch(selector, -1) {
		not, key, operator, choices := match[1], match[2], match[3]+match[5], match[4]+match[6]
		label, holds := labels[key]
		if operator != "" {
			holds = holds && slices.Contains(strings.Split(strings.ReplaceAll(choices, " ", ""), ","), label)
		}
		if negated := not != "" || operator == "!=" || operator == "notin"; holds == negated {
			return false
		}
	}
	return true
}
