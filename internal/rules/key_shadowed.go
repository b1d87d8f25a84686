package rules

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var keyShadowed = &Rule{
	Name:    "key-shadowed",
	Summary: "A duplicate key or env variable",
	Why: "kubectl and Helm silently keep the last of two duplicate keys, even with `--validate=strict`, and `stringData` " +
		"silently overrides `data`. Editing the other copy has no effect. This applies to any mapping in an object, a " +
		"kustomization, Helm values or embedded YAML.",
	Cases: []*Case{keyTwice, sectionTwice, alsoStringData, alsoBinaryData, missingSeparator, variableTwice, alsoValuesObject},
	Silent: "Keys in different branches of a template, or separated by a template action that prints whole lines. A key that " +
		"overrides a merged (`<<`) one. A null, which patches use to delete a key. A variable whose first value is used by a " +
		"`$(NAME)`.",
	Example: Example{
		Bad:  sampleSecret("password: c3RvbmV3YXJl\nstringData:\n  password: porcelain"),
		Good: sampleObject("Secret", "stringData:\n  password: porcelain\n"),
	},
	Field:     checkKeyShadowed,
	AsWritten: true,
}

var (
	keyTwice = &Case{
		Severity: Warning, When: "a key that is defined twice",
		Headline:    "is defined twice",
		Consequence: "kubectl and Helm silently keep the last value, and kustomize fails",
		Remedy:      "keep only one",
	}
	sectionTwice = &Case{
		Severity: Warning, When: "a whole section, mapping or list that is defined twice",
		Headline:    "is defined twice",
		Consequence: "kubectl and Helm silently drop the whole first section, and kustomize fails",
		Remedy:      "keep only one",
	}
	alsoStringData = &Case{
		Severity: Warning, When: "a key in both `data` and `stringData`",
		Headline:    "is also in data",
		Consequence: "stringData wins silently, and the value in data is never used",
		Remedy:      "keep only one",
	}
	alsoBinaryData = &Case{
		Severity: Warning, When: "a key in both `data` and `binaryData`",
		Headline:    "is also in data",
		Consequence: "the API server rejects the ConfigMap",
		Remedy:      "keep only one",
	}
	missingSeparator = &Case{
		Severity: Warning, When: "a second `apiVersion` and `kind`",
		Headline:    "appears twice, so two objects are read as one",
		Consequence: "kubectl and Helm silently drop the first object, and kustomize fails",
		Remedy:      "put a line with --- between them",
	}
	variableTwice = &Case{
		Severity: Warning, When: "an env name twice in one list",
		Headline:    "defines the variable {variable} again",
		Consequence: "the last value wins, and server-side apply, as in Flux and Helm 4, rejects the object",
		Remedy:      "keep only one",
	}
	alsoValuesObject = &Case{
		Severity: Warning, When: "Argo CD's `values` beside `valuesObject`",
		Headline:    "is set together with valuesObject",
		Consequence: "Argo CD uses only valuesObject, and silently drops all of these values",
		Remedy:      "move them into valuesObject",
	}
)

func checkKeyShadowed(p *Pass, f *value.Field) {
	if len(f.Children) == 0 || !isDeployed(f) {
		return
	}
	checkRepeatedKeys(p, f)
	if f.Type.Role == schema.EnvList || f.Type.Role == schema.ChartEnvList {
		checkRepeatedVariables(p, f)
	}
	if f.HasEntries() {
		checkOtherSection(p, f)
	}
	if f.Type.Role == schema.ArgoHelm {
		checkValuesObject(p, f)
	}
}

// checkValuesObject follows ValuesYAML of Argo CD, for which even an empty mapping takes the place of values.
func checkValuesObject(p *Pass, helm *value.Field) {
	values, object := helm.Get("values"), helm.Get("valuesObject")
	if values != nil && object != nil && !isNull(object) && strings.TrimSpace(values.Node.Text()) != "" {
		reportShadowed(p, Finding{Case: alsoValuesObject, Field: values, Related: object})
	}
}

func reportShadowed(p *Pass, found Finding) {
	d, first, second := found.Field.Doc, found.Related.Key, found.Field.Key
	// An action between the two may print the start of another item or object.
	between := text.Span{Start: min(first.Span.Start, second.Span.Start), End: max(first.Span.Start, second.Span.Start)}
	isParted := d.Template != nil && d.Template.PrintsLinesIn(d.InOuter(between))
	// A built object's keys may be those of several documents, and are in no branch.
	// Nor are those of a rendering, whose actions are text for another program.
	isFinal := p.Built != nil || (p.Rendered && d.Layer == "")
	if !isParted && (isFinal || !d.Tree.BranchesBetween(first, second)) {
		p.Report(found)
	}
}

func checkRepeatedKeys(p *Pass, mapping *value.Field) {
	repeats := func(key string) bool {
		return slices.ContainsFunc(mapping.Children, func(entry *value.Field) bool { return entry.Name == key && entry.Overrides != nil })
	}
	twoObjects := repeats("apiVersion") && repeats("kind")
	for _, entry := range mapping.Children {
		found := Finding{Case: keyTwice, Field: entry, Related: entry.Overrides}
		switch {
		case entry.Overrides == nil, twoObjects && entry.Name != "apiVersion":
			continue
		case twoObjects:
			found.Case = missingSeparator
		case entry.Overrides.Node.Kind != document.Scalar:
			found.Case = sectionTwice
		}
		reportShadowed(p, found)
	}
}

func checkRepeatedVariables(p *Pass, env *value.Field) {
	unused := map[string]*value.Field{}
	for _, variable := range env.Children {
		name := variable.Get("name")
		if name == nil || variable.Key != nil || variable.Node.Get("$patch") != nil {
			continue
		}
		if content := variable.Node.Get("value").Text(); strings.Contains(content, "$(") {
			for used := range unescaped(content, kubeletReference()) {
				delete(unused, used)
			}
		}
		if first := unused[name.Node.Text()]; first != nil && first.Key.Branch == name.Key.Branch {
			words := Words{"variable": name.Node.Text()}
			if name.Value == nil || !p.Judge.Shows(name.Value) {
				words["variable"] = "of that name"
			}
			reportShadowed(p, Finding{Case: variableTwice, Words: words, Field: name, Related: first})
		}
		unused[name.Node.Text()] = name
	}
}

func checkOtherSection(p *Pass, section *value.Field) {
	clash := alsoStringData
	if section.Name == "binaryData" {
		clash = alsoBinaryData
	} else if section.Name != "stringData" {
		return
	}
	inData := givenEntries(section.Parent.Get("data"))
	for name, entry := range givenEntries(section) {
		if first := inData[name]; first != nil && first.Key.Branch == entry.Key.Branch {
			reportShadowed(p, Finding{Case: clash, Field: entry, Related: first})
		}
	}
}

// givenEntries leaves out the nulls, with which a patch deletes a key.
func givenEntries(section *value.Field) map[string]*value.Field {
	entries := map[string]*value.Field{}
	if section == nil {
		return entries
	}
	for _, entry := range section.Children {
		if entry.Name != "" && (entry.Node.Type != document.Null || entry.Node.Templated) && (!entry.Unread || entry.Node.Templated) {
			entries[entry.Name] = entry
		}
	}
	return entries
}
