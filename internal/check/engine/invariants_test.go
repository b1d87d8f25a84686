package engine

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// checkInvariants asserts what holds for any input at all.
func checkInvariants(t rapid.TB, file value.File) {
	t.Helper()
	result := checker.Check(file, Options{Inspect: true})
	sameWithoutPrefilter(t, file, result)
	eachEditStandsAlone(t, file, result.Findings)
	shown := printed(result)
	raised := map[string]rules.Severity{"text-trailing-space": rules.Warning, "pem-folded": rules.Error}
	for _, options := range []Options{{Fix: rules.Safe}, {Fix: rules.Unsafe, Severities: raised}} {
		fixed := checker.Check(file, options)
		for _, f := range fixed.Findings {
			if options.Fix.Makes(f.Fix, f.Severity) || strings.Contains(f.Unfixable, "settle") {
				t.Fatalf("a promised fix is not made in %q: %s", file.Text, f.Message())
			}
		}
		if fixed.Fixed == 0 {
			continue
		}
		shown += fmt.Sprintf("%+v", fixed.Diff)
		after := value.File{Name: file.Name, Text: fixed.Repaired, Uses: file.Uses}
		if again := checker.Check(after, options); again.Fixed > 0 && !strings.Contains(printed(fixed), errMendedOnce.Error()) {
			t.Fatalf("a second run turns %q into %q", after.Text, again.Repaired)
		}
		onlyFaultyScalarsChange(t, file, after, withUncovered(file, result.Findings))
		maskedLinesCannotBeApplied(t, fixed.Diff)
		options.ShowSecrets = true
		diffRebuilds(t, file.Text, after.Text, checker.Check(file, options).Diff)
	}
	for _, s := range secretsIn(file) {
		if strings.Contains(shown, s) {
			t.Fatalf("the secret %q of %q is in %s", s, file.Text, shown)
		}
	}
}

// withUncovered adds the findings that show only once a misspelt key is renamed, which moves no line.
func withUncovered(file value.File, findings []Diagnostic) []Diagnostic {
	i := slices.IndexFunc(findings, renamesKey)
	if i < 0 {
		return findings
	}
	file.Text = text.Apply(file.Text, []text.Edit{*findings[i].Edit})
	return slices.Concat(findings, withUncovered(file, checker.Check(file, Options{}).Findings))
}

// printed is all of a result that may reach a report.
func printed(result *outcome) string {
	findings := slices.Clone(result.Findings)
	for i := range findings {
		findings[i] = findings[i].WithoutSecrets()
	}
	values, _ := json.Marshal(result.Values) // these have pointers
	return fmt.Sprintf("%+v %+v %s %+v", findings, result.Gaps, values, result.Diff)
}

func sameWithoutPrefilter(t rapid.TB, file value.File, filtered *outcome) {
	t.Helper()
	if with, without := printed(filtered), printed(checker.Check(file, Options{Inspect: true, unfiltered: true})); with != without {
		t.Fatalf("the prefilter changes the result for %q:\n%s\n%s", file.Text, with, without)
	}
}

func eachEditStandsAlone(t rapid.TB, file value.File, findings []Diagnostic) {
	t.Helper()
	for _, f := range findings[:min(len(findings), 10)] {
		if (f.Edit != nil) != (f.Fix != rules.NoFix) {
			t.Fatalf("%s has the edit %v in %q", grades([]Diagnostic{f}), f.Edit, file.Text)
		}
		if f.Edit != nil {
			after := file
			after.Text = text.Apply(file.Text, []text.Edit{*f.Edit})
			onlyFaultyScalarsChange(t, file, after, []Diagnostic{f})
			suggestionIsTheEdit(t, file.Text, after.Text, f.Suggestion)
		}
	}
}

func suggestionIsTheEdit(t rapid.TB, before, after string, s Suggestion) {
	t.Helper()
	var edits []text.Edit
	for _, e := range s.Edits {
		edits = append(edits, e.Edit)
	}
	if edits != nil && text.Apply(before, edits) != after {
		t.Fatalf("%+v does not turn %q into %q", s.Edits, before, after)
	}
	lines := strings.Split(before, "\n")
	if l := s.Lines; l.First > 0 && strings.Join(slices.Replace(lines, l.First-1, l.Last, l.Text), "\n") != after {
		t.Fatalf("%+v does not turn %q into %q", l, before, after)
	}
}

func documentsOf(file value.File) []*value.Document {
	root := value.Open(&file, checker.schema)
	return slices.DeleteFunc(slices.Collect(root.Documents(func(string) bool { return true })), root.IsSecondReading)
}

func onlyFaultyScalarsChange(t rapid.TB, before, after value.File, findings []Diagnostic) {
	t.Helper()
	was, now := documentsOf(before), documentsOf(after)
	if len(was) != len(now) || before.Text == after.Text {
		t.Fatalf("%q and %q are the same, or differ in their documents", before.Text, after.Text)
	}
	if before.IsGenerated() && path.Ext(before.Name) == ".yaml" {
		return // its other reading is one scalar
	}
	lines := text.NewIndex(before.Text)
	for i := range was {
		if was[i].Source() == now[i].Source() {
			continue
		}
		old, repaired := was[i].Tree, now[i].Tree
		if old != nil && repaired != nil && slices.ContainsFunc(findings, movesKeys) {
			nothingIsLost(t, old, repaired)
			continue
		}
		if old == nil || repaired == nil || len(old.Scalars) != len(repaired.Scalars) {
			t.Fatalf("%q and %q differ in their structure", before.Text, after.Text)
		}
		var oldRest, repairedRest []text.Edit
		for j, n := range old.Scalars {
			m := repaired.Scalars[j]
			if n.Span.Of(old.Source) == m.Span.Of(repaired.Source) && n.Value == m.Value {
				continue
			}
			span := was[i].InOuter(n.Span)
			first := lines.Position(span.Start).Line
			last := lines.Position(span.End).Line
			if !slices.ContainsFunc(findings, func(f Diagnostic) bool { return first <= f.Start.Line && f.Start.Line <= last }) {
				t.Fatalf("the sound value %q changed in %q", n.Value, before.Text)
			}
			oldRest = appendApart(oldRest, cut(old, n))
			repairedRest = appendApart(repairedRest, cut(repaired, m))
		}
		if a, b := text.Apply(old.Source, oldRest), text.Apply(repaired.Source, repairedRest); a != b {
			t.Fatalf("bytes outside the faulty scalars changed:\n%q\n%q", a, b)
		}
	}
}

