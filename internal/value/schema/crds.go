package schema

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema/openapi"
)

// CRDs finds a repository's own definitions of a kind. It may be nil, and so may its result.
type CRDs func(group, kind string) *Definitions

// Definitions are some CRDs. A field that any of them has is known.
type Definitions struct{ table table }

// Define reads some documents. It passes over any that is no CRD, or that does not parse, as a template does not.
func Define(documents []string) *Definitions {
	var union openapi.Table
	for _, source := range documents {
		_ = union.AddCRD(source) // the check of its own file says what is wrong with it
	}
	return &Definitions{table{text: union.String()}}
}

// tables are those that may have a kind, the one that wins first. No CRD can define a kind of Kubernetes anew.
func (find CRDs) tables(group, kind string) []*table {
	if find == nil || !strings.Contains(group, ".") {
		return []*table{popularCRDs}
	}
	if own := find(group, kind); own != nil {
		return []*table{&own.table, popularCRDs}
	}
	return []*table{popularCRDs}
}

// Shape is that of an object, or zero for a kind or a version that is not known.
func (find CRDs) Shape(group, version, kind string) Shape {
	apiVersion := strings.TrimPrefix(group+"/"+version, "/")
	shape := Builtin(apiVersion, kind)
	if shape.Known() {
		return shape
	}
	for _, t := range find.tables(group, kind) {
		shape = cmp.Or(shape, t.object(apiVersion, kind))
	}
	return shape
}

// TargetShape is that of the objects which a patch's target selects. Where that leaves the group or the version open,
// it is taken for a stable version of Kubernetes, or the only version of a group.
func (find CRDs) TargetShape(group, version, kind string) Shape {
	var found []Shape
	for _, t := range append(find.tables(group, kind), kubernetes) {
		for _, apiVersion := range t.versions(kind) {
			g, v := path.Split(apiVersion)
			g = strings.TrimSuffix(g, "/")
			inGroup := g == group || (group == AnyGroup && t == kubernetes)
			inVersion := v == version || (version == "" && (t != kubernetes || !text.ContainsAny(v, "alpha", "beta")))
			if shape := find.Shape(g, v, kind); inGroup && inVersion && !slices.Contains(found, shape) {
				found = append(found, shape)
			}
		}
	}
	if len(found) != 1 {
		return Shape{}
	}
	return found[0]
}
