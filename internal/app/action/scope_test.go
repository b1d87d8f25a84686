package action

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// folder is a repository that a test drives.
type folder struct {
	t   *testing.T
	dir string
}

func newRepository(t *testing.T) folder {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := folder{t, dir}
	f.git("init", "-q", "-b", "main")
	return f
}

func (f folder) git(args ...string) string {
	f.t.Helper()
	out, err := exec.Command("git", append([]string{"-C", f.dir, "-c", "user.name=test", "-c", "user.email=test@example.test"}, args...)...).CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (f folder) write(name, content string) {
	f.t.Helper()
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o644); err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) commit() string {
	f.git("add", "-A")
	f.git("commit", "-q", "-m", "change")
	return f.git("rev-parse", "HEAD")
}

// history is an origin in which main moved on after a pull request left it.
type history struct {
	folder
	fork, head, main, merge string
}

const middle = "1\n2\n3\n4\n5\n6\n7\n8\n"

func newHistory(t *testing.T) history {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_SYSTEM", os.DevNull)
	h := history{folder: newRepository(t)}
	h.write("both", middle)
	h.write("moved", strings.Repeat("stays\n", 20))
	h.fork = h.commit()
	h.git("tag", "-a", "-m", "first", "v1")
	h.git("switch", "-q", "-c", "topic")
	h.write("both", middle+"topic\n")
	h.write("moved", strings.Repeat("stays\n", 20)+"topic\n")
	h.head = h.commit()
	h.git("switch", "-q", "main")
	h.write("both", "main\n"+middle)
	h.write("theirs", "main\n")
	h.git("mv", "moved", "renamed")
	h.main = h.commit()
	h.git("switch", "-q", "--detach")
	h.git("merge", "-q", "--no-edit", "topic")
	h.merge = h.git("rev-parse", "HEAD")
	h.git("update-ref", "refs/pull/1/merge", h.merge)
	return h
}

// checkOut does as actions/checkout, with fetch-depth 1 or 0.
func (h history) checkOut(t *testing.T, commit string, full bool) folder {
	clone := newRepository(t)
	clone.git("remote", "add", "origin", h.dir)
	if full {
		clone.git("fetch", "-q", "origin", "+refs/heads/*:refs/remotes/origin/*", commit)
	} else {
		clone.git("fetch", "-q", "--no-tags", "--depth=1", "origin", commit)
	}
	clone.git("switch", "-q", "--detach", commit)
	return clone
}

func (h history) pullRequest() Event {
	event := Event{Name: "pull_request", Commit: h.merge}
	event.PullRequest.Head.SHA, event.PullRequest.Base.Ref = h.head, "main"
	return event
}

func (f folder) scope(in Inputs, event Event) *Scope {
	f.t.Helper()
	in.ChangedOnly = true
	scope, err := FindScope(f.dir, &in, &event)
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(scope.Close)
	return scope
}

