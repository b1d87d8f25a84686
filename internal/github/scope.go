package github

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/manifest-guard/manifest-guard/internal/git"
	"github.com/manifest-guard/manifest-guard/internal/source"
)

// Scope is the files that a run checks. Close it when they have been read.
type Scope struct {
	// Changes are against the commit Base. They are nil when every file is checked.
	Changes *git.Changes
	Base    string
	// Merged is the same files as the test merge has them, if Changes reads them from a pull request's head.
	Merged *git.Changes
	// Empty says that there is nothing to check.
	Empty bool
	// Notice says how the run differs from what the inputs asked for, if it does.
	Notice string

	repo *git.Repo
}

// FindScope works out what to check in the folder dir. An unknown base means every file, never none.
func FindScope(dir string, in *Inputs, event *Event) (*Scope, error) {
	s := &Scope{}
	switch {
	case !in.ChangedOnly && (in.OnlyNew || in.Base != ""):
		return s.everything(in, errors.New("changed-only is false")), nil
	case !in.ChangedOnly:
		return s, nil
	case event.Name == "push" && event.Deleted:
		return &Scope{Empty: true, Notice: "The push deleted a branch or tag, so there is nothing to check."}, nil
	}
	c, err := s.open(dir, in.Paths, event)
	if err != nil {
		return s.everything(in, err), nil
	}
	var found comparison
	if !namesNothing(in.Base) {
		if found, err = c.byName(in.Base); err != nil {
			return nil, BadInput("base", err)
		}
	}
	// With base: main, a push to main itself would otherwise never have a change.
	if found.base == "" || found.base == c.head {
		found, err = c.byEvent()
	}
	if err == nil {
		err = s.compare(found)
	}
	if err != nil {
		return s.everything(in, err), nil
	}
	return s, nil
}

// Close lets go of the repository.
func (s *Scope) Close() {
	if s.repo != nil {
		s.repo.Close()
	}
}

func (s *Scope) open(dir string, paths []string, event *Event) (checkout, error) {
	root := source.RepositoryRoot(dir)
	if root == "" {
		return checkout{}, errors.New("there is no git repository here")
	}
	// In a container job the checkout belongs to another user.
	repo, err := git.Open(dir, "safe.directory="+filepath.ToSlash(root))
	if err != nil {
		return checkout{}, err
	}
	s.repo = repo
	head, ok := repo.Commit("HEAD")
	if !ok {
		return checkout{}, errors.New("the repository has no commit")
	}
	for _, name := range paths {
		// What an earlier step rendered is in no commit, so it would never count as changed.
		if path, err := filepath.EvalSymlinks(Locate(dir, name)); err == nil && path != repo.Root && !repo.Tracks(path) {
			return checkout{}, fmt.Errorf("git tracks nothing in %q", name)
		}
	}
	return checkout{repo, head, event}, nil
}

func (s *Scope) compare(c comparison) error {
	changes, err := s.repo.Between(c.base, c.tip, c.content)
	if err == nil && c.content != c.tip {
		if s.Merged, err = s.repo.Between(c.base, c.tip, c.tip); err == nil {
			changes.After = headOrMerge{changes.After, s.Merged.After}
		}
	}
	if err == nil {
		s.Changes, s.Base = changes, c.base
	}
	return err
}

func (s *Scope) everything(in *Inputs, reason error) *Scope {
	s.Notice = fmt.Sprintf("Every file is checked, not only the changed ones: %v.", reason)
	if in.OnlyNew {
		s.Notice += " With no base to tell old findings from new, only-new drops none."
	}
	return s
}
