// Package check is the one check behind every mode. It reads nothing but snapshots.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/inspect"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// State is a snapshot with its settings.
type State struct {
	repo.Snapshot
	Settings *config.Tree
}

// Request says what to check, and how.
type Request struct {
	State
	// Paths are the files and folders to check. Whatever they cause in other files is reported too.
	Paths repo.Paths
	// Named are the files among them that a user asked for. They are read whatever their names.
	Named repo.Paths
	// Alone reports on Paths only, as for an editor's buffer.
	Alone bool

	// Base is the state before a change, if there is one. Changed has each path at which the two differ.
	Base    *State
	Changed repo.Paths
	// OnlyNew drops the findings that Base has too.
	OnlyNew bool

	// Fix has the check work out the first round of fixes too, which spares Fix a reading. A file with edits then has no findings.
	Fix rules.Fix

	// Values are the files that the charts in ValuesFor are rendered with, in place of those that the settings give.
	Values    []string
	ValuesFor repo.Paths

	// Secrets are the files that a build of an enclosing repository puts in a Secret.
	Secrets repo.Paths
	// Folder is the root's own name, where that says what its files are. That of a repository does not.
	Folder string
	// Remotes tell the paths of this repository from those of another.
	Remotes deploy.Remotes
	// Name is what reports call a path, and Lock says why a file may not be edited. Either may be nil.
	Name func(path string) string
	Lock func(path string) error
	// Options are for every file.
	Options engine.Options
	// Query narrows what Options.Inspect asks for.
	Query inspect.Query
	// Cache may be kept from earlier checks, and may be nil. Edited are the paths at which the snapshot differs from that of the first.
	Cache  *deploy.Cache
	Edited repo.Paths
	// Charts may be kept likewise, by checks that are Alone and need no counts or gaps.
	Charts   *ChartMemory
	Progress *Progress
}

// Result is the outcome of a check.
type Result struct {
	// Files are in order of their paths.
	Files []*File
	// Gaps are those of builds. Each file has its own too.
	Gaps []deploy.Gap
	// Charts counts those that were to be rendered, and Probed the inputs that markers were sent through.
	Charts, Probed int
	// Old counts the errors and warnings that OnlyNew dropped.
	Old int
	// Inspected is empty unless the options ask for it.
	Inspected inspect.Report
}

// File is the outcome for one file.
type File struct {
	Path string
	// Selected is false for a file that is checked only for what others cause in it.
	Selected bool
	IsSecret bool
	*engine.Result
	// Err says why it was not read. Result is then empty.
	Err error

	// hidden counts the findings that were dropped, which a fix leaves alone.
	hidden tally
}

// Check finds what the paths of a request hold or cause. Once the context is done, the result is incomplete.
func Check(ctx context.Context, request *Request) (*Result, error) {
	request.Progress = cmp.Or(request.Progress, &Progress{})
	now := request.open()
	base := sync.OnceValue(func() *run {
		return open(request, *request.Base, now.repository.OpenBeside(request.Base.Snapshot, request.Changed))
	})
	now.fix = request.Fix
	scope := now.scope(request.Paths, base)
	result := now.diagnose(ctx, scope)
	old := map[string]tally{}
	if request.Base != nil && slices.ContainsFunc(result.Files, request.needsBase) {
		var err error
		old, err = now.findOld(ctx, result, base)
		if err != nil {
			return nil, fmt.Errorf("cannot read the base (try git fetch): %w", err)
		}
	}
	for _, file := range result.Files {
		result.Old += request.filter(file, old[file.Path])
	}
	now.relate(result.Files)
	if request.Options.Inspect {
		result.Inspected = now.inspect(ctx, result.Files)
	}
	return result, nil
}

func (r *Request) open() *run {
	return open(r, r.State, cmp.Or(r.Cache, &deploy.Cache{}).Open(r.Snapshot, r.Edited))
}

// needsBase reports whether it matters which findings of a file are old.
func (r *Request) needsBase(file *File) bool {
	return slices.ContainsFunc(file.Findings, func(d engine.Diagnostic) bool { return r.OnlyNew || !r.hasPartIn(file, d) })
}

func (r *Request) hasPartIn(file *File, d engine.Diagnostic) bool {
	return file.Selected || slices.ContainsFunc(d.Via, r.isAskedFor)
}

// isAskedFor is false for a place that a change to its file has left as it was.
func (r *Request) isAskedFor(place deploy.Place) bool {
	isCovered := r.Paths.Covers(place.Path)
	if !isCovered || !r.Changed[place.Path] || place.Span.Len() <= 0 {
		return isCovered
	}
	now, _ := r.Read(place.Path)
	before, _ := r.Base.Read(place.Path)
	return place.Span.End > len(now) || !strings.Contains(before, place.Span.Of(now))
}

// filter keeps the findings that the paths have a part in, or have caused. It counts the errors and warnings that OnlyNew drops.
func (r *Request) filter(file *File, old tally) (dropped int) {
	file.hidden = tally{}
	file.Findings = slices.DeleteFunc(file.Findings, func(d engine.Diagnostic) bool {
		isOld := old[d.Identity] > 0
		if isOld {
			old[d.Identity]--
		}
		hasPart := r.hasPartIn(file, d)
		isCaused := r.Base != nil && !isOld && !r.Changed[file.Path]
		isWanted := hasPart && (!isOld || !r.OnlyNew)
		if isCaused || isWanted {
			return false
		}
		if hasPart && d.Severity > rules.Note {
			dropped++
		}
		file.hidden[d.Identity]++
		return true
	})
	return dropped
}

// IsSkippable reports whether a file that nobody named may go unread for a reason without failing the run.
func IsSkippable(err error) bool {
	reasons := []error{repo.ErrTooLarge, repo.ErrSymlink, repo.ErrSpecial, repo.ErrUnknown, fs.ErrNotExist, fs.ErrPermission}
	return slices.ContainsFunc(reasons, func(reason error) bool { return errors.Is(err, reason) })
}
