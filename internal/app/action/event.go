package action

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

// Event is what started the workflow, with the parts of its payload that say what changed.
type Event struct {
	Name string `json:"-"`
	// Commit is the one that the run is for. For a pull request it is the test merge, whatever was checked out.
	Commit string `json:"-"`

	Before     string `json:"before"`
	Deleted    bool   `json:"deleted"`
	MergeGroup struct {
		Base string `json:"base_sha"`
	} `json:"merge_group"`
	PullRequest struct {
		Head struct{ SHA string }
		Base struct{ Ref string }
	} `json:"pull_request"`
}

var errTargetEvent = errors.New("pull_request_target is not supported: it checks out the default branch, so the pull request's files " +
	"would not be checked, and checking them out would expose a token with write access to a fork's content. " +
	"Use pull_request, where annotations and the summary work for forks too")

// ReadEvent reads the event from the runner's variables. Outside a runner it has no name.
func ReadEvent(getenv func(string) string) (*Event, error) {
	event := &Event{Name: getenv("GITHUB_EVENT_NAME"), Commit: getenv("GITHUB_SHA")}
	if event.Name == "pull_request_target" {
		return nil, errTargetEvent
	}
	path := getenv("GITHUB_EVENT_PATH")
	if path == "" {
		return event, nil
	}
	payload, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(payload, event)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the event in GITHUB_EVENT_PATH: %w", err)
	}
	return event, nil
}
