package deploy

import (
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

func TestIsOwnURL(t *testing.T) {
	const origin = "git@git.test:pottery/deploy.git"
	for _, c := range []struct {
		remote, url string
		is, known   bool
	}{
		{origin, "https://git.test/Pottery/deploy", true, true},
		{origin, "ssh://git@git.test:2222/pottery/deploy.git/", true, true},
		{origin, "http://user@git.internal.svc:3000/pottery/deploy.git", true, true},
		{origin, "git@git.test/pottery/deploy", true, true},
		{"work:pottery/deploy", origin, true, true},
		{"git@ssh.git.test:v3/pottery/shop/deploy", "https://git.test/pottery/shop/_git/deploy", true, true},
		{"ssh://git@git.test:7999/pottery/deploy.git", "https://git.test/scm/pottery/deploy.git", true, true},
		{origin, "https://git.test/others/charts.git", false, true},
		{origin, "", false, true},
		{origin, "https://git.test/fork/deploy.git", false, false},
		{"/srv/pottery/deploy.git", origin, false, false},
		{`C:\pottery\deploy`, origin, false, false},
		{"file:///pottery/deploy", origin, false, false},
	} {
		r := Open(repo.Texts(nil), &Cache{})
		r.Remotes = func() []string { return []string{c.remote} }
		if is, known := r.IsOwnURL(c.url); is != c.is || known != c.known {
			t.Errorf("%q with the remote %q: got %v, %v", c.url, c.remote, is, known)
		}
	}
}
