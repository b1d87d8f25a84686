//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// stringPlace is a field that Kubernetes needs a string in.
type stringPlace struct {
	collection, manifest string // with %s for the name and the scalar
	isLabel              bool
}

const (
	configMaps = "/api/v1/namespaces/default/configmaps"
	jobs       = "/apis/batch/v1/namespaces/default/jobs"
)

func stringPlaces() []stringPlace {
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n"
	job := func(metadata, container string) string {
		return "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: %s\nspec:\n  ttlSecondsAfterFinished: 600\n  template:\n" + metadata +
			"    spec:\n      restartPolicy: Never\n      containers:\n      - name: app\n        image: kiln\n" + container
	}
	return []stringPlace{
		{collection: configMaps, manifest: configMap + "data:\n  field: %s\n"},
		{collection: configMaps, manifest: configMap + "  annotations:\n    field: %s\n"},
		{collection: configMaps, manifest: configMap + "  labels:\n    field: %s\n", isLabel: true},
		{collection: jobs, manifest: job("", "        env:\n        - name: A\n          value: %s\n")},
		{collection: jobs, manifest: job("", "        args:\n        - %s\n")},
		{collection: jobs, manifest: job("    metadata:\n      annotations:\n        field: %s\n", "")},
		{collection: jobs, manifest: job("    metadata:\n      labels:\n        field: %s\n", ""), isLabel: true},
	}
}

// generateScalar gives text that YAML may take for another type, or just not.
func generateScalar(random *rand.Rand) string {
	digits := func(set string) string {
		var s strings.Builder
		for range oneOf(random, 1, 2, 3, 3, 8, 19, 40) {
			s.WriteByte(set[random.IntN(len(set))])
		}
		return s.String()
	}
	const decimal = "0123456789"
	return oneOf(random,
		oneOf(random, "yes", "No", "ON", "off", "y", "N", "true", "False", "tRue", "yES", "nO", "nil", "NaN", "Inf"),
		oneOf(random, "", "", "-", "+", "0", "v")+digits(decimal),
		digits(decimal)+oneOf(random, ".", "_", "e", "E-", ":", "-", ".0.", "e+")+digits(decimal),
		oneOf(random, "0x"+digits(decimal+"abcdef"), "0o"+digits("01234567"), "0b"+digits("01"), "."+digits(decimal), digits(decimal)+"."),
		fmt.Sprintf("20%02d-%02d-%02d", random.IntN(40), 1+random.IntN(13), 1+random.IntN(28)),
	)
}

var labelValue = regexp.MustCompile(`^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$`)

type typedCase struct {
	stringPlace
	name, typed string
}

// arrival is what the server makes of a manifest.
func (c typedCase) arrival(server *apiServer, manifest string) string {
	answer, accepted := server.create(c.collection+"?dryRun=All", manifest)
	switch {
	case !accepted:
		return rejected
	case !regexp.MustCompile(`("field":|"value":|"args":\[)` + regexp.QuoteMeta(strconv.Quote(c.typed))).Match(answer):
		return storedDifferently
	}
	return storedAsWritten
}

func writeTypedCases(sh shell, count int) []typedCase {
	random := seeded()
	var cases []typedCase
	for len(cases) < count {
		c := typedCase{oneOf(random, stringPlaces()...), fmt.Sprint("c", len(cases)), generateScalar(random)}
		if c.isLabel && !labelValue.MatchString(c.typed) {
			continue
		}
		spelling := oneOf(random, "%s", "%s", "%s", "%s # why", `"%s"`, "'%s'")
		sh.write(c.name+".yaml", fmt.Sprintf(c.manifest, c.name, fmt.Sprintf(spelling, c.typed)))
		cases = append(cases, c)
	}
	return cases
}

// built gives what kustomize makes of a folder, by the names of the objects.
func built(sh shell, stream string) map[string]string {
	objects := map[string]string{}
	for manifest := range strings.SplitSeq(stream, "\n---\n") {
		var object struct{ Metadata struct{ Name string } }
		if err := yaml.Unmarshal([]byte(manifest), &object); err != nil {
			sh.t.Fatalf("%v in\n%s", err, manifest)
		}
		objects[object.Metadata.Name] = manifest + "\n"
	}
	return objects
}

func TestTypesAgreeWithTheAPIServer(t *testing.T) {
	server := startAPIServer(t)
	for _, kustomized := range []bool{false, true} {
		sh := newShell(t)
		cases := writeTypedCases(sh, 700)
		var files []string
		for _, c := range cases {
			files = append(files, c.name+".yaml")
		}
		deployed := func() func(typedCase) string { return func(c typedCase) string { return sh.read(c.name + ".yaml") } }
		if kustomized {
			sh.write("kustomization.yaml", "resources: ["+strings.Join(files, ", ")+"]\n")
			deployed = func() func(typedCase) string {
				objects := built(sh, sh.must("kustomize", "build"))
				return func(c typedCase) string { return objects[c.name] }
			}
		}
		findings := judged(sh).byFile("value-")
		manifestOf := deployed()
		seen := census{}
		for _, c := range cases {
			found := findings[c.name+".yaml"]
			outcome := c.arrival(server, manifestOf(c))
			found = slices.DeleteFunc(found, func(v verdict) bool { return v.Severity == "note" })
			seen[outcome]++
			if foretold(found) != outcome {
				t.Errorf("through kustomize: %v; %s, but the findings are %v:\n%s", kustomized, outcome, found, sh.read(c.name+".yaml"))
			}
		}
		sh.must(program, "--fix", "--unsafe-fixes")
		manifestOf = deployed()
		for _, c := range cases {
			if outcome := c.arrival(server, manifestOf(c)); outcome != storedAsWritten {
				t.Errorf("through kustomize: %v; after the fix it is %s:\n%s", kustomized, outcome, sh.read(c.name+".yaml"))
			}
		}
		seen.log(t, rejected, storedAsWritten)
	}
}
