package scan

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/engine"
	"github.com/manifest-guard/manifest-guard/internal/git"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/source"
)

// isSkippable reports whether a file that nobody named may go unread without failing the run.
func isSkippable(err error) bool {
	_, explained := errors.AsType[skipReason](err)
	return explained || slices.ContainsFunc(
		[]error{source.ErrTooLarge, source.ErrSymlink, source.ErrSpecial, source.ErrOutside, git.ErrUnmerged, fs.ErrNotExist, fs.ErrPermission},
		func(reason error) bool { return errors.Is(err, reason) })
}

type skipReason string

func (r skipReason) Error() string { return string(r) }

func (s *scanner) options(t *target, fix rules.Fix) engine.Options {
	options := s.Options
	options.Fix, options.Severities, options.Old = fix, s.Settings.Severities(t.path), t.old
	return options
}

func (t *target) file(content string) engine.File {
	return engine.File{Name: t.name, Text: content, Uses: t.uses}
}

func (t *target) read(tree source.Tree) (string, error) {
	switch {
	case t.err != nil:
		return "", t.err
	case t.named:
		return source.ReadNamed(t.path)
	}
	return tree.Read(t.path)
}

func (s *scanner) check(ctx context.Context, tree source.Tree, t *target) outcome {
	content, err := t.read(tree)
	if err != nil {
		return outcome{readErr: err}
	}
	var o outcome
	if _, onDisk := tree.(source.Disk); onDisk || s.Options.Diff {
		o = s.repair(ctx, t, content)
	} else {
		o = s.checkStored(ctx, t, content)
	}
	o.Skips = append(o.Skips, t.skips...)
	return o
}

// checkStored reports on content from the index or a commit, and works out the fixes from the working file.
func (s *scanner) checkStored(ctx context.Context, t *target, content string) outcome {
	o := outcome{Result: s.engine.Check(t.file(content), s.options(t, rules.NoFix))}
	if !slices.ContainsFunc(o.Findings, s.wouldFix) {
		return o
	}
	if whyNotWorkingFile(t.path, s.Changes.Root) != nil {
		o.Skips = append(o.Skips, engine.Skip{Reason: "not fixed, since the work tree has no such regular file"})
		return o
	}
	if content, o.writeErr = (source.Disk{}).Read(t.path); o.writeErr != nil {
		return o
	}
	working := s.repair(ctx, t, content)
	if o.Fixed, o.writeErr = working.Fixed, working.writeErr; s.DropRepaired && o.Fixed > 0 {
		left := countKeys(working.Findings)
		o.Findings = slices.DeleteFunc(o.Findings, func(f engine.Finding) bool { return s.wouldFix(f) && !take(left, f.Key) })
	}
	return o
}

func (s *scanner) wouldFix(f engine.Finding) bool {
	return s.Options.Fix.Makes(f.Fix, f.Severity)
}

// repair checks content, and writes the fixes to the file that it came from.
func (s *scanner) repair(ctx context.Context, t *target, content string) outcome {
	o := outcome{Result: s.engine.Check(t.file(content), s.options(t, s.Options.Fix))}
	if o.Fixed == 0 {
		return o
	}
	if !s.Options.Diff {
		o.writeErr = source.Replace(ctx, t.path, content, o.Repaired)
	}
	if o.Repaired = ""; s.Options.Diff || o.writeErr != nil {
		// The file is as it was, and so are its findings.
		o.Findings = s.engine.Check(t.file(content), s.options(t, rules.NoFix)).Findings
	}
	if o.writeErr != nil {
		o.Fixed = 0
	}
	return o
}

func (s *scanner) checkStream(result *Result) error {
	t := &target{name: cmp.Or(s.StreamName, "<stdin>"), named: true}
	if t.path = s.absolute(t.name); s.StreamName != "" {
		t.name, t.uses = relative(s.Dir, t.path), s.usesOf(t.path)
	}
	content, err := source.ReadAll(s.Stream, 0)
	switch {
	case err != nil:
		result.add(t, outcome{readErr: err})
		return nil
	case s.StreamName != "" && s.Settings.Excludes(t.path):
	case s.Options.Diff:
		result.add(t, s.repair(context.Background(), t, content))
	default:
		checked := s.engine.Check(t.file(content), s.options(t, s.Options.Fix))
		if result.add(t, outcome{Result: checked}); checked.Fixed > 0 {
			content = checked.Repaired
		}
	}
	if s.Options.Fix != rules.NoFix && !s.Options.Diff {
		_, err = io.WriteString(s.Filtered, content)
	}
	return err
}
