//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	hookHealthy = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  password: \"c3RvbmV3YXJl\"\n"
	hookFaulty  = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  password: \"c3RvbmV3YXJl\\n\"\n"
	hookEdit    = "# An edit.\n"
)

// hookRepository has one commit, with a healthy deploy/db.yaml and an old fault elsewhere.
func hookRepository(t *testing.T, initFlags ...string) shell {
	s := newShell(t)
	s.must("git", append([]string{"init", "-q", "-b", "main"}, initFlags...)...)
	s.write("deploy/db.yaml", hookHealthy)
	s.write("legacy/db.yaml", hookFaulty)
	s.must("git", "add", ".")
	s.must("git", "commit", "-qm", "first")
	return s
}

// refusesCommit runs a git commit that a finding has to stop, and returns what the hook printed.
func (s shell) refusesCommit(finding string, args ...string) string {
	s.t.Helper()
	before := s.run("git", "rev-parse", "HEAD").stdout
	o := s.expect(1, "git", append([]string{"commit", "-m", "refused"}, args...)...)
	if !strings.Contains(o.stdout+o.stderr, finding) || s.run("git", "rev-parse", "HEAD").stdout != before {
		s.t.Fatalf("the commit was not refused for %q:\n%s%s", finding, o.stdout, o.stderr)
	}
	return o.stdout + o.stderr
}

// commitsAs runs a git commit that has to record the given content for a file.
func (s shell) commitsAs(name, content string, args ...string) {
	s.t.Helper()
	s.must("git", append([]string{"commit", "-qm", "accepted"}, args...)...)
	if got := s.must("git", "show", "HEAD:"+name); got != content {
		s.t.Fatalf("%s is committed as %q, not %q", name, got, content)
	}
}

// guardsIndex has the disk say the opposite of the index, for a refusal and for an acceptance.
func (s shell) guardsIndex(name string) {
	s.t.Helper()
	s.write(name, hookFaulty)
	s.must("git", "add", name)
	s.write(name, hookHealthy+hookEdit)
	s.refusesCommit(name + ":6:")
	s.must("git", "add", name)
	s.write(name, hookFaulty)
	s.commitsAs(name, hookHealthy+hookEdit)
}

// hookSnippet is the first code block under a heading of docs/hooks.md.
func hookSnippet(s shell, heading string) string {
	s.t.Helper()
	_, section, _ := strings.Cut(s.in(projectRoot).read("docs/hooks.md"), "\n## "+heading+"\n")
	blocks := strings.Split(section, "```")
	if len(blocks) < 3 {
		s.t.Fatalf("docs/hooks.md has no code under %q", heading)
	}
	_, code, _ := strings.Cut(blocks[1], "\n")
	return code
}

func TestHookSetUps(t *testing.T) {
	sparse := func(flag string) func(*testing.T) shell {
		return func(t *testing.T) shell {
			s := hookRepository(t)
			s.must("git", "sparse-checkout", "set", flag, "deploy")
			return s
		}
	}
	for name, setUp := range map[string]func(*testing.T) shell{
		"plain":           func(t *testing.T) shell { return hookRepository(t) },
		"SHA-256":         func(t *testing.T) shell { return hookRepository(t, "--object-format=sha256") },
		"sparse checkout": sparse("--no-sparse-index"),
		"sparse index":    sparse("--sparse-index"),
		"split index": func(t *testing.T) shell {
			s := hookRepository(t)
			s.must("git", "config", "core.splitIndex", "true")
			s.must("git", "update-index", "--split-index")
			return s
		},
		"linked worktree": func(t *testing.T) shell {
			s, linked := hookRepository(t), t.TempDir()
			s.must("git", "worktree", "add", "-q", "-b", "topic", linked)
			return s.in(linked)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := setUp(t)
			s.must("manifest-guard", "install-hook")
			const file = "deploy/db.yaml"
			s.guardsIndex(file)

			// commit -a and commit PATH each hand the hook an index of their own.
			s.write(file, hookFaulty)
			s.refusesCommit(file+":6:", "-a")
			s.write(file, hookHealthy)
			s.commitsAs(file, hookHealthy, "-a")

			s.write("deploy/not-yet.yaml", hookFaulty)
			s.must("git", "add", "deploy/not-yet.yaml")
			s.write(file, hookFaulty)
			s.in("deploy").refusesCommit(file+":6:", "db.yaml")
			s.write(file, hookHealthy+hookEdit)
			s.in("deploy").commitsAs(file, hookHealthy+hookEdit, "db.yaml")
		})
	}
}

