// Package scan runs the engine over a set of files on all cores, and writes the fixes back.
package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/repo/git"
)

// Request says what to check, and how.
type Request struct {
	// Dir is the real absolute path of the folder that names are relative to.
	Dir string
	// Paths are files and folders. With Changes they narrow the changed files, and may be empty.
	Paths []string
	// Values are the files that each chart is rendered with, in place of those that the settings give.
	Values []string
	// AsWalk selects among named files as a walk would.
	AsWalk  bool
	Changes *git.Changes
	// OnlyNew drops the findings that Changes.Before has too.
	OnlyNew bool
	// DropRepaired drops a finding in the index or a commit once the working file is repaired.
	DropRepaired bool

	// Trusted lets git read a repository that another user owns.
	Trusted bool

	// Stream, if set, is read in place of any file. With a fix, its repaired text goes to Filtered.
	Stream     io.Reader
	StreamName string
	Filtered   io.Writer

	Settings *config.Settings
	// Options are for every file. With Diff set, nothing is written.
	Options  engine.Options
	Progress *Progress
}

// Progress may be read while a scan runs.
type Progress struct{ Done, Total atomic.Int64 }

// Skip is a file, or a part of one, that was not checked.
type Skip struct {
	File, Reason string
	// Always says that a report lists it even if it is not verbose.
	Always bool
}

// Unprobed is an input of a chart that no marker was sent through.
type Unprobed struct{ File, Key, Reason string }

// Repair is a file with fixes: made, or in Diff only shown.
type Repair struct {
	File  string
	Fixed int
	Diff  []engine.Hunk
}

// Result is the outcome of a scan, in order of file and position.
type Result struct {
	// Folder leads from the repository's root to the folder that names are relative to.
	Folder   string
	Files    int
	Findings []engine.Finding
	Skipped  []Skip
	Repairs  []Repair
	Values   []engine.Inspection
	// Encrypted counts the values that could not be checked for that reason.
	Encrypted int
	// Probed counts the inputs of charts that markers were sent through.
	Probed   int
	Unprobed []Unprobed
	// RealNames has the files that a code host knows by another name, such as a link's target,
	// or by none, such as standard input.
	RealNames map[string]string
	// Old counts the findings that OnlyNew dropped.
	Old int
	// Errors are the reasons for which the run is incomplete.
	Errors []error
}

// Run checks the files. It returns an error, and has touched nothing, when it cannot start.
func Run(ctx context.Context, request *Request) (*Result, error) {
	s := newScanner(request)
	result := &Result{Folder: ".", RealNames: map[string]string{}}
	if root := repo.RepositoryRoot(s.Dir); root != "" {
		result.Folder = relative(root, s.Dir)
	}
	defer func() { engine.Relate(result.Values, s.Options.Now) }()
	if s.Stream != nil {
		return result, s.checkStream(ctx, result)
	}
	sel, err := s.selectFiles()
	if err != nil {
		return nil, err
	}
	if s.OnlyNew {
		result.Old = s.markOld(ctx, sel)
	}
	outcomes := sel.checkAll(ctx, sel.sorted, s.Options.Fix)
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return strings.Compare(a.name, b.name) })
	for _, o := range outcomes {
		result.add(o)
		s.noteRealName(result, o.target)
	}
	if ctx.Err() != nil {
		result.Errors = []error{errors.New("interrupted; each file is either repaired or untouched")}
	}
	return result, nil
}

type scanner struct {
	*Request
	engine *engine.Engine
	// valuesFiles are the real paths of Values, and valuesTexts has those that are not read from a tree.
	valuesFiles []string
	valuesTexts map[string]string
}

func newScanner(request *Request) *scanner {
	request.Options.Now, request.Progress = time.Now(), cmp.Or(request.Progress, &Progress{})
	return &scanner{Request: request, engine: engine.New(&request.Settings.Schema), valuesTexts: map[string]string{}}
}

// outcome is what came of one file.
type outcome struct {
	*target
	*engine.Result // nil if it was not read
	readErr        error
	writeErr       error
	held           bool // its fixes wait for the set phase
	written        bool

	// Of a chart.
	valuesErr error
	probed    int
	unprobed  []Unprobed
}

