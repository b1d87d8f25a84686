package action

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/repo/git"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Scope is the files that a run checks. Close it when they have been read.
type Scope struct {
	// Changes are against the commit Base. They are nil when every file is checked.
	Changes *git.Changes
	Base    string
	// Commit is the one whose lines the findings count. It is empty when the files on disk are checked.
	Commit string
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
	if err := git.TooOld(); err != nil {
		s.Notice = err.Error() + "."
	}
	var found comparison
	if !namesNothing(in.Base) {
		found, err = c.byName(in.Base)
		if err != nil {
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
	root := repo.RepositoryRoot(dir)
	if root == "" {
		return checkout{}, errors.New("there is no git repository here")
	}
	opened, err := git.OpenTrusted(root)
	if err != nil {
		return checkout{}, err
	}
	s.repo = opened
	head, ok := opened.Commit("HEAD")
	if !ok {
		return checkout{}, errors.New("the repository has no commit")
	}
	for _, name := range paths {
		// What an earlier step rendered is in no commit, so it would never count as changed.
		if path, err := filepath.EvalSymlinks(repo.Absolute(dir, name)); err == nil && path != opened.Root && !opened.Tracks(path) {
			return checkout{}, fmt.Errorf("git tracks nothing in %q", name)
		}
	}
	return checkout{opened, head, event}, nil
}

// compare reads a pull request's own files from its head, whose lines the annotations need, and all others from the test merge.
func (s *Scope) compare(c comparison) error {
	changes, err := s.repo.Between(c.base, c.tip)
	if err := cmp.Or(err, s.repo.FindMissing(c.base, c.tip, c.content)); err != nil {
		return err
	}
	s.repo.FetchAhead(changes, c.content, value.Selects)
	if c.content != c.tip {
		head, err := s.repo.Tree(c.content)
		if err != nil {
			return err
		}
		// A file that the base branch has since renamed is only in the test merge.
		inHead := repo.Filter(changes.Changed, func(path string) bool { return head.Stat(path).Kind != repo.Missing })
		s.Merged = new(*changes)
		changes.After = repo.Overlay(changes.After, head, inHead)
	}
	s.Changes, s.Base, s.Commit = changes, c.base, c.content
	return nil
}

// NoteUnfetched adds to the notice if a partial clone could not get a file that the check wanted.
func (s *Scope) NoteUnfetched() {
	if s.repo != nil && s.repo.FetchFailure() != nil {
		s.Notice = fmt.Sprintf("Some files are not in this partial clone, and could not be fetched (%v). Those on disk are read from disk, and the rest are skipped.", s.repo.FetchFailure())
	}
}

func (s *Scope) everything(in *Inputs, reason error) *Scope {
	s.Notice = fmt.Sprintf("Every file is checked, not only the changed ones: %v.", reason)
	if in.OnlyNew {
		s.Notice += " There is no base to compare with, so only-new reports all findings."
	}
	return s
}
