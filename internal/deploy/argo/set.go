package argo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// The limits on one ApplicationSet. Work counts the nodes and the paths that are visited, and the text that is made.
const (
	maxApplications = 2000
	maxWork         = 20_000_000
	bytesPerWork    = 8
)

// set is the work on one ApplicationSet.
type set struct {
	*deployer
	spec     *document.Node
	at       deploy.Place
	title    string
	isUnsure bool
	// evaluator is nil unless its templates are Go's.
	evaluator  *helm.Evaluator
	missingKey string
	work       int
	read       []string
	out        deploy.Output
}

func newSet(d *deployer, o *deploy.Object, isUnsure bool) *set {
	s := &set{deployer: d, spec: o.Root.Get("spec"), at: o.Place(), title: "the ApplicationSet " + o.Name(), isUnsure: isUnsure}
	if !s.spec.Get("goTemplate").IsTrue() {
		return s
	}
	s.missingKey = "default"
	for _, option := range s.spec.Get("goTemplateOptions").Texts() {
		if action := strings.TrimPrefix(option, "missingkey="); slices.Contains([]string{"default", "invalid", "zero", "error"}, action) {
			s.missingKey = action
		}
	}
	s.evaluator = helm.NewEvaluator(functions, s.missingKey)
	return s
}

// units are those of its Applications, and one that holds what the generators read and failed at.
func (s *set) units() (units []deploy.Unit) {
	applications, err := s.applications()
	if failed, ok := errors.AsType[*failure](err); ok && !s.isUnsure {
		s.out.Fail(failed.Fault)
	} else if err != nil {
		s.out.Skip(deploy.Gap{Path: s.at.Path, Reason: s.title + " is not built: " + err.Error(), Limit: errors.Is(err, errLimit)})
	}
	s.checkNames(applications)
	for _, a := range applications {
		units = append(units, a.units()...)
	}
	generate := func(b *deploy.Build) {
		b.Read = append(b.Read, s.read...)
		b.Then(func(out *deploy.Output) { out.Include(&s.out) })
	}
	return append(units, deploy.Unit{Root: s.at, Name: s.title, Steps: []deploy.Step{generate}})
}

// applications gives none after an error, since the controller then changes none.
func (s *set) applications() (all []*application, err error) {
	for _, generator := range s.spec.Get("generators").Items() {
		generated, err := s.generate(generator, 0)
		if err != nil {
			return nil, err
		}
		if len(all)+len(generated) > maxApplications {
			return nil, errLimit
		}
		_, options := kindOf(generator)
		template := filledIn(options.Get("template"), s.spec.Get("template"))
		for _, p := range generated {
			root, err := s.application(template, p)
			if err != nil {
				return nil, err
			}
			all = append(all, &application{deployer: s.deployer, root: root, at: s.at, isUnsure: s.isUnsure || p.isUnsure, parameters: p})
		}
	}
	return all, nil
}

var objectName = text.Pattern(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)

// checkNames fails on an Application that the controller cannot create.
func (s *set) checkNames(applications []*application) {
	named := map[string]*application{}
	for _, a := range applications {
		name, first := a.name(), named[a.name()]
		fault := deploy.Fault{At: placeOf(a.root.At("metadata", "name"), s.at), Via: a.parameters.places()}
		switch {
		// Another tool may fill in a variable first.
		case name == "" || a.isUnsure || strings.ContainsAny(name, "$%") || (strings.Contains(name, "<") && !hasPlaceholder(name)):
			continue
		case hasPlaceholder(name):
			fault.Problem = "the generator has no parameter for " + placeholdersOf(name) + " in this name"
			fault.Remedy = "correct the placeholder, or give each element that parameter"
		// The rule on refused values reports a name that is written out.
		case !objectName().MatchString(name) && a.root.At("metadata", "name").IsRewritten():
			fault.Problem = "an Application gets an invalid name: only lowercase letters, digits, dashes and dots are allowed, with no dash or dot at either end"
			fault.Remedy = "correct the name, or normalize the parameter in it"
		case first != nil && !a.parameters.isOpen:
			fault.Via = append(fault.Via, first.parameters.places()...)
			fault.Problem, fault.Remedy = "two Applications get the name "+name, "add a parameter that makes each name unique"
		default:
			named[name] = a
			continue
		}
		s.out.Fail(fault)
	}
}

// filledIn is a tree with what another has in each field that it leaves empty.
func filledIn(n, defaults *document.Node) *document.Node {
	if isZero(n) {
		return cmp.Or(defaults, n)
	}
	if n.Is(document.Mapping) {
		for key, value := range defaults.Pairs() {
			n = n.WithEntry(cmp.Or(n.Key(key.Value), key), filledIn(n.Get(key.Value), value))
		}
	}
	return n
}

func (s *set) application(template *document.Node, p *parameters) (*document.Node, error) {
	root, err := s.render(template, p)
	patch := s.spec.Get("templatePatch")
	if err != nil || patch.IsAbsent() {
		return root, err
	}
	patch, err = s.render(patch, p)
	if err != nil {
		return nil, err
	}
	stream := deploy.Embedded(patch)
	if (patch.Templated || stream.Broken) && strings.Contains(patch.Value, "source") {
		return nil, errors.New("its templatePatch is filled in later, or does not parse")
	}
	// The lists that a build reads have no merge keys, so the strategic patch is a plain one.
	for _, changes := range stream.Roots {
		root = merged(root, changes)
	}
	return root, nil
}

func (s *set) skip(reason string) {
	gap := deploy.Gap{Path: s.at.Path, Reason: s.title + " is only partly built: " + reason}
	if !slices.ContainsFunc(s.out.Gaps, func(other deploy.Gap) bool { return other.Reason == gap.Reason }) {
		s.out.Skip(gap)
	}
}

var errLimit = fmt.Errorf("it exceeds the limit of %d Applications, or takes too much work to generate them", maxApplications)

func (s *set) spend(work int) error {
	s.work += work
	if s.work > maxWork {
		return errLimit
	}
	return nil
}

// failure is an error at which the controller stops too.
type failure struct{ deploy.Fault }

func (f *failure) Error() string { return f.Problem }

func (s *set) failAt(n *document.Node, problem, remedy string, via ...deploy.Place) error {
	return &failure{deploy.Fault{At: placeOf(n, s.at), Via: via, Problem: problem, Remedy: remedy}}
}
