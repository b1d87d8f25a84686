package argo

import (
	"errors"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// render fills in each string of a tree, keys too. One that needs a parameter which is not known is left unknown.
func (s *set) render(tree *document.Node, p *parameters) (_ *document.Node, err error) {
	if tree == nil {
		return document.NewMapping(nil), nil
	}
	err = s.spend(size(tree))
	return tree.MapScalars(func(n *document.Node) *document.Node {
		if err != nil || n.Templated || !strings.Contains(n.Value, "{{") {
			return n
		}
		var rendered *document.Node
		rendered, err = s.renderString(n, p)
		return rendered
	}), err
}

// renderIfKnown leaves a Go template as it is unless the parameters have all that it reads.
func (s *set) renderIfKnown(n *document.Node, p *parameters) *document.Node {
	partial := *p
	partial.isOpen = s.evaluator != nil
	rendered, err := s.render(n, &partial)
	if err != nil || rendered.Templated {
		return n
	}
	return rendered
}

func (s *set) renderString(n *document.Node, p *parameters) (*document.Node, error) {
	if err := s.spend(size(p.tree) * strings.Count(n.Value, "{{")); err != nil {
		return n, err
	}
	fill := s.fillPlaceholders
	if s.evaluator != nil {
		fill = s.evaluate
	}
	text, used, err := fill(n, p)
	if errors.Is(err, errUnknown) {
		return unknown(n), nil
	}
	if err != nil {
		return n, err
	}
	var via []*document.Node
	for _, parameter := range used {
		if parameter.Origin != nil {
			via = append(via, parameter)
		}
	}
	return n.Rewritten(text, document.String, via...), nil
}

var errUnknown = errors.New("it reads a parameter that is not known")

// fillPlaceholders is the default syntax, which leaves a placeholder that names no string as it is.
func (s *set) fillPlaceholders(n *document.Node, p *parameters) (text string, used []*document.Node, err error) {
	var filled strings.Builder
	for rest := n.Value; ; {
		before, after, _ := strings.Cut(rest, "{{")
		name, after, isClosed := strings.Cut(after, "}}")
		if !isClosed {
			return filled.String() + rest, used, nil
		}
		rest = after
		replacement := "{{" + name + "}}"
		switch parameter := p.tree.Get(strings.TrimSpace(name)); {
		case isUnknown(parameter) || (parameter == nil && p.isOpen):
			return "", nil, errUnknown
		case parameter.Is(document.Scalar) && parameter.Type == document.String:
			replacement, used = parameter.Value, append(used, parameter)
		}
		if err := s.spend(len(before+replacement) / bytesPerWork); err != nil {
			return "", nil, err
		}
		filled.WriteString(before + replacement)
	}
}

// evaluate runs a Go template.
func (s *set) evaluate(n *document.Node, p *parameters) (text string, used []*document.Node, err error) {
	used, isKnown := parametersOf(s.evaluator.Tree(n.Value), p)
	if !isKnown {
		return "", nil, errUnknown
	}
	data, _ := p.tree.Data().(helm.Values)
	text, err = s.evaluator.Evaluate(n.Value, data)
	failed, hasFailed := errors.AsType[*helm.Failure](err)
	switch {
	case errors.Is(err, helm.ErrLimit):
		return "", nil, errLimit
	case hasFailed && failed.IsSyntax:
		return "", nil, s.failAt(n, failed.Reason, "correct it; in a Go template, a parameter starts with a dot, as in {{ .name }}")
	case hasFailed && strings.HasPrefix(failed.Reason, "map has no entry"):
		problem := "the template uses a parameter that the generator does not provide, which fails under missingkey=error"
		return "", nil, s.failAt(n, problem, "correct the name, or give each element that parameter", p.places()...)
	case hasFailed && strings.HasSuffix(failed.Reason, "a function that Helm does not have"):
		return "", nil, s.failAt(n, "the template calls a function that Argo CD does not have", "if it is a parameter, start it with a dot, as in {{ .name }}")
	// Under missingkey=zero, a generator's values give an empty string where others give this.
	case err != nil || (s.missingKey == "zero" && strings.Contains(text, noValue)):
		s.skip("a template cannot be evaluated")
		return "", nil, errUnknown
	}
	return text, used, s.spend(len(text) / bytesPerWork)
}
