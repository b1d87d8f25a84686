package probe

import (
	"net/url"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// plainMarker is a word that every syntax leaves alone, and that is no base64.
const plainMarker = "plain-marker-of-a-probe"

// markers have one hazard each, since a parse error would hide the silent faults.
// None has ": " or " #", which few passwords do, or "{{", which tpl reads on purpose.
var markers = []string{"#glaze", `gla\nze`, "gla/z%e", "gla ze", digitsMarker, `gla"ze`, "gla'ze", "*glaze"}

const (
	digitsMarker = "123456"
	numberMarker = 123456.0
	// screenMarker has most hazards at once. Where it arrives, the others are not sent.
	screenMarker = `#g"l'a\n/z%e 6`
)

// outcome is what became of a marker.
type outcome uint8

const (
	intact outcome = iota
	// rewritten is by the template's own functions, for a syntax that is not known here.
	rewritten
	changed
	lost
	retyped
	unparsable
	// unrendered says nothing of the marker: the template refused it, or printed other documents.
	unrendered
)

func (o outcome) isFault() bool { return o >= changed && o != unrendered }

// arrival is what a consumer gets at a landing, when another marker is sent.
type arrival struct {
	sent    string
	outcome outcome
	// got stands in the marker's place.
	got string
	// layer is the one that did the harm. It is nil for a URL.
	layer *layer
}

func (a arrival) isQuoted() bool { return text.Quoted(a.got) && a.got[1:len(a.got)-1] == a.sent }

// follow takes a landing's way through the rendering of another marker.
func (l *landing) follow(rendered, sent string) arrival {
	spans := document.SplitRendering(rendered)
	if l.document >= len(spans) {
		return arrival{sent: sent, outcome: unrendered}
	}
	s := spans[l.document].Of(rendered)
	// bare is the innermost layer that was given the marker as it is.
	var bare *layer
	for i := range l.layers {
		y := &l.layers[i]
		if y.tree != nil {
			s = y.isolate(s)
			if strings.Contains(s[min(y.node.Span.Start, len(s)):], sent) && !y.node.IsBlock() {
				bare = y
			}
		}
		inner, harm := y.open(s)
		if harm != intact {
			return arrival{sent: sent, outcome: harm, layer: y}
		}
		s = inner
	}
	return l.judge(s, sent, bare)
}

// isolate keeps only the changes to the node's own lines, so that a fault elsewhere in the document is not laid on it.
func (y *layer) isolate(source string) string {
	plain, other := strings.SplitAfter(y.tree.Source, "\n"), strings.SplitAfter(source, "\n")
	first := strings.Count(y.tree.Source[:y.node.Span.Start], "\n")
	end := first + strings.Count(y.node.Span.Of(y.tree.Source), "\n") + 1
	from, to := first, end
	if len(plain) != len(other) {
		from, to = counterpart(plain, other, first), counterpart(plain, other, end)
	}
	if from < 0 || to < from {
		return source
	}
	return strings.Join(slices.Concat(plain[:first], other[from:to], plain[end:]), "")
}

// counterpart is the line of other at which a line of plain starts, where the marker has become several lines. It is -1 if that is unclear.
func counterpart(plain, other []string, line int) int {
	at := 0
	for i := 0; i < line && at < len(other); i++ {
		at++
		if plain[i] == other[at-1] {
			continue
		}
		if i+1 == len(plain) {
			return len(other)
		}
		skipped := slices.Index(other[at:], plain[i+1])
		if skipped < 0 {
			return -1
		}
		at += skipped
	}
	return at
}

func (y *layer) open(source string) (inner string, harm outcome) {
	if y.tree == nil {
		decoded, ok := decode(source)
		if !ok {
			return "", unrendered
		}
		return decoded, intact
	}
	tree, err := document.Parse(source, y.tree.Format)
	if err != nil {
		return "", unparsable
	}
	switch n := nodeAt(tree, y.path); {
	case n == nil || n.Kind != document.Scalar || n.Type == document.Null:
		return "", lost
	case n.Type != document.String:
		return "", retyped
	default:
		return n.Value, intact
	}
}

func (l *landing) judge(received, sent string, bare *layer) arrival {
	rest, starts := strings.CutPrefix(received, l.before)
	var got string
	var ends bool
	if next, _, again := strings.Cut(l.after, plainMarker); again {
		got, _, ends = strings.Cut(rest, next)
	} else {
		got, ends = strings.CutSuffix(rest, l.after)
	}
	switch {
	case (!starts || !ends) && bare != nil && !strings.Contains(received, sent):
		return arrival{sent: sent, outcome: lost, layer: bare}
	case !starts || !ends || (strings.Contains(l.after, plainMarker) && strings.HasPrefix(l.after, plainMarker)):
		return arrival{sent: sent, outcome: rewritten}
	case l.inURL():
		return l.judgeURL(got, sent)
	case got == sent:
		return arrival{sent: sent}
	case bare == nil:
		return arrival{sent: sent, outcome: rewritten, got: got}
	}
	return arrival{sent: sent, outcome: changed, got: got, layer: bare}
}

var (
	userInfo    = text.Pattern(`[a-zA-Z][\w+.-]*://[^\s/?#@]*$`)
	queryOfURL  = text.Pattern(`[a-zA-Z][\w+.-]*://[^\s?#]*\?([^\s#]*&)?[\w.-]+=$`)
	endOfSecret = text.Pattern(`^(:[^\s/@]*)?@`)
)

// lineBefore is as much of the text before the marker as a URL could start in.
func (l *landing) lineBefore() string { return l.before[text.LineStart(l.before, len(l.before)):] }

func (l *landing) inUserInfo() bool {
	return endOfSecret().MatchString(l.after) && userInfo().MatchString(l.lineBefore())
}

func (l *landing) inURL() bool { return l.inUserInfo() || queryOfURL().MatchString(l.lineBefore()) }

// judgeURL forgives all that a lenient parser does.
func (l *landing) judgeURL(written, sent string) arrival {
	unescape, delimiters := url.QueryUnescape, "#&"
	if l.inUserInfo() {
		unescape, delimiters = url.PathUnescape, "#/?"
	}
	got, err := unescape(written)
	switch {
	case err != nil || strings.ContainsAny(written, delimiters):
		return arrival{sent: sent, outcome: unparsable}
	case got != sent:
		return arrival{sent: sent, outcome: changed, got: got}
	}
	return arrival{sent: sent}
}

// worst prefers a fault of which nothing complains.
func worst(arrivals []arrival) (a arrival, found bool) {
	faults := slices.DeleteFunc(slices.Clone(arrivals), func(a arrival) bool { return !a.outcome.isFault() })
	if len(faults) == 0 {
		return arrival{}, false
	}
	return slices.MinFunc(faults, func(a, b arrival) int { return int(a.outcome) - int(b.outcome) }), true
}
