package document

import (
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

func spelled(source string, spans []text.Span) []string {
	var parts []string
	for _, span := range spans {
		parts = append(parts, span.Of(source))
	}
	return parts
}

var rangeCases = map[string][]string{
	"? a\n: |1\n  b\n":                    {"a", "|1\n  b"},
	"- &p\n  a: |2\n      b\n  c: d\n":    {"a", "|2\n      b", "c", "d"},
	"a: &x !!str # why\n  b c\n  d # e\n": {"a", "b c\n  d"},
	"a: >\n\n  b\n   \n  \nc:\n":          {"a", ">\n\n  b\n   ", "c", ""},
	"a: |+ # why\n\n\nb: ''''\n":          {"a", "|+", "b", "''''"},
	"é: b\u0085窯: \"\\\"\"\u2028c: d\r":   {"é", "b", "窯", `"\""`, "c", "d"},
	"{a: b c, 'd': [e,f]}":                {"a", "b c", "'d'", "e", "f"},
	"a: |\n  b\n # c\nd: e\n":             {"a", "|\n  b", "d", "e"},
}

func TestScalarRanges(t *testing.T) {
	for source, want := range rangeCases {
		var spans []text.Span
		for _, n := range mustParse(t, source, YAML).Scalars {
			spans = append(spans, n.Span)
		}
		if got := spelled(source, spans); !slices.Equal(got, want) {
			t.Errorf("%q has %q, want %q", source, got, want)
		}
	}
}

func TestSplit(t *testing.T) {
	const stream = "\ufeffa\n---\r\n\ufeffb\n  ---\n----\n--- # c\n---#d\n\ufeff---\n---\ne\r--- \rf"
	want := []string{"a\n", "b\n  ---\n----\n", " # c\n", "#d\n", "e\r", "f"}
	if got := spelled(stream, Split(stream)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestComments(t *testing.T) {
	const source = "# one\na: b#c # two\nd: | # three\n  # not\ne: '# not'\n"
	if got := spelled(source, mustParse(t, source, YAML).Comments()); !slices.Equal(got, []string{"# one", "# two", "# three"}) {
		t.Errorf("got %q", got)
	}
}

func TestAlign(t *testing.T) {
	for source, folds := range map[string][]int{
		"k: >\n  a\n  b\n\n  c X\n":     {1},
		"k: a\r\n  b X\r\n":             {1},
		"k: 'it''s\n  X'\n":             {4},
		"k: \"\\u00e9\\t\\\n  a\n  X\"": {4},
		"k: |\n  a\n    X\n":            nil,
	} {
		doc := mustParse(t, source, YAML)
		n := doc.Roots[0].Get("k")
		alignment, at := doc.Align(n), strings.Index(n.Value, "X")
		if got := alignment.Source(text.Span{Start: at, End: at + 1}).Of(source); got != "X" || !slices.Equal(alignment.Folds, folds) {
			t.Errorf("%q: X is at %q, and the folds at %v", source, got, alignment.Folds)
		}
	}
}

func TestSyntaxErrorsPointNearTheFaultAndQuoteNothing(t *testing.T) {
	for _, c := range []struct {
		source string
		format Format
		line   int
	}{
		{"a: b\nc: *hunter2\n", YAML, 2},
		{"a: b\nc: hunter2\xe9\n", YAML, 2},
		{"a: b\nc: hunter2\x1b\n", YAML, 2},
		{"a: b\nc: d: hunter2\n", YAML, 2},
		{"a: b\nc: 'hunter2\n", YAML, 2},
		{"a: b\nc: [hunter2\n", YAML, 2},
		{"a:\r\n  b: c\r\n  d:\r\n    e: f\r\n   g: hunter2\r\nh: i\r\n", YAML, 5},
		{"a: b\nc: \"\\qhunter2\"\n", YAML, 2},
		{"a: b\nc: !!binary hunter2\n", YAML, 2},
		{"{\n\"a\": hunter2}", JSON, 2},
		{"{}\n{\"a\": \"hunter2", JSON, 2},
	} {
		_, err := Parse(c.source, c.format)
		if err == nil || text.NewIndex(c.source).Position(err.Offset).Line != c.line || strings.Contains(err.Reason, "hunter") || strings.Contains(err.Reason, "'h'") {
			t.Errorf("%q: %+v", c.source, err)
		}
	}
}

func TestSyntaxErrorsNameWhatCannotBeSeen(t *testing.T) {
	for source, cause := range map[string]string{"a:\n\tb: c\n": "a tab", "a: b\nc:\u00a0d\ne: f\n": "no-break space", "a: \xe9\n": "UTF-8"} {
		if _, err := Parse(source, YAML); err == nil || !strings.Contains(err.Reason, cause) {
			t.Errorf("%q: %v", source, err)
		}
	}
}

func TestEnvFile(t *testing.T) {
	const source = "\ufeffA=1\r\n  # no\n\n B= \"x\" # y \nC\nD=a=b"
	var got []string
	for key, value := range mustParse(t, source, Env).Roots[0].Pairs() {
		got = append(got, key.Value, value.Span.Of(source))
	}
	if want := []string{"A", "1", "B", ` "x" # y `, "C", "", "D", "a=b"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// FuzzScalarRange writes a value into one scalar of any document. The range is right
// if the result reads back with that value and no other change.
func FuzzScalarRange(f *testing.F) {
	for source := range rangeCases {
		f.Add(source, "one\ntwo\n", uint8(1))
		f.Add(source, "word", uint8(3))
	}
	f.Add(`{"a": "\/", "b": ["\ud83d\ude00", 1e3]}`, "\"\n", uint8(2))
	f.Fuzz(func(t *testing.T, stream, value string, pick uint8) {
		for _, part := range Split(stream) {
			source := part.Of(stream)
			doc, err := Parse(source, YAML)
			if err != nil {
				if strings.Contains(err.Reason, "extent") || err.Offset > len(source) {
					t.Fatalf("%q: %+v", source, err)
				}
				continue
			}
			var values []*Node
			for _, root := range doc.Roots[:min(len(doc.Roots), 1)] {
				values = append(values, stringValues(root)...)
			}
			if len(values) == 0 {
				continue
			}
			n := values[int(pick)%len(values)]
			if whole := doc.Align(n).Source(text.Span{End: len(n.Value)}); whole.Start < n.Span.Start || whole.End > n.Span.End {
				t.Fatalf("%q: the value at %v aligns to %v", source, n.Span, whole)
			}
			if edit, ok := doc.Rewrite(n, value); ok {
				edited := text.Apply(source, []text.Edit{edit})
				if after, err := Parse(edited, doc.Format); err != nil || !sameNodes(doc.Roots, after.Roots, map[*Node]Intent{n: {Value: value}}) {
					t.Fatalf("%q became %q (%v)", source, edited, err)
				}
			}
		}
	})
}

// stringValues are the scalars that a rule could repair: no keys, and nothing empty.
func stringValues(n *Node) []*Node {
	if n.Kind == Scalar && n.Value != "" {
		return []*Node{n}
	}
	var values []*Node
	for i, child := range n.Children {
		if n.Kind == Sequence || i%2 == 1 {
			values = append(values, stringValues(child)...)
		}
	}
	return values
}

func TestSyntaxErrorsNameTheUsualCauses(t *testing.T) {
	for source, advice := range map[string]string{
		"data:\n  ca: |\n-----BEGIN CERTIFICATE-----\nMIIBFzCByqADAgECAggX\n-----END CERTIFICATE-----\n": "indent every line",
		"data:\n  a: c3RvbmV3YXJl\nc3RvbmV3YXJl\n  b: c\n":                                               "join the base64",
		"a: b\n<<<<<<< HEAD\nc: d\n=======\nc: e\n>>>>>>> main\n":                                        "merge conflict",
		"a: b\nc: Note: fire slowly\n":                                                                   "quote a value",
		"a: b\nc: @daily\n":                                                                              "quote a value",
		"a:\n  b: c\n d: e\n":                                                                            "",
	} {
		if _, err := Parse(source, YAML); err == nil || !strings.Contains(err.Advice, advice) || (advice == "" && err.Advice != "") {
			t.Errorf("%q: %+v", source, err)
		}
	}
}

const plainSchema = `description: A pot that is
  fired twice.
properties:
  glaze:
    description: |-
      One of:

      - matt
    enum:
    - matt
    - "two \"words\""
    items: {}
  heat:
    description: 'In C: at most
      1300'
    anyOf:
      - type: integer
        minimum: -1
      - type: string
type: object
`

func TestPlainSchemasAreWellFormed(t *testing.T) {
	if !isWellFormed(plainSchema) {
		t.Error("the library would have to read it")
	}
}

func agreesWithTheLibrary(t interface{ Fatalf(string, ...any) }, lines string) {
	if !countsLinesPlainly(lines) || checkCharacters(lines) != nil || !isWellFormed(lines) {
		return
	}
	source := "a:\n  " + strings.ReplaceAll(lines, "\n", "\n  ") + "\nb: c\n"
	if _, err := parseYAML(source, YAML, nil); err != nil {
		t.Fatalf("%q is taken for well formed: %v", lines, err)
	}
}

func TestWellFormedAgreesWithTheLibrary(t *testing.T) {
	slips := []string{"", " ", "  ", "\t", "\n", ":", ": ", "- ", "#", " #", `"`, "'", `\`, "|", "{", "[", "a", "\n  ", "\r\n"}
	for at := range len(plainSchema) {
		for _, slip := range slips {
			agreesWithTheLibrary(t, plainSchema[:at]+slip+plainSchema[at:])
			agreesWithTheLibrary(t, plainSchema[:at]+slip+plainSchema[at+1:])
		}
	}
}

func FuzzWellFormed(f *testing.F) {
	f.Add(plainSchema)
	f.Fuzz(func(t *testing.T, lines string) { agreesWithTheLibrary(t, lines) })
}
