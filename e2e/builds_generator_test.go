//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

// generated is a repository that is made up from the catalogues in builds_catalogue_test.go.
type generated struct {
	*rand.Rand
	files testkit.Files
}

// entry is a line of a kustomization: a field, and an item of its list or its whole value.
type entry struct{ field, value string }

// scalarFields are no lists, so that the last entry counts.
var scalarFields = strings.Fields(`apiVersion kind namespace namePrefix nameSuffix commonLabels commonAnnotations generatorOptions
	helmGlobals path targetNamespace commonMetadata postBuild ignoreMissingComponents`)

// spellEntries writes entries as the fields of a mapping.
func spellEntries(entries []entry, indent string) string {
	fields := map[string]string{}
	for _, e := range entries {
		if slices.Contains(scalarFields, e.field) {
			fields[e.field] = " " + e.value
		} else {
			fields[e.field] += "\n" + indent + "- " + e.value
		}
	}
	var text strings.Builder
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		text.WriteString(indent + field + ":" + fields[field] + "\n")
	}
	return text.String()
}

// choose picks one side of each «a¦b».
func (g *generated) choose(template string) string {
	for {
		end := strings.Index(template, "»")
		if end < 0 {
			return template
		}
		start := strings.LastIndex(template[:end], "«")
		template = template[:start] + oneOf(g.Rand, strings.Split(template[start+len("«"):end], "¦")...) + template[end+len("»"):]
	}
}

// add writes a file under a new name, which it gives.
func (g *generated) add(dir, content string) string {
	name := fmt.Sprintf("f%d.yaml", len(g.files))
	g.files[dir+"/"+name] = content + "\n"
	return name
}

// entries takes up to a number of lines from a catalogue. What stands between ‹ and › gets a file, and between ⟦ and ⟧ becomes a string.
func (g *generated) entries(dir string, catalogue []string, most int) (picked []entry) {
	for _, i := range g.Perm(len(catalogue))[:g.IntN(most+1)] {
		picked = append(picked, g.entriesOf(dir, catalogue[i])...)
	}
	return picked
}

func (g *generated) entriesOf(dir, lines string) (entries []entry) {
	for line := range strings.SplitSeq(g.choose(lines), "\n") {
		if before, rest, found := strings.Cut(line, "‹"); found {
			content, after, _ := strings.Cut(rest, "›")
			line = before + g.add(dir, strings.ReplaceAll(content, "⏎", "\n")) + after
		}
		if before, rest, found := strings.Cut(line, "⟦"); found {
			content, after, _ := strings.Cut(rest, "⟧")
			line = fmt.Sprintf("%s%q%s", before, strings.ReplaceAll(content, "⏎", "\n"), after)
		}
		field, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		entries = append(entries, entry{field, value})
	}
	return entries
}

func (g *generated) kustomization(dir string, entries ...[]entry) {
	g.files[dir+"/kustomization.yaml"] = spellEntries(slices.Concat(entries...), "")
}

// base has the objects that the catalogues' entries are for, and some others.
func (g *generated) base(dir string) {
	namespace := oneOf(g.Rand, "", "", "", ", namespace: default")
	var listed []entry
	for i, manifest := range slices.Concat(coreObjects, otherObjects) {
		if i < len(coreObjects) || g.IntN(3) == 0 {
			listed = append(listed, entry{"resources", g.add(dir, strings.ReplaceAll(g.choose(manifest), ", NAMESPACE", namespace))})
		}
	}
	g.kustomization(dir, listed, g.entriesOf(dir, baseGenerators), g.entries(dir, transformations, 2))
}

func (g *generated) component(dir string) {
	g.kustomization(dir, g.entriesOf(dir, "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component"),
		g.entriesOf(dir, oneOf(g.Rand, transformations...)), g.entries(dir, transformations, 2))
}

func (g *generated) overlay(dir string, more []entry, bases ...string) {
	for _, base := range bases {
		more = append(more, entry{oneOf(g.Rand, "resources", "resources", "bases"), "../" + base})
	}
	if g.IntN(3) == 0 {
		g.component(dir + "-part")
		more = append(more, entry{"components", "../" + dir + "-part"})
	}
	g.kustomization(dir, g.entries(dir, transformations, 4), more)
}

// generateKustomizations makes a repository whose unit is in the folder app.
func generateKustomizations(random *rand.Rand) *generated {
	g := &generated{random, testkit.Files{}}
	g.base("base")
	var last []entry
	if g.IntN(4) == 0 {
		last = g.entriesOf("app", oneOf(random, slips...))
	}
	switch g.IntN(6) {
	case 0:
		g.overlay("east", g.entriesOf("east", "«namePrefix: east-¦namespace: east¦nameSuffix: -east»"), "base")
		g.overlay("west", g.entriesOf("west", "«namePrefix: west-¦namespace: west\nnamePrefix: w-»"), "base")
		g.kustomization("app", last, g.entriesOf("app", "resources: ../east\nresources: ../west"), g.entries("app", transformations, 1))
	case 1, 2:
		g.overlay("stage", nil, "base")
		g.overlay("app", last, "stage")
	default:
		g.overlay("app", last, "base")
	}
	return g
}

// addChart gives the folder app a chart of its own, under one more overlay.
func (g *generated) addChart() {
	g.files["release/charts/glaze/Chart.yaml"] = "apiVersion: v2\nname: glaze\nversion: 0.1.0\n"
	g.files["release/charts/glaze/values.yaml"] = "colour: white\ncoats: {first: 1, second: 2}\n"
	g.files["release/charts/glaze/templates/map.yaml"] = g.choose(chartTemplate)
	g.files["release/charts/glaze/crds/kind.yaml"] = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: glazes.kiln.test}\n"
	g.kustomization("release", g.entriesOf("release", chartEntries))
	g.overlay("app", nil, "base", "release")
}

// generateSync makes a repository with a Kustomization of Flux in sync.yaml, whose path is app.
func generateSync(random *rand.Rand) *generated {
	g := &generated{random, testkit.Files{}}
	if g.IntN(2) == 0 {
		g.base("base")
		g.overlay("app", []entry{{"resources", g.add("app", g.choose(substitutedObject))}}, "base")
	} else {
		g.base("app/base")
		g.add(oneOf(random, "app", "app/deep/er"), g.choose(substitutedObject))
		for _, i := range g.Perm(len(looseFiles))[:g.IntN(4)] {
			name, content, _ := strings.Cut(g.choose(looseFiles[i]), "=")
			g.files[name] = content + "\n"
		}
	}
	g.component("part")
	spec := slices.Concat(g.entriesOf("", "path: «./app¦app¦./app/»"), g.entries("", syncFields, 5))
	g.files["sync.yaml"] = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: app, namespace: flux-system}\n" +
		"spec:\n  interval: 1h\n  prune: true\n  sourceRef: {kind: GitRepository, name: flux-system}\n" + spellEntries(spec, "  ")
	return g
}
