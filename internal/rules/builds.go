package rules

import (
	"fmt"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
)

// Built is a finding that a build shows as a whole, at the place to change.
type Built struct {
	Case  *Case
	Words Words
	// Discreet replace some words unless the value at the place may be printed.
	Discreet Words
	At       deploy.Place
	Via      []deploy.Place
	// Basis is what it rests on. If that changes, the finding is a new one.
	Basis string
	// Units name the builds that have it.
	Units []string
}

// byFile is the findings of one rule in one build. T tells the rules apart.
type byFile[T any] map[string][]Built

// inEachBuild is a rule's Builds, made of its check of one build. That runs once, however many files ask.
func inEachBuild[T any](check func(*deploy.Build) []Built) func(*deploy.File) []Built {
	index := func(b *deploy.Build) byFile[T] {
		all := byFile[T]{}
		for _, found := range check(b) {
			found.Units = []string{b.Name}
			found.Via = append(slices.Clip(found.Via), b.Via(found.At.Path)...)
			all[found.At.Path] = append(all[found.At.Path], found)
		}
		return all
	}
	return func(f *deploy.File) (all []Built) {
		for _, b := range f.Builds {
			all = append(all, deploy.Derived(b, index)[f.Path]...)
		}
		return merged(all)
	}
}

// merged has one finding for each place: the first of the most severe, with the units and the places of all.
func merged(all []Built) (distinct []Built) {
	index := map[int]int{}
	for _, found := range all {
		i, isKnown := index[found.At.Span.Start]
		if !isKnown {
			index[found.At.Span.Start] = len(distinct)
			distinct = append(distinct, found)
			continue
		}
		first, second := distinct[i], found
		if second.Case.Severity > first.Case.Severity {
			first, second = second, first
		}
		first.Via, first.Units = append(slices.Clip(first.Via), second.Via...), append(slices.Clip(first.Units), second.Units...)
		distinct[i] = first
	}
	return distinct
}

// NameUnits says which units have a finding. It is empty for a file that is a unit by itself.
func NameUnits(units []string) string {
	var distinct []string
	for _, unit := range units {
		if unit != "" && !slices.Contains(distinct, unit) {
			distinct = append(distinct, unit)
		}
	}
	switch len(distinct) {
	case 0:
		return ""
	case 1:
		return distinct[0]
	case 2:
		return distinct[0] + " and 1 more unit"
	}
	return fmt.Sprintf("%s and %d more units", distinct[0], len(distinct)-1)
}
