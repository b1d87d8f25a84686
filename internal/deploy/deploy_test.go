package deploy

import (
	"slices"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

var settings = Reference{Name: Name{ID: ID{"ConfigMap", "settings"}}}

func built(s repo.Snapshot, inputs ...Input) *Build {
	r := Open(s, &Cache{})
	r.Add(Unit{Steps: []Step{func(b *Build) {
		for _, in := range inputs {
			b.Add(in)
		}
	}}})
	return r.Builds[0]
}

func TestAReferenceResolvesToTheKeysOfItsBuild(t *testing.T) {
	files := repo.Overlay(repo.Texts(testkit.Files{
		"map.yaml":      testkit.Object("ConfigMap", "settings", "data: {heat: a}"),
		"patch.yaml":    testkit.Object("ConfigMap", "settings", "data: {soak: a}"),
		"injected.yaml": testkit.Object("ConfigMap", "settings", "  labels: {inject-bundle: 'true'}\ndata: {heat: a}"),
	}), repo.Unreadable([]string{"unmerged.yaml"}, repo.ErrUnknown), []string{"unmerged.yaml"})
	reader, made := Input{Path: "pod.yaml", Placement: Placement{Namespace: "kiln"}}, Input{Path: "map.yaml"}
	patch := Input{Path: "patch.yaml", Use: &value.Use{As: value.Patch, Object: value.Target(nil)}}
	for _, c := range []struct {
		name     string
		others   []Input
		keys     []string
		complete bool
	}{
		{"an object", []Input{made}, []string{"heat"}, true},
		{"with a patch", []Input{made, patch}, []string{"heat", "soak"}, true},
		{"a patch alone", []Input{patch}, []string{"soak"}, false},
		{"another namespace", []Input{{Path: "map.yaml", Placement: Placement{Namespace: "other"}}}, nil, false},
		{"under a replacement", []Input{{Path: "map.yaml", Placement: Placement{Opaque: true}}}, []string{"heat"}, false},
		{"filled by a controller", []Input{{Path: "injected.yaml"}}, []string{"heat"}, false},
		{"beside a file that is not at hand", []Input{made, {Path: "unmerged.yaml"}}, []string{"heat"}, false},
	} {
		got := built(files, append([]Input{reader}, c.others...)...).Inputs[0].Resolve(settings)
		if !slices.Equal(got.Keys, c.keys) || got.Complete != c.complete {
			t.Errorf("%s: %+v", c.name, got)
		}
	}
}

func TestAFileThatNothingDeploysIsAUnitOfItsOwn(t *testing.T) {
	f := Open(repo.Texts(testkit.Files{"a.yaml": testkit.Object("ConfigMap", "settings", "immutable: true\ndata: {heat: a}")}), &Cache{}).File("a.yaml")
	inputs := f.InputsOf(settings.Name)
	if f.IsDeployed() || len(inputs) != 1 || !inputs[0].Resolve(settings).Complete || !f.IsImmutable(settings.ID) {
		t.Errorf("%+v", f)
	}
}

func TestSearchBesideAnotherStateReadsOnlyTheDifferences(t *testing.T) {
	first := Open(repo.Texts(testkit.Files{"a.yaml": "postBuild", "b.yaml": "postBuild", "c.yaml": `"\x70ostBuild"`, "d.txt": "postBuild"}), &Cache{})
	second := first.OpenBeside(repo.Texts(testkit.Files{"b.yaml": "", "e.yaml": "postBuild"}), repo.Paths{"b.yaml": true, "e.yaml": true})
	if found := second.Search("postBuild"); !slices.Equal(found, []string{"a.yaml", "c.yaml", "e.yaml"}) {
		t.Error(found)
	}
}

func TestATextIsParsedOnce(t *testing.T) {
	cache, parses := &Cache{}, 0
	for _, content := range []string{"a", "b", "a"} {
		Parsed(Open(repo.Texts(nil), cache), "", content, func() int {
			parses++
			return parses
		})
	}
	if parses != 2 {
		t.Error(parses)
	}
}
