package cli

import (
	"fmt"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/manifest-guard/manifest-guard/internal/git"
)

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install-hook",
		Short: "Add a git pre-commit hook that checks what is staged",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.installHook() },
	}
}

func (a *app) installHook() error {
	repo, err := git.Open(a.dir)
	if err != nil {
		return fmt.Errorf("install-hook needs a git repository: %w", err)
	}
	defer repo.Close()
	path, state, err := repo.InstallHook()
	switch {
	case err != nil:
		return err
	case state == git.Foreign:
		return fmt.Errorf("%s is another hook and was left alone; add this line to it: %s || exit", path, git.HookLine)
	case state == git.Present:
		a.say(path + " already runs " + git.HookLine)
	default:
		a.say("Installed " + path)
	}
	if _, err := exec.LookPath("manifest-guard"); err != nil {
		a.say("manifest-guard is not on PATH, where the hook looks for it.")
	}
	return nil
}
