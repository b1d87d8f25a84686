package engine

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// region is the lines that some edits change, in the text before and in the text after.
type region struct{ old, repaired text.Span }

// regionsOf follows the edits, which takes linear time. A search for differences would not.
func regionsOf(before string, edits []text.Edit) []region {
	var regions []region
	growth := 0
	for _, edit := range edits {
		if len(regions) == 0 || edit.Start >= regions[len(regions)-1].old.End {
			start := strings.LastIndexByte(before[:edit.Start], '\n') + 1
			regions = append(regions, region{text.Span{Start: start, End: start}, text.Span{Start: start + growth}})
		}
		growth += len(edit.Text) - edit.Len()
		r := &regions[len(regions)-1]
		if edit.End >= r.old.End {
			r.old.End = nextLine(before, edit.End)
		}
		r.repaired.End = r.old.End + growth
	}
	return regions
}

// trim leaves out the lines at either end that are the same in both texts.
func (r region) trim(before, after string) region {
	for r.old.Len() > 0 {
		line := before[r.old.Start:nextLine(before, r.old.Start)]
		if !strings.HasSuffix(line, "\n") || !strings.HasPrefix(r.repaired.Of(after), line) {
			break
		}
		r.old.Start += len(line)
		r.repaired.Start += len(line)
	}
	for r.old.Len() > 0 {
		line := before[strings.LastIndexByte(before[:r.old.End-1], '\n')+1 : r.old.End]
		rest, ok := strings.CutSuffix(r.repaired.Of(after), line)
		if !ok || (rest != "" && !strings.HasSuffix(rest, "\n")) {
			break
		}
		r.old.End -= len(line)
		r.repaired.End -= len(line)
	}
	return r
}

func nextLine(s string, at int) int {
	if n := strings.IndexByte(s[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(s)
}

// previousLine is the start of the line before the one that starts at offset at.
func previousLine(s string, at int) int { return strings.LastIndexByte(s[:max(at-1, 0)], '\n') + 1 }
