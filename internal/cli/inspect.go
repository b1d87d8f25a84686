package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/manifest-guard/manifest-guard/internal/report"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/scan"
)

func (a *app) inspectCommand() *cobra.Command {
	var f inputFlags
	var format string
	cmd := &cobra.Command{
		Use:   "inspect [flags] [PATH... | -]",
		Short: "Show each value's layers and what its consumer gets",
		RunE:  func(_ *cobra.Command, paths []string) error { return a.inspect(&f, format, paths) },
	}
	cmd.Flags().StringVar(&format, "format", "text", "the output's `FORMAT`: text or json")
	f.register(cmd)
	return cmd
}

func (a *app) inspect(f *inputFlags, format string, paths []string) error {
	write := map[string]report.Format{"text": report.InspectionText, "json": report.InspectionJSON}[format]
	if write == nil {
		return fmt.Errorf("unknown format %q: use text or json", format)
	}
	request, err := a.request(f, paths)
	if err != nil {
		return err
	}
	request.Options.Inspect = true
	result, err := a.scan(request)
	if err != nil {
		return err
	}
	for _, finding := range result.Findings {
		if finding.Key.Rule == rules.ParseError.Name {
			result.Skipped = append(result.Skipped, scan.Skip{File: finding.File, Reason: fmt.Sprintf("line %d: %s", finding.Start.Line, finding.Headline)})
		}
	}
	a.conclude(result, never)
	return write(a.stdout, result, report.Options{Color: f.color.enabled(a.stdout)})
}
