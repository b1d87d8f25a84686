package dataflow

// Limits on the work for one chart. What lies past them is not followed.
const (
	maxSteps = 2_000_000
	// maxSearchSteps is for one search for settings, and maxSearched for all.
	maxSearchSteps = 20_000
	maxSearched    = 10_000_000

	deepest = 200
	// maxMends is for the failures that one set of values is mended for.
	maxMends = 16
	maxKey   = 16
	maxName  = 256
	// MaxFlows is for one template.
	MaxFlows = 1000
)

// How much of the cheapest work counts as one step.
const (
	usesPerStep  = 64
	bytesPerStep = 1024
)

// budget bounds a recursion, in which a variable that is assigned from itself can double the work on each line.
type budget struct{ steps, limit, depth int }

func (b *budget) enter() bool {
	if b.steps >= b.limit || b.depth >= deepest {
		return false
	}
	b.steps++
	b.depth++
	return true
}

func (b *budget) leave() { b.depth-- }

// Spent reports whether the chart is past a limit, so that some flows or settings are missing.
func (w *Walker) Spent() bool { return w.steps >= w.limit || w.searched >= maxSearched }
