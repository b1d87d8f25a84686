package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// HookLine is the command that a pre-commit hook needs.
const HookLine = "manifest-guard --staged"

// The lines of the hook. Only the one that finds the program is ever rewritten.
const (
	hookHead    = "#!/bin/sh\n# Written by manifest-guard install-hook.\n"
	hookProgram = "program=$(command -v manifest-guard) || program="
	hookCall    = `"$program" --staged`
)

// HookState is what InstallHook found.
type HookState uint8

// The states. A hook is Foreign when it is someone else's and does not run this program,
// and Disabled when it would run it but is not executable.
const (
	Installed HookState = iota
	Present
	Foreign
	Disabled
)

// InstallHook writes a pre-commit hook where git looks for one, unless one is there.
// It returns the file that has, or should get, HookLine. flags follow that in a new hook, each after a space.
//
// The hook runs program where PATH has no manifest-guard, as in many graphical clients. A hook in the
// work tree is likely to be committed, so it names that path only if it is needed now: if not onPath.
func (r *Repo) InstallHook(program string, onPath bool, flags string) (path string, state HookState, err error) {
	dir, husky, err := r.hookFolder()
	if err != nil {
		return "", state, err
	}
	path = filepath.Join(dir, "pre-commit")
	shared := repo.Within(dir, r.Root) && !repo.Within(dir, filepath.Join(r.Root, ".git"))
	if (shared && onPath) || strings.Contains(program, "\n") {
		program = ""
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777)
	if errors.Is(err, fs.ErrExist) {
		state, err = reviewHook(path, program)
		// husky hands its files to sh, and Windows has no executable bit.
		if info, statErr := os.Stat(path); state != Foreign && statErr == nil && info.Mode()&0o111 == 0 && !husky && runtime.GOOS != "windows" {
			state = Disabled
		}
		return path, state, err
	} else if err != nil {
		return path, state, err
	}
	_, err = file.WriteString(hookHead + programLine(program) + hookCall + flags + " || exit\n")
	return path, Installed, errors.Join(err, file.Close())
}

// hookFolder makes the folder for the hook, and gives its real path.
func (r *Repo) hookFolder() (dir string, husky bool, err error) {
	dir, err = r.line("rev-parse", "--git-path", "hooks")
	if err != nil {
		return "", false, err
	}
	dir = filepath.FromSlash(dir)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.dir, dir)
	}
	// husky generates a folder "_", whose hooks run the files of the folder above.
	if filepath.Base(dir) == "_" {
		_, err := os.Stat(filepath.Join(dir, "husky.sh"))
		husky = err == nil || filepath.Base(filepath.Dir(dir)) == ".husky"
		if husky {
			dir = filepath.Dir(dir)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", false, err
	}
	dir, err = realPath(dir)
	return dir, husky, err
}

func programLine(program string) string {
	if program == "" {
		return hookProgram + "manifest-guard\n"
	}
	return hookProgram + "'" + strings.ReplaceAll(filepath.ToSlash(program), "'", `'\''`) + "'\n"
}

// reviewHook says whether an existing hook runs the check, and points one of ours at a program that has moved.
func reviewHook(path, program string) (HookState, error) {
	content, _ := repo.ReadFile(path) // one that cannot be read is not ours
	rest, ours := strings.CutPrefix(content, hookHead+hookProgram)
	if !runsCheck(content, ours) {
		return Foreign, nil
	}
	_, rest, _ = strings.Cut(rest, "\n")
	updated := hookHead + programLine(program) + rest
	if !ours || program == "" || updated == content {
		return Present, nil
	}
	err := repo.Replace(context.Background(), path, content, updated)
	if errors.Is(err, repo.ErrSpecial) {
		return Present, nil
	}
	return Installed, err
}

func runsCheck(script string, ours bool) bool {
	for line := range strings.Lines(script) {
		command, _, _ := strings.Cut(line, "#")
		if strings.Contains(command, "--staged") && (strings.Contains(command, "manifest-guard") || (ours && strings.Contains(command, "$program"))) {
			return true
		}
	}
	return false
}
