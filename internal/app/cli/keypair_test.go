package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkeys"
)

// This is no script, because an archive would have to hold a private key.
func TestGeneratedKeyPair(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"} {
		t.Setenv(name, os.DevNull)
	}
	// Under a hook, these would lead git to the project's own repository.
	for _, name := range []string{"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"} {
		t.Setenv(name, "")
		if err := os.Unsetenv(name); err != nil {
			t.Fatal(err)
		}
	}
	git := func(args ...string) {
		t.Helper()
		args = append([]string{"-c", "user.name=test", "-c", "user.email=test@example.test"}, args...)
		if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	stage := func(name, content string) {
		t.Helper()
		if err := os.WriteFile(filepath.FromSlash(name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		git("add", name)
	}
	authority := testkeys.Authority("ca")
	server, other := authority.Leaf("server"), authority.Leaf("other")
	expect := func(want int, args ...string) {
		t.Helper()
		var out strings.Builder
		got := Main(append([]string{"--format", "text"}, args...), nil, &out, &out)
		reported := strings.Count(out.String(), "private.txt:1:1: error[tls-key-pair]")
		if got != want || reported != want || strings.Contains(out.String(), strings.Split(server.Key, "\n")[1]) {
			t.Errorf("%q exits %d, want %d, one finding at most and no key:\n%s", args, got, want, &out)
		}
	}

	git("init", "-q")
	stage("kustomization.yaml", "secretGenerator:\n- name: tls\n  type: kubernetes.io/tls\n  files: [tls.crt=chain.txt, tls.key=private.txt]\n")
	stage("private.txt", server.Key)
	stage("chain.txt", server.Certificate+authority.Certificate)
	expect(0, "--staged")
	git("commit", "-qm", "first")

	// Only the certificate changes, and the finding is in the key's file.
	stage("chain.txt", other.Certificate)
	expect(1)
	expect(1, "--staged")
	expect(1, "--staged", "--only-new")
	expect(1, "--since", "HEAD")
	expect(1, "--as-walk", "chain.txt")

	if err := os.WriteFile("chain.txt", []byte(server.Certificate), 0o644); err != nil {
		t.Fatal(err)
	}
	expect(0)
	expect(1, "--staged")

	// A damaged certificate is no match for any key until the same run has repaired it.
	stage("chain.txt", strings.ReplaceAll(other.Certificate, "\n", " "))
	expect(1, "--fix")
	expect(1)
}
