package kustomize

import (
	"maps"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// shape is what kustomize decodes a part of a kustomization to. nil takes anything.
type shape struct {
	kind   document.Kind
	scalar document.Type
	fields map[string]*shape
	// each is that of a list's items, or of the entries of a mapping that has no fields.
	each *shape
}

func listOf(item *shape) *shape { return &shape{kind: document.Sequence, each: item} }

// structOf has some fields that are strings, and others.
func structOf(texts string, others map[string]*shape) *shape {
	fields := map[string]*shape{}
	for _, name := range strings.Fields(texts) {
		fields[name] = aString
	}
	maps.Copy(fields, others)
	return &shape{kind: document.Mapping, fields: fields}
}

const idFields = "group version kind name namespace "

var (
	aString, aNumber, aBoolean = &shape{}, &shape{scalar: document.Number}, &shape{scalar: document.Boolean}
	stringList, stringMap      = listOf(aString), &shape{kind: document.Mapping, each: aString}

	selectorShape = structOf(idFields+"labelSelector annotationSelector", nil)
	imagesShape   = listOf(structOf("name newName newTag tagSuffix digest", nil))
	patchesShape  = listOf(structOf("path patch", map[string]*shape{
		"target": selectorShape, "options": structOf("", map[string]*shape{"allowNameChange": aBoolean, "allowKindChange": aBoolean}),
	}))
	generatorOptionsShape = structOf("", map[string]*shape{
		"labels": stringMap, "annotations": stringMap, "disableNameSuffixHash": aBoolean, "immutable": aBoolean,
	})
	generatorFields   = map[string]*shape{"literals": stringList, "files": stringList, "envs": stringList, "options": generatorOptionsShape}
	fieldOptionsShape = structOf("delimiter encoding", map[string]*shape{"index": aNumber, "create": aBoolean})

	kustomizationShape = structOf("apiVersion kind namespace namePrefix nameSuffix", map[string]*shape{
		"metadata":  structOf("name namespace", map[string]*shape{"labels": stringMap, "annotations": stringMap}),
		"resources": stringList, "bases": stringList, "components": stringList, "configurations": stringList, "crds": stringList,
		"generators": stringList, "transformers": stringList, "validators": stringList, "buildMetadata": stringList,
		"patches": patchesShape, "patchesJson6902": patchesShape, "patchesStrategicMerge": stringList,
		"commonLabels": stringMap, "commonAnnotations": stringMap, "images": imagesShape, "imageTags": imagesShape,
		"labels": listOf(structOf("", map[string]*shape{
			"pairs": stringMap, "includeSelectors": aBoolean, "includeTemplates": aBoolean,
			"fields": listOf(structOf("group version kind path", map[string]*shape{"create": aBoolean})),
		})),
		"replicas":           listOf(structOf("name", map[string]*shape{"count": aNumber})),
		"configMapGenerator": listOf(structOf("name namespace behavior env", generatorFields)),
		"secretGenerator":    listOf(structOf("name namespace behavior env type", generatorFields)),
		"generatorOptions":   generatorOptionsShape,
		"replacements": listOf(structOf("path sourceValue", map[string]*shape{
			"source": structOf(idFields+"fieldPath", map[string]*shape{"options": fieldOptionsShape}),
			"targets": listOf(structOf("", map[string]*shape{
				"select": selectorShape, "reject": listOf(selectorShape), "fieldPaths": stringList, "options": fieldOptionsShape,
			})),
		})),
		"helmGlobals": structOf("chartHome configHome", nil),
		"helmCharts": listOf(structOf("name version repo releaseName namespace valuesFile valuesMerge kubeVersion nameTemplate", map[string]*shape{
			"additionalValuesFiles": stringList, "apiVersions": stringList, "valuesInline": {kind: document.Mapping},
			"includeCRDs": aBoolean, "skipHooks": aBoolean, "skipTests": aBoolean, "debug": aBoolean, "devel": aBoolean,
		})),
		"vars": nil, "openapi": nil, "sortOptions": nil, "helmChartInflationGenerator": nil,
	})
)

// of is the shape of a mapping's entry. isKnown is false for a field that it lacks.
func (s *shape) of(key string) (child *shape, isKnown bool) {
	if s.fields == nil {
		return s.each, true
	}
	child, isKnown = s.fields[key]
	return child, isKnown
}

// mapped changes each node of a tree that has a shape, the innermost first.
func (s *shape) mapped(n *document.Node, change func(*shape, *document.Node) *document.Node) *document.Node {
	if s == nil || n.IsAbsent() {
		return n
	}
	if n.Kind == s.kind {
		n = n.MapChildren(func(i int, child *document.Node) *document.Node {
			switch {
			case n.Kind == document.Sequence:
				return s.each.mapped(child, change)
			case i%2 == 0:
				return s.spelt(child)
			}
			field, _ := s.of(s.spelt(n.Children[i-1]).Value)
			return field.mapped(child, change)
		})
	}
	return change(s, n)
}

// spelt is a key in the letter case of its field, since kustomize takes any.
func (s *shape) spelt(key *document.Node) *document.Node {
	if _, isKnown := s.of(key.Value); isKnown {
		return key
	}
	for field := range s.fields {
		if strings.EqualFold(field, key.Value) {
			return key.Rewritten(field, document.String)
		}
	}
	return key
}

func (s *shape) nearest(key *document.Node) string {
	return names.Close(key.Text(), slices.Sorted(maps.Keys(s.fields)))
}

// Decoded is a kustomization as a deployer reads it that refuses less than kustomize: a number or a boolean is taken for a string,
// so that 1.10 becomes 1.1, and a field that is not known is dropped.
func Decoded(kustomization *document.Node) *document.Node {
	return kustomizationShape.mapped(kustomization, func(s *shape, n *document.Node) *document.Node {
		if s == aString && n.Kind == document.Scalar && n.Type != document.String {
			return n.Rewritten(printed(n), document.String)
		}
		for _, key := range s.unknownKeys(n) {
			n = n.With(key.Value, nil)
		}
		return n
	})
}

// printed keeps an integer's digits, which a float would lose.
func printed(n *document.Node) string {
	if n.Type == document.Number && !strings.Contains(n.Value, ".") {
		return n.Value
	}
	return n.Printed()
}

var scalarNames = map[document.Type]string{document.Number: "a number", document.Boolean: "true or false"}

// checkShape fails on all that kustomize cannot decode.
func (a *accumulation) checkShape(kustomization *document.Node) {
	kustomizationShape.mapped(kustomization, func(s *shape, n *document.Node) *document.Node {
		switch fits := n.Kind == s.kind && (n.Kind != document.Scalar || n.Type == s.scalar); {
		case fits:
			for _, key := range s.unknownKeys(n) {
				a.Fail(s.unknownField(key))
			}
		case s == aString || n.Templated:
			// The rule on types reports it, or else the step that reads it.
			a.Partial = true
		default:
			wanted := kindNames[s.kind]
			if s.kind == document.Scalar {
				wanted = scalarNames[s.scalar]
			}
			a.Fail(deploy.Fault{At: deploy.At(n), Problem: "kustomize expects " + wanted + " here", Remedy: "write it as " + wanted})
		}
		return n
	})
}

// unknownKeys lists those of a mapping that the shape lacks.
func (s *shape) unknownKeys(mapping *document.Node) (keys []*document.Node) {
	for key := range mapping.Pairs() {
		if _, isKnown := s.of(key.Value); !isKnown {
			keys = append(keys, key)
		}
	}
	return keys
}

func (s *shape) unknownField(key *document.Node) deploy.Fault {
	fault := deploy.Fault{At: deploy.At(key), Problem: "this is not a valid kustomization field here", Remedy: "remove it, or move it to where it belongs"}
	if nearest := s.nearest(key); nearest != "" {
		fault.Remedy = "write " + nearest
	}
	return fault
}

// Misspelt has a fault for each field that Decoded drops from a folder's kustomization, and that is close to a known one.
func (g *Graph) Misspelt(dir string) (faults []deploy.Fault) {
	if !g.Has(dir) || g.byFolder[dir].isForeign() {
		return nil
	}
	kustomizationShape.mapped(g.byFolder[dir].root, func(s *shape, n *document.Node) *document.Node {
		for _, key := range s.unknownKeys(n) {
			if s.nearest(key) != "" {
				faults = append(faults, s.unknownField(key))
			}
		}
		return n
	})
	return faults
}
