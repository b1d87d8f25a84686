package engine

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/text"
)

// Change is what happens to a chunk of lines.
type Change uint8

// The changes.
const (
	Kept Change = iota
	Removed
	Added
)

// Chunk is whole lines of a file, with their secrets masked.
type Chunk struct {
	Change Change
	Lines  string
	Masked bool
}

// diff cuts both texts into chunks along the edits. That takes linear time, which a search for differences would not.
func (e *Engine) diff(before, after File, edits []text.Edit, showSecrets bool) []Chunk {
	was, now := &masks{}, &masks{}
	if !showSecrets {
		was, now = e.maskFile(&before), e.maskFile(&after)
	}
	var chunks []Chunk
	add := func(c Chunk) {
		if c.Lines != "" {
			chunks = append(chunks, c)
		}
	}
	done, growth := 0, 0
	for len(edits) > 0 {
		old := text.Span{Start: strings.LastIndexByte(before.Text[:edits[0].Start], '\n') + 1}
		old.End = old.Start
		start := old.Start + growth
		for first := true; len(edits) > 0 && (first || edits[0].Start < old.End); edits, first = edits[1:], false {
			growth += len(edits[0].Text) - edits[0].Len()
			if edits[0].End >= old.End {
				old.End = nextLine(before.Text, edits[0].End)
			}
		}
		repaired := text.Span{Start: start, End: old.End + growth}
		if trimmed, rest := trimEqualLines(before.Text, after.Text, old, repaired); !now.touch(rest) || strings.TrimSpace(trimmed.Of(before.Text)) != "" {
			old, repaired = trimmed, rest
		}
		removed, added := was.chunk(Removed, before.Text, old), now.chunk(Added, after.Text, repaired)
		// What is secret on one side is on the other. And a patch that could remove its old lines would write the dots.
		if added.Masked && !removed.Masked {
			removed = hideAll(old).chunk(Removed, before.Text, old)
		} else if removed.Masked && !added.Masked && !now.touch(repaired) {
			added = hideAll(repaired).chunk(Added, after.Text, repaired)
		}
		add(was.chunk(Kept, before.Text, text.Span{Start: done, End: old.Start}))
		add(removed)
		add(added)
		done = old.End
	}
	add(was.chunk(Kept, before.Text, text.Span{Start: done, End: len(before.Text)}))
	return chunks
}

func (m *masks) chunk(change Change, source string, span text.Span) Chunk {
	lines := m.render(source, span)
	return Chunk{change, lines, lines != span.Of(source)}
}

func nextLine(s string, at int) int {
	if n := strings.IndexByte(s[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(s)
}

func trimEqualLines(before, after string, old, repaired text.Span) (text.Span, text.Span) {
	for old.Len() > 0 {
		line := before[old.Start:nextLine(before, old.Start)]
		if !strings.HasSuffix(line, "\n") || !strings.HasPrefix(repaired.Of(after), line) {
			break
		}
		old.Start, repaired.Start = old.Start+len(line), repaired.Start+len(line)
	}
	for old.Len() > 0 {
		line := before[strings.LastIndexByte(before[:old.End-1], '\n')+1 : old.End]
		if rest, ok := strings.CutSuffix(repaired.Of(after), line); !ok || rest != "" && !strings.HasSuffix(rest, "\n") {
			break
		}
		old.End, repaired.End = old.End-len(line), repaired.End-len(line)
	}
	return old, repaired
}

// maskFile finds the masks of every document, since a diff's context reaches into those that the sieve holds back.
func (e *Engine) maskFile(file *File) *masks {
	all := &masks{}
	for _, part := range file.parts(func(string) bool { return true }) {
		r, err := e.read(file, part)
		if err != nil {
			all.hidden = append(all.hidden, part.Span)
			continue
		}
		m := findMasks(file, r)
		all.hidden, all.escaped = append(all.hidden, m.hidden...), append(all.escaped, m.escaped...)
		all.markers = append(all.markers, m.markers...)
	}
	return &masks{text.Merge(all.hidden), text.Merge(all.escaped), text.Merge(all.markers)}
}
