package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/report"
	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// output is where the reports of a check go.
type output struct {
	*app
	flags  *checkFlags
	format report.Format
	stream io.Writer
	files  []reportFile
}

// newOutput refuses what is wrong with the report flags before any file is touched.
func (a *app) newOutput(f *checkFlags, request *scan.Request) (*output, error) {
	out := &output{app: a, flags: f, stream: a.stdout}
	if f.diff || (f.fix && request.Stream != nil) {
		out.stream = a.stderr // stdout has the patch or the repaired stream
	}
	usual := "text"
	if inGitHubActions() {
		usual = "github"
	}
	var err error
	out.format, err = report.Find(cmp.Or(f.format, usual))
	if err != nil {
		return nil, err
	}
	if f.statistics {
		out.format = report.Statistics
	}
	for _, value := range f.reports {
		name, path, _ := strings.Cut(value, "=")
		if path == "" || path == "-" {
			return nil, fmt.Errorf("--report %q is not FORMAT=PATH; --format chooses what stdout gets", value)
		}
		if slices.ContainsFunc(request.Paths, func(input string) bool { return filepath.Clean(input) == filepath.Clean(path) }) {
			return nil, fmt.Errorf("--report would overwrite %s, which is being checked", path)
		}
		file, err := newReportFile(name, path)
		if err != nil {
			return nil, err
		}
		out.files = append(out.files, file)
	}
	return out, nil
}

func (o *output) write(result *scan.Result) error {
	options := report.Options{Verbose: o.flags.verbose, DryRun: o.flags.diff, Fixing: o.flags.fix && !o.flags.diff}
	var errs []error
	for _, file := range o.files {
		errs = append(errs, file.write(result, options))
	}
	masked := false
	if o.flags.diff {
		var err error
		masked, err = report.Diff(o.stdout, result, o.flags.color.enabled(o.stdout), inGitHubActions())
		errs = append(errs, err)
	}
	options.Color = o.flags.color.enabled(o.stream)
	errs = append(errs, o.format(o.stream, result, options))
	if masked {
		errs = append(errs, o.explainMasks())
	}
	return cmp.Or(errs...)
}

func (o *output) explainMasks() error {
	const advice = "Values that may be secret are masked, so the diff will not apply as a patch. Use --show-secrets for a diff that applies."
	if slices.Contains([]string{"", "text", "github"}, o.flags.format) {
		o.say(advice)
		return nil
	}
	// stderr has a report that programs read.
	_, err := io.WriteString(o.stdout, "# "+advice+"\n")
	return err
}

// reportFile is a report to write to a file.
type reportFile struct {
	format report.Format
	path   string
}

func newReportFile(format, path string) (reportFile, error) {
	found, err := report.Find(format)
	if err != nil {
		return reportFile{}, err
	}
	file := reportFile{found, path}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return file, file.failure(errors.New("it is a folder"))
	}
	_, err = os.Stat(filepath.Dir(path))
	return file, file.failure(err)
}

func (f reportFile) write(result *scan.Result, options report.Options) error {
	var content bytes.Buffer
	if err := f.format(&content, result, options); err != nil {
		return err
	}
	return f.failure(os.WriteFile(f.path, content.Bytes(), 0o666))
}

func (f reportFile) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write the report %s: %w", f.path, repo.Cause(err))
}
