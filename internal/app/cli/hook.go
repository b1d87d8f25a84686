package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/manifest-guard/manifest-guard/internal/repo/git"
	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
)

func (a *app) hookCommand() *cobra.Command {
	var onlyNew bool
	command := &cobra.Command{
		Use:   "install-hook",
		Short: "Add a git pre-commit hook that checks what is staged",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.installHook(onlyNew) },
	}
	command.Flags().BoolVar(&onlyNew, "only-new", false, "let the findings that HEAD already has pass")
	return command
}

func (a *app) installHook(onlyNew bool) error {
	flags := ""
	if onlyNew {
		flags = " --only-new"
	}
	repo, err := git.Open(a.dir)
	if err != nil {
		return fmt.Errorf("install-hook needs a git repository: %w", err)
	}
	defer repo.Close()
	program, err := os.Executable()
	if err != nil {
		return err
	}
	_, lookErr := exec.LookPath("manifest-guard")
	onPath := lookErr == nil
	path, state, err := repo.InstallHook(program, onPath, flags)
	switch {
	case err != nil:
		return fmt.Errorf("cannot write the hook: %w", err)
	case state == git.Foreign:
		line := git.HookLine
		if !onPath {
			line = shell.Quote(filepath.ToSlash(program)) + " --staged"
		}
		a.fail(fmt.Errorf("%s is an existing hook and was not changed; add this line to it, above any exec or exit", path))
		a.say("  " + line + flags + " || exit")
	case state == git.Disabled:
		return fmt.Errorf("git ignores the hook, since it is not executable: run chmod +x %s", shell.Quote(path))
	case state == git.Present:
		a.say(path + " already runs " + git.HookLine)
		if onlyNew {
			a.say("Its flags were left as they are. If it has no --only-new, add that after --staged.")
		}
	default:
		a.say("Installed " + path)
		if !onPath {
			a.say("manifest-guard is not on PATH, so the hook runs " + program + ". If that moves, run install-hook again.")
		}
	}
	return nil
}
