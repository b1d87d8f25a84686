// Package reads finds all the keys of its values that a chart can read, under any condition.
// Unlike dataflow, it errs only to one side: where it loses track of a value, all below that counts as read.
package reads

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
)

// Limits on the work for one chart.
const (
	maxSteps = 20_000_000
	// maxDepth is for calls and blocks, and maxKey for the steps of a key.
	maxDepth = 400
	maxKey   = 12
	// maxWords is for the strings that one value may be, and maxWord for the length of one.
	maxWords = 64
	maxWord  = 256
)

// ErrLimit says that a chart takes too much work.
var ErrLimit = errors.New("tracing its values exceeds the limit of 20 million steps")

// Key is a place in the values, as all the ways in which templates reach it. It is empty for one that none reads.
type Key set

// Site is a place in a chart's file.
type Site struct {
	File   string
	Offset int
}

// Of is the top of a chart's values. texts are those of its releases that it may give to tpl.
func Of(c *helm.Chart, texts []string) (Key, error) {
	a := newAnalysis(c)
	top := a.newThing(input)
	a.addScope(c.Outline(), top)
	a.texts = append(a.texts, texts...)
	// A template may change a map that an earlier one has read.
	for a.hasGrown = true; a.hasGrown && a.steps < maxSteps; {
		a.pass()
	}
	if a.steps >= maxSteps || c.Err() != nil {
		return nil, ErrLimit
	}
	return Key{top}, nil
}

// addScope makes the dot of a chart's templates, and those of its subcharts.
func (a *analysis) addScope(o *helm.Outline, values *thing) set {
	values.isSection = true
	subcharts := map[string]set{}
	for _, subchart := range o.Subcharts {
		subcharts[subchart.Name] = a.addScope(subchart, a.child(values, subchart.Name))
	}
	for _, key := range o.Reserved {
		reserved := set{values}
		for name := range strings.SplitSeq(key, ".") {
			reserved = a.field(reserved, name)
		}
		a.escape(reserved)
	}
	scope := a.partial(map[string]set{
		"Values":    {values},
		"Subcharts": a.partial(subcharts),
		"Chart":     a.partial(map[string]set{"Name": a.word(o.Name)}),
		"Template":  a.partial(map[string]set{"BasePath": a.word(o.BasePath)}),
	})
	for _, template := range o.Templates {
		a.entries = append(a.entries, entry{template, scope})
	}
	a.texts = append(a.texts, o.Texts...)
	return scope
}

// Below is the key of an entry or, by its index, of an item.
func (k Key) Below(name string) (below Key) {
	for _, t := range k {
		if slices.ContainsFunc(t.wholeBut, func(omitted []string) bool { return !slices.Contains(omitted, name) }) {
			below = append(below, &thing{isWhole: true})
		}
		for _, step := range []string{name, anyName} {
			if child := t.children[step]; child != nil {
				below = append(below, child)
			}
		}
	}
	return below
}

// IsWhole reports whether all below the key is read. That is assumed of one that is reached, and of which no part is.
func (k Key) IsWhole() bool {
	return slices.ContainsFunc(k, func(t *thing) bool { return t.isWhole || (len(t.children) == 0 && !t.isSection) })
}

// Names lists those of the entries that templates read by name.
func (k Key) Names() (names []string) {
	for _, t := range k {
		names = slices.AppendSeq(names, maps.Keys(t.children))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == anyName })
}

// Defaults lists the calls of default that may be given the key.
func (k Key) Defaults() (sites []Site) {
	for _, t := range k {
		sites = append(sites, t.defaults...)
	}
	return sites
}

// Guards lists each if or with that prints the key only if it is true, and has no else.
func (k Key) Guards() (sites []Site) {
	for _, t := range k {
		sites = append(sites, t.guards...)
	}
	return sites
}
