package probe

// The limits count work and not time, so that a chart meets them on every run or on none.
const (
	// maxWork is for one chart, in bytes that are rendered or parsed. A render costs renderCost beyond its text.
	maxWork    = 32 << 20
	renderCost = 8 << 10
	maxInputs  = 2000
	// maxKeptFields is for the documents that the landings of all trials hold on to.
	maxKeptFields = 200_000
	// maxLeftovers is for the actions of one chart that print Go's notation, and maxKeys for the keys that one reads.
	maxLeftovers = 100
	maxKeys      = 16

	// For one input: the ways to the output, and the sets of values.
	maxFlows  = 64
	maxTrials = 8

	// For one rendering.
	maxLayers   = 6
	maxLandings = 16

	// maxSuspects is for the actions at which one fix is tried.
	maxSuspects = 4
)

func (p *prober) spend(work int) { p.work += work }

func (p *prober) mayRender() bool {
	return p.chart.Err() == nil && p.work < maxWork && p.keptFields < maxKeptFields
}

// noteLimit counts an input as not probed if the work on it may have been cut short.
func (p *prober) noteLimit(t *trial) {
	if !p.mayRender() {
		t.whyUnprobed = pastLimit
	}
}
