// Package scan turns what a user asks for into checks of snapshots, and writes the fixes back.
package scan

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/check"
	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/inspect"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/repo/git"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// Request says what to check, and how.
type Request struct {
	// Dir is the real absolute path of the folder that names are relative to.
	Dir string
	// Paths are files and folders. With Changes they narrow the changed files, and may be empty.
	Paths []string
	// Values are the files that each chart is rendered with, in place of those that the settings give.
	Values []string
	// AsWalk takes the named files for changed ones, and selects among them as a walk would.
	// Since is then what they have changed from, and Deleted adds the files that are gone since.
	AsWalk, Deleted bool
	Since           string

	Changes *git.Changes
	// OnlyNew drops the findings that the state before the changes has too.
	OnlyNew bool
	// DropRepaired drops a finding in the index or a commit once the working file is repaired.
	DropRepaired bool
	// Trusted lets git read a repository that another user owns.
	Trusted bool

	// Stream, if set, is read in place of any file. With a fix, its repaired text goes to Filtered.
	Stream     io.Reader
	StreamName string
	Filtered   io.Writer

	// Settings has those of the flags. SettingsFile is the absolute path of the one that the current folder has, if any.
	Settings     config.Given
	SettingsFile string

	// Fix is the riskiest grade of fix to make. With Diff set, nothing is written.
	Fix  rules.Fix
	Diff bool
	// Options are for every file.
	Options  engine.Options
	Query    inspect.Query
	Progress *check.Progress
}

// Run checks the files. It returns an error, and has touched nothing, when it cannot start.
func Run(ctx context.Context, request *Request) (*Result, error) {
	request.Options.Now = time.Now()
	s := &scanner{Request: request, roots: map[string]*root{}, named: repo.Paths{}}
	defer s.close()
	roots, err := s.selectRoots()
	if err != nil {
		return nil, err
	}
	charts := 0
	for i, r := range roots {
		r.Secrets = secretsIn(r, roots[:i])
		if r.Base == nil && !s.Diff {
			r.Fix = s.Fix
		}
		r.result, err = check.Check(ctx, &r.Request)
		if err != nil {
			return nil, err
		}
		charts += r.result.Charts
	}
	if len(s.Values) > 0 && charts == 0 && !s.AsWalk && s.Changes == nil {
		return nil, errors.New("--values needs a chart among the paths, and charts.render must not be false")
	}
	result := newResult(s.Dir)
	for _, r := range roots {
		s.fix(ctx, r, result)
		result.add(r)
	}
	result.finish()
	result.Inspected.Finish(request.Query, request.Options.Now)
	if ctx.Err() != nil {
		result.Errors = []error{errors.New("interrupted; each file is either repaired or untouched")}
	}
	return result, nil
}

// secretsIn lists the files of a root that the checks of others have found to be secret.
func secretsIn(r *root, checked []*root) repo.Paths {
	secrets := repo.Paths{}
	for _, other := range checked {
		for _, file := range other.result.Files {
			if file.IsSecret {
				secrets[repo.Relative(r.dir, repo.Absolute(other.dir, file.Path))] = true
			}
		}
	}
	return secrets
}

type scanner struct {
	*Request
	roots map[string]*root // by their folders, or that of a file by itself by its path
	// named are the real paths of the files that a user asked for.
	named repo.Paths
	// repositories have been opened to find a base.
	repositories []*git.Repo
	pipes        repo.Memo[string, repo.Snapshot]
	remotes      repo.Memo[string, []string]
}

func (s *scanner) close() {
	for _, r := range s.repositories {
		r.Close()
	}
}
