package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// largeList has a fault in its first and its last item, and one between them that an alias shares.
func largeList() string {
	var items strings.Builder
	item := func(object string) { items.WriteString("- " + block("", object, 2)[len("\n  "):] + "\n") }
	item(secret("a: " + driftFix))
	item(secret(`a: &shared "YQ==\n"`))
	for i := range 3000 {
		item(configMap(fmt.Sprintf("key: the value of item %d, which has p = &buf; and *buf in it", i)))
		if i == 10 {
			item(configMap("a: *shared"))
		}
	}
	items.WriteString("# manifest-guard: ignore-file value-newline\n- data: {a: " + encode("word\n") + ", b: " + driftFix + "}\n")
	return "apiVersion: v1\nitems:\n" + items.String() + "kind: SecretList\nmetadata: {}\n"
}

func TestALargeListIsReadItemByItem(t *testing.T) {
	const finds = drift + ", base64-whitespace warning none, " + drift
	list := largeList()
	for name, c := range map[string]struct {
		fixture
		fewestDocuments int
	}{
		"as kubectl prints it":   {fixture{text: list, finds: finds}, 2900},
		"CRLF":                   {fixture{text: strings.ReplaceAll(list, "\n", "\r\n"), finds: finds}, 2900},
		"a dash inside a string": {fixture{text: strings.Replace(list, "the value of item 2990,", "'a\n- b' #", 1), finds: finds}, 2900},
		"an anchor above it":     {fixture{text: "x: &top a\n" + strings.Replace(list, "the value of item 5,", "*top #", 1), finds: finds}, 1},
		"a broken item":          {fixture{text: strings.Replace(list, "the value of item 2999,", "a: b", 1), finds: drift + ", base64-whitespace warning none, parse-error error none"}, 2900},
		"signed by SOPS":         {fixture{text: list + "sops: {mac: x, encrypted_regex: ^none$}\n", finds: strings.ReplaceAll(finds, "safe", "none")}, 2900},
	} {
		t.Run(name, func(t *testing.T) {
			file := c.faulty()
			if got := grades(checker.Check(file, Options{}).Findings); got != c.finds || len(documentsOf(file)) < c.fewestDocuments {
				t.Errorf("finds [%s] in %d documents", got, len(documentsOf(file)))
			}
			if c.finds == finds && repairedText(file, Options{Fix: rules.Safe}) != c.repaired().Text {
				t.Error("the fix gives another text")
			}
		})
	}
}

func TestAnExcerptDoesNotShowTheNextItem(t *testing.T) {
	const item = `{"kind":"Secret","stringData":{"a":"` + planted + `"}},`
	list := `{"apiVersion":"v1","kind":"List","items":[` + strings.Repeat(item, 6000) + `{"data":{"a":"YQ==\n"},"kind":"Secret"}]}`
	result := checker.Check(value.File{Name: "m.json", Text: list}, Options{})
	if shown := printed(result); len(result.Findings) != 1 || strings.Contains(shown, "firing") {
		t.Error(shown)
	}
}

func TestALargeListInJSON(t *testing.T) {
	item := `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "kiln"}, "data": {"a": %s}}`
	f := fixture{file: "m.json", text: `{"apiVersion": "v1", "items": [` + strings.Repeat(fmt.Sprintf(item+",\n", `"YQ=="`), 4000) + fmt.Sprintf(item, driftFix) + `], "kind": "List"}`}
	if documents := len(documentsOf(f.faulty())); documents != 4002 || repairedText(f.faulty(), Options{Fix: rules.Safe}) != f.repaired().Text {
		t.Errorf("it has %d documents, or the fix gives another text", documents)
	}
}
