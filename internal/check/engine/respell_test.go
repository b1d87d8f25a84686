package engine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// These tests hold for every fixture: what is found follows from what the consumer gets, not from how it is written.

// verdicts are the distinct rules and severities of a file's findings.
func verdicts(file value.File) []string {
	var all []string
	for _, f := range checker.Check(file, Options{}).Findings {
		all = append(all, fmt.Sprint(f.Key.Rule, " ", f.Severity))
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// plainManifests are the fixtures that are YAML, parse, and are no templates.
func plainManifests() []fixture {
	return slices.DeleteFunc(fixtures(), func(f fixture) bool {
		file := f.faulty()
		return path.Ext(file.Name) != ".yaml" || file.IsGenerated() ||
			slices.ContainsFunc(documentsOf(file), func(d *value.Document) bool { return d.Tree == nil || d.Template != nil })
	})
}

// escaped spells each character of a string as an escape.
func escaped(s string) string {
	var out strings.Builder
	for _, r := range s {
		fmt.Fprintf(&out, `\U%08x`, r)
	}
	return `"` + out.String() + `"`
}

// respelt writes each string of a file anew, but those whose style is itself what some rule looks at.
func respelt(file value.File, spell func(string) string) value.File {
	var edits []text.Edit
	for _, d := range documentsOf(file) {
		for _, n := range d.Tree.Scalars {
			hasComment := n.IsBlock() && strings.Contains(d.Tree.Source[n.Span.Start:d.Tree.Content(n).Start], "#")
			styleMatters := n.Style == document.Folded || (n.Style == document.Plain && (endsInQuote(n.Value) || n.Kustomized() != n.Value)) || (len(d.Tree.Align(n).Folds) > 0 && n.Style != document.Literal)
			if d.Tree.Format == document.YAML && n.Type == document.String && !n.IsMerge() && !n.IsBinary() && !hasComment && !styleMatters {
				edits = append(edits, text.Edit{Span: d.InOuter(n.Span), Text: spell(n.Value)})
			}
		}
	}
	file.Text = text.Apply(file.Text, edits)
	return file
}

func endsInQuote(s string) bool { return text.Is(s, len(s)-1, `"'`) }

func TestFindingsSurviveRespelling(t *testing.T) {
	for _, f := range plainManifests() {
		for _, spell := range []func(string) string{strconv.Quote, escaped} {
			other := respelt(f.faulty(), spell)
			if got, want := verdicts(other), verdicts(f.faulty()); !slices.Equal(got, want) {
				t.Errorf("%s: %q, not %q, in:\n%s", f.name, got, want, other.Text)
			}
		}
	}
}

// writeOut puts a copy of its target in place of each alias, and reports whether that ends.
func writeOut(n *yaml.Node, depth int) (yaml.Node, bool) {
	const deepest = 20
	copied := *cmp.Or(n.Alias, n)
	copied.Anchor, copied.Content = "", slices.Clone(copied.Content)
	for i, child := range copied.Content {
		if depth > deepest {
			return copied, false
		}
		written, ends := writeOut(child, depth+1)
		if !ends {
			return copied, false
		}
		copied.Content[i] = &written
	}
	return copied, true
}

func TestFindingsSurviveWritingAliasesOut(t *testing.T) {
	tried := 0
	for _, f := range plainManifests() {
		file, tree := f.faulty(), yaml.Node{}
		// A key that only holds an anchor is a dropped one without it.
		if strings.HasPrefix(file.Text, "x: &") || !strings.Contains(file.Text, "&") || yaml.Unmarshal([]byte(file.Text), &tree) != nil {
			continue
		}
		written, ends := writeOut(&tree, 0)
		if !ends {
			continue
		}
		source, err := yaml.Marshal(&written)
		if got, want := verdicts(value.File{Name: file.Name, Text: string(source)}), verdicts(file); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %q, not %q (%v), in:\n%s", f.name, got, want, err, source)
		}
		tried++
	}
	if tried < 10 {
		t.Errorf("only %d fixtures have aliases", tried)
	}
}

// embeddings put a document in a string of another.
func embeddings() []func(string) string {
	return []func(string) string{
		func(s string) string { return stringData("a.yaml: " + block("|2", s, 4)) },
		func(s string) string { return stringData("a.yaml: " + strconv.Quote(s)) },
		func(s string) string { return secret("a.yaml: " + encode(s)) },
		func(s string) string { return application(block("|2", s, 8)) },
	}
}

func TestFindingsAndFixesSurviveEmbedding(t *testing.T) {
	for _, f := range plainManifests() {
		for i, embed := range embeddings() {
			// Outside a string, only its name says that a file is a kustomization. A block cannot hold a BOM.
			if f.file != "" || strings.Contains(f.text, text.BOM) {
				continue
			}
			file := value.File{Name: "m.yaml", Text: embed(f.faulty().Text)}
			if f.needsKind && strings.Contains(file.Text, "values: |2") {
				continue
			}
			got := strings.Split(grades(checker.Check(file, Options{}).Findings), ", ")
			want := strings.Split(f.finds, ", ")
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Errorf("%s, embedding %d: finds %q, not %q", f.name, i, got, want)
			}
			if got := repairedText(file, Options{Fix: rules.Unsafe}); got != embed(f.repaired().Text) {
				t.Errorf("%s, embedding %d: repaired to:\n%s", f.name, i, got)
			}
			checkInvariants(t, file)
		}
	}
}
