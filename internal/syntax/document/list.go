package document

import (
	"encoding/json"
	"iter"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// largeList is the size from which a List is read item by item. A tree takes some eighty times the memory of its text.
const largeList = 256 << 10

// SplitList finds the items of a large List without building its tree. It gives none for any other text.
// In YAML, each span is a sequence of one item, or of several that an alias ties together.
func SplitList(source string) (items []text.Span, format Format) {
	if len(source) < largeList {
		return nil, YAML
	}
	if text.Is(source, text.Skip(source, 0, text.Spaces), "{") {
		items, format = jsonItems(source), JSON
	} else {
		items = yamlItems(source)
	}
	if len(items) == 0 {
		return nil, YAML
	}
	envelope, err := Parse(source[:items[0].Start]+source[items[len(items)-1].End:], format)
	if err != nil || len(envelope.Roots) != 1 || len(envelope.aliases) > 0 {
		return nil, YAML
	}
	root := envelope.Roots[0]
	if !strings.HasSuffix(root.Get("kind").Text(), "List") || root.Get("items") == nil || len(root.Get("items").Children) > 0 {
		return nil, YAML
	}
	return items, format
}

// Envelope is a List with spaces in place of its items, so that all else keeps its offset.
func Envelope(source string, items []text.Span) string {
	start := items[0].Start
	end := text.SkipBack(source, items[len(items)-1].End, text.Breaks)
	var out strings.Builder
	out.Grow(len(source))
	out.WriteString(source[:start])
	for range end - start {
		out.WriteByte(' ')
	}
	out.WriteString(source[end:])
	return out.String()
}

func jsonItems(source string) []text.Span {
	decoder := json.NewDecoder(strings.NewReader(source))
	for key, err := decoder.Token(); key != "items"; key, err = decoder.Token() {
		if err != nil || (key != json.Delim('{') && decoder.Decode(&discard{}) != nil) {
			return nil
		}
	}
	if opening, _ := decoder.Token(); opening != json.Delim('[') {
		return nil
	}
	var items []text.Span
	for decoder.More() {
		start := text.Skip(source, int(decoder.InputOffset()), text.Spaces+",")
		if decoder.Decode(&discard{}) != nil {
			return nil
		}
		items = append(items, text.Span{Start: start, End: int(decoder.InputOffset())})
	}
	return items
}

var itemsKey = text.Pattern(`^["']?items["']?: *(#.*)?\s*$`)

func yamlItems(source string) []text.Span {
	var items []text.Span
	at, opened, dashes := 0, false, -1
	for line := range strings.Lines(source) {
		indent := text.Skip(line, 0, " ")
		isItem := text.Is(line, indent, "-") && spaceOrEnd(line, indent+1)
		switch {
		case !opened:
			opened = itemsKey().MatchString(line)
		case isItem && (dashes < 0 || indent == dashes):
			dashes = indent
			items = append(items, text.Span{Start: at})
		case text.Is(line, indent, text.Breaks+"#"):
		case dashes < 0 || indent == 0:
			return joinAliased(source, items)
		}
		at += len(line)
		if len(items) > 0 {
			items[len(items)-1].End = at
		}
	}
	return joinAliased(source, items)
}

// joinAliased joins the items from each anchor to its aliases. It is nil if one has its anchor above them all.
// A word in a string that only looks like them costs memory and nothing else.
func joinAliased(source string, items []text.Span) []text.Span {
	if len(items) == 0 {
		return nil
	}
	anchors := map[string]int{}
	var joined []text.Span
	noteAnchors := func(span text.Span) (earliest int) {
		earliest = span.Start
		for sigil, name := range references(span.Of(source)) {
			if anchor, known := anchors[name]; sigil == '*' && known {
				earliest = min(earliest, anchor)
			} else if sigil == '&' {
				anchors[name] = span.Start
			}
		}
		return earliest
	}
	noteAnchors(text.Span{End: items[0].Start})
	for _, item := range items {
		for earliest := noteAnchors(item); earliest < item.Start; joined = joined[:len(joined)-1] {
			if len(joined) == 0 {
				return nil
			}
			item.Start = joined[len(joined)-1].Start
		}
		joined = append(joined, item)
	}
	return joined
}

// references yields each word that could be an anchor or an alias.
func references(s string) iter.Seq2[byte, string] {
	return func(yield func(sigil byte, name string) bool) {
		for at := range len(s) {
			if s[at] != '&' && s[at] != '*' {
				continue
			}
			end := at + 1
			for end < len(s) && isAnchorByte(s[end]) {
				end++
			}
			before := text.SkipBack(s, at, text.Blanks)
			opensNode := text.StartsLine(s, before) || text.Is(s, before-1, ":-[{,?") || text.Is(s, text.SkipBack(s, before, "!abcdefghijklmnopqrstuvwxyz"), "!")
			ends := spaceOrEnd(s, end) || text.Is(s, end, ",]}:")
			if end > at+1 && opensNode && ends && !yield(s[at], s[at+1:end]) {
				return
			}
		}
	}
}