// only is the outcome of a file that is checked for the sake of others.
func (o outcome) only(keeps func(engine.Finding) bool) outcome {
	findings := slices.DeleteFunc(o.Findings, func(f engine.Finding) bool { return !keeps(f) })
	return outcome{target: o.target, Result: &engine.Result{Findings: findings, Unread: len(findings) == 0}}
}

// each works on all cores and keeps the order of the jobs.
func (s *scanner) each(ctx context.Context, jobs []job) []outcome {
	defer relaxCollector(len(jobs))()
	outcomes := make([]outcome, len(jobs))
	for i, j := range jobs {
		outcomes[i].target = j.target
	}
	s.inParallel(ctx, len(jobs), len(jobs), func(i int) { outcomes[i] = s.check(ctx, jobs[i]) })
	return outcomes
}

// inParallel does each of some steps once, unless the run is interrupted. The caller is one of the workers.
func (s *scanner) inParallel(ctx context.Context, steps, maxWorkers int, do func(step int)) {
	s.Progress.Total.Add(int64(steps))
	var next atomic.Int64
	work := func() {
		for step := next.Add(1) - 1; step < int64(steps) && ctx.Err() == nil; step = next.Add(1) - 1 {
			do(int(step))
			s.Progress.Done.Add(1)
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), steps, maxWorkers) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

func (r *Result) add(o outcome) {
	t := o.target
	switch {
	case o.readErr != nil && (t.named || !isSkippable(o.readErr)):
		r.Errors = append(r.Errors, fmt.Errorf("%s: %w", t.name, repo.Cause(o.readErr)))
	case o.readErr != nil:
		r.Skipped = append(r.Skipped, Skip{File: t.name, Reason: repo.Cause(o.readErr).Error()})
	case o.valuesErr != nil:
		r.Errors = append(r.Errors, fmt.Errorf("%s is not rendered: %w", path.Dir(t.name), o.valuesErr))
	case o.writeErr != nil:
		r.Errors = append(r.Errors, fmt.Errorf("%s was not fixed: %w", t.name, repo.Cause(o.writeErr)))
	}
	if o.Result == nil {
		return
	}
	r.Encrypted += o.Encrypted
	r.Probed += o.probed
	r.Unprobed = append(r.Unprobed, o.unprobed...)
	if !o.Unread {
		r.Files++
	}
	for _, skip := range o.Skips {
		r.Skipped = append(r.Skipped, Skip{File: t.name, Reason: skip.Reason, Always: skip.Always})
		if skip.Limit && t.named {
			r.Errors = append(r.Errors, fmt.Errorf("%s: %s", t.name, skip.Reason))
		}
	}
	if o.Fixed > 0 {
		r.Repairs = append(r.Repairs, Repair{t.name, o.Fixed, o.Diff})
	}
	for _, f := range o.Findings {
		r.Findings = append(r.Findings, f.WithoutSecrets())
	}
	r.Values = append(r.Values, o.Values...)
}

// noteRealName looks behind a name that a user gave. No other is that of a link.
func (s *scanner) noteRealName(result *Result, t *target) {
	if !t.named {
		return
	}
	path, err := filepath.EvalSymlinks(t.path)
	if t.stream && !t.nameless && err != nil {
		path, err = t.path, nil // it may stand for a file that is yet to be written
	}
	switch name := relative(s.Dir, path); {
	case err != nil, t.nameless:
		result.RealNames[t.name] = ""
	case name == t.name:
	case repo.Within(path, cmp.Or(repo.RepositoryRoot(s.Dir), s.Dir)):
		result.RealNames[t.name] = name
	default:
		result.RealNames[t.name] = ""
	}
}

// relative names path from dir, with slashes.
func relative(dir, path string) string {
	if len(path) > len(dir)+1 && path[len(dir)] == filepath.Separator && path[:len(dir)] == dir {
		path = path[len(dir)+1:]
	} else if name, err := filepath.Rel(dir, path); err == nil {
		path = name
	}
	return filepath.ToSlash(path)
}