// appendApart leaves the white space between two scalars to the first one's cut.
func appendApart(cuts []text.Edit, next text.Edit) []text.Edit {
	if len(cuts) > 0 {
		next.Start = max(next.Start, cuts[len(cuts)-1].End)
	}
	return append(cuts, next)
}

func renamesKey(f Diagnostic) bool {
	return f.Key.Rule == "key-dropped" && f.Edit != nil && !movesKeys(f)
}

func movesKeys(f Diagnostic) bool {
	return f.Key.Rule == "key-dropped" && f.Edit != nil && strings.HasPrefix(f.Remedy, "move")
}

// nothingIsLost asserts that a document keeps its comments and its values, wherever they now stand.
func nothingIsLost(t rapid.TB, before, after *document.Document) {
	t.Helper()
	contents := func(d *document.Document) (comments []string, values int) {
		for _, span := range d.Comments() {
			comments = append(comments, span.Of(d.Source))
		}
		for n := range d.Leaves() {
			if n.Type != document.Null {
				values++
			}
		}
		return slices.Sorted(slices.Values(comments)), values
	}
	oldComments, oldValues := contents(before)
	if comments, values := contents(after); !slices.Equal(comments, oldComments) || values != oldValues {
		t.Fatalf("a comment or a value is lost:\n%q\n%q", before.Source, after.Source)
	}
}

// cut removes a scalar with the white space around it, and leaves a block header's comment.
func cut(doc *document.Document, n *document.Node) text.Edit {
	s, span, comment := doc.Source, n.Span, ""
	if n.IsBlock() {
		comment = strings.TrimSpace(s[doc.Header(n).End:text.LineEnd(s, span.Start)])
		span.End = max(span.End, text.LineEnd(s, span.Start))
	} else if at := text.Skip(s, span.End, text.Blanks); text.Is(s, at, "#") {
		span.End = text.LineEnd(s, at)
		comment = strings.TrimSpace(s[at:span.End])
	}
	return text.Replace(text.SkipBack(s, span.Start, text.Spaces), text.Skip(s, span.End, text.Spaces), comment)
}

func diffRebuilds(t rapid.TB, before, after string, hunks []Hunk) {
	t.Helper()
	old, done := slices.Collect(strings.Lines(before)), 0
	var now []string
	for _, hunk := range hunks {
		now = append(now, old[done:hunk.OldStart-1]...)
		done = hunk.OldStart - 1
		if len(now) != hunk.NewStart-1 {
			t.Fatalf("a hunk of %q starts at %d", before, hunk.NewStart)
		}
		for _, line := range hunk.Lines {
			if line.Change != Removed {
				now = append(now, line.Text)
			}
			if line.Change == Added {
				continue
			}
			if old[done] != line.Text {
				t.Fatalf("the diff of %q has the line %q", before, line.Text)
			}
			done++
		}
	}
	if strings.Join(append(now, old[done:]...), "") != after {
		t.Fatalf("the diff of %q and %q is %+v", before, after, hunks)
	}
}

// maskedLinesCannotBeApplied asserts that a patch adds masked lines only in place of others that are masked too.
func maskedLinesCannotBeApplied(t rapid.TB, hunks []Hunk) {
	t.Helper()
	for _, hunk := range hunks {
		masks := func(change Change) bool {
			return slices.ContainsFunc(hunk.Lines, func(l Line) bool { return l.Masked && l.Change == change })
		}
		if masks(Added) && !masks(Removed) {
			t.Fatalf("the diff %+v would write dots into the file", hunks)
		}
	}
}

var longWord = regexp.MustCompile(`[A-Za-z0-9+/]{16,}`)

// secretsIn lists the long words of Secret entries that stand nowhere else in the file, as written and decoded.
// The keys of YAML in an entry name its findings, and are no secret.
func secretsIn(file value.File) []string {
	var secrets []string
	for _, top := range documentsOf(file) {
		for d := range top.All() {
			for _, f := range d.Fields {
				if f.Type.Role == schema.SecretEntry && f.Value != nil {
					secrets = append(secrets, uniqueWords(file.Text, f.Value)...)
				}
			}
		}
	}
	return secrets
}

func uniqueWords(source string, v *value.Value) []string {
	if received := v.Received(); received != nil && received.Documents != nil {
		return nil
	}
	if v.Decoder == schema.Kustomize {
		v = v.Inner
		if v == nil {
			return nil
		}
	}
	var words []string
	for _, word := range longWord.FindAllString(v.Text, 8) {
		if strings.Count(source, word[:16]) != 1 {
			continue
		}
		words = append(words, word[:16])
		if inner := longWord.FindString(b64.Read(word, true).Decoded); inner != "" && !strings.Contains(source, inner[:12]) {
			words = append(words, inner[:16])
		}
	}
	return words
}
