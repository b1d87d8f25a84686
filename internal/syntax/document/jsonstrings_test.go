package document

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestParseJSON(t *testing.T) {
	testkit.Sorts(t, func(s string) bool { return ParseJSON(s) != nil }, []string{` {"a": ["\/"]}` + "\n", "[]"}, []string{"", "{}{}", "{app=kiln}", "[1,]"})
}

func TestJSONStrings(t *testing.T) {
	source := `{"a\"b": "c\\", nothing "open\`
	if got, want := spelled(source, JSONStrings(source)), []string{`"a\"b"`, `"c\\"`, `"open\`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBrokenStrings(t *testing.T) {
	for _, c := range []struct {
		source string
		gaps   []string
		mends  bool
	}{
		{"{\"a\":\"b \n\n  c\r\nd\"}\n", []string{" \n\n  ", "\r\n"}, true},
		{"{\"a\":\"b\nc\",}", []string{"\n"}, false},
		{"{\n\"a\":\n\"b c\"}", nil, false},
		{"say \"a\nb\"", nil, false},
	} {
		if gaps, mended := BrokenStrings(c.source); !slices.Equal(spelled(c.source, gaps), c.gaps) || (mended != nil) != c.mends {
			t.Errorf("%q: gaps %q, mended %v", c.source, spelled(c.source, gaps), mended != nil)
		}
	}
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":["b\"\u00e9",1e3,null,{"c":"\\"}]}`, "{\"a\":\"b \n c\"}", "[\"a\\\n\"]", `{"a":"b`, "[][]", " [\n]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		doc, tokens := ParseJSON(source), JSONStrings(source)
		if (doc != nil) != json.Valid([]byte(source)) {
			t.Fatalf("parsed is %v, against encoding/json", doc != nil)
		}
		gaps, mended := BrokenStrings(source)
		if doc != nil {
			var parsed []text.Span
			for _, n := range doc.Scalars {
				if source[n.Span.Start] == '"' {
					parsed = append(parsed, n.Span)
				}
			}
			if !slices.Equal(tokens, parsed) || len(gaps) > 0 {
				t.Fatalf("strings at %v and gaps at %v, but the parser has strings at %v", tokens, gaps, parsed)
			}
		}
		var spaces []text.Edit
		for _, gap := range gaps {
			if strings.Trim(gap.Of(source), text.Spaces) != "" {
				t.Fatalf("the gap %q is not white space", gap.Of(source))
			}
			spaces = append(spaces, text.Edit{Span: gap, Text: " "})
		}
		repaired := text.Apply(source, spaces)
		if left, _ := BrokenStrings(repaired); len(left) > 0 || (mended != nil && !json.Valid([]byte(repaired))) {
			t.Fatalf("the repair %q is still broken", repaired)
		}
	})
}

func TestManyBrokenStrings(t *testing.T) {
	const count = 200_000
	if gaps, mended := BrokenStrings(`["` + strings.Repeat("a \n", count) + `"` + strings.Repeat(`,"b"`, count) + "]"); len(gaps) != count || mended == nil {
		t.Errorf("%d gaps, want %d", len(gaps), count)
	}
}
