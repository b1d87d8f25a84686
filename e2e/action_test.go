//go:build e2e

package e2e

import (
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	actionWarning = "  password: \"c3RvbmV3YXJl\\n\"\n"
	actionError   = "  token: Y2VsYWRvbg===\n"
)

// actionSecret has its first given field on line 9.
func actionSecret(name string, fields ...string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata:\n  name: " + name + "\ntype: Opaque\ndata:\n  a: cG90dGVy\n  b: cG90dGVy\n" + strings.Join(fields, "")
}

// actionPull is a pull request on a local origin whose main has moved since the branch was made.
type actionPull struct {
	origin      shell
	head, merge string
	event       string // the payload's path
}

// newActionPull makes a pull request that adds an error to deploy/db.yaml on line 10, below an old warning.
// Since then main has moved that line down by three, and has added a faulty file of its own.
// It also has a faulty file that nobody touches. onBranch and onMain may change more.
func newActionPull(t *testing.T, onBranch, onMain func(shell)) actionPull {
	origin := newShell(t)
	commit := func() string {
		origin.must("git", "add", "-A")
		origin.must("git", "commit", "-q", "-m", "change")
		return strings.TrimSpace(origin.must("git", "rev-parse", "HEAD"))
	}
	origin.must("git", "init", "-q", "-b", "main")
	origin.write("deploy/db.yaml", actionSecret("db", actionWarning))
	origin.write("deploy/untouched.yaml", actionSecret("untouched", actionWarning, "  c: cG90dGVy\n"))
	fork := commit()

	origin.must("git", "switch", "-q", "-c", "topic")
	origin.write("deploy/db.yaml", actionSecret("db", actionWarning, actionError))
	if onBranch != nil {
		onBranch(origin)
	}
	p := actionPull{origin: origin, head: commit()}

	origin.must("git", "switch", "-q", "main")
	origin.write("deploy/db.yaml", "# one\n# two\n# three\n"+actionSecret("db", actionWarning))
	origin.write("deploy/theirs.yaml", actionSecret("theirs", actionError))
	if onMain != nil {
		onMain(origin)
	}
	commit()
	origin.must("git", "switch", "-q", "--detach")
	origin.must("git", "merge", "-q", "--no-edit", "topic")
	origin.must("git", "update-ref", "refs/pull/1/merge", "HEAD")
	p.merge = strings.TrimSpace(origin.must("git", "rev-parse", "HEAD"))

	payload := newShell(t)
	payload.write("event.json", fmt.Sprintf(`{"number": 1, "pull_request": {"number": 1,
		"head": {"ref": "topic", "sha": %q}, "base": {"ref": "main", "sha": %q}}}`, p.head, fork))
	p.event = filepath.Join(payload.dir, "event.json")
	return p
}

// checkOut fetches one commit with no history, as actions/checkout does.
func (p actionPull) checkOut(commit string) shell {
	clone := newShell(p.origin.t)
	clone.must("git", "init", "-q")
	clone.must("git", "remote", "add", "origin", "file://"+p.origin.dir)
	clone.must("git", "fetch", "-q", "--no-tags", "--depth=1", "origin", commit+":refs/remotes/pull/1/checkout")
	clone.must("git", "switch", "-q", "--detach", commit)
	return clone
}

// step runs the Action's program in a checkout, and returns its annotations' places, its outputs and its summary.
func (p actionPull) step(clone shell, status int, inputs ...string) (places []string, outputs, summary string) {
	clone.t.Helper()
	files := newShell(clone.t)
	log := clone.with("GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH="+p.event, "GITHUB_SHA="+p.merge,
		"GITHUB_OUTPUT="+filepath.Join(files.dir, "output"), "GITHUB_STEP_SUMMARY="+filepath.Join(files.dir, "summary")).
		with(inputs...).expect(status, program, "github-action").stdout
	for _, command := range regexp.MustCompile(`(?m)^::(\w+ [^,:]*(,line=\d+)?)`).FindAllStringSubmatch(log, -1) {
		places = append(places, command[1])
	}
	return places, strings.Join(strings.Fields(files.read("output")), " "), files.read("summary")
}

