package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/origins"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Built is a finding that a build shows as a whole, at the place to change.
type Built struct {
	// Case is nil where the build only vouches for the place, so that no other's finding there counts.
	Case  *Case
	Words Words
	// Discreet replace some words unless the value at the place may be printed.
	Discreet Words
	At       deploy.Place
	Via      []deploy.Place
	// Basis is what it rests on. If that changes, the finding is a new one.
	Basis string
	// IsFallback says that it gives way to another rule's error or warning on the same field.
	IsFallback bool
	// Clue helps to find the value behind the place, if a chart has printed that.
	Clue origins.Clue

	// The rest is filled in. Units name the builds that have it.
	Rule  *Rule
	Units []string
	// printedAt is the template's place, if At has been moved to the value that it prints.
	printedAt deploy.Place
}

// builtByFile is all that the rules find in one build.
type builtByFile map[string][]Built

func checkAsWhole(b *deploy.Build) builtByFile {
	all := builtByFile{}
	for _, rule := range All() {
		if rule.Build == nil {
			continue
		}
		for _, found := range rule.Build(b) {
			if found.Case != nil {
				found.Units, found.Via = []string{b.Name}, append(slices.Clip(found.Via), b.Via(found.At.Path)...)
				found = found.atValue(b)
			}
			found.Rule = rule
			all[found.At.Path] = append(all[found.At.Path], found)
		}
	}
	return all
}

// atValue moves a finding from the template that has printed a unit's declaration to the value behind it.
func (found Built) atValue(b *deploy.Build) Built {
	if at := origins.Blame(b, found.At, found.Clue); at != found.At {
		found.At, found.printedAt, found.Via = at, found.At, append([]deploy.Place{found.At}, found.Via...)
	}
	return found
}

// isVouchedAtValue reports whether some build vouches for the value that a finding has been moved to.
// Such places are not moved beforehand, since that takes renders.
func (found Built) isVouchedAtValue(builds []*deploy.Build) bool {
	return found.printedAt.Path != "" && slices.ContainsFunc(builds, func(b *deploy.Build) bool {
		return slices.ContainsFunc(deploy.Derived(b, checkAsWhole)[found.printedAt.Path], func(other Built) bool {
			return other.Case == nil && other.Rule == found.Rule && other.At == found.printedAt && other.atValue(b).At == found.At
		})
	})
}

// InBuild lists what a build shows as a whole, by file. It is worked out once, however many files ask.
func InBuild(b *deploy.Build) []Built {
	byFile := deploy.Derived(b, checkAsWhole)
	var all []Built
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		all = append(all, byFile[file]...)
	}
	return all
}

// InBuilds has one finding of a rule for each place of a file: the first of the most severe, with the units and the places of all.
func InBuilds(f *deploy.File) (distinct []Built) {
	type site struct {
		rule   *Rule
		offset int
	}
	index, vouched := map[site]int{}, map[site]bool{}
	for _, b := range f.Builds {
		for _, found := range deploy.Derived(b, checkAsWhole)[f.Path] {
			at := site{found.Rule, found.At.Span.Start}
			switch i, isKnown := index[at]; {
			case found.Case == nil:
				vouched[at] = true
			case isKnown:
				distinct[i] = merged(distinct[i], found)
			default:
				index[at] = len(distinct)
				distinct = append(distinct, found)
			}
		}
	}
	return slices.DeleteFunc(distinct, func(found Built) bool {
		return vouched[site{found.Rule, found.At.Span.Start}] || found.isVouchedAtValue(f.Builds)
	})
}

func merged(first, second Built) Built {
	if second.Case.Severity > first.Case.Severity {
		first, second = second, first
	}
	first.Via, first.Units = slices.Concat(first.Via, second.Via), slices.Concat(first.Units, second.Units)
	return first
}

// NameUnits says which units have a finding. It is empty for a file that is a unit by itself.
func NameUnits(units []string) string {
	named := slices.DeleteFunc(slices.Clone(units), func(unit string) bool { return unit == "" })
	switch others := len(slices.Compact(slices.Sorted(slices.Values(named)))) - 1; others {
	case -1:
		return ""
	case 0:
		return named[0]
	default:
		return fmt.Sprint(named[0], " and ", text.Count(others, "other"))
	}
}
