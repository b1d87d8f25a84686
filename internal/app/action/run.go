package action

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/report"
	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Run is a finished scan, to be handed to the runner.
type Run struct {
	Inputs *Inputs
	Scope  *Scope
	Result *scan.Result

	// blobs is the address that a path from the repository's root is added to, if there is one.
	blobs string
}

// Publish writes the outputs, the job summary, and the log with its annotations. One that fails stops no other.
func (r *Run) Publish(log io.Writer, getenv func(string) string) error {
	r.blobs = r.blobAddress(getenv)
	counts := report.Summarise(r.Result, report.Options{})
	outputsErr := appendTo(getenv("GITHUB_OUTPUT"), func(int) string {
		return fmt.Sprintf("errors=%d\nwarnings=%d\nfixed=%d\n", counts.Errors, counts.Warnings, counts.Fixed)
	})
	summaryErr := appendTo(getenv("GITHUB_STEP_SUMMARY"), func(used int) string { return r.summary(maxSummary - used) })
	remarks := ""
	if r.Scope.Notice != "" {
		remarks = remark("notice", r.Scope.Notice)
	}
	for _, err := range r.Result.Errors {
		remarks += Failure(err)
	}
	_, logErr := io.WriteString(log, remarks)
	return cmp.Or(outputsErr, summaryErr, logErr, report.GitHub(log, r.Result, report.Options{}))
}

// blobAddress leads to the files as they were checked: a pull request's head, or else the checkout.
func (r *Run) blobAddress(getenv func(string) string) string {
	commit := r.Scope.Commit
	if commit == "" && r.Scope.repo != nil {
		commit, _ = r.Scope.repo.Commit("HEAD")
	}
	steps := []string{getenv("GITHUB_SERVER_URL"), getenv("GITHUB_REPOSITORY"), "blob", cmp.Or(commit, getenv("GITHUB_SHA"))}
	if slices.Contains(steps, "") {
		return ""
	}
	return strings.Join(steps, "/") + "/"
}

// Failure is the annotation for a reason that a run could not be done.
func Failure(err error) string { return remark("error", err.Error()) }

func remark(level, message string) string {
	return report.Command(level, text.Printable(message), report.Property{Name: "title", Value: "manifest-guard"})
}

// appendTo adds to one of the runner's files, if it named one. content is told how many bytes the file has.
func appendTo(path string, content func(used int) string) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		_, err = file.WriteString(content(int(info.Size())))
	}
	return errors.Join(err, file.Close())
}
