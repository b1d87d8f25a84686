package helm

import (
	"crypto/sha256"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// A chart that declares releases often prints their values whole from its own, as toYaml does.
// The line to change is then in its values file, and not the action.

type digest = [sha256.Size]byte

// source is a mapping of a values file, with the collection around it.
type source struct{ mapping, within *document.Node }

// passer finds the mappings that one release has passed on to another.
type passer struct {
	*deploy.Repository
	files []string
	// name is that of the release that gets them. It tells equal mappings apart.
	name string
}

// withPassedValues gives the values that a parent's templates have printed the nodes that they were printed from.
func withPassedValues(r *deploy.Repository, release deploy.Release, parent *deploy.Release) deploy.Release {
	layers, _ := ReadLayers(r, parent) // it has rendered
	p := passer{r, append(layers.Files(), path.Join(parent.Chart, DefaultsFile)), release.Name}
	release.Values = slices.Clone(release.Values)
	for i, layer := range release.Values {
		if layer.Inline.Is(document.Mapping) {
			release.Values[i].Inline = p.traced(layer.Inline)
		}
	}
	return release
}

func (p passer) traced(n *document.Node) *document.Node {
	byAction := map[deploy.Place][]*document.Node{}
	for key, value := range n.Pairs() {
		if at := deploy.At(key); IsAction(p.Repository, at) {
			byAction[at] = append(byAction[at], key, value)
		} else if value.Is(document.Mapping) {
			n = n.WithEntry(key, p.traced(value))
		}
	}
	for _, entries := range byAction {
		for key, value := range p.sourceOf(n.WithChildren(entries)).Pairs() {
			n = n.WithEntry(key, value)
		}
	}
	return n
}

// IsAction reports whether a place is a template's action, which has printed a node and does not spell it.
func IsAction(r *deploy.Repository, at deploy.Place) bool {
	template := deploy.Once(r, "text "+at.Path, func() string { return r.Text(at.Path) })
	return at.Span.End <= len(template) && strings.HasPrefix(at.Span.Of(template), "{{")
}

// sourceOf is nil unless just one mapping fits.
func (p passer) sourceOf(printed *document.Node) *document.Node {
	var equal []source
	for _, file := range p.files {
		equal = append(equal, p.mappingsOf(file)[digestOf(printed)]...)
	}
	if len(equal) > 1 {
		equal = slices.DeleteFunc(equal, func(s source) bool {
			return s.within == nil || !slices.ContainsFunc(s.within.Children, func(n *document.Node) bool { return p.name != "" && n.Text() == p.name })
		})
	}
	if len(equal) != 1 {
		return nil
	}
	return equal[0].mapping
}

func (p passer) mappingsOf(file string) map[digest][]source {
	return deploy.Once(p.Repository, file, func() map[digest][]source {
		mappings, seen := map[digest][]source{}, map[*document.Node]bool{}
		var add func(n, within *document.Node, depth int)
		add = func(n, within *document.Node, depth int) {
			if n.Kind == document.Scalar || seen[n] || depth > maxPassedDepth {
				return
			}
			seen[n] = true
			if n.Kind == document.Mapping {
				mappings[digestOf(n)] = append(mappings[digestOf(n)], source{n, within})
			}
			for _, child := range n.Children {
				add(child, n, depth+1)
			}
		}
		for _, root := range p.Stream(file).Roots {
			add(root, nil, 0)
		}
		return mappings
	})
}

// maxPassedDepth bounds the times that a node is hashed.
const maxPassedDepth = 6

func digestOf(n *document.Node) digest {
	encoded, _ := json.Marshal(n.Data()) // Helm refuses the numbers that JSON lacks
	return sha256.Sum256(encoded)
}
