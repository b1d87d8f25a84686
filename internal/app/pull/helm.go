package pull

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Helm runs the user's own, which has their logins.
type Helm struct {
	program   string
	plainHTTP bool
	// aliases has the names that helm knows repositories by, and updated the outcome of fetching their indexes.
	aliases map[string]string
	updated map[string]error
}

// FindHelm looks for the program on the PATH.
func FindHelm(plainHTTP bool) (*Helm, error) {
	program, err := exec.LookPath("helm")
	if err != nil {
		return nil, errors.New("pull needs helm on the PATH")
	}
	return &Helm{program: program, plainHTTP: plainHTTP, updated: map[string]error{}}, nil
}

// maxWait is for one run of helm.
const maxWait = 3 * time.Minute

// credentials are the parts of a URL that may be secret.
var credentials = text.Pattern(`(://)[^/\s"]*@|\?[^\s"]*`)

func (h *Helm) run(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, h.program, args...)
	cmd.Stderr, cmd.WaitDelay = &complaint, time.Second
	out, err := cmd.Output()
	switch lines := strings.Split(strings.TrimSpace(complaint.String()), "\n"); {
	case err == nil:
		return out, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, errors.New("helm took over three minutes")
	case lines[0] == "":
		return nil, err
	default:
		return nil, errors.New(credentials().ReplaceAllString(strings.TrimPrefix(lines[len(lines)-1], "Error: "), "$1"))
	}
}

// aliasOf is empty for a repository that has not been added to helm.
func (h *Helm) aliasOf(ctx context.Context, url string) string {
	if h.aliases == nil {
		h.aliases = map[string]string{}
		var known []struct{ Name, URL string }
		out, _ := h.run(ctx, "repo", "list", "--output=json") // it fails if there are none
		_ = json.Unmarshal(out, &known)
		for _, repository := range known {
			h.aliases[strings.TrimSuffix(repository.URL, "/")] = repository.Name
		}
	}
	return h.aliases[strings.TrimSuffix(url, "/")]
}

// reference gives the last arguments of helm pull. A login is used only for a repository that is named by its alias.
func (h *Helm) reference(ctx context.Context, chart deploy.RemoteChart) ([]string, error) {
	if strings.HasPrefix(chart.Repository, "oci://") {
		args := []string{"--", strings.TrimSuffix(chart.Repository, "/") + "/" + chart.Name}
		if h.plainHTTP {
			args = append([]string{"--plain-http"}, args...)
		}
		return args, nil
	}
	alias := h.aliasOf(ctx, chart.Repository)
	if alias == "" {
		return []string{"--repo=" + chart.Repository, "--", chart.Name}, nil
	}
	if _, isDone := h.updated[alias]; !isDone {
		_, h.updated[alias] = h.run(ctx, "repo", "update", "--", alias)
	}
	return []string{"--", alias + "/" + chart.Name}, h.updated[alias]
}

// pull gives the content of a chart's archive.
func (h *Helm) pull(ctx context.Context, chart deploy.RemoteChart) (string, error) {
	reference, err := h.reference(ctx, chart)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "manifest-guard-pull")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }() // the system clears what is left
	if _, err := h.run(ctx, append([]string{"pull", "--destination=" + dir, "--version=" + chart.Version}, reference...)...); err != nil {
		return "", err
	}
	written, _ := os.ReadDir(dir)
	if len(written) != 1 {
		return "", errors.New("helm did not write an archive")
	}
	return repo.ReadFile(filepath.Join(dir, written[0].Name()))
}