func TestScopeOfEachEvent(t *testing.T) {
	h := newHistory(t)
	pullRequest := h.pullRequest()
	queue := Event{Name: "merge_group"}
	zeros := strings.Repeat("0", 40)
	queue.MergeGroup.Base = h.main
	push := func(before string) Event { return Event{Name: "push", Before: before} }
	for name, c := range map[string]struct {
		at            string
		full, offline bool
		event         Event
		in            Inputs
		base, changed string
		notice        string
	}{
		"test merge":                   {at: h.merge, event: pullRequest, base: h.main, changed: "both renamed"},
		"test merge, full clone":       {at: h.merge, full: true, offline: true, event: pullRequest, base: h.main, changed: "both renamed"},
		"test merge, origin refuses":   {at: h.merge, offline: true, event: pullRequest, notice: "could not be fetched"},
		"head":                         {at: h.head, event: pullRequest, base: h.main, changed: "both renamed"},
		"head, full clone":             {at: h.head, full: true, offline: true, event: pullRequest, base: h.fork, changed: "both moved"},
		"neither merge nor head":       {at: h.main, event: pullRequest, notice: "another commit was checked out"},
		"push":                         {at: h.head, event: push(h.fork), base: h.fork, changed: "both moved"},
		"force push, full clone":       {at: h.head, full: true, event: push(h.merge), base: h.merge, changed: "both moved"},
		"push whose before is pruned":  {at: h.head, event: push(strings.Repeat("a", 40)), notice: "could not be fetched"},
		"push whose before is no id":   {at: h.head, event: push("--unshallow"), notice: "is not a commit id"},
		"push with before checked out": {at: h.fork, event: push(h.fork), notice: "the base commit is checked out"},
		"new branch":                   {at: h.head, event: push(zeros), notice: "new branch"},
		"new branch, only-new":         {at: h.head, event: push(zeros), in: Inputs{OnlyNew: true}, notice: "only-new reports all findings"},
		"deleted branch":               {at: h.main, event: Event{Name: "push", Before: h.head, Deleted: true}, notice: "nothing to check"},
		"merge group":                  {at: h.merge, event: queue, base: h.main, changed: "both renamed"},
		"schedule":                     {at: h.main, event: Event{Name: "schedule"}, notice: `"schedule" has no commit`},
		"base is a branch, full clone": {at: h.head, full: true, offline: true, in: Inputs{Base: "main"}, base: h.fork, changed: "both moved"},
		"base is a branch":             {at: h.merge, event: pullRequest, in: Inputs{Base: "origin/main"}, base: h.main, changed: "both renamed"},
		"base is a tag":                {at: h.head, in: Inputs{Base: "v1"}, base: h.fork, changed: "both moved"},
		"base is an id":                {at: h.head, in: Inputs{Base: h.fork}, base: h.fork, changed: "both moved"},
		"base is the pushed branch":    {at: h.main, event: push(h.fork), in: Inputs{Base: "main"}, base: h.fork, changed: "both renamed theirs"},
		"base is zeros":                {at: h.head, event: push(zeros), in: Inputs{Base: zeros}, notice: "new branch"},
		"tracked path":                 {at: h.head, event: push(h.fork), in: Inputs{Paths: []string{".", "both"}}, base: h.fork, changed: "both moved"},
		"rendered path":                {at: h.head, event: push(h.fork), in: Inputs{Paths: []string{"rendered"}}, notice: `tracks nothing in "rendered"`},
	} {
		t.Run(name, func(t *testing.T) {
			clone := h.checkOut(t, c.at, c.full)
			clone.write("rendered", "")
			if c.offline {
				clone.git("remote", "set-url", "origin", filepath.Join(clone.dir, "absent"))
			}
			refs := clone.git("for-each-ref")
			scope := clone.scope(c.in, c.event)
			var changed []string
			if scope.Changes != nil {
				for _, path := range scope.Changes.Changed {
					changed = append(changed, filepath.Base(path))
				}
			}
			if scope.Base != c.base || !slices.Equal(changed, strings.Fields(c.changed)) || scope.Empty != c.event.Deleted {
				t.Errorf("got %q in %+v, want %q since %q", changed, scope, c.changed, c.base)
			}
			if !strings.Contains(scope.Notice, c.notice) || (c.notice == "" && scope.Notice != "") {
				t.Errorf("the notice is %q, want %q", scope.Notice, c.notice)
			}
			if clone.git("for-each-ref") != refs || (c.full && clone.git("rev-parse", "--is-shallow-repository") != "false") {
				t.Error("the fetch moved a ref or cut the history")
			}
		})
	}
}

func TestPullRequestIsReadFromItsHead(t *testing.T) {
	h := newHistory(t)
	for _, base := range []string{"", "main"} {
		clone := h.checkOut(t, h.merge, false)
		after := clone.scope(Inputs{Base: base}, h.pullRequest()).Changes.After
		if got, err := after.Read("both"); got != middle+"topic\n" {
			t.Errorf("a file that both sides edited reads %q (%v)", got, err)
		}
		if got, err := after.Read("renamed"); !strings.HasSuffix(got, "topic\n") {
			t.Errorf("a file that the base renamed reads %q (%v)", got, err)
		}
	}
}

func TestSparseCheckoutStaysShallow(t *testing.T) {
	h := newHistory(t)
	h.git("config", "uploadpack.allowFilter", "true")
	clone := newRepository(t)
	clone.git("remote", "add", "origin", h.dir)
	clone.git("fetch", "-q", "--no-tags", "--depth=1", "--filter=blob:none", "origin", h.merge)
	clone.git("sparse-checkout", "set", "--no-cone", "/theirs")
	clone.git("switch", "-q", "--detach", h.merge)
	after := clone.scope(Inputs{}, h.pullRequest()).Changes.After
	if got, err := after.Read("both"); got != middle+"topic\n" {
		t.Errorf("a file that is not on disk reads %q (%v)", got, err)
	}
	if commits := clone.git("rev-list", "--count", h.main); commits != "1" {
		t.Errorf("the base came with %s commits", commits)
	}
}

func TestBaseInputIsOnlyEverAName(t *testing.T) {
	h := newHistory(t)
	clone := h.checkOut(t, h.head, false)
	for _, base := range []string{"absent", "HEAD~1", "--unshallow", "main:refs/heads/made", "+main", "ma*", "main\ntopic"} {
		_, err := FindScope(clone.dir, &Inputs{ChangedOnly: true, Base: base}, &Event{})
		if err == nil || !strings.HasPrefix(err.Error(), "the input base: ") {
			t.Errorf("%q gives %v", base, err)
		}
	}
	if refs := clone.git("for-each-ref"); refs != "" || clone.git("rev-list", "--count", "HEAD") != "1" {
		t.Errorf("the clone changed; its refs are %q", refs)
	}
}

func TestCheckoutOfAnotherUser(t *testing.T) {
	h := newHistory(t)
	clone := h.checkOut(t, h.merge, true)
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	if scope := clone.scope(Inputs{}, h.pullRequest()); scope.Base != h.main {
		t.Errorf("got %+v", scope)
	}
}
