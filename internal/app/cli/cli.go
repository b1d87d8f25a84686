// Package cli owns the flags, the streams, the environment and the exit status.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/version"
)

// The exit statuses.
const (
	exitClean    = 0
	exitFindings = 1
	exitFailure  = 2
)

// app is one run of the program.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	dir            string // the real path of the current folder
	status         int
}

// Main runs the program and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.checkCommand()
	root.Version = version.Number()
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetVersionTemplate("manifest-guard {{.Version}}\n")
	root.Flags().Bool("version", false, "print the version")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(a.explainCommand(), a.inspectCommand(), a.pullCommand(), a.hookCommand(), a.actionCommand(), a.lspCommand())
	root.SetArgs(protectFileNames(root, args))
	root.SetOut(stdout)
	root.SetErr(stderr)

	dir, err := os.Getwd()
	if err == nil {
		a.dir, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		err = root.Execute()
	}
	if err != nil {
		a.fail(err)
	}
	return a.status
}

func (a *app) fail(err error) {
	a.status = exitFailure
	a.say("manifest-guard: " + err.Error())
}

// say writes one line of untrusted text to stderr.
func (a *app) say(line string) {
	_, _ = io.WriteString(a.stderr, text.Inert(text.Printable(line))+"\n") // there is nowhere left to report a failure
}

func inGitHubActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// colorMode is the value of --color.
type colorMode string

func (c *colorMode) String() string { return cmp.Or(string(*c), "auto") }
func (c *colorMode) Type() string   { return "WHEN" }

func (c *colorMode) Set(value string) error {
	if !slices.Contains(strings.Fields("auto always never"), value) {
		return errors.New("use auto, always or never")
	}
	*c = colorMode(value)
	return nil
}

func (c *colorMode) enabled(w io.Writer) bool {
	if c.String() == "auto" {
		return isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return *c == "always"
}
