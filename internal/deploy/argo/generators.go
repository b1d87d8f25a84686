package argo

import (
	"errors"
	"fmt"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// maxNesting is how deep Argo CD lets matrix and merge generators stand in each other.
const maxNesting = 2

var generatorKinds = []string{"list", "git", "matrix", "merge", "clusters", "plugin", "pullRequest", "scmProvider", "clusterDecisionResource"}

// kindOf is empty for a generator that Argo CD does not know, and for which it makes nothing.
func kindOf(generator *document.Node) (kind string, options *document.Node) {
	for _, kind := range generatorKinds {
		if options := generator.Get(kind); !options.IsAbsent() {
			return kind, options
		}
	}
	return "", nil
}

func (s *set) generate(generator *document.Node, depth int) (all []*parameters, err error) {
	switch kind, options := kindOf(generator); {
	case kind == "":
		s.skip("a generator has an unknown type")
	case depth > maxNesting:
		err = errors.New("its generators are nested deeper than Argo CD allows")
	case kind == "list":
		all, err = s.list(options)
	case kind == "git":
		all, err = s.git(options)
	case kind == "matrix":
		all, err = s.matrix(options, depth)
	case kind == "merge":
		all, err = s.merge(options, depth)
	default:
		all, err = s.open(options, "the "+kind+" generator needs data from outside the repository")
	}
	if err != nil {
		return nil, err
	}
	for _, p := range all {
		err = s.spend(size(p.tree) + size(generator.Get("selector")))
		if err != nil {
			return nil, err
		}
	}
	if selector := generator.Get("selector"); selector != nil {
		all = slices.DeleteFunc(all, func(p *parameters) bool { return !p.selects(selector) })
	}
	return all, nil
}

// open stands for all that a generator may give, of which only its own values are known.
func (s *set) open(options *document.Node, reason string) ([]*parameters, error) {
	s.skip(reason)
	p := &parameters{tree: document.NewMapping(nil), isOpen: true}
	return []*parameters{p}, s.addValues(p, options)
}

// addValues adds a generator's values, which are templates of its other parameters.
func (s *set) addValues(p *parameters, options *document.Node) error {
	values := options.Get("values")
	if !values.Is(document.Mapping) {
		return nil
	}
	values, err := s.render(values, p)
	if err == nil {
		p.tree = s.spelt(p.tree.With("values", values))
	}
	return err
}

// spelt is a tree of parameters as the set's kind of template reads it.
func (s *set) spelt(tree *document.Node) *document.Node {
	if s.evaluator != nil {
		return tree
	}
	return flattened(tree)
}

func (s *set) list(options *document.Node) (all []*parameters, err error) {
	for _, element := range options.Get("elements").Items() {
		if field := s.refusedField(element); field != nil {
			problem := "this parameter is not a string, which Argo CD rejects without goTemplate"
			return nil, s.failAt(field, problem, "quote it, or set goTemplate: true")
		}
		all = append(all, &parameters{tree: s.spelt(element), entries: []*document.Node{element}})
	}
	more := options.Get("elementsYaml")
	if more.IsAbsent() {
		return all, nil
	}
	stream := deploy.Embedded(more)
	if more.Templated || stream.Broken {
		unknown, err := s.open(nil, "its elementsYaml is filled in later, or does not parse")
		return append(all, unknown...), err
	}
	for _, root := range stream.Roots {
		for _, element := range root.Items() {
			all = append(all, &parameters{tree: element, entries: []*document.Node{element}})
		}
	}
	return all, nil
}

// refusedField is the first value of a list's element that the controller cannot take. kubectl drops a null before that.
func (s *set) refusedField(element *document.Node) *document.Node {
	if s.evaluator != nil {
		return nil
	}
	for _, fields := range []*document.Node{element.With("values", nil), element.Get("values")} {
		for _, value := range fields.Pairs() {
			isString := value.Kind == document.Scalar && value.Type == document.String
			if !isString && !value.IsAbsent() && !value.Templated {
				return value
			}
		}
	}
	return nil
}

func (s *set) matrix(options *document.Node, depth int) (all []*parameters, err error) {
	generators := options.Get("generators").Items()
	if len(generators) != 2 {
		problem := fmt.Sprintf("a matrix takes two generators, and this one has %d", len(generators))
		return nil, s.failAt(options, problem, "use exactly two; one of them may be another matrix")
	}
	firsts, err := s.generate(generators[0], depth+1)
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		generator, err := s.interpolate(generators[1], first)
		if err != nil {
			return nil, err
		}
		seconds, err := s.generate(generator, depth+1)
		if err != nil {
			return nil, err
		}
		if len(all)+len(seconds) > maxApplications {
			return nil, errLimit
		}
		for _, second := range seconds {
			tree, err := s.overlaid(second.tree, first.tree)
			if err != nil {
				return nil, err
			}
			all = append(all, first.with(second, tree))
		}
	}
	return all, nil
}

// interpolate puts the first generator's parameters in the second. Its values may also use its own, so they are rendered with both later.
func (s *set) interpolate(generator *document.Node, first *parameters) (*document.Node, error) {
	kind, options := kindOf(generator)
	values := options.Get("values")
	if values == nil {
		return s.render(generator, first)
	}
	rendered, err := s.render(generator.With(kind, options.With("values", nil)), first)
	if err != nil {
		return nil, err
	}
	return rendered.WithAt([]string{kind, "values"}, values.MapScalars(func(n *document.Node) *document.Node { return s.renderIfKnown(n, first) })), nil
}

// overlaid merges parameters as the controller does, where the upper ones win.
func (s *set) overlaid(lower, upper *document.Node) (*document.Node, error) {
	if err := s.spend((size(lower) + size(upper)) * size(upper) / bytesPerWork); err != nil {
		return nil, err
	}
	return merged(lower, s.spelt(upper)), nil
}

// merge lays the later generators' parameters over those of the first that have the same keys.
func (s *set) merge(options *document.Node, depth int) (all []*parameters, err error) {
	keys := options.Get("mergeKeys").Texts()
	for i, generator := range options.Get("generators").Items() {
		generated, err := s.generate(generator, depth+1)
		if err != nil {
			return nil, err
		}
		// An element for a cluster counts only if there is that cluster.
		if slices.ContainsFunc(generated, func(p *parameters) bool { return p.isOpen || isUnknown(p.tree) }) {
			return []*parameters{{tree: document.NewMapping(nil), isOpen: true}}, nil
		}
		if i == 0 {
			all = generated
		} else if err := s.override(all, generated, keys); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// override changes the bases in place.
func (s *set) override(bases, overrides []*parameters, keys []string) error {
	byKeys := map[string]*parameters{}
	for _, p := range overrides {
		byKeys[p.spell(keys)] = p
	}
	for i, base := range bases {
		override := byKeys[base.spell(keys)]
		if override == nil {
			continue
		}
		tree, err := s.overlaid(base.tree, override.tree)
		if err != nil {
			return err
		}
		bases[i] = base.with(override, tree)
	}
	return nil
}
