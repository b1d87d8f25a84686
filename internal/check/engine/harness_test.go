package engine

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/olddeploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/testkeys"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var (
	root      = testkeys.Authority("root")
	leaf      = root.Leaf("kiln.test")
	ca        = root.Certificate
	otherCA   = testkeys.Authority("other").Certificate
	sshKey    = testkeys.OpenSSH("test")
	encode    = b64.Encode
	checker   = alone{New(&schema.Schema{})}
	password  = "glazeCone6firing"
	password6 = encode(password)
)

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

func object(kind, rest string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: kiln\n" + rest + "\n"
}

func secret(entries string) string     { return object("Secret", "data:\n  "+entries) }
func stringData(entries string) string { return object("Secret", "stringData:\n  "+entries) }
func configMap(entries string) string  { return object("ConfigMap", "data:\n  "+entries) }

func tlsSecret(crt, key string) string {
	return object("Secret", "type: kubernetes.io/tls\ndata:\n  tls.crt: "+crt+"\n  tls.key: "+key)
}

func pod(container string) string {
	return object("Pod", "spec:\n  containers:\n  - name: app\n    "+container)
}

func annotated(entry string) string { return object("Service", "  annotations:\n    "+entry) }

// block writes a value under a header, without the line break after its last line.
func block(header, value string, indent int) string {
	lines := strings.Split(strings.TrimRight(value, "\n"), "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = strings.Repeat(" ", indent) + line
		}
	}
	return header + "\n" + strings.Join(lines, "\n")
}

func grades(findings []Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprint(f.Key.Rule, " ", f.Severity, " ", f.Fix))
	}
	return strings.Join(all, ", ")
}

func repairedText(file value.File, options Options) string {
	if result := checker.Check(file, options); result.Fixed > 0 {
		return result.Repaired
	}
	return file.Text
}

// alone checks a file as the only one of its repository, with the set phase.
type alone struct{ *Engine }

func (a alone) Check(file value.File, options Options) *Result {
	options.Now = time.Now()
	first := a.Engine.Check(file, options)
	if !first.Set.HasQuestions() {
		return first
	}
	root := filepath.FromSlash("/no such repository")
	path := filepath.Join(root, file.Name)
	tree := repo.Overlay{path: file.Text}
	repository := olddeploy.Open(olddeploy.Sources{Root: root, Finder: &kustomize.Finder{Tree: tree}, Substituted: func(string) bool { return false }})
	repository.Know(path, first.Set.Told)
	options.Around = repository.Around(path)
	return a.Engine.Check(file, options)
}

func externalSecret(yaml string) string {
	return "apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nmetadata: {name: kiln}\nspec:\n  target:\n    template:\n      data:\n        a.yaml: |\n          " + yaml + "\n"
}
