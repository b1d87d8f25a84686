package scan

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/value"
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
		case s.Use.As == value.Patch:
			// The kustomization only says what the patch's values are for.
			if sel.wanted.covers(s.Path) {
				sel.add(s.Path, nil)
			}
		case !sel.Settings.Excludes(s.Kustomization) && !sel.Settings.Excludes(s.Given) &&
			slices.ContainsFunc([]string{s.Kustomization, s.Plugin, s.Given, s.Path, s.Partner}, sel.wanted.covers):
			sel.add(s.Path, whyUnfollowed(s.Err))
		}
	}
	// Even an excluded kustomization counts here, since it is what marks a file as secret.
	for _, s := range sources {
		if s.Err == nil {
			sel.uses[s.Path] = append(sel.uses[s.Path], s.Use)
		}
	}
	for path, t := range sel.targets {
		t.uses = sel.uses[path]
	}
}

// selectStream makes standard input the one target. With a name, it stands for that file.
func (s *scanner) selectStream() *selection {
	sel := s.newSelection(repo.Disk{})
	t := &target{name: "<stdin>", named: true, stream: true, nameless: s.StreamName == ""}
	t.path = s.absolute(cmp.Or(s.StreamName, t.name))
	if s.StreamName != "" {
		t.name, t.path = relative(s.Dir, t.path), repo.InRealFolder(t.path)
		sel.want(t.path, s.boundary(t.path))
		sel.addSources()
		t.uses = sel.uses[t.path]
	}
	t.content, t.err = repo.ReadAll(s.Stream, 0)
	sel.sorted = []*target{t}
	return sel
}

func whyUnfollowed(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return skipReason("a kustomize generator reads it, and it is not there")
	case isSkippable(err):
		return skipReason("a kustomize generator reads it, and it is " + repo.Cause(err).Error())
	}
	return skipReason("a kustomize generator reads it, and it cannot be found: " + repo.Cause(err).Error())
}
