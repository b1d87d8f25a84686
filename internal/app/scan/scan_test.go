package scan

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestTheResultDoesNotDependOnHowAFileIsReached(t *testing.T) {
	top := filepath.Join(repo.RealPath(t.TempDir()), "values") // a name that would say what its files are
	testkit.Write(t, top, testkit.Files{
		".manifest-guard.yaml": "rules: {value-newline: error}\n", "loose.yaml": "tag: 1.10\n", "shared/password": "ochre\n",
		"prod/kustomization.yaml": "secretGenerator: [{name: a, files: [../shared/password]}]\n",
	})
	testkit.Git(t, top, "init", "-q")
	for _, request := range []Request{
		{Dir: top, Paths: []string{"."}},
		{Dir: top, Paths: []string{"shared/password", "loose.yaml"}},
		{Dir: top, Paths: []string{"shared/password"}, AsWalk: true},
		{Dir: filepath.Join(top, "prod"), Paths: []string{"."}},
		{Dir: filepath.Join(top, "shared"), Paths: []string{"."}},
		{Dir: filepath.Dir(top), Paths: []string{"values"}},
	} {
		result, err := Run(t.Context(), &request)
		if err != nil || len(result.Findings) != 1 {
			t.Fatalf("%s in %s: %+v: %v", request.Paths, request.Dir, result, err)
		}
		f := result.Findings[0]
		if got := fmt.Sprint(repo.Relative(top, repo.Absolute(request.Dir, f.File)), " ", f.Severity, " ", f.Excerpt.Before); got != "shared/password error •••••" {
			t.Errorf("%s in %s: %s", request.Paths, request.Dir, got)
		}
	}
}
