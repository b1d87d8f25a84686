package testkit

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Files are the texts of a repository, by their paths.
type Files = map[string]string

// Write saves files under a folder.
func Write(t testing.TB, dir string, files Files) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// Git runs git with none of the user's settings.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.test"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_SYSTEM="+os.DevNull)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Object is a manifest of the core group.
func Object(kind, name, rest string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: " + name + "\n" + rest + "\n"
}

// Reader is a pod that reads a key of the ConfigMap settings.
func Reader(name, key string) string {
	return Object("Pod", name, "spec:\n  containers:\n  - env:\n    - name: A\n      valueFrom:\n        configMapKeyRef: {name: settings, key: "+key+"}\n    name: app\n    image: kiln")
}

// Sync is a Kustomization of Flux.
func Sync(name, spec string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata:\n  name: " + name +
		"\nspec:\n  sourceRef: {kind: GitRepository, name: flux-system}\n  " + spec + "\n  interval: 5m\n  prune: true\n"
}

// ChartMetadata is the least that a Chart.yaml has.
const ChartMetadata = "apiVersion: v2\nname: kiln\nversion: 0.1.0\n"
