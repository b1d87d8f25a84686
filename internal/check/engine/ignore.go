package engine

import (
	"iter"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/template"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// directive is one rule named in one ignore comment.
type directive struct {
	rule      string // empty for every rule in ignore-file, and for none in ignore
	wholeFile bool
	span      text.Span // of the comment, without its reason
	used      bool
	// template is the chart file that printed the comment, in a stream from helm template.
	template string
}

// ignores are the directives of one text: a file, or a string with YAML in it.
type ignores struct {
	seen   map[int]bool // the starts of the comments
	in     *value.Value
	all    []*directive
	byLine map[int][]*directive // line 0 has those for the whole text
	lines  *text.Index
	// template is that of the document at hand.
	template string
}

func hasIgnoreComment(source string) bool { return strings.Contains(source, rules.IgnorePrefix) }

func readIgnores(in *value.Value, docs iter.Seq[*value.Document]) *ignores {
	g := &ignores{in: in, byLine: map[int][]*directive{}, seen: map[int]bool{}}
	for d := range docs {
		g.template = helmSource(d)
		g.addAll(d.Comments())
	}
	return g
}

func (g *ignores) addAll(comments []text.Span) {
	for _, comment := range comments {
		if hasIgnoreComment(comment.Of(g.in.Text)) && !g.seen[comment.Start] {
			g.seen[comment.Start] = true
			g.add(comment)
		}
	}
}

var templateComment = text.Pattern(`^\{\{(- +)?/\*`)

// addFromTemplate reads Go's comments, and YAML's in a helper too.
func (g *ignores) addFromTemplate() {
	if !hasIgnoreComment(g.in.Text) {
		return
	}
	comments := document.LooseComments(g.in.Text)
	for _, action := range template.Mustaches(g.in.Text) {
		if templateComment().MatchString(action.Of(g.in.Text)) {
			comments = append(comments, action.Span)
		}
	}
	g.addAll(comments)
}

func (g *ignores) line(offset int) int {
	if g.lines == nil {
		g.lines = text.NewIndex(g.in.Text)
	}
	return g.lines.Position(offset).Line
}

func (g *ignores) add(comment text.Span) {
	// The directive opens the comment, or follows another tool's after a second #.
	before, rest, _ := strings.Cut(comment.Of(g.in.Text), rules.IgnorePrefix)
	opening := strings.TrimRight(before, text.Spaces)
	if !strings.HasSuffix(opening, "#") && !strings.HasSuffix(opening, "/*") {
		return
	}
	for _, end := range []string{"--", "#", "*/"} {
		rest, _, _ = strings.Cut(rest, end)
	}
	words := strings.Fields(strings.ReplaceAll(rest, ",", " "))
	if len(words) == 0 || !strings.HasPrefix(words[0], "ignore") {
		return
	}
	wholeFile, names := words[0] == "ignore-file", words[1:]
	if len(names) == 0 || (!wholeFile && words[0] != "ignore") {
		names = []string{""}
	}
	// A reason that lacks its "--" is one mistake, however many words it has.
	isUnknown := func(name string) bool { return rules.Find(name) == nil }
	if i := slices.IndexFunc(names, isUnknown); i >= 0 {
		names = append(names[:i+1], slices.DeleteFunc(names[i+1:], isUnknown)...)
	}
	line := 0
	if !wholeFile {
		line = g.line(target(g.in.Text, comment))
	}
	start := comment.Start + max(strings.LastIndexByte(before, '#'), 0)
	end := comment.Start + len(before) + len(rules.IgnorePrefix) + len(strings.TrimRight(rest, text.Blanks))
	for _, name := range names {
		d := &directive{rule: name, wholeFile: wholeFile, span: text.Span{Start: start, End: end}, template: g.template}
		g.all = append(g.all, d)
		g.byLine[line] = append(g.byLine[line], d)
	}
}

// maxCommentRun bounds the search for the key under a comment.
const maxCommentRun = 100

// target is an offset on the line that a comment is about: its own, or the next with more than a comment.
func target(source string, comment text.Span) int {
	at := comment.Start
	lead := strings.TrimSuffix(source[:text.SkipBack(source, at, text.Blanks)], text.BOM)
	if !text.StartsLine(source, len(lead)) || !text.EndsLine(source, text.Skip(source, comment.End, text.Blanks)) {
		return at
	}
	at = comment.End
	for range maxCommentRun {
		at = text.Skip(source, text.LineEnd(source, at), text.Spaces)
		if !text.Is(source, at, "#") {
			break
		}
	}
	return at
}

// silences uses the directives for a rule that are about the whole text, or about the line of one of the offsets.
func (g *ignores) silences(rule *rules.Rule, offsets ...int) bool {
	if g == nil || len(g.all) == 0 {
		return false
	}
	directives := slices.Clone(g.byLine[0])
	for _, at := range offsets {
		directives = append(directives, g.byLine[g.line(at)]...)
	}
	silenced := false
	for _, d := range directives {
		isOfOtherTemplate := d.template != "" && d.template != g.template
		isForAll := d.rule == "" && d.wholeFile && rule != rules.IgnoreUnused
		if !isOfOtherTemplate && (d.rule == rule.Name || isForAll) {
			d.used, silenced = true, true
		}
	}
	return silenced
}

// scopes are the ignores of each text in and around one document.
type scopes map[*value.Value]*ignores

func (s scopes) add(d *value.Document) {
	if s[d.Outer] == nil && d.Layer == value.YAML && hasIgnoreComment(d.Source()) {
		s[d.Outer] = readIgnores(d.Outer, slices.Values(d.Outer.Documents))
	}
}

// silences asks the text that has the finding, and then each one around it about the string that it is in.
func (s scopes) silences(f rules.Finding) bool {
	silenced := s[f.In].silences(f.Rule, f.At.Start)
	if f.Related != nil {
		silenced = s[f.Related.Doc.Outer].silences(f.Rule, anchors(f.Related, f.Rule)...) || silenced
	}
	for field := f.Field; field.Doc != nil; field = field.Doc.Outer.Field {
		silenced = s[field.Doc.Outer].silences(f.Rule, anchors(field, f.Rule)...) || silenced
	}
	return silenced
}

// anchors are the offsets whose lines an ignore comment for a field may mean.
func anchors(f *value.Field, rule *rules.Rule) []int {
	meant := []*value.Field{f, listEntryOf(f)}
	// What a build finds at a name is about the whole reference or target.
	if rule.Build != nil && f.Parent != nil && f.Parent.Key != nil {
		meant = append(meant, f.Parent)
	}
	offsets := []int{f.Doc.InOuter(f.Node.Span).End, f.Doc.InOuter(f.Node.Span).Start}
	for _, field := range meant {
		switch {
		case field == nil:
		case field.Key != nil:
			offsets = append(offsets, f.Doc.InOuter(field.Key.Span).Start)
		default:
			offsets = append(offsets, f.Doc.InOuter(field.Node.Span).Start, f.Doc.InOuter(dashOf(field)).Start)
		}
	}
	return offsets
}

// listEntryOf is the innermost entry of a list that has a field, or nil.
func listEntryOf(f *value.Field) *value.Field {
	for ; f.Parent != nil; f = f.Parent {
		if f.Key == nil {
			return f
		}
	}
	return nil
}

// dashOf finds the dash of an entry, which may be on a line of its own. It is the entry itself if there is none.
func dashOf(entry *value.Field) text.Span {
	if entry.Parent == nil || entry.Doc.Tree == nil || entry.Node.Span.Start > len(entry.Doc.Tree.Source) {
		return entry.Node.Span
	}
	end := text.SkipBack(entry.Doc.Tree.Source, entry.Node.Span.Start, text.Spaces)
	if !strings.HasSuffix(entry.Doc.Tree.Source[:end], "-") {
		return entry.Node.Span
	}
	return text.Span{Start: end - len("-"), End: end}
}
