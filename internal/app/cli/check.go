package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/manifest-guard/manifest-guard/internal/app/report"
	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/repo/git"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
)

const asWalkFlag = "as-walk"

type checkFlags struct {
	inputFlags
	fix, unsafe, diff bool
	staged, onlyNew   bool
	since             string
	sinceGiven        bool
	asWalk, deleted   bool
	format, failOn    string
	reports, values   []string
	verbose           bool
	statistics        bool
}

func (a *app) checkCommand() *cobra.Command {
	f := &checkFlags{}
	cmd := &cobra.Command{
		Use: "manifest-guard [flags] [PATH... | -]",
		Long: `manifest-guard builds what kustomize, Flux, Argo CD and Helm would deploy, finds
what will fail the build or reach a container wrong, and repairs what it can.

With no PATH it checks the current folder; - reads standard input.
Exit status: 0 no findings remain at or above --fail-on, 1 findings remain,
2 the run failed.`,
		Example: `  manifest-guard --fix deploy/
  manifest-guard --since origin/main --only-new
  manifest-guard ./chart --values prod.yaml
  kustomize build overlays/prod | manifest-guard -`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, paths []string) error {
			f.sinceGiven = cmd.Flags().Changed("since")
			// People expect a subcommand for the main job.
			if len(paths) > 0 && paths[0] == "check" && cmd.ArgsLenAtDash() != 0 {
				paths = paths[1:]
			}
			return a.check(f, paths)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.fix, "fix", false, "apply safe fixes; with -, write the fixed stream to stdout")
	flags.BoolVar(&f.unsafe, "unsafe-fixes", false, "with --fix or --diff, include fixes that change the deployed value")
	flags.BoolVar(&f.diff, "diff", false, "print the fixes as a unified diff and write nothing")
	flags.BoolVar(&f.staged, "staged", false, "check the staged content, as it is in the git index")
	flags.StringVar(&f.since, "since", "", "check files changed since the merge base with `REF`")
	flags.BoolVar(&f.onlyNew, "only-new", false, "with --staged or --since, hide findings that the base already had")
	flags.BoolVar(&f.asWalk, asWalkFlag, false, "treat the named files as changed, and check only those that a folder scan or a build would read")
	flags.BoolVar(&f.deleted, "deleted", false, "with --as-walk, also check for anything broken by files deleted since HEAD")
	registerValues(cmd, &f.values)
	flags.StringVar(&f.format, "format", "", "the report's `FORMAT`: "+report.Names+" (default text; github in Actions)")
	flags.StringArrayVar(&f.reports, "report", nil, "also write a report to a file, as `FORMAT=PATH`; repeatable")
	flags.StringVar(&f.failOn, "fail-on", "warning", "the lowest `SEVERITY` that causes exit status 1: warning, error or never")
	flags.BoolVar(&f.verbose, "verbose", false, "also list notes, and what was not checked")
	flags.BoolVar(&f.statistics, "statistics", false, "count the findings of each rule, and show no excerpts")
	f.register(cmd)
	return cmd
}

func (f *checkFlags) validate(request *scan.Request) error {
	switch changed := f.staged || f.sinceGiven; {
	case f.unsafe && !f.fix && !f.diff:
		return errors.New("--unsafe-fixes needs --fix or --diff")
	case f.deleted && !f.asWalk:
		return errors.New("--deleted needs --as-walk")
	case f.staged && f.sinceGiven:
		return errors.New("use --staged or --since, not both")
	case f.onlyNew && !changed:
		return errors.New("--only-new needs --staged or --since")
	case changed && request.Stream != nil:
		return errors.New("--staged and --since read the repository, not standard input")
	case len(f.values) > 0 && request.Stream != nil:
		return errValuesForStream
	case f.statistics && f.format != "" && f.format != "text":
		return errors.New("--statistics is a text report; write another format to a file with --report")
	}
	return nil
}

func (f *checkFlags) grade() rules.Fix {
	switch {
	case f.unsafe:
		return rules.Unsafe
	case f.fix || f.diff:
		return rules.Safe
	}
	return rules.NoFix
}

func (a *app) check(f *checkFlags, paths []string) error {
	request, err := a.request(&f.inputFlags, paths)
	if err != nil {
		return err
	}
	if err := f.validate(request); err != nil {
		return err
	}
	failOn, err := parseFailOn(f.failOn)
	if err != nil {
		return err
	}
	out, err := a.newOutput(f, request)
	if err != nil {
		return err
	}
	request.AsWalk, request.Deleted = f.asWalk, f.deleted
	request.Since = os.Getenv("PRE_COMMIT_FROM_REF") // pre-commit run --from-ref sets it
	request.OnlyNew = f.onlyNew
	request.Fix = f.grade()
	request.Diff = f.diff
	request.Values = f.values
	if f.staged || f.sinceGiven {
		repo, err := git.Open(a.dir)
		if err != nil {
			return fmt.Errorf("--staged and --since need a git repository: %w", err)
		}
		defer repo.Close()
		if f.staged {
			request.Changes, err = repo.Staged()
		} else {
			request.Changes, err = repo.Since(f.since)
		}
		if err != nil {
			return err
		}
	}
	result, err := a.scan(request)
	if err != nil {
		return err
	}
	err = out.write(result)
	if f.staged && !f.diff {
		a.adviseStaging(result, f)
	}
	a.conclude(result, failOn)
	return err
}

// adviseStaging says how to get a repair into the index, which this program never writes.
func (a *app) adviseStaging(result *scan.Result, f *checkFlags) {
	if len(result.Repairs) > 0 {
		a.say("The fixes are in the work tree, and nothing was staged. Stage them with:")
		a.say("  " + addCommand(result.Repairs))
		a.say("Use git add -p if a file has other changes that are not for this commit.")
		if f.failOn != "never" {
			a.status = exitFindings
		}
	} else if summary := report.Summarise(result, report.Options{}); summary.Errors+summary.Warnings > 0 {
		a.say("These findings are in the staged content. Once a file is repaired, git add it.")
	}
}

// addCommand stages the repaired files and no others.
func addCommand(repairs []scan.Repair) string {
	command := "git add --"
	var files []string
	for _, repair := range repairs {
		if strings.ContainsAny(repair.File, `*?[\`) || strings.HasPrefix(repair.File, ":") {
			command = "git --literal-pathspecs add --"
		}
		files = append(files, shell.Quote(repair.File))
	}
	return command + " " + strings.Join(files, " ")
}
