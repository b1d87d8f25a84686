package engine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

func TestFixtures(t *testing.T) {
	for _, f := range fixtures() {
		t.Run(f.name, func(t *testing.T) {
			file := f.faulty()
			if got := grades(checker.Check(file, Options{}).Findings); got != f.finds {
				t.Fatalf("finds [%s], want [%s] in:\n%s", got, f.finds, file.Text)
			}
			if got, want := repairedText(file, Options{Fix: rules.Unsafe}), f.repaired().Text; got != want {
				t.Errorf("repaired:\n%s\nwant:\n%s", got, want)
			}
			if !strings.Contains(f.finds, " safe") && repairedText(file, Options{Fix: rules.Safe}) != file.Text {
				t.Error("a safe run makes an unsafe fix")
			}
			checkInvariants(t, file)
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	forms := map[string]func(string) string{
		"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":              func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"BOM":             func(s string) string { return text.BOM + s },
		"no last newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	}
	places := func(file value.File) (all []string) {
		for _, f := range checker.Check(file, Options{}).Findings {
			all = append(all, fmt.Sprint(f.Key, f.Severity, f.Fix, f.Start))
		}
		return all
	}
	for _, f := range fixtures() {
		if clean := f.faulty(); value.Selects(path.Base(clean.Name)) && !clean.IsPEM() && !clean.IsGenerated() {
			for name, form := range forms {
				t.Run(f.name+"/"+name, func(t *testing.T) {
					saved := value.File{Name: clean.Name, Text: form(clean.Text), Uses: clean.Uses}
					if got, want := fmt.Sprint(places(saved)), fmt.Sprint(places(clean)); got != want {
						t.Fatalf("finds %s, and in the clean file %s", got, want)
					}
					got := repairedText(saved, Options{Fix: rules.Unsafe})
					want := form(f.repaired().Text)
					if got != want && (name != "no last newline" || got != want+"\n") {
						t.Errorf("repaired %q, want %q", got, want)
					}
				})
			}
		}
	}
}

func TestTheOfferedCommentSilencesAFindingAndChangesNoValue(t *testing.T) {
	scalars := func(file value.File) (all []string) {
		for _, d := range slices.DeleteFunc(documentsOf(file), func(d *value.Document) bool { return d.Tree == nil }) {
			for _, n := range d.Tree.Scalars {
				all = append(all, n.Value)
			}
		}
		return all
	}
	offered := 0
	for _, fixture := range fixtures() {
		file := fixture.faulty()
		before := checker.Check(file, Options{Editing: true}).Findings
		for _, f := range slices.DeleteFunc(slices.Clone(before), func(f Diagnostic) bool { return f.Ignore == nil }) {
			commented := file
			commented.Text = text.Apply(file.Text, []text.Edit{*f.Ignore})
			if after := checker.Check(commented, Options{}).Findings; len(after) >= len(before) || !slices.Equal(scalars(commented), scalars(file)) {
				t.Errorf("%s: [%s] in:\n%s", fixture.name, grades(after), commented.Text)
			}
			offered++
		}
	}
	if offered < 200 {
		t.Errorf("only %d findings have a comment to offer", offered)
	}
}

// afterAccent is a Secret whose entry follows a character of two bytes on its line.
func afterAccent(entry string) string {
	return "{apiVersion: v1, kind: Secret,\n type: é, data: {a: " + entry + "}}\n"
}

func TestUTF16IsCheckedAndNotFixed(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(afterAccent(`"YQ==\n"`))
		if err != nil {
			t.Fatal(err)
		}
		result := checker.Check(value.File{Name: "m.yaml", Text: encoded}, Options{Fix: rules.Safe})
		if grades(result.Findings) != "base64-whitespace warning none" || result.Fixed != 0 || result.Findings[0].Start != (text.Position{Line: 2, Column: 26, Byte: 27}) {
			t.Errorf("%+v", result)
		}
	}
}

func TestDoubledCarriageReturnsAreCheckedAndNotFixed(t *testing.T) {
	source := strings.ReplaceAll(configMap("a: "+block("|", ca, 4)+"\n  b: "+block("|-", ca, 4)), "\n", "\r\r\n")
	result := checker.Check(value.File{Name: "m.yaml", Text: source}, Options{Fix: rules.Safe})
	if grades(result.Findings) != "pem-final-newline warning none" || result.Fixed != 0 || !strings.Contains(result.Findings[0].Message(), "CR CR LF") {
		t.Errorf("%+v", result)
	}
}

func TestRuleExamples(t *testing.T) {
	keys := strings.NewReplacer(rules.SampleLeaf, encode(leaf.Certificate), rules.SampleKey, encode(leaf.Key), rules.SampleOldKey, encode(root.Key),
		rules.SampleRequest, encode(leaf.Request()), rules.SampleExpired, encode(root.ExpiredLeaf("kiln.test").Certificate))
	// The tests of trace run the examples that are charts.
	isChart := func(rule *rules.Rule) bool {
		return strings.HasPrefix(rule.Example.File, "templates/") || rule.Example.Template != ""
	}
	for _, rule := range slices.DeleteFunc(rules.All(), isChart) {
		t.Run(rule.Name, func(t *testing.T) {
			bad := value.File{Name: cmp.Or(rule.Example.File, "m.yaml"), Text: keys.Replace(rule.Example.Bad)}
			if rule.Example.Kustomization != "" {
				bad.Name, bad.Uses = rule.Example.File, []value.Use{{As: value.EnvFile, Object: value.Object{Kind: "ConfigMap"}}}
			}
			good := value.File{Name: bad.Name, Text: keys.Replace(rule.Example.Good), Uses: bad.Uses}
			if findings := checker.Check(good, Options{}).Findings; len(findings) > 0 {
				t.Errorf("the repaired example has %s", grades(findings))
			}
			findings := checker.Check(bad, Options{}).Findings
			if len(findings) != 1 || findings[0].Key.Rule != rule.Name {
				t.Fatalf("the bad example has [%s]", grades(findings))
			}
			options := Options{Fix: rules.Unsafe, Severities: map[string]rules.Severity{rule.Name: rules.Error}}
			if got := repairedText(bad, options); findings[0].Fix != rules.NoFix && got != good.Text {
				t.Errorf("the fix gives:\n%s", got)
			}
			checkInvariants(t, bad)
		})
	}
}

func TestFindingsPointAtTheFaultyBytes(t *testing.T) {
	for source, want := range map[string]string{
		afterAccent(`"YQ==\n\n"`):                                   `2:26 \n\n`,
		secret("a: |\n    YQ=="):                                    "6:6 |",
		secret("a: YWJj\n   ZGVm"):                                  "6:10 ",
		secret("a: YQ==="):                                          "6:8 ===",
		secret("a: " + encode("word\n")):                            "6:6 " + encode("word\n"),
		secret("a: YQ==\nc3RvbmV3YXJl\nb: c"):                       "7:1 c3RvbmV3YXJl",
		configMap("a: 'it''s\u200b'"):                               "6:12 \u200b",
		configMap("a.json: |\n    {\"a\": 1,\n     \"b\" 2}"):       "8:10 2",
		configMap("a: " + block("|", ca[:len(ca)-1]+otherCA, 4)):    fmt.Sprint(6+strings.Count(ca, "\n"), ":25 ----------"),
		configMap("a: x\n  b: z # manifest-guard: ignore x -- why"): "7:8 # manifest-guard: ignore x",
	} {
		findings := checker.Check(value.File{Name: "m.yaml", Text: source}, Options{ShowSecrets: true}).Findings
		if len(findings) != 1 {
			t.Fatalf("%q has [%s]", source, grades(findings))
		}
		if f := findings[0]; fmt.Sprintf("%d:%d %s", f.Start.Line, f.Start.Column, f.Excerpt.Marked) != want {
			t.Errorf("%q: points at %v %q, want %s", source, f.Start, f.Excerpt.Marked, want)
		}
	}
}

func TestKeysSurviveMovedLinesAndNewItems(t *testing.T) {
	const faulty = "\n    - name: B\n      value: \"b\\n\""
	before := checker.Check(value.File{Name: "m.yaml", Text: pod("env:" + faulty)}, Options{}).Findings
	after := value.File{Name: "m.yaml", Text: "# new\n" + pod("env:\n    - {name: A, value: \"a\\n\"}"+faulty)}
	result := checker.Check(after, Options{Fix: rules.Unsafe, Hidden: map[Identity]int{before[0].Identity: 1}})
	if len(result.Findings) != 0 || result.Repaired != strings.Replace(after.Text, `"a\n"`, `"a"`, 1) {
		t.Errorf("finds [%s] and gives %q", grades(result.Findings), result.Repaired)
	}
}

func TestOldFindingsAreToldFromNewOnes(t *testing.T) {
	literals := func(items string) string { return "secretGenerator:\n- name: a\n  literals: [" + items + "]\n" }
	shared := secret("a: &p \"YQ==\\n\"\n  b: *p")
	for before, after := range map[string]fixture{
		shared:              {text: shared},
		literals(`"B=b\n"`): {text: literals(`"A=a` + fix(`\n`, "") + `", "B=b\n"`)},
	} {
		old := map[Identity]int{checker.Check(value.File{Name: "m.yaml", Text: before}, Options{}).Findings[0].Identity: 1}
		options := Options{Fix: rules.Unsafe, Hidden: old}
		if got := repairedText(after.faulty(), options); got != after.repaired().Text || len(checker.Check(after.repaired(), options).Findings) > 0 {
			t.Errorf("%q gives %q", after.faulty().Text, got)
		}
	}
}

func TestHelmSourceIsNamed(t *testing.T) {
	stream := "---\n# Source: app/templates/a.yaml\n" + secret("a: x y") + "---\n" + secret("a: x y")
	findings := checker.Check(value.File{Name: "<stdin>", Text: stream}, Options{}).Findings
	if len(findings) != 2 || !strings.Contains(findings[0].Message(), "app/templates/a.yaml") || findings[1].Template != "" {
		t.Errorf("%+v", findings)
	}
}

func TestWhatIsNotCheckedHasAReason(t *testing.T) {
	for source, reason := range map[string]string{
		configMap(`a.sh: "a \\ \n'b"`):                 "does not parse as bash",
		secret("${ENTRIES}"):                           "not a mapping",
		"\x89PNG\x00":                                  "binary",
		"version https://git-lfs.github.com/spec/v1\n": "LFS",
		"{{- if .a }}\n" + secret("a: [\n{{- end }}"):  "helm template",
		secret("${ENTRIES}\n  a: b"):                   "template for another tool",
	} {
		result := checker.Check(value.File{Name: "m.yaml", Text: source}, Options{})
		if len(result.Findings) > 0 || len(result.Gaps) != 1 || !strings.Contains(result.Gaps[0].Reason, reason) {
			t.Errorf("%q: %+v", source, result)
		}
	}
}

// TestInvariantsOnAFolder is for real repositories: MANIFEST_GUARD_CORPUS=FOLDER go test ./internal/engine -run Folder
func TestInvariantsOnAFolder(t *testing.T) {
	for _, file := range folderFiles(t) {
		checkInvariants(t, file)
	}
}

// FuzzCheckAndFix also embeds its input in a string, and plants a secret in one of its scalars.
func FuzzCheckAndFix(f *testing.F) {
	kinds := []fixture{{}, {file: "m.json"}, {file: "ca.crt"}, generated()[0], generated()[3], generated()[5], {file: "kustomization.yaml"}}
	for _, seed := range fixtures() {
		kind := slices.IndexFunc(kinds, func(k fixture) bool { return k.faulty().Name == seed.faulty().Name })
		f.Add(seed.faulty().Text, uint8(max(kind, 0)))
	}
	for _, rule := range rules.All() {
		f.Add(rule.Example.Bad, uint8(0))
	}
	f.Fuzz(func(t *testing.T, source string, choice uint8) {
		file := kinds[int(choice)%len(kinds)].faulty()
		file.Text = source
		checkInvariants(t, file)
		pick := int(choice) / len(kinds)
		if planted := plantings(file); len(planted) > 0 {
			showsNoSecret(t, planted[pick%len(planted)])
		}
		if utf8.ValidString(source) {
			checkInvariants(t, value.File{Name: "m.yaml", Text: embeddings()[pick%len(embeddings())](source)})
		}
	})
}
