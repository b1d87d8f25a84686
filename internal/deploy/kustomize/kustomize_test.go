package kustomize

import (
	"fmt"
	"slices"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

func build(files testkit.Files) *deploy.Repository {
	r := deploy.Open(repo.Texts(files), &deploy.Cache{})
	r.Add(Read(r).Units()...)
	return r
}

func TestEachKustomizationThatNoOtherListsIsAUnit(t *testing.T) {
	r := build(testkit.Files{
		"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": "", "base/unlisted.yaml": "",
		"dev/Kustomization":      "bases: [../base]",
		"prod/kustomization.yml": "namespace: kiln\nnamePrefix: p-\nresources: [../base, 'https://example.test/a.yaml']",
		"x/kustomization.yaml":   "resources: [../y]", "y/kustomization.yaml": "resources: [../x]",
	})
	var got []string
	for _, b := range r.Builds {
		got = append(got, fmt.Sprint(b.Paths()))
	}
	want := []string{
		"[dev/Kustomization base/kustomization.yaml base/a.yaml]",
		"[prod/kustomization.yml base/kustomization.yaml base/a.yaml]",
		"[x/kustomization.yaml y/kustomization.yaml]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
	inProd := r.Inputs("base/a.yaml")[1]
	if via := inProd.Via(); inProd.Namespace != "kiln" || inProd.Affixes == "" || via[1].Span.Of(r.Text(via[1].Path)) != "../base" {
		t.Errorf("%+v", inProd)
	}
}

func TestAFileIsReadAsItsEntrySays(t *testing.T) {
	r := build(testkit.Files{
		"a/kustomization.yaml": "secretGenerator: [{name: login, files: [pin=../shared/pin], envs: [a.env]}]\npatches: [{path: p.yaml}]\ngenerators: [k.yaml]",
		"a/k.yaml":             "kind: ksops\nfiles: [s.yaml]",
		"shared/pin":           "", "a/a.env": "", "a/p.yaml": "", "a/s.yaml": "",
	})
	for path, want := range map[string]value.Reading{"shared/pin": value.Entry, "a/a.env": value.EnvFile, "a/p.yaml": value.Patch} {
		if uses := r.Describe(path).Uses; len(uses) != 1 || uses[0].As != want {
			t.Errorf("%s: %+v", path, uses)
		}
	}
	if use := r.Describe("shared/pin").Uses[0]; use.Key != "pin" || use.Object.String() != "Secret/login" || r.Inputs("a/s.yaml") == nil {
		t.Errorf("%+v", use)
	}
}

func TestAComponentsReplacementsReachAllOfItsParent(t *testing.T) {
	r := build(testkit.Files{"kustomization.yaml": "resources: [a.yaml]\ncomponents: [c]", "a.yaml": "", "c/kustomization.yaml": "replacements: [{path: r.yaml}]"})
	if !r.Inputs("a.yaml")[0].Opaque {
		t.Error("a.yaml is taken as it is written")
	}
}

func TestASourceThatCannotBeReadIsAGap(t *testing.T) {
	b := build(testkit.Files{"kustomization.yaml": "secretGenerator: [{name: a, files: [gone, ../outside, password=marmalade]}]"}).Builds[0]
	var got []string
	for _, gap := range b.Gaps {
		got = append(got, gap.Path)
	}
	if !slices.Equal(got, []string{"gone", "../outside", "kustomization.yaml"}) || !slices.Contains(b.Read, "gone") {
		t.Errorf("%+v after reading %q", b.Gaps, b.Read)
	}
}
