package document

import (
	"sort"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// BranchesBetween reports whether a template's if or else opens a line between two nodes, in a comment or a block
// scalar, as Helm and ytt allow. The document then parses, though only one of the nodes may be there.
func (d *Document) BranchesBetween(earlier, later *Node) bool {
	if d.branches == nil {
		d.branches = append(hiddenBranch().FindAllStringIndex(d.Source, -1), []int{len(d.Source)})
	}
	from := min(earlier.Span.Start, later.Span.Start)
	to := max(earlier.Span.Start, later.Span.Start)
	next := sort.Search(len(d.branches), func(i int) bool { return d.branches[i][0] >= from })
	return d.branches[next][0] < to
}

var hiddenBranch = text.Pattern(`(?m)(^|\r)[ \t]*(#@|#? *\{\{-? *(if|else)\b)`)
