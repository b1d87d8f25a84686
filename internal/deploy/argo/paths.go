package argo

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// noValue is what a Go template prints for a key that its data lacks.
const noValue = "<no value>"

func hasPlaceholder(s string) bool { return strings.Contains(s, "{{") || strings.Contains(s, noValue) }

var placeholder = text.Pattern(`\{\{[\w ./\[\]-]{1,60}\}\}`)

// goPlaceholder is one that only a Go template fills, whichever files or elements the generator finds.
var goPlaceholder = text.Pattern(`\{\{ *(\.\w|path\.segments\b)`)

func placeholdersOf(name string) string {
	return cmp.Or(strings.Join(placeholder().FindAllString(name, 3), " and "), "a placeholder")
}

// pathText is false for a path that cannot be looked for, and notes why.
func (s *source) pathText(at *document.Node, name string, isOptional bool) (string, bool) {
	isLeftOver := s.parameters != nil && hasPlaceholder(name)
	switch {
	case isLeftOver && isOptional:
	case isLeftOver && (!s.isUnsure || (s.parameters.isUnsure && goPlaceholder().MatchString(name))):
		s.out.Fail(deploy.Fault{
			At: placeOf(at, s.at), Via: s.parameters.places(),
			Problem: "the generator has no parameter for " + placeholdersOf(name) + " in this path",
			Remedy:  "correct the placeholder, or give each element that parameter",
		})
	case isUnknown(at) || hasPlaceholder(name) || strings.ContainsAny(name, "$<%"):
		s.skip("a path is filled in later")
	default:
		return name, true
	}
	return "", false
}

// lookup is a path that a source needs.
type lookup struct {
	what, name string
	at         *document.Node
	kind       repo.Kind
	// source is the one whose revision has it.
	source     *document.Node
	isOptional bool
}

// find gives the real path. If there is none, it notes why.
func (s *source) find(l lookup) (resolved string, ok bool) {
	s.read = append(s.read, l.name)
	resolved, kind, err := repo.Resolve(s, l.name)
	at, via := s.blame(l)
	switch {
	case err == nil && kind == l.kind:
		return resolved, true
	case errors.Is(err, fs.ErrNotExist):
		if !l.isOptional {
			fault := s.Missing(l.what, l.name, at)
			fault.Via = append(fault.Via, via...)
			s.fail(l.source, fault)
		}
	case errors.Is(err, repo.ErrOutside):
		problem := "the " + l.what + " is outside the repository, which Argo CD rejects"
		s.fail(l.source, deploy.Fault{At: at, Via: via, Problem: problem, Remedy: "correct the path"})
	case err != nil:
		s.skip(l.name + " is " + err.Error())
	default:
		s.fail(l.source, deploy.Fault{At: at, Via: via, Problem: l.name + " is not a " + l.what, Remedy: "correct the path"})
	}
	return "", false
}

// blame gives the line to change for a wrong path: the parameter that has a part in its first missing step, or else the path's own.
func (s *source) blame(l lookup) (at deploy.Place, via []deploy.Place) {
	at = placeOf(l.at, s.at)
	if l.at.Origin == nil || len(l.at.Origin.Via) == 0 || repo.IsOutside(l.name) {
		return at, nil
	}
	step := ""
	for above := range repo.Ancestors(l.name) {
		if _, _, err := repo.Resolve(s, above); err == nil {
			break
		}
		step = path.Base(above)
	}
	for _, part := range l.at.Origin.Via {
		via = append(via, deploy.At(part))
	}
	i := slices.IndexFunc(l.at.Origin.Via, func(part *document.Node) bool {
		return part.Text() != "" && (strings.Contains(step, part.Value) || strings.Contains(part.Value, step))
	})
	if i >= 0 {
		at, via[i] = via[i], at
	}
	return at, via
}

var variable = text.Pattern(`\$(?:\$|\w+|\{[^}]*\})`)

// expand puts in the variables of Argo CD's build environment. One that is not known makes the result unknown,
// though Argo CD empties those that it lacks, since another tool may fill them in first.
func (s *source) expand(n *document.Node, written string) *document.Node {
	variables := map[string]*document.Node{
		"ARGOCD_APP_NAME":                   s.root.At("metadata", "name"),
		"ARGOCD_APP_NAMESPACE":              s.root.At("spec", "destination", "namespace"),
		"ARGOCD_APP_PROJECT_NAME":           s.root.At("spec", "project"),
		"ARGOCD_APP_SOURCE_REPO_URL":        s.spec.Get("repoURL"),
		"ARGOCD_APP_SOURCE_PATH":            s.spec.Get("path"),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": s.spec.Get("targetRevision"),
	}
	isKnown := true
	expanded := variable().ReplaceAllStringFunc(written, func(reference string) string {
		name := strings.Trim(reference[1:], "{}")
		if name == "$" {
			return name
		}
		isKnown = isKnown && variables[name].Text() != ""
		return variables[name].Text()
	})
	if !isKnown {
		return unknown(n)
	}
	if expanded == n.Value {
		return n
	}
	return n.Rewritten(expanded, document.String)
}

// unknown is a scalar whose text is in a gap.
func unknown(n *document.Node) *document.Node {
	copied := *n
	copied.Templated = true
	return &copied
}
