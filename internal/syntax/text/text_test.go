package text_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 2000) }

func anyEdits(t *rapid.T, source string) []text.Edit {
	var edits []text.Edit
	for at := 0; at <= len(source) && rapid.IntRange(0, 3).Draw(t, "more") > 0; {
		start := rapid.IntRange(at, len(source)).Draw(t, "start")
		at = rapid.IntRange(start, min(start+3, len(source))).Draw(t, "end")
		edits = append(edits, text.Replace(start, at, rapid.StringMatching("[A-Z]{0,3}").Draw(t, "text")))
	}
	return edits
}

func TestComposeDoesBothSteps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const source = "abcdefghijklmnop"
		first := anyEdits(t, source)
		middle := text.Apply(source, first)
		second := anyEdits(t, middle)
		if got, want := text.Apply(source, text.Compose(first, second, middle)), text.Apply(middle, second); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestPosition(t *testing.T) {
	for before, want := range map[string]text.Position{
		"":                                 {1, 1, 1},
		text.BOM + "é":                     {1, 2, 3},
		"a\r\n窯😀":                          {2, 3, 8},
		"a\rb\r":                           {3, 1, 1},
		"é\n" + strings.Repeat("窯a", 1000): {2, 2001, 4001},
	} {
		if got := text.NewIndex(before + "x").Position(len(before)); got != want {
			t.Errorf("after %.20q: %v, want %v", before, got, want)
		}
	}
}

func TestUntrustedTextStaysText(t *testing.T) {
	for line, want := range map[string]string{
		"Öfen 窯 \\ 'a'":               "Öfen 窯 \\ 'a'",
		"\x1b[2J\r\n\xff\u202e\u009b": `\x1b[2J\r\n\xff\u202e\u009b`,
		"  ::error::a ##[group]b":     `  \::error::a ##\[group]b`,
	} {
		if got := text.Inert(text.Printable(line)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func spansOf(edits []text.Edit) []text.Span {
	var spans []text.Span
	for _, e := range edits {
		spans = append(spans, e.Span)
	}
	return text.Merge(spans)
}

func TestSubtractLeavesTheOtherBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const source = "abcdefghijklmnop"
		spans, others := spansOf(anyEdits(t, source)), spansOf(anyEdits(t, source))
		left := text.Subtract(spans, others)
		for at := range source {
			if text.Covers(left, at) != (text.Covers(spans, at) && !text.Covers(others, at)) {
				t.Fatalf("%v less %v gives %v", spans, others, left)
			}
		}
	})
}
