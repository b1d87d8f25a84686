package sourcemap

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

var (
	errBreaksChart = errors.New("the fix would make the chart that reads it fail, or print something else")
	errUnrendered  = errors.New("a template reads it, and the fix could not be verified by rendering")
)

// maxWays bounds the sets of values that lead to the uses of an edited value.
const maxWays = 8

// Prover tries edits to the files that a chart reads, by rendering it with each. It is for one goroutine.
type Prover struct{ load func() (*mapper, error) }

// NewProver reads nothing before the first proof.
func NewProver(request *Request) Prover {
	return Prover{sync.OnceValues(func() (*mapper, error) { return load(request, nil) })}
}

// Prove says why the chart's files or values may not change to those of another request. rule is the one whose fix that is, and may be nil.
func (p Prover) Prove(edited *Request, rule *rules.Rule) error {
	before, err := p.load()
	if err != nil {
		return engine.ErrUnseen
	}
	after, err := load(edited, nil)
	if err != nil || len(after.releases) != len(before.releases) {
		return errBreaksChart
	}
	isSameChart := maps.Equal(before.folder.Files, after.folder.Files)
	verdict, proved := engine.ErrUnseen, map[[2]*rendering]bool{}
	for i, old := range before.releases {
		now := after.releases[i]
		pair := [2]*rendering{old.rendering, now.rendering}
		if proved[pair] || (isSameChart && reflect.DeepEqual(old.Given, now.Given)) {
			continue
		}
		proved[pair] = true
		switch err := before.proveRelease(after, old, now, rule); {
		case err == nil:
			verdict = nil
		case !errors.Is(err, engine.ErrUnseen):
			return err
		}
	}
	return cmp.Or(before.chart.Err(), after.chart.Err(), verdict)
}

func (m *mapper) proveRelease(after *mapper, old, now *release, rule *rules.Rule) error {
	m.chart.AllowRelease()
	after.chart.AllowRelease()
	if !old.SkipsSchema && m.chart.As(old.Install).Validate(old.Given) == nil && after.chart.As(now.Install).Validate(now.Given) != nil {
		return errBreaksChart
	}
	verdict := engine.ErrUnseen
	ways, unproved := m.waysTo(old.Given, changedKeys(nil, m.chart.Values(old.Given), after.chart.Values(now.Given)))
	for _, way := range ways {
		changed, err := m.compare(m.renderWith(old, old.Given, way), after.renderWith(now, now.Given, way), rule)
		if err != nil {
			return err
		}
		if len(changed) > 0 {
			verdict = nil
		}
		unproved = slices.DeleteFunc(unproved, func(template string) bool { return slices.Contains(changed, template) })
	}
	if len(unproved) > 0 {
		return errUnrendered
	}
	return verdict
}

// changedKeys stops at a list, which a template reads as a whole or by a loop.
func changedKeys(above dataflow.Key, before, after helm.Values) (keys []dataflow.Key) {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		old, wasMapping := before[name].(helm.Values)
		now, isMapping := after[name].(helm.Values)
		if wasMapping && isMapping {
			keys = append(keys, changedKeys(above.Child(name), old, now)...)
		} else if !reflect.DeepEqual(before[name], after[name]) {
			keys = append(keys, above.Child(name))
		}
	}
	return keys
}

// waysTo are further values with which the templates print some keys. The first adds nothing.
// readers are the templates that should then show an edit to those keys.
func (m *mapper) waysTo(given helm.Values, keys []dataflow.Key) (ways []helm.Values, readers []string) {
	ways = []helm.Values{nil}
	isEdited := func(key dataflow.Key) bool {
		return slices.ContainsFunc(keys, func(edited dataflow.Key) bool { return edited.Holds(key) || key.Holds(edited) })
	}
	for _, name := range m.chart.Templates() {
		if len(keys) == 0 {
			break
		}
		for _, flow := range m.walker().Flows(name, isEdited) {
			if !flow.Calls("trim", "trimSuffix") { // which may leave nothing of the edit
				readers = append(readers, name)
			}
			_, settings := m.walker().Mended(m.walker().Reach(flow, nil), func(way helm.Values) *helm.Rendered {
				return m.chart.Render(name, given, way)
			})
			settings = slices.DeleteFunc(settings, func(s dataflow.Setting) bool { return isEdited(s.Key) })
			way := settings.Values()
			isKnown := slices.ContainsFunc(ways, func(known helm.Values) bool { return reflect.DeepEqual(known, way) })
			if len(settings) > 0 && !isKnown && len(ways) < maxWays {
				ways = append(ways, way)
			}
		}
	}
	return ways, readers
}
