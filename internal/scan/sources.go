package scan

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/engine"
	"github.com/manifest-guard/manifest-guard/internal/kube"
	"github.com/manifest-guard/manifest-guard/internal/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/source"
)

// addSources selects what the generators read, and tells each target how they use it.
func (sel *selection) addSources() {
	// A finding names the first use, which must not depend on the order of the arguments.
	sources := sel.generators.Sources
	slices.SortStableFunc(sources, func(a, b kustomize.Source) int { return strings.Compare(a.Kustomization, b.Kustomization) })
	for _, s := range sources {
		switch {
		case s.Path == "":
			skip := engine.Skip{Reason: s.Err.Error()}
			if t := sel.targets[s.Kustomization]; t != nil && !slices.Contains(t.skips, skip) {
				t.skips = append(t.skips, skip)
			}
		case !sel.Settings.Excludes(s.Kustomization) && !sel.Settings.Excludes(s.Given) &&
			slices.ContainsFunc([]string{s.Kustomization, s.Given, s.Path, s.Partner}, sel.wanted.covers):
			sel.add(s.Path, whyUnfollowed(s.Err))
		}
	}
	// Even an excluded kustomization counts here, since it is what marks a file as secret.
	for _, s := range sources {
		if t := sel.targets[s.Path]; t != nil && s.Err == nil {
			t.uses = append(t.uses, s.Use)
		}
	}
}

// usesOf lists the generators that read the file which standard input stands for.
func (s *scanner) usesOf(path string) []kube.Use {
	sel, path := s.newSelection(source.Disk{}), inRealFolder(path)
	t := sel.add(path, nil)
	if t == nil {
		return nil
	}
	sel.want(path, s.boundary(path))
	sel.addSources()
	return t.uses
}

func whyUnfollowed(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return skipReason("a kustomize generator reads it, and it is not there")
	case isSkippable(err):
		return skipReason("a kustomize generator reads it, and it is " + source.Cause(err).Error())
	}
	return skipReason("a kustomize generator reads it, and it cannot be found: " + source.Cause(err).Error())
}