func TestHookFirstCommit(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		s := newShell(t)
		s.must("git", "init", "-q", "--object-format="+format)
		s.must("manifest-guard", "install-hook")
		s.guardsIndex("db.yaml")
	}
}

func TestHookChecksWhatASparseCheckoutHides(t *testing.T) {
	s := hookRepository(t)
	s.must("git", "checkout", "-qb", "topic")
	s.write("legacy/new.yaml", hookFaulty)
	s.must("git", "add", ".")
	s.must("git", "commit", "-qm", "topic")
	s.must("git", "checkout", "-q", "main")
	s.must("git", "sparse-checkout", "set", "--sparse-index", "deploy")
	s.must("manifest-guard", "install-hook")
	s.must("git", "merge", "-q", "--squash", "topic")
	s.refusesCommit("legacy/new.yaml:6:")
}

// A linked worktree's hooks get GIT_DIR, which makes git take the current folder for the top.
func TestHookFixesFromASubfolderOfAWorktree(t *testing.T) {
	s, linked := hookRepository(t), t.TempDir()
	s.must("git", "worktree", "add", "-q", "-b", "topic", linked)
	s.write(".git/hooks/pre-commit", "#!/bin/sh\ncd deploy && manifest-guard --staged --fix .\n")
	s.must("chmod", "+x", ".git/hooks/pre-commit")
	s = s.in(linked)
	s.write("deploy/db.yaml", hookFaulty+hookEdit)
	s.refusesCommit("git add -- db.yaml\n", "-a")
	s.commitsAs("deploy/db.yaml", hookHealthy+hookEdit, "-a")
}

func TestHookAdviceStagesOnlyTheRepairs(t *testing.T) {
	s := hookRepository(t)
	names := []string{"*.yaml", ":(top)x.yaml", "two\nlines.yaml", "$(touch run).yaml", "\x1b[2J'.yaml", "-d.yml"}
	for _, name := range names {
		s.write(name, hookFaulty)
	}
	s.must("git", "add", ".")
	s.write("unrelated.yaml", hookFaulty)
	o := s.expect(1, "manifest-guard", "--staged", "--fix")
	if strings.Contains(o.stdout+o.stderr, "\x1b") {
		t.Errorf("a name reaches the terminal as it is: %q", o.stdout+o.stderr)
	}
	s.must("bash", "-c", strings.Split(o.stderr, "\n")[1])
	s.must("manifest-guard", "--staged")
	if left := s.must("git", "ls-files", "--others", "--modified"); left != "unrelated.yaml\n" {
		t.Errorf("the command leaves %q unstaged", left)
	}
}

func TestHookOffPath(t *testing.T) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	onlyGit := t.TempDir()
	if err := os.Symlink(git, filepath.Join(onlyGit, "git")); err != nil {
		t.Fatal(err)
	}
	downloads := filepath.Join(t.TempDir(), "it's $HOME")
	s := hookRepository(t).with("PATH=" + onlyGit)
	s.must("mkdir", downloads)
	s.must("cp", program, filepath.Join(downloads, "guard-linux"))
	s.must(filepath.Join(downloads, "guard-linux"), "install-hook")
	s.guardsIndex("deploy/db.yaml")

	// Once the program is gone, commits fail until it is installed again.
	s.must("rm", "-r", downloads)
	s.refusesCommit("guard-linux", "--allow-empty")
	s.must(program, "install-hook")
	s.guardsIndex("deploy/other.yaml")
}

func TestHookWithLefthook(t *testing.T) {
	s := hookRepository(t)
	s.write("lefthook.yml", hookSnippet(s, "lefthook"))
	s.must("lefthook", "install")
	s.write("deploy/db.yaml", hookFaulty)
	s.refusesCommit("deploy/db.yaml:6:", "-a")
	s.write("deploy/db.yaml", hookHealthy+hookEdit)
	s.commitsAs("deploy/db.yaml", hookHealthy+hookEdit, "-a")
	s.guardsIndex("deploy/other.yaml")
}
