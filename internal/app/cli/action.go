package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/manifest-guard/manifest-guard/internal/app/action"
	"github.com/manifest-guard/manifest-guard/internal/app/report"
	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

func (a *app) actionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "github-action",
		Short: "Run as the GitHub Action, with its inputs in INPUT_* variables",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			err := a.action()
			if err != nil {
				_, _ = io.WriteString(a.stdout, action.Failure(err)) // stderr gets the reason too
			}
			return err
		},
	}
}

func (a *app) action() error {
	event, err := action.ReadEvent(os.Getenv)
	if err != nil {
		return err
	}
	in, err := action.ReadInputs(os.Getenv)
	if err != nil {
		return err
	}
	failOn, err := parseFailOn(in.FailOn)
	if err != nil {
		return action.BadInput("fail-on", err)
	}
	workspace := a.dir
	if err := a.enter(in.WorkingDirectory); err != nil {
		return action.BadInput("working-directory", fmt.Errorf("%s: %w", in.WorkingDirectory, repo.Cause(err)))
	}
	var sarif reportFile
	if in.SARIFFile != "" {
		sarif, err = newReportFile("sarif", repo.Absolute(a.dir, in.SARIFFile))
		if err != nil {
			return action.BadInput("sarif-file", err)
		}
	}
	request, err := a.request(&inputFlags{config: in.Config}, in.Paths)
	if err != nil && in.Config != "" {
		return action.BadInput("config", err)
	} else if err != nil {
		return err
	}
	// Without credentials a fetch has to fail, not wait for a password.
	if err := os.Setenv("GIT_TERMINAL_PROMPT", "0"); err != nil {
		return err
	}
	scope, err := action.FindScope(a.dir, in, event)
	if err != nil {
		return err
	}
	defer scope.Close()
	result, err := a.scanScope(request, in, scope)
	if err != nil {
		return action.BadInput("paths", err)
	}
	if folder, err := filepath.Rel(workspace, a.dir); err == nil && repo.RepositoryRoot(a.dir) == "" {
		// Without git, actions/checkout unpacks the repository's files into the workspace.
		result.Folder = filepath.ToSlash(folder)
	}
	run := action.Run{Inputs: in, Scope: scope, Result: result}
	err = run.Publish(a.stdout, os.Getenv)
	if in.SARIFFile != "" {
		err = cmp.Or(err, sarif.write(result, report.Options{}))
	}
	a.conclude(result, failOn)
	return err
}

// enter makes a folder the one that names are relative to.
func (a *app) enter(name string) error {
	dir, err := filepath.EvalSymlinks(repo.Absolute(a.dir, name))
	if err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return errors.New("not a folder")
	}
	a.dir = dir
	return nil
}

func (a *app) scanScope(request *scan.Request, in *action.Inputs, scope *action.Scope) (*scan.Result, error) {
	if scope.Empty {
		return &scan.Result{}, nil
	}
	request.Trusted = true // in a container job, the checkout belongs to another user
	request.Changes, request.OnlyNew = scope.Changes, in.OnlyNew && scope.Changes != nil
	if in.Fix {
		request.Fix, request.DropRepaired = rules.Safe, true
	}
	result, err := a.scan(request)
	scope.NoteUnfetched()
	if err != nil || scope.Merged == nil || len(result.Findings) == 0 {
		return result, err
	}
	request.Changes, request.Fix = scope.Merged, rules.NoFix
	merged, err := a.scan(request)
	if err == nil && len(merged.Errors) == 0 {
		result.Findings = action.Surviving(result.Findings, merged.Findings)
	}
	return result, err
}
