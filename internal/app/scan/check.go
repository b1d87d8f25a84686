package scan

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/sourcemap"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/repo/git"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/set"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// isSkippable reports whether a file that nobody named may go unread without failing the run.
func isSkippable(err error) bool {
	_, explained := errors.AsType[skipReason](err)
	return explained || slices.ContainsFunc(
		[]error{repo.ErrTooLarge, repo.ErrSymlink, repo.ErrSpecial, repo.ErrOutside, git.ErrUnmerged, git.ErrNotFetched, fs.ErrNotExist, fs.ErrPermission},
		func(reason error) bool { return errors.Is(err, reason) })
}

type skipReason string

func (r skipReason) Error() string { return string(r) }

// job is one check of one target.
type job struct {
	*target
	tree repo.Tree
	fix  rules.Fix
	// around is set once the other files have been heard. Before that, a file with a question for them is not written.
	around set.Surroundings
	traced []sourcemap.Finding
}

func (t *target) read(tree repo.Tree) (string, error) {
	if t.named && !t.stream && t.err == nil && t.content == "" {
		t.content, t.err = repo.ReadFile(t.path)
	}
	if t.named || t.err != nil {
		return t.content, t.err
	}
	return tree.Read(t.path)
}

func (s *scanner) run(j job, content string, fix rules.Fix) *engine.Result {
	options := s.Options
	options.Fix, options.Lock = fix, j.lock
	options.Severities = s.Settings.Severities(j.path)
	options.Old = j.old
	options.Around = j.around
	options.Piped = j.stream && !options.Editing
	for _, f := range j.traced {
		// The working file may differ from the one that was rendered.
		if f.Source == content {
			options.Traced = append(options.Traced, f.Finding)
		}
	}
	return s.engine.Check(value.File{Name: j.name, Text: content, Uses: j.uses, Part: j.part}, options)
}

func (s *scanner) check(ctx context.Context, j job) outcome {
	content, err := j.read(j.tree)
	if err != nil {
		return outcome{target: j.target, readErr: err}
	}
	tightenCollector(content)
	var o outcome
	if _, onDisk := j.tree.(repo.Disk); onDisk || j.stream || s.Options.Diff {
		o = s.repair(ctx, j, content)
	} else {
		o = s.checkStored(ctx, j, content)
	}
	o.target = j.target
	o.Skips = append(o.Skips, j.skips...)
	return o
}

// checkStored reports on content from the index or a commit, and works out the fixes from the working file.
func (s *scanner) checkStored(ctx context.Context, j job, content string) outcome {
	o := outcome{Result: s.run(j, content, rules.NoFix)}
	wouldFix := func(f engine.Finding) bool { return j.fix.Makes(f.Fix, f.Severity) }
	if !slices.ContainsFunc(o.Findings, wouldFix) {
		return o
	}
	if whyNotWorkingFile(j.path, s.Changes.Root) != nil {
		o.Skips = append(o.Skips, engine.Skip{Reason: "not fixed, since the work tree has no such regular file"})
		return o
	}
	content, o.writeErr = repo.Disk{}.Read(j.path)
	if o.writeErr != nil {
		return o
	}
	if slices.ContainsFunc(j.traced, func(f sourcemap.Finding) bool { return wouldFix(f.Finding) && f.Source != content }) {
		o.Skips = append(o.Skips, engine.Skip{Reason: "its actions are not fixed, since the working file is not the one that was rendered"})
	}
	working := s.repair(ctx, j, content)
	o.Fixed, o.writeErr, o.held, o.written = working.Fixed, working.writeErr, working.held, working.written
	if s.DropRepaired && o.Fixed > 0 {
		left := map[engine.Key]int{}
		for _, f := range working.Findings {
			left[f.Key]++
		}
		o.Findings = slices.DeleteFunc(o.Findings, func(f engine.Finding) bool {
			left[f.Key]--
			return wouldFix(f) && left[f.Key] < 0
		})
		o.Set = working.Set
	}
	return o
}

// repair checks content, and writes the fixes to the file that it came from.
func (s *scanner) repair(ctx context.Context, j job, content string) outcome {
	o := outcome{Result: s.run(j, content, j.fix)}
	switch {
	case o.Fixed == 0, j.stream && !s.Options.Diff:
		return o
	case s.Options.Diff:
	case o.Set.HasQuestions() && j.around == nil:
		o.held = true
	default:
		o.writeErr = repo.Replace(ctx, j.path, content, o.Repaired)
		o.written = o.writeErr == nil
	}
	if o.written && j.named {
		j.content = o.Repaired
	}
	o.Repaired = ""
	if s.Options.Diff || o.writeErr != nil {
		// The file is as it was, and so are its findings and its facts.
		unfixed := s.run(j, content, rules.NoFix)
		o.Findings, o.Set = unfixed.Findings, unfixed.Set
	}
	if o.writeErr != nil {
		o.Fixed = 0
	}
	return o
}

func (s *scanner) checkStream(ctx context.Context, result *Result) error {
	sel := s.selectStream()
	t := sel.sorted[0]
	if t.err != nil {
		result.add(outcome{target: t, readErr: t.err})
		return nil
	}
	filtered := t.content
	if strings.TrimSpace(t.content) == "" {
		result.Skipped = append(result.Skipped, Skip{File: t.name, Reason: "it is empty; did the command before the pipe fail?", Always: true})
	} else if s.StreamName == "" || !s.Settings.Excludes(s.absolute(s.StreamName)) {
		o := sel.checkAll(ctx, sel.sorted, s.Options.Fix)[0]
		result.add(o)
		s.noteRealName(result, t)
		filtered = cmp.Or(o.Repaired, filtered)
	}
	if s.Options.Fix == rules.NoFix || s.Options.Diff {
		return nil
	}
	_, err := io.WriteString(s.Filtered, filtered)
	return err
}
