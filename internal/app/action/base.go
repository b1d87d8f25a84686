package action

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo/git"
)

// comparison holds commit ids: the files that differ between base and tip are read from content.
type comparison struct{ base, tip, content string }

// checkout is a repository as a workflow left it, at the commit head.
type checkout struct {
	*git.Repo
	head  string
	event *Event
}

// namesNothing reports whether a commit is absent, or is the zeros that a payload has for "none".
func namesNothing(id string) bool { return id == "" || (len(id) >= 40 && strings.Trim(id, "0") == "") }

// byEvent finds what the event changed, or says why that is not known.
func (c checkout) byEvent() (comparison, error) {
	switch e := c.event; {
	case e.PullRequest.Head.SHA != "":
		return c.pullRequest()
	case e.Name == "push" && namesNothing(e.Before):
		return comparison{}, errors.New("the push created a new branch or tag, which has no earlier commit")
	case e.Name == "push":
		return c.against(e.Before)
	case e.Name == "merge_group":
		return c.against(e.MergeGroup.Base)
	}
	return comparison{}, fmt.Errorf("the event %q has no commit to compare with", c.event.Name)
}

// against compares tree with tree, which needs no common history and so holds for a force push too.
func (c checkout) against(base string) (comparison, error) {
	if base == c.head {
		return comparison{}, errors.New("the base commit is checked out instead of the change")
	}
	return comparison{base, c.head, c.head}, c.fetch(base)
}

func (c checkout) fetch(ids ...string) error {
	if err := c.Fetch(ids...); err != nil {
		return cmp.Or(git.TooOld(), fmt.Errorf("the commit to compare with could not be fetched (%w)", err))
	}
	return nil
}

// pullRequest never uses the payload's base.sha, which can be stale and then brings in other people's files.
func (c checkout) pullRequest() (comparison, error) {
	head, merge := c.event.PullRequest.Head.SHA, c.head
	if c.head == head {
		if !c.IsShallow() {
			if base, err := c.MergeBase("refs/remotes/origin/"+c.event.PullRequest.Base.Ref, head); err == nil && base != head {
				return comparison{base, head, head}, nil
			}
		}
		// The test merge gives the same files with no history at all.
		merge = c.event.Commit
		if err := c.fetch(merge); err != nil {
			return comparison{}, err
		}
	}
	base, ok := c.mergedInto(merge)
	if !ok {
		return comparison{}, errors.New("the run is not for a test merge of the pull request's head, or another commit was checked out")
	}
	return comparison{base, merge, head}, c.fetch(base, head)
}

// mergedInto gives the first parent of a commit, if that commit is the pull request's test merge.
func (c checkout) mergedInto(commit string) (base string, ok bool) {
	parents, err := c.Parents(commit)
	if err != nil || len(parents) != 2 || parents[1] != c.event.PullRequest.Head.SHA {
		return "", false
	}
	return parents[0], true
}

// byName compares with the merge base of a ref, or with the ref itself where a shallow clone has none.
func (c checkout) byName(ref string) (comparison, error) {
	base, err := c.Obtain(ref)
	if err != nil {
		return comparison{}, fmt.Errorf("%q cannot be found (%w): check its spelling, or check out with fetch-depth: 0", ref, err)
	}
	if common, err := c.MergeBase(base, c.head); err == nil {
		base = common
	} else if !c.IsShallow() {
		return comparison{}, err
	}
	found := comparison{base, c.head, c.head}
	if _, ok := c.mergedInto(c.head); ok && c.Fetch(c.event.PullRequest.Head.SHA) == nil {
		found.content = c.event.PullRequest.Head.SHA
	}
	return found, nil
}
