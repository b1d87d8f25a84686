package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/manifest-guard/manifest-guard/internal/app/report"
	"github.com/manifest-guard/manifest-guard/internal/check/inspect"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

type inspectFlags struct {
	inputFlags
	format, object, key string
	values              []string
}

func (a *app) inspectCommand() *cobra.Command {
	f := &inspectFlags{}
	cmd := &cobra.Command{
		Use:   "inspect [flags] [PATH... | -]",
		Short: "Show the values that each container gets, and the lines that set them",
		Example: `  manifest-guard inspect --object Deployment/shop --key DB_HOST overlays/prod
  manifest-guard inspect --values prod.yaml chart
  kubectl get secret web-tls -o yaml | manifest-guard inspect -
  kubectl get secret web-tls -o jsonpath='{.data.tls\.crt}' | manifest-guard inspect -
  manifest-guard inspect --object Secret/db --key password deploy/`,
		RunE: func(_ *cobra.Command, paths []string) error { return a.inspect(f, paths) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.format, "format", "text", "the output's `FORMAT`: text or json")
	flags.StringVar(&f.object, "object", "", "only the objects with this `NAME` or KIND/NAME, where * matches any text")
	flags.StringVar(&f.key, "key", "", "only the variables, files and entries with this `KEY`, where * matches any text")
	registerValues(cmd, &f.values)
	f.register(cmd)
	return cmd
}

func (a *app) inspect(f *inspectFlags, paths []string) error {
	write := map[string]report.Format{"text": report.InspectionText, "json": report.InspectionJSON}[f.format]
	if write == nil {
		return fmt.Errorf("unknown format %q: use text or json", f.format)
	}
	request, err := a.request(&f.inputFlags, paths)
	if err != nil {
		return err
	}
	if len(f.values) > 0 && request.Stream != nil {
		return errValuesForStream
	}
	request.Options.Inspect, request.Values = true, f.values
	request.Query = inspect.Query{Object: wildcard(f.object), Key: wildcard(f.key)}
	result, err := a.scan(request)
	if err != nil {
		return err
	}
	for _, finding := range result.Findings {
		if finding.Key.Rule == rules.ParseError.Name {
			result.Skipped = append(result.Skipped, deploy.Gap{Path: finding.File, Reason: fmt.Sprintf("line %d: %s", finding.Start.Line, finding.Headline), Always: true})
		}
	}
	isNarrow := request.Query.IsNarrow()
	if isNarrow && len(result.Inspected.Rows)+len(result.Inspected.Containers) == 0 {
		a.say("Nothing matches. Try a pattern such as --key '*HOST*', or leave out --object and --key to see all values and what was skipped.")
	}
	a.conclude(result, never)
	if isNarrow {
		// It would bury the answer, and no chart has been checked. Each container has the gaps that bear on it.
		result.Skipped = slices.DeleteFunc(result.Skipped, func(gap deploy.Gap) bool { return !gap.Always })
	}
	return write(a.stdout, result, report.Options{Color: f.color.enabled(a.stdout)})
}

// wildcard matches in any letter case, as kubectl does for a kind. It is nil for an empty pattern.
func wildcard(pattern string) *regexp.Regexp {
	if pattern == "" {
		return nil
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?"))
	return regexp.MustCompile("(?is)^" + strings.ReplaceAll(quoted, `\*`, ".*") + "$")
}