func TestActionOnAShallowCloneWhoseBaseMoved(t *testing.T) {
	p := newActionPull(t, nil, nil)
	both := []string{"error file=deploy/db.yaml,line=10", "warning file=deploy/db.yaml,line=9"}
	for name, c := range map[string]struct {
		commit, input string
		places        []string
		outputs       string
	}{
		"test merge":        {p.merge, "INPUT_PATHS=", both, "errors=1 warnings=1 fixed=0"},
		"head":              {p.head, "INPUT_PATHS=", both, "errors=1 warnings=1 fixed=0"},
		"working directory": {p.merge, "INPUT_WORKING_DIRECTORY=deploy", both, "errors=1 warnings=1 fixed=0"},
		"only new":          {p.merge, "INPUT_ONLY_NEW=true", both[:1], "errors=1 warnings=0 fixed=0"},
	} {
		places, outputs, _ := p.step(p.checkOut(c.commit), 1, c.input)
		if !slices.Equal(places, c.places) || outputs != c.outputs {
			t.Errorf("%s: got %q and %q, want %q and %q", name, places, outputs, c.places, c.outputs)
		}
	}
}

func TestActionChecksEverythingWhenOriginRefuses(t *testing.T) {
	p := newActionPull(t, nil, nil)
	clone := p.checkOut(p.merge)
	clone.must("git", "remote", "set-url", "origin", filepath.Join(clone.dir, "absent"))
	places, outputs, summary := p.step(clone, 1, "INPUT_ONLY_NEW=true")
	if outputs != "errors=2 warnings=2 fixed=0" || places[0] != "notice title=manifest-guard" || !strings.Contains(summary, "Every file is checked") {
		t.Errorf("got %q and %q, with:\n%s", places, outputs, summary)
	}
}

func TestActionDropsWhatTheBaseHasMended(t *testing.T) {
	p := newActionPull(t,
		func(s shell) { s.write("deploy/untouched.yaml", "# edited\n"+s.read("deploy/untouched.yaml")) },
		func(s shell) { s.must(program, "--fix", "deploy/untouched.yaml") })
	places, _, summary := p.step(p.checkOut(p.merge), 1, "INPUT_ONLY_NEW=true")
	if !slices.Equal(places, []string{"error file=deploy/db.yaml,line=10"}) || !strings.Contains(summary, "Checked 2 files") {
		t.Errorf("got %q, with:\n%s", places, summary)
	}
}

func TestActionFixesOnlyTheChange(t *testing.T) {
	p := newActionPull(t, nil, nil)
	for _, commit := range []string{p.head, p.merge} {
		clone := p.checkOut(commit)
		want := strings.Replace(clone.read("deploy/db.yaml"), "===", "==", 1)
		places, outputs, _ := p.step(clone, 0, "INPUT_FIX=true", "INPUT_ONLY_NEW=true")
		if len(places) > 0 || outputs != "errors=0 warnings=0 fixed=1" {
			t.Errorf("got %q and %q", places, outputs)
		}
		if status, got := clone.must("git", "status", "--porcelain"), clone.read("deploy/db.yaml"); status != " M deploy/db.yaml\n" || got != want {
			t.Errorf("the status is %q, and the file:\n%s", status, got)
		}
	}
}

func TestActionSummaryHasACommandThatRepairs(t *testing.T) {
	names := []string{"-x.yaml", "it's $(touch ran) `touch ran`; & *.yaml", "```.yaml"}
	p := newActionPull(t, func(s shell) {
		for i, name := range names {
			s.write(name, actionSecret(fmt.Sprint("odd-", i), actionWarning))
		}
	}, nil)
	_, _, summary := p.step(p.checkOut(p.merge), 1, "INPUT_ONLY_NEW=true")
	for _, name := range names {
		if !strings.Contains(html.UnescapeString(summary), "<code>"+name+":9</code>") {
			t.Errorf("the summary lacks %q:\n%s", name, summary)
		}
	}
	_, command, _ := strings.Cut(summary, "```sh\n")
	command, _, _ = strings.Cut(command, "\n")
	author := newShell(t)
	author.must("git", "clone", "-q", "--branch", "topic", p.origin.dir, ".")
	if out := author.must("sh", "-c", command); !strings.Contains(out, "4 fixed") {
		t.Errorf("%s prints:\n%s", command, out)
	}
	if made := author.must("git", "ls-files", "--others"); made != "" {
		t.Errorf("%s makes %q", command, made)
	}
}
