//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

// omission is an object that has each required field on the way to one mapping, and in that mapping all but one.
type omission struct {
	collection, owner, field string
	// whole is the manifest with that field.
	whole string
}

// least makes a value with only the required fields, but for one.
func (api servedAPI) least(t *servedType, without string) any {
	t = api.resolve(t)
	switch {
	case t.Properties != nil:
		entries := map[string]any{}
		for _, name := range t.needed() {
			if name != without {
				entries[name] = api.least(t.Properties[name], "")
			}
		}
		return entries
	case t.Items != nil:
		return []any{api.least(t.Items, without)}
	case t.AdditionalProperties != nil:
		return map[string]any{"glaze": api.least(t.AdditionalProperties, without)}
	}
	return t.scalar()
}

// needed adds the one field that the program requires, and the OpenAPI document does not.
func (t *servedType) needed() []string {
	if strings.HasSuffix(t.Ref, ".Container") {
		return append(slices.Clip(t.Required), "image")
	}
	return t.Required
}

// omit calls found for each required field in a type that is not yet seen, with values that lack it and have it.
func (api servedAPI) omit(t *servedType, seen map[string]bool, found func(owner, field string, without, with any)) {
	t = api.resolve(t)
	switch {
	case t.Items != nil:
		api.omit(t.Items, seen, func(owner, field string, without, with any) { found(owner, field, []any{without}, []any{with}) })
	case t.Properties != nil && !seen[t.Ref]:
		seen[t.Ref] = true
		for _, name := range t.needed() {
			found(t.Ref, name, api.least(t, name), api.least(t, ""))
		}
		for _, name := range t.fields() {
			around := func(value any) any {
				entries := api.least(t, "").(map[string]any)
				entries[name] = value
				return entries
			}
			api.omit(t.Properties[name], seen, func(owner, field string, without, with any) { found(owner, field, around(without), around(with)) })
		}
	}
}

// complaints are what the server has against an object.
func (s *apiServer) complaints(collection, manifest string) []string {
	_, answer, err := s.request(http.MethodPost, collection+"?dryRun=All", manifest)
	var status struct {
		Kind, Message string
		Details       struct {
			Causes []struct{ Field, Reason string }
		}
	}
	if err != nil || json.Unmarshal(answer, &status) != nil {
		s.t.Fatalf("%v: %s", err, answer)
	}
	var all []string
	for _, cause := range status.Details.Causes {
		all = append(all, cause.Field+" "+cause.Reason)
	}
	if all == nil && status.Kind == "Status" {
		all = []string{status.Message}
	}
	return all
}

// The objects have made-up values, and so other faults too. The server has to find one in the field, or one that the whole object has not.
func TestTheAPIServerMissesEachFieldThatIsReported(t *testing.T) {
	server, sh := startAPIServer(t), newShell(t)
	server.admitPods()
	api, seen := server.api(), map[string]bool{}
	cases := map[string]omission{}
	for _, kind := range api.kinds {
		api.omit(kind.servedType, seen, func(owner, field string, without, with any) {
			name := fmt.Sprint("c", len(cases))
			manifest := func(value any) string {
				object := value.(map[string]any)
				given, _ := object["metadata"].(map[string]any)
				metadata := map[string]any{"name": name}
				maps.Copy(metadata, given)
				object["apiVersion"], object["kind"], object["metadata"] = kind.apiVersion, kind.kind, metadata
				return toYAML(t, object)
			}
			cases["app/"+name+".yaml"] = omission{kind.collection, owner, field, manifest(with)}
			sh.write("app/"+name+".yaml", manifest(without))
		})
	}
	sh.write("sync.yaml", testkit.Sync("app", "path: ./app"))
	outcomes := census{}
	for file := range judged(sh).byFile("field-missing") {
		c := cases[file]
		complaints, others := server.complaints(c.collection, sh.read(file)), server.complaints(c.collection, c.whole)
		isMissed := slices.ContainsFunc(complaints, func(complaint string) bool {
			return !slices.Contains(others, complaint) || slices.Contains(strings.FieldsFunc(complaint, isPathSeparator), c.field)
		})
		outcomes[fmt.Sprint("missed by the server: ", isMissed)]++
		if !isMissed {
			t.Errorf("%s does without %s: %q", c.owner, c.field, complaints)
		}
	}
	outcomes.log(t, "missed by the server: true")
}

func isPathSeparator(r rune) bool { return strings.ContainsRune(".[] ", r) }
