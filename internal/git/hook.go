package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// HookLine is the command that a pre-commit hook needs.
const HookLine = "manifest-guard --staged"

const hookScript = "#!/bin/sh\n# Written by manifest-guard install-hook.\nexec " + HookLine + "\n"

// HookState is what InstallHook found.
type HookState uint8

// The states. A hook is Foreign when it is someone else's and does not run this program.
const (
	Installed HookState = iota
	Present
	Foreign
)

// InstallHook writes a pre-commit hook where git looks for one, unless one is there.
// It returns the file that has, or should get, HookLine.
func (r *Repo) InstallHook() (path string, state HookState, err error) {
	dir, err := r.line("rev-parse", "--git-path", "hooks")
	if err != nil {
		return "", state, err
	}
	if dir = filepath.FromSlash(dir); !filepath.IsAbs(dir) {
		dir = filepath.Join(r.dir, dir)
	}
	// husky generates .husky/_, whose hooks run the files of the folder above.
	husky := filepath.Base(dir) == "_" && filepath.Base(filepath.Dir(dir)) == ".husky"
	if husky {
		dir = filepath.Dir(dir)
	}
	path = filepath.Join(dir, "pre-commit")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return path, state, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return path, existingHook(path), nil
	} else if err != nil {
		return path, state, err
	}
	_, err = file.WriteString(hookScript)
	return path, Installed, errors.Join(err, file.Close())
}

func existingHook(path string) HookState {
	content, _ := os.ReadFile(path) // one that cannot be read is not ours
	for line := range strings.Lines(string(content)) {
		if command, _, _ := strings.Cut(line, "#"); strings.Contains(command, "manifest-guard") && strings.Contains(command, "--staged") {
			return Present
		}
	}
	return Foreign
}
