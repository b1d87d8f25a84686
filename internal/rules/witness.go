package rules

import (
	"encoding/json"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// maxAnnotation is the API server's limit. It also bounds the search for witnesses.
const maxAnnotation = 256 << 10

// witness finds, in an object's own values, what belongs in the gaps of its last-applied copy.
type witness struct {
	source string
	gaps   []text.Span
	joints map[text.Span]string
}

func (w witness) compare(applied, own *document.Node) {
	for key, value := range applied.Pairs() {
		if gaps := text.From(w.gaps, value.Span.Start); len(gaps) > 0 {
			w.compare(value, own.Get(key.Value))
		}
	}
	for i, item := range applied.Items() {
		if items := own.Items(); i < len(items) {
			w.compare(item, items[i])
		}
	}
	for _, gap := range text.From(w.gaps, applied.Span.Start) {
		if !applied.Span.Holds(gap.Start) {
			break
		}
		// The words on either side, as JSON spells them.
		before, after := w.source[applied.Span.Start+1:gap.Start], w.source[gap.End:applied.Span.End-1]
		before = before[strings.LastIndexAny(before, text.Spaces)+1:]
		if end := strings.IndexAny(after, text.Spaces); end >= 0 {
			after = after[:end]
		}
		// That two words are one is believed only if the rest of the value is the same too.
		if joint, ok := between(own.Text(), before, after); ok && (joint != "" || sameButForSpace(applied.Value, own.Text())) {
			w.joints[gap] = joint
		}
	}
}

func sameButForSpace(a, b string) bool {
	return strings.Join(strings.Fields(a), "") == strings.Join(strings.Fields(b), "")
}

// between finds the white space, as JSON spells it, that value has between two words, if it is always the same.
func between(value, beforeJSON, afterJSON string) (joint string, ok bool) {
	before, _ := document.UnquoteJSON(`"` + beforeJSON + `"`)
	after, _ := document.UnquoteJSON(`"` + afterJSON + `"`)
	if before == "" || after == "" {
		return "", false
	}
	for at := range text.Occurrences(value, before) {
		start := at + len(before)
		for end := start; at == 0 || text.Is(value, at-1, text.Spaces); end++ {
			if rest, found := strings.CutPrefix(value[end:], after); found && (rest == "" || text.Is(rest, 0, text.Spaces)) {
				if ok && joint != value[start:end] {
					return "", false
				}
				joint, ok = value[start:end], true
			}
			if !text.Is(value, end, text.Spaces) {
				break
			}
		}
	}
	quoted, err := json.Marshal(joint)
	return strings.Trim(string(quoted), `"`), ok && err == nil
}
