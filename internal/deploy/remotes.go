package deploy

import (
	"path"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Remotes lists the URLs of a repository's remotes. It is called only once a manifest names a repository, and may be nil.
type Remotes func() []string

// IsOwnURL reports whether a git URL names this repository. That is not known where there is no remote,
// or where only the last part of the name agrees, as for a fork.
func (r *Repository) IsOwnURL(url string) (is, known bool) {
	if r.Remotes == nil {
		return false, false
	}
	wanted, hasNamesake := RepositoryName(url), false
	for _, remote := range r.Remotes() {
		name := RepositoryName(remote)
		if name == "" {
			continue
		}
		if name == wanted {
			return true, true
		}
		known, hasNamesake = true, hasNamesake || path.Base(name) == path.Base(wanted)
	}
	return false, known && !hasNamesake
}

var (
	afterHost = text.Pattern(`^(?:[a-z][a-z0-9+]*://[^/]+/|[^/:]{2,}:(?:/?[^/]))`)
	// protocolSteps are those that Azure DevOps and Bitbucket Server have in the URLs of one protocol only.
	protocolSteps = strings.NewReplacer("/_git/", "/", "/v3/", "/", "/scm/", "/")
)

// RepositoryName is what all URLs of a repository share, such as OWNER/NAME. It is empty for a folder on this machine.
// The host is left out, since ssh has aliases for it, and a cluster often reaches it by another name.
func RepositoryName(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	// Argo CD takes USER@HOST/PATH for ssh too.
	if strings.Contains(url, "@") && !strings.Contains(url, ":") && !strings.HasPrefix(url, "/") {
		url = "ssh://" + url
	}
	if !afterHost().MatchString(url) {
		return ""
	}
	_, name, _ := strings.Cut(url, ":")
	if host, isURL := strings.CutPrefix(name, "//"); isURL {
		_, name, _ = strings.Cut(host, "/")
	}
	return strings.TrimSuffix(strings.Trim(protocolSteps.Replace("/"+name), "/"), ".git")
}
