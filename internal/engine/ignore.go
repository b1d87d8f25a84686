package engine

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/document"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/text"
)

// directive is one rule named in one ignore comment.
type directive struct {
	rule      string // empty for every rule in ignore-file, and for none in ignore
	wholeFile bool
	span      text.Span // of the comment, without its reason
	used      bool
}

// ignores are the directives of a file.
type ignores struct {
	all    []*directive
	byLine map[int][]*directive // line 0 has those for the whole file
	lines  func() *text.Index
	// incomplete says that some value went unchecked, so an idle directive may yet be needed.
	incomplete bool
}

// findIgnores reads the comments first, since one may apply to a document above it.
func (p *pass) findIgnores(parts []part) *ignores {
	found := &ignores{byLine: map[int][]*directive{}, lines: p.lines}
	seen := map[int]bool{}
	for _, part := range parts {
		source := part.Of(p.file.Text)
		if !strings.Contains(source, rules.IgnorePrefix) {
			continue
		}
		comments := document.LooseComments(source)
		if r, err := p.read(&p.file, part); err == nil {
			comments = r.doc.Comments()
		}
		for _, comment := range comments {
			if comment = comment.Shift(part.Start); !seen[comment.Start] {
				seen[comment.Start] = true
				found.add(p.file.Text, comment)
			}
		}
	}
	return found
}

func (g *ignores) add(source string, comment text.Span) {
	// The directive opens the comment, or follows another tool's after a second #.
	before, rest, ok := strings.Cut(comment.Of(source), rules.IgnorePrefix)
	if !ok || !strings.HasSuffix(strings.TrimRight(before, text.Blanks), "#") {
		return
	}
	rest, _, _ = strings.Cut(rest, "--")
	rest, _, _ = strings.Cut(rest, "#")
	words := strings.Fields(strings.ReplaceAll(rest, ",", " "))
	if len(words) == 0 || !strings.HasPrefix(words[0], "ignore") {
		return
	}
	wholeFile, names := words[0] == "ignore-file", words[1:]
	if len(names) == 0 || !wholeFile && words[0] != "ignore" {
		names = []string{""}
	}
	// A reason that lacks its "--" is one mistake, however many words it has.
	if i := slices.IndexFunc(names, func(name string) bool { return rules.Find(name) == nil }); i >= 0 {
		names = append(names[:i+1], slices.DeleteFunc(names[i+1:], func(name string) bool { return rules.Find(name) == nil })...)
	}
	line := 0
	if !wholeFile {
		line = g.lines().Position(target(source, comment)).Line
	}
	start := comment.Start + strings.LastIndexByte(before, '#')
	end := comment.Start + len(before) + len(rules.IgnorePrefix) + len(strings.TrimRight(rest, text.Blanks))
	for _, name := range names {
		d := &directive{rule: name, wholeFile: wholeFile, span: text.Span{Start: start, End: end}}
		g.all, g.byLine[line] = append(g.all, d), append(g.byLine[line], d)
	}
}

// longestCommentRun bounds the search for the key under a comment.
const longestCommentRun = 100

// target is an offset on the line that a comment is about: its own, or the next with more than a comment.
func target(source string, comment text.Span) int {
	at := comment.Start
	if lead := strings.TrimSuffix(source[:text.SkipBack(source, at, text.Blanks)], text.BOM); !text.StartsLine(source, len(lead)) {
		return at
	}
	for range longestCommentRun {
		if at = text.Skip(source, text.LineEnd(source, at), text.Spaces); !text.Is(source, at, "#") {
			break
		}
	}
	return at
}

func (g *ignores) silences(rule string, anchors []int) bool {
	if len(g.all) == 0 {
		return false
	}
	silenced := false
	mark := func(line int) {
		for _, d := range g.byLine[line] {
			if d.rule == rule || d.rule == "" && d.wholeFile && rule != rules.IgnoreUnused.Name {
				d.used, silenced = true, true
			}
		}
	}
	mark(0)
	for _, at := range anchors {
		mark(g.lines().Position(at).Line)
	}
	return silenced
}

func (p *pass) reportUnusedIgnores() {
	for _, d := range p.ignores.all {
		mayBeNeeded := p.ignores.incomplete && (rules.Find(d.rule) != nil || d.rule == "" && d.wholeFile)
		if d.used || mayBeNeeded || d.rule == rules.IgnoreUnused.Name {
			continue
		}
		// The comment's own words are shown only if they read as rule names, and are no part of a Secret.
		name, shown := d.rule, d.span
		if p.file.isSecretSource() || strings.Trim(d.span.Of(p.file.Text), "#:,- abcdefghijklmnopqrstuvwxyz64") != "" {
			if shown.End = shown.Start; rules.Find(name) == nil {
				name = ""
			}
		}
		found := &issue{Problem: rules.Unused(name, d.wholeFile && name == d.rule), rule: rules.IgnoreUnused, span: d.span}
		found.anchors = []int{d.span.Start, target(p.file.Text, d.span)}
		if p.admit(found) {
			p.report(found, "", &masks{hidden: []text.Span{{End: shown.Start}, {Start: shown.End, End: len(p.file.Text)}}})
		}
	}
}
