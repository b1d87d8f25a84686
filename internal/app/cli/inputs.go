package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check"
	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// inputFlags are the flags of every command that reads manifests.
type inputFlags struct {
	config      string
	exclude     []string
	stdinName   string
	showSecrets bool
	color       colorMode
}

func (f *inputFlags) registerSettings(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.config, "config", "", "read the settings from `FILE`, not from "+config.FileName)
	flags.StringArrayVar(&f.exclude, "exclude", nil, "skip files that match `GLOB`; repeatable")
}

func (f *inputFlags) register(cmd *cobra.Command) {
	f.registerSettings(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.stdinName, "stdin-filename", "", "the `NAME` of standard input, for reports and settings")
	flags.BoolVar(&f.showSecrets, "show-secrets", false, "do not mask secrets")
	flags.Var(&f.color, "color", "auto, always or never")
}

func registerValues(cmd *cobra.Command, values *[]string) {
	cmd.Flags().StringArrayVar(values, "values", nil, "render the charts with this values `FILE`; repeatable, later files override earlier ones")
}

var errValuesForStream = errors.New("--values is for a chart's folder, not for standard input")

// request describes a scan of the paths, with "-" for standard input.
func (a *app) request(f *inputFlags, paths []string) (*scan.Request, error) {
	request := &scan.Request{Dir: a.dir, Paths: paths, StreamName: f.stdinName, Filtered: a.stdout}
	request.Options.ShowSecrets = f.showSecrets
	switch stdin := slices.Contains(paths, "-"); {
	case stdin && len(paths) > 1:
		return nil, errors.New("- reads standard input, and cannot be combined with other paths")
	case stdin:
		request.Stream = a.stdin
	case f.stdinName != "":
		return nil, errors.New("--stdin-filename needs - as the path")
	case slices.Contains(paths, ""):
		return nil, errors.New("a path is empty")
	}
	return request, a.addSettings(request, f)
}

// addSettings reads those that the flags or the current folder give, so that an error in them stops the run before it starts.
func (a *app) addSettings(request *scan.Request, f *inputFlags) (err error) {
	given := &request.Settings
	given.Flags, err = config.Excluding(a.dir, f.exclude)
	given.Replaces = f.config != ""
	request.SettingsFile = scan.FindSettings(a.dir, repo.RepositoryRoot(a.dir))
	if given.Replaces {
		request.SettingsFile = repo.Absolute(a.dir, f.config)
	}
	if err != nil || request.SettingsFile == "" {
		return err
	}
	given.Outer, err = scan.ReadSettings(request.SettingsFile)
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(f.config, repo.Relative(a.dir, request.SettingsFile)), err)
	}
	return nil
}

// scan runs a request, showing progress on a terminal.
func (a *app) scan(request *scan.Request) (*scan.Result, error) {
	ctx := context.Background()
	if request.Fix != rules.NoFix && request.Stream == nil {
		// A write in progress gets to clean up. Any other run may simply die.
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
	}
	if isTerminal(a.stderr) && os.Getenv("TERM") != "dumb" && request.Stream == nil {
		request.Progress = &check.Progress{}
		defer showProgress(a.stderr, request.Progress)()
	}
	if len(request.Paths) == 0 && request.Changes == nil && !request.Deleted {
		request.Paths = []string{"."}
	}
	return scan.Run(ctx, request)
}

// conclude sets the exit status from a result.
func (a *app) conclude(result *scan.Result, failOn rules.Severity) {
	for i := range result.Findings {
		if result.Findings[i].Severity >= failOn {
			a.status = max(a.status, exitFindings)
		}
	}
	for _, err := range result.Errors {
		a.fail(err)
	}
}

// never is above every severity.
const never = rules.Error + 1

func parseFailOn(name string) (rules.Severity, error) {
	severity, known := map[string]rules.Severity{"warning": rules.Warning, "error": rules.Error, "never": never}[name]
	if !known {
		return 0, fmt.Errorf("unknown fail-on value %q: use warning, error or never", name)
	}
	return severity, nil
}
