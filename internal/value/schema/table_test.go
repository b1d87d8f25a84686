package schema

import (
	"slices"
	"strings"
	"testing"
)

// follow goes down some keys. A * stands for an item.
func follow(s Shape, keys string) Shape {
	for key := range strings.FieldsSeq(keys) {
		if key == "*" {
			s = s.Item()
		} else {
			s = s.Key(key)
		}
	}
	return s
}

func TestMergeKeysAreKustomizes(t *testing.T) {
	for path, want := range map[string]string{
		"spec template spec containers":          "name",
		"spec template spec containers * ports":  "containerPort protocol",
		"spec template spec volumes":             "name",
		"metadata finalizers":                    "",
		"spec template spec tolerations":         "replaced",
		"spec template spec resourceClaims":      "replaced", // newer than the release that kustomize embeds
		"spec template spec containers * absent": "replaced",
	} {
		keys, merges := follow(Builtin("apps/v1", "Deployment"), path).MergeKeys()
		if !merges {
			keys = []string{"replaced"}
		}
		if got := strings.Join(keys, " "); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestOnlyKubernetesKindsAreBuiltIn(t *testing.T) {
	for _, other := range [][2]string{{"helm.toolkit.fluxcd.io/v2", "HelmRelease"}, {"apps/v2", "Deployment"}, {"apps/v", "Deployment"}, {"", ""}, {"v1 apiVersion=string", "Pod"}} {
		if Builtin(other[0], other[1]).Known() {
			t.Errorf("%q is built in", other)
		}
	}
}

func TestEachRowIsFound(t *testing.T) {
	for _, table := range []*table{kubernetes, popularCRDs} {
		for line := range strings.Lines(table.text) {
			name, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
			if got, found := table.find(name); !found || got != want {
				t.Fatalf("%s is not found", name)
			}
		}
	}
}

func TestCustomResourcesHaveKubernetesMetadata(t *testing.T) {
	metadata := popularCRDs.object("helm.toolkit.fluxcd.io/v2", "HelmRelease").Key("metadata")
	if !slices.Contains(metadata.Fields(), "labels") || !metadata.Drops("label") {
		t.Errorf("metadata has %q", metadata.Fields())
	}
}

func TestARenamedTypeHasItsLaterFields(t *testing.T) {
	webhook := follow(Builtin("admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration"), "webhooks *")
	hook := follow(Builtin("v1", "Pod"), "spec containers * lifecycle preStop")
	if !webhook.Has("objectSelector") || !hook.Has("sleep") {
		t.Errorf("a webhook has %q, and a hook %q", webhook.Fields(), hook.Fields())
	}
}
