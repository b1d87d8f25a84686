package helm

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// changes is what the templates of one render have done to maps. The maps are shared with the chart's defaults and
// the caller's overrides, and are put back afterwards, which costs far less than a copy for each render.
type changes struct {
	originals map[identity]original
	// markedMaps have had a change that is in a gap. A field is known by its name alone, so markedKeys
	// holds the keys that were set so, and the names of the maps that were merged into.
	markedMaps map[identity]Cause
	markedKeys map[string]Cause
}

type original struct{ changed, content Values }

func changesMap(function string) bool {
	return function == "set" || function == "unset" || isMerge(function)
}

func isMerge(function string) bool {
	return strings.HasPrefix(function, "merge") || strings.HasPrefix(function, "mustMerge")
}

// keep saves a map's content before its first change.
func (m *machine) keep(values Values) {
	if values == nil {
		return
	}
	m.changed[identityOf(values)] = true
	if _, ok := m.originals[identityOf(values)]; ok {
		return
	}
	if m.originals == nil {
		m.originals = map[identity]original{}
	}
	m.budget.allocateItems(2)
	m.originals[identityOf(values)] = original{values, cloneValues(values, m.budget)}
}

func (c *changes) undoChanges() {
	for _, o := range c.originals {
		clear(o.changed)
		maps.Copy(o.changed, o.content)
	}
}

func (m *machine) set(values Values, key string, value datum) Values {
	m.beforeSetting(values, key)
	values[key] = value
	return values
}

func (m *machine) unset(values Values, key string) Values {
	m.beforeSetting(values, key)
	delete(values, key)
	return values
}

func (m *machine) beforeSetting(values Values, key string) {
	m.keep(values)
	m.budget.allocateItems(1)
	if cause := m.markChange(values); cause != 0 {
		m.markKey(key, cause)
	}
}

// merger is sprig's mustMerge or mustMergeOverwrite.
type merger = func(Values, ...Values) (datum, error)

// merging makes a merger safe. sprig's plain merges give an empty string for an error.
func (m *machine) merging(merge merger, ignoresErrors bool) merger {
	return func(target Values, sources ...Values) (datum, error) {
		if target == nil {
			target = Values{}
		}
		m.markChange(target)
		for _, source := range sources {
			err := m.merge(merge, target, source, 0)
			if err != nil && ignoresErrors {
				return "", nil
			}
			if err != nil {
				return nil, err
			}
		}
		return target, nil
	}
}

// merge goes down the maps itself, and leaves each other value to sprig. One map may stand in several places,
// so which maps change, and whether the descent ends, shows only on the way.
func (m *machine) merge(merge merger, target, source Values, depth int) error {
	m.budget.allowValueDepth(depth)
	m.keep(target)
	m.weighKeys(reflect.ValueOf(source))
	for _, key := range slices.Sorted(maps.Keys(source)) {
		m.budget.step(callSteps)
		inner, isMap := asValues(source[key])
		below, _ := asValues(target[key])
		var err error
		if isMap && below != nil && len(inner)+len(below) > 0 {
			err = m.merge(merge, below, inner, depth+1)
		} else {
			m.keep(below)
			m.weighOtherMap(source[key])
			_, err = merge(target, Values{key: source[key]})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// weighOtherMap pays for a map of texts or files, which sprig merges by itself.
func (m *machine) weighOtherMap(value datum) {
	if _, isValues := asValues(value); !isValues && reflect.ValueOf(value).Kind() == reflect.Map {
		m.changedMore = true
		m.weighKeys(reflect.ValueOf(value))
	}
}
