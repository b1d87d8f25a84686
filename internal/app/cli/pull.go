package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/manifest-guard/manifest-guard/internal/app/pull"
	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

func (a *app) pullCommand() *cobra.Command {
	f, plainHTTP := &inputFlags{}, false
	cmd := &cobra.Command{
		Use:   "pull [flags] [PATH...]",
		Short: "Download the remote charts that releases use, so that their values can be checked",
		Long: `pull runs your helm for each remote chart that a release uses, and saves the archive
in the folder set by charts.archives. It skips charts that are already downloaded.

Exit status: 0 all charts are present, 1 some downloads failed, 2 the run failed.`,
		RunE: func(_ *cobra.Command, paths []string) error { return a.pull(f, paths, plainHTTP) },
	}
	f.registerSettings(cmd)
	cmd.Flags().BoolVar(&plainHTTP, "plain-http", false, "reach OCI registries without TLS")
	return cmd
}

func (a *app) pull(f *inputFlags, paths []string, plainHTTP bool) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	request, err := a.request(f, paths)
	if err != nil {
		return err
	}
	charts, err := scan.RemoteCharts(request)
	if err != nil {
		return err
	}
	jobs, present := pull.Plan(charts)
	failures, err := a.runJobs(jobs, plainHTTP)
	if err != nil {
		return err
	}
	for _, failure := range failures {
		a.say(failure)
		a.status = exitFindings
	}
	_, err = fmt.Fprintf(a.stdout, "Pulled %s; %d already there, %d failed.\n", text.Count(len(jobs)-len(failures), "chart"), present, len(failures))
	return err
}

// runJobs goes on past one that fails.
func (a *app) runJobs(jobs []pull.Job, plainHTTP bool) (failures []string, err error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	helm, err := pull.FindHelm(plainHTTP)
	if err != nil {
		return nil, err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	for i, job := range jobs {
		a.say(fmt.Sprintf("[%d/%d] %s", i+1, len(jobs), job))
		if err := job.Run(ctx, helm); err != nil {
			failures = append(failures, fmt.Sprintf("%s: cannot get %s: %v", job.File, job, err))
		}
		if ctx.Err() != nil {
			return nil, errors.New("interrupted; the next run continues from here")
		}
	}
	return failures, nil
}
