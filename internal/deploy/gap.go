package deploy

import (
	"slices"
)

// Gap is something that could not be known or checked. Reports count each, and give its reason.
type Gap struct {
	Path, Reason string
	// Input is the key of a chart's values, if the gap is that it was not probed.
	Input string
	// Via are the places that lead to a file which cannot be read.
	Via []Place
	// Limit says that the cause is one of the stated limits.
	Limit bool
	// Always says that a report lists it even if it is not verbose.
	Always bool
	// Unrendered says that a rendering of the file would close it.
	Unrendered bool
	// Unpulled says that the archive of a remote chart would.
	Unpulled bool
}

// AllGaps has those of the output too, and the faults that may be none since nothing is known to deploy the unit.
func (b *Build) AllGaps() []Gap {
	if b.Release != nil && !b.Release.Installed {
		return b.Gaps
	}
	out := b.Outcome()
	gaps := slices.Concat(b.Gaps, out.Gaps)
	for _, fault := range out.Faults {
		if b.Doubts(fault) {
			gaps = append(gaps, Gap{Path: fault.At.Path, Reason: fault.Problem})
		}
	}
	return gaps
}
