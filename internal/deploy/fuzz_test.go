package deploy_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/argo"
	"github.com/manifest-guard/manifest-guard/internal/deploy/flux"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func seedRepository(t testing.TB) testkit.Files {
	archive, err := os.ReadFile("testdata/builds.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := testkit.Files{}
	for _, file := range txtar.Parse(archive).Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// buildAll spells what all units come to. It fails the test for a place that no file has.
func buildAll(t *testing.T, files testkit.Files) (spelling string, faults int) {
	r := deploy.Open(repo.Texts(files), &deploy.Cache{})
	graph := kustomize.Read(r)
	r.Follow(graph.Units(), flux.Deployer(r, graph, func(string) bool { return true }), argo.Deployer(r, graph))
	check := func(places ...deploy.Place) {
		for _, at := range places {
			// A node with no text has the one byte after it.
			if content, isFile := files[at.Path]; (isFile || at.Span.End > 0) && !testkit.InBounds(at.Span, content+" ") {
				t.Fatalf("%v is in no file", at)
			}
		}
	}
	var all strings.Builder
	for _, b := range r.Builds {
		out := b.Output()
		for _, o := range out.Objects {
			fmt.Fprintln(&all, b.Name, o.Root.Data())
			o.Root.Walk(func(n *document.Node) bool {
				check(deploy.History(n)...)
				return true
			})
		}
		for _, fault := range out.Faults {
			check(append(slices.Clip(fault.Via), fault.At)...)
			if fault.At.Path == "" {
				t.Fatalf("%+v has no place", fault)
			}
		}
		fmt.Fprintln(&all, out.Faults, out.Gaps)
		faults += len(out.Faults)
	}
	return all.String(), faults
}

// FuzzBuilds changes one file of a repository. Each build has to end, lead to real places, and come out the same again.
func FuzzBuilds(f *testing.F) {
	seed := seedRepository(f)
	for name, content := range seed {
		f.Add(name, content)
	}
	f.Fuzz(func(t *testing.T, name, content string) {
		if !fs.ValidPath(name) || name == "." {
			return
		}
		files := maps.Clone(seed)
		files[name] = content
		first, _ := buildAll(t, files)
		if second, _ := buildAll(t, files); first != second {
			t.Fatalf("two builds differ:\n%s\n%s", first, second)
		}
	})
}

// FuzzBuildsWithAnyNode finds what changing bytes seldom does: a well-formed file with a node of the wrong kind.
func FuzzBuildsWithAnyNode(f *testing.F) {
	seed := seedRepository(f)
	names := slices.Sorted(maps.Keys(seed))
	for i := range uint(100) {
		f.Add(i, 7*i, []string{"~", "x", "{}", "[~]"}[i/uint(len(names))%4])
	}
	f.Fuzz(func(t *testing.T, file, node uint, other string) {
		name := names[file%uint(len(names))]
		documents := strings.Split(seed[name], "---\n")
		source := &documents[node%uint(len(documents))]
		var root, replacement yaml.Node
		if yaml.Unmarshal([]byte(*source), &root) != nil || yaml.Unmarshal([]byte(other), &replacement) != nil || replacement.IsZero() {
			return
		}
		nodes := descendants(&root)
		*nodes[node/uint(len(documents))%uint(len(nodes))] = *replacement.Content[0]
		changed, _ := yaml.Marshal(&root)
		*source = string(changed)
		files := maps.Clone(seed)
		files[name] = strings.Join(documents, "---\n")
		buildAll(t, files)
	})
}

func TestTheSeedOfTheFuzzersBuilds(t *testing.T) {
	if spelling, faults := buildAll(t, seedRepository(t)); faults > 0 {
		t.Fatal(spelling)
	}
}

func descendants(n *yaml.Node) (all []*yaml.Node) {
	for _, child := range n.Content {
		all = append(append(all, child), descendants(child)...)
	}
	return all
}
