package document

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 3000) }

var (
	words  = rapid.SampledFrom([]string{"a", "cGFzcw==", "Öfen", "窯", "😀", "x-y", "b#c", "1e3", "it's", `back\slash`})
	values = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		"a", "cGFz", "Öfen", "窯", "😀", " ", "  ", "\n", "\n", "\n\n", "\t", "\r", "#", ": ", "-", "---", "'", `"`, `\`,
		"yes", "12345678", "null", "~", "[", "}", ",", "\u0085", "\u2028", "\ufeff", "\x00", "\u00a0", "|", "*", "1:30", "...",
	}), 0, 7), func(parts []string) string { return strings.Join(parts, "") })
)

// spell writes a scalar in a random style, for a collection at the given indentation.
func spell(t *rapid.T, indent int, inFlow bool) string {
	step := rapid.IntRange(1, 4).Draw(t, "step")
	margin := "\n" + strings.Repeat(" ", indent+step)
	parts := rapid.SliceOfN(words, 1, 4).Draw(t, "words")
	joined := strings.Join(parts, rapid.SampledFrom([]string{" ", margin, "\n" + margin}).Draw(t, "gap"))
	styles := []string{"", "'", `"`, "|", "|-", "|+", ">", ">-", ">+"}
	if inFlow {
		styles = styles[:3]
	}
	switch style := rapid.SampledFrom(styles).Draw(t, "style"); style {
	case "":
		return "w" + joined
	case "'":
		return "'" + strings.ReplaceAll(joined, "'", "''") + "'"
	case `"`:
		return `"` + strings.ReplaceAll(joined, `\`, `\\`) + rapid.SampledFrom([]string{"", `\n`, `\"`, `\` + margin}).Draw(t, "escape") + `"`
	default:
		if rapid.Bool().Draw(t, "explicit") {
			style += fmt.Sprint(step)
		}
		return style + margin + joined
	}
}

// surround returns the text before and after a target scalar, and that scalar.
func surround(t *rapid.T) (before, scalar, after string) {
	indent := rapid.IntRange(1, 5).Draw(t, "indent")
	margin := strings.Repeat(" ", indent)
	before = "# Öfen – 窯\nfirst: " + spell(t, 0, false) + "\ntop:" + rapid.SampledFrom([]string{"", " &parent", " !!map"}).Draw(t, "parent") + "\n"
	properties := rapid.SampledFrom([]string{"", "", "&a ", "!!str ", "&a !!str # why\n" + margin + "   "}).Draw(t, "properties")
	switch rapid.IntRange(0, 3).Draw(t, "place") {
	case 0:
		before = before + margin + "é: " + properties
		scalar = spell(t, indent, false)
	case 1:
		before = before + margin + "é:\n" + margin + "- " + properties
		scalar = spell(t, indent, false)
	case 2:
		before = before + margin + "é:\n" + margin + "- k: " + properties
		scalar = spell(t, indent+2, false)
	default:
		before = before + margin + "é: ['窯', " + properties
		scalar = spell(t, indent, true)
		after = "]"
	}
	if !text.Is(scalar, 0, "|>") {
		after += rapid.SampledFrom([]string{"", "", " # why", "  ", "\n" + margin + "      # deep"}).Draw(t, "comment")
	}
	return before, scalar, after + rapid.SampledFrom([]string{"", "\n", "\n\n\n", "\nlast: z\n", "\n\n# end\nlast: |\n  z"}).Draw(t, "tail")
}

func TestRewriteChangesOneScalarOnly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, scalar, after := surround(t)
		eol := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "eol")
		for _, part := range []*string{&before, &scalar, &after} {
			*part = strings.ReplaceAll(*part, "\n", eol)
		}
		source := before + scalar + after
		doc := mustParse(t, source, YAML)
		var target *Node
		for _, n := range doc.Scalars {
			if n.Span == (text.Span{Start: len(before), End: len(before) + len(scalar)}) {
				target = n
			}
		}
		if target == nil {
			t.Fatalf("no scalar spans %q in %q", scalar, source)
		}
		value := values.Draw(t, "value")
		edit, ok := doc.Rewrite(target, value)
		edited := text.Apply(source, []text.Edit{edit})
		if !ok || edit.Span != target.Span {
			t.Fatalf("edit %v (%v) is not the scalar's span %v", edit.Span, ok, target.Span)
		}
		if err := doc.Verify(edited, map[*Node]Intent{target: {Value: value}}); err != nil {
			t.Fatalf("%q became %q: %v", source, edited, err)
		}
		if strings.ContainsAny(strings.ReplaceAll(edited, eol, ""), text.Breaks) {
			t.Fatalf("mixed line endings in %q", edited)
		}
		// kustomize, unlike kubectl, does not end the last line for us.
		raw, _ := kubeyaml.YAMLToJSON([]byte(edited))
		ended, _ := kubeyaml.YAMLToJSON([]byte(terminated(edited, YAML)))
		if after == "" && string(raw) != string(ended) {
			t.Fatalf("%q depends on its last newline", edited)
		}
	})
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustParse(t failer, source string, format Format) *Document {
	t.Helper()
	doc, err := Parse(source, format)
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return doc
}

func TestRewriteStyle(t *testing.T) {
	for _, c := range []struct{ name, source, value, want string }{
		{"strip becomes clip", "k: |-\n    a\n    b\n", "a\nb\n", "k: |\n    a\n    b\n"},
		{"header comment stays", "k: |-  # why\n  a\n  b\n", "a\nb\n", "k: |  # why\n  a\n  b\n"},
		{"folded becomes literal", "k: >\n  a\n  b\n", "a\nb\n", "k: |\n  a\n  b\n"},
		{"a word leaves its block", "k: |\n  abcd\n", "abcd", "k: abcd\n"},
		{"a word keeps a commented block", "k: | # why\n  abcd\n", "abcd", "k: |- # why\n  abcd\n"},
		{"digits get quotes", "k: |\n  12345678\n", "12345678", "k: \"12345678\"\n"},
		{"yes gets quotes", "k: x\n", "yes", "k: \"yes\"\n"},
		{"single quotes stay", "k: 'a ' # why\n", "it's", "k: 'it''s' # why\n"},
		{"escaped lines stay escaped", "k: \"a\\nb\"\n", "a\nb\n", "k: \"a\\nb\\n\"\n"},
		{"plain under its key", "k:\n  a\n  b\n", "a\nb\n", "k: |\n  a\n  b\n"},
		{"a comment forbids a block", "k: a b # why\n", "a\nb\n", "k: \"a\\nb\\n\" # why\n"},
		{"flow forbids a block", "{k: a b}\n", "a\nb\n", "{k: \"a\\nb\\n\"}\n"},
		{"a last block gets its newline", "k: |-\r\n  a\r\n  b", "a\nb\n", "k: |\r\n  a\r\n  b\r\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			doc := mustParse(t, c.source, YAML)
			edit, _ := doc.Rewrite(doc.Roots[0].Get("k"), c.value)
			if got := text.Apply(c.source, []text.Edit{edit}); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestRewriteRefusesWhatTheFormatCannotHold(t *testing.T) {
	for _, c := range []struct {
		source string
		format Format
		value  string
	}{
		{"k: a\n", YAML, "\xff"},
		{"k: 12\n", YAML, "a"},
		{"k: a\n  \t\n", YAML, "a\nb"},
		{"k: !!binary YQ==\n", YAML, "b"},
		{"k=a\n", Env, "a\nb"},
	} {
		doc := mustParse(t, c.source, c.format)
		if _, ok := doc.Rewrite(doc.Roots[0].Get("k"), c.value); ok {
			t.Errorf("%q took %q", c.source, c.value)
		}
	}
}

func TestVerifyRefusesOtherChanges(t *testing.T) {
	doc := mustParse(t, "a: x\nb: [z, '1']\n", YAML)
	intended := map[*Node]Intent{doc.Roots[0].Get("a"): {Value: "w"}}
	for edited, good := range map[string]bool{
		"a: w\nb: [z, '1']\n":       true,
		"a: v\nb: [z, '1']\n":       false,
		"a: w\nb: [w, '1']\n":       false,
		"a: w\nb: [z, 1]\n":         false,
		"a: w\nb: [z]\n":            false,
		"a: w\nb: [z, '1']\nc: d\n": false,
		"a: w\nb: [z, '1'\n":        false,
	} {
		if err := doc.Verify(edited, intended); (err == nil) != good {
			t.Errorf("%q: %v", edited, err)
		}
	}
}
