package document

import (
	"iter"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Join is two lines of a > block that YAML makes one.
type Join struct {
	Above, Below string
	// IsFirst says that Above is the block's first line.
	IsFirst bool
	// IsWrap says that a serialiser may have cut one long line here.
	IsWrap bool
}

// narrowestWrap is a little less than the column at which the usual serialisers wrap.
const narrowestWrap = 78

// Joins yields the places where a > block joins two lines.
func (d *Document) Joins(n *Node) iter.Seq[Join] {
	return func(yield func(Join) bool) {
		alignment := d.Align(n)
		// A serialiser writes each line break of the value as a blank line.
		serialised := strings.Contains(strings.TrimRight(n.Value, "\n"), "\n")
		for _, fold := range alignment.Folds {
			end := alignment.Source(text.Span{Start: fold - 1, End: fold}).End
			start := text.LineStart(d.Source, end)
			next := text.Skip(d.Source, end, text.Spaces)
			join := Join{Above: strings.TrimSpace(d.Source[start:end]), Below: d.Source[next:text.LineEnd(d.Source, next)]}
			word, _, _ := strings.Cut(join.Below, " ")
			join.IsFirst = fold <= end-start && strings.TrimSpace(n.Value[:fold]) == join.Above
			join.IsWrap = serialised && end-start+len(" ")+len(word) >= narrowestWrap
			if !yield(join) {
				return
			}
		}
	}
}

// Unfolded is the value that a > block would have under a | header.
func (d *Document) Unfolded(n *Node) string {
	value := []byte(n.Value)
	alignment := d.Align(n)
	for _, at := range alignment.Folds {
		value[at] = '\n'
	}
	// Between two lines that are not indented further, > also swallows the line break before blank lines.
	var lost []text.Edit
	for at := 1; at < len(value); at++ {
		end := text.Skip(n.Value, at, "\n")
		if end == at {
			continue
		}
		line := text.LineStart(n.Value, at)
		if end < len(value) && line < at && !text.Is(n.Value, line, text.Blanks) && !text.Is(n.Value, end, text.Blanks) {
			lost = append(lost, text.Replace(at, at, "\n"))
		}
		at = end
	}
	return text.Apply(string(value), lost)
}
