// Package action is the GitHub Action: its inputs, the files that an event changed, and what it hands to the runner.
package action

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Inputs are those of action.yml. Paths, Config and SARIFFile are relative to WorkingDirectory.
type Inputs struct {
	Paths                               []string
	ChangedOnly, OnlyNew, Fix           bool
	Base, FailOn                        string
	Config, SARIFFile, WorkingDirectory string
}

// ReadInputs reads the INPUT_* variables. One that is empty has its default.
func ReadInputs(getenv func(string) string) (*Inputs, error) {
	get := func(name string) string {
		return strings.TrimSpace(getenv("INPUT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))))
	}
	var err error
	flag := func(name, usual string) bool {
		value := strings.ToLower(cmp.Or(get(name), usual))
		if value != "true" && value != "false" {
			err = cmp.Or(err, BadInput(name, fmt.Errorf("%q must be true or false", get(name))))
		}
		return value == "true"
	}
	in := &Inputs{
		ChangedOnly: flag("changed-only", "true"), OnlyNew: flag("only-new", "false"), Fix: flag("fix", "false"),
		Base: get("base"), FailOn: cmp.Or(get("fail-on"), "warning"),
		Config: get("config"), SARIFFile: get("sarif-file"), WorkingDirectory: cmp.Or(get("working-directory"), "."),
	}
	in.Paths = splitPaths(cmp.Or(get("paths"), "."), in.WorkingDirectory)
	return in, err
}

// BadInput names the input that an error is about.
func BadInput(name string, err error) error { return fmt.Errorf("the input %s: %w", name, err) }

// splitPaths takes each line for one path if it is one, and otherwise for several.
func splitPaths(value, dir string) (paths []string) {
	for line := range text.Lines(value) {
		names := []string{strings.TrimSpace(line)}
		if _, err := os.Lstat(repo.Absolute(dir, names[0])); err != nil {
			names = strings.Fields(line)
		}
		for _, name := range names {
			paths = append(paths, asOperand(name))
		}
	}
	return paths
}

// asOperand keeps a file's name from meaning a flag or standard input.
func asOperand(name string) string {
	if strings.HasPrefix(name, "-") {
		return "./" + name
	}
	return name
}
