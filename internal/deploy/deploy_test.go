package deploy

import (
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func opened(files testkit.Files) *Repository { return Open(repo.Texts(files), &Cache{}) }

func objectOf(source string) *Object {
	objects, _ := opened(testkit.Files{"a.yaml": source}).Stream("a.yaml").Objects()
	return objects[0]
}

func TestANodeInAStringLeadsToItsOwnBytes(t *testing.T) {
	source := "kind: A\n---\nkind: B\r\npatch: |\r\n  a: ${X}\r\n  b: {c: here}\r\n"
	host := opened(testkit.Files{"a.yaml": source}).Stream("a.yaml").Roots[1].Get("patch")
	substituted := host.Rewritten(strings.Replace(host.Value, "${X}", "a longer text", 1), document.String)
	for _, n := range []*document.Node{host, substituted} {
		if at := At(Embedded(n).Roots[0].At("b", "c")); at.Path != "a.yaml" || at.Span.Of(source) != "here" {
			t.Errorf("it leads to %v", at)
		}
	}
}

func TestAliasesAreWrittenOutWithinALimit(t *testing.T) {
	if got := objectOf("kind: A\nx: &x {a: 1, b: 2}\nspec: {<<: *x, b: 3}\n").Root.Get("spec"); got.Get("a").Text() != "1" || got.Get("b").Text() != "3" || got.Key("<<") != nil {
		t.Errorf("spec is %v", got.Data())
	}
	bomb := "a0: &a0 [x, x]\n"
	for _, step := range []string{"0 1", "1 2", "2 3", "3 4", "4 5", "5 6", "6 7"} {
		below, above, _ := strings.Cut(step, " ")
		bomb += "a" + above + ": &a" + above + " [" + strings.Repeat("*a"+below+", ", 10) + "]\n"
	}
	for _, source := range []string{bomb, "a: &a [*a]\n"} {
		if !opened(testkit.Files{"a.yaml": source}).Stream("a.yaml").Broken {
			t.Errorf("%q is read", source)
		}
	}
}

func TestTheKeysOfASecret(t *testing.T) {
	const external = "apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nmetadata: {name: a}\nspec: "
	for source, want := range map[string]string{
		testkit.Object("Secret", "a", "data: {b: YQ==}\nstringData: {c: d}"):                            "a b c",
		testkit.Object("Secret", "a", "type: Opaque"):                                                   "a open",
		testkit.Object("SealedSecret", "a", "spec: {encryptedData: {b: c}}"):                            "a b",
		external + "{target: {name: z}, data: [{secretKey: b}]}":                                        "z b",
		external + "{target: {template: {data: {c: d}}}, data: [{secretKey: b}]}":                       "a c",
		external + "{target: {creationPolicy: CreateOrMerge}, data: [{secretKey: b}]}":                  "a b open",
		"apiVersion: cert-manager.io/v1\nkind: Certificate\nmetadata: {name: a}\nspec: {secretName: z}": "z open",
	} {
		all := objectOf(source).Provides()
		secret := all[len(all)-1]
		words := append([]string{secret.Name}, secret.Keys...)
		if secret.Open {
			words = append(words, "open")
		}
		if got := strings.Join(words, " "); got != want || secret.Kind != "Secret" {
			t.Errorf("%s gives %s %q, and not %q", source, secret.Kind, got, want)
		}
	}
}

// links is a deployer whose objects each name a file to deploy.
func links(r *Repository) Deployer {
	return Deployer{Words: []string{"Link"}, Units: func(o *Object, _ *Build) []Unit {
		if o.Kind() != "Link" {
			return nil
		}
		return []Unit{{Root: o.Place(), Name: o.Name(), Steps: []Step{r.ReadStep(o.Place(), o.Root.Get("to").Texts()...)}}}
	}}
}

func TestEachUnitCountsOnceAsItsParentBuildsIt(t *testing.T) {
	link := func(name, to string) string { return testkit.Object("Link", name, "to: ["+to+"]") }
	r := opened(testkit.Files{
		"a.yaml": link("app", "map.yaml"), "map.yaml": testkit.Object("ConfigMap", "a", ""),
		"root.yaml": link("root", "root.yaml, a.yaml") + "---\n" + link("other", "map.yaml"), "parked.yaml": link("parked", "map.yaml"),
	})
	r.Follow(nil, links(r))
	var got []string
	for _, b := range r.Builds {
		if b.Name != "" && b.IsLive() {
			got = append(got, b.Parent.Name+">"+b.Name)
		}
	}
	if want := []string{">root", "root>other", "root>app"}; !slices.Equal(got, want) {
		t.Errorf("the live units are %q, and not %q", got, want)
	}
}
