package kube

import "github.com/manifest-guard/manifest-guard/internal/document"

// Repeat is a key that a mapping gives again.
type Repeat struct{ Earlier, Later *document.Node }

// Repeats finds the keys that a later one overrides. Keys in different branches of a template do not clash.
func Repeats(mapping *document.Node) []Repeat {
	type slot struct {
		name   string
		branch int32
	}
	var repeats []Repeat
	last := map[slot]*document.Node{}
	for key := range mapping.Pairs() {
		if name := key.Text(); name != "" && !key.IsMerge() {
			if earlier := last[slot{name, key.Branch}]; earlier != nil {
				repeats = append(repeats, Repeat{earlier, key})
			}
			last[slot{name, key.Branch}] = key
		}
	}
	return repeats
}
