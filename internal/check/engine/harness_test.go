package engine

import (
	"fmt"
	"strings"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/flux"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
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
	checker   = alone{&schema.Schema{}}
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

func grades(findings []Diagnostic) string {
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

// alone checks a file as the only one of its repository.
type alone struct{ schema *schema.Schema }

// outcome is what is left of a file after all rounds of fixes.
type outcome struct {
	*Result
	Fixed    int
	Repaired string
	Diff     []Hunk
}

func (a alone) Check(file value.File, options Options) *outcome {
	options.Schema, options.Now, options.Repair = a.schema, time.Now(), NewRepair(file.Text)
	options.StringDefault = func(text.Span, []string) (deploy.Place, bool) { return deploy.Place{}, false }
	for range 32 {
		file.Text = options.Repair.New
		options.Deployed = deployed(file)
		result := Check(file, options)
		if len(result.Edits) > 0 {
			options.Repair.Add(result)
			continue
		}
		if options.Repair.Fixed == 0 {
			return &outcome{Result: result}
		}
		return &outcome{result, options.Repair.Fixed, file.Text, options.Repair.Diff(file, a.schema, options.ShowSecrets)}
	}
	panic("the fixes do not settle")
}

func deployed(file value.File) *deploy.File {
	r := deploy.Open(repo.Texts(map[string]string{file.Name: file.Text}), &deploy.Cache{})
	graph := kustomize.Read(r)
	for _, use := range file.Uses {
		r.Add(deploy.Unit{Steps: []deploy.Step{func(b *deploy.Build) {
			b.Add(deploy.Input{Path: file.Name, Use: &use})
		}}})
	}
	r.Follow(graph.Units(), flux.Deployer(r, graph, func(string) bool { return true }))
	return r.File(file.Name)
}

func externalSecret(yaml string) string {
	return "apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nmetadata: {name: kiln}\nspec:\n  target:\n    template:\n      data:\n        a.yaml: |\n          " + yaml + "\n"
}
