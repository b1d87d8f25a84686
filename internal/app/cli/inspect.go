package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/manifest-guard/manifest-guard/internal/app/report"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

type inspectFlags struct {
	inputFlags
	format, object, key string
}

func (a *app) inspectCommand() *cobra.Command {
	f := &inspectFlags{}
	cmd := &cobra.Command{
		Use:   "inspect [flags] [PATH... | -]",
		Short: "Show each value's layers and what its consumer gets",
		Example: `  kubectl get secret web-tls -o yaml | manifest-guard inspect -
  kubectl get secret web-tls -o jsonpath='{.data.tls\.crt}' | manifest-guard inspect -
  manifest-guard inspect --object Secret/db --key password deploy/`,
		RunE: func(_ *cobra.Command, paths []string) error { return a.inspect(f, paths) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.format, "format", "text", "the output's `FORMAT`: text or json")
	flags.StringVar(&f.object, "object", "", "only the objects with this `NAME` or KIND/NAME, in which * stands for any text")
	flags.StringVar(&f.key, "key", "", "only the values under this `KEY`, in which * stands for any text")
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
	request.Options.Inspect = true
	result, err := a.scan(request)
	if err != nil {
		return err
	}
	for _, finding := range result.Findings {
		if finding.Key.Rule == rules.ParseError.Name {
			result.Skipped = append(result.Skipped, deploy.Gap{Path: finding.File, Reason: fmt.Sprintf("line %d: %s", finding.Start.Line, finding.Headline)})
		}
	}
	all := len(result.Values)
	result.Values = slices.DeleteFunc(result.Values, f.leavesOut())
	if all > 0 && len(result.Values) == 0 {
		a.say("None of the " + text.Count(all, "value") + " matches; leave out --object and --key to see them.")
	}
	a.conclude(result, never)
	return write(a.stdout, result, report.Options{Color: f.color.enabled(a.stdout)})
}

func (f *inspectFlags) leavesOut() func(engine.Inspection) bool {
	object, key := wildcard(f.object), wildcard(f.key)
	return func(v engine.Inspection) bool {
		_, name, _ := strings.Cut(v.Object, "/")
		return (!object.MatchString(v.Object) && !object.MatchString(name)) || !v.IsUnder(key)
	}
}

// wildcard matches in any letter case, as kubectl does for a kind. An empty one matches all.
func wildcard(pattern string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(cmp.Or(pattern, "*"), "?"))
	return regexp.MustCompile("(?is)^" + strings.ReplaceAll(quoted, `\*`, ".*") + "$")
}
