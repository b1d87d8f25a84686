package helm

import "fmt"

const globalKey = "global"

// defaults is a chart's own values.
type defaults struct {
	values Values
	// withoutNulls is what a render sees of them, since Helm 4 drops a null default.
	withoutNulls Values
}

func newDefaults(values Values, b *budget) defaults {
	return defaults{values, dropNulls(values, b)}
}

// dropNulls returns the very same map if it holds no null.
func dropNulls(values Values, b *budget) Values {
	b.step(len(values))
	kept := values
	for key, value := range values {
		inner, isMap := value.(Values)
		cleaned := dropNulls(inner, b)
		if value != nil && identityOf(cleaned) == identityOf(inner) {
			continue
		}
		if identityOf(kept) == identityOf(values) {
			kept = cloneValues(values, b)
		}
		if isMap {
			kept[key] = cleaned
		} else {
			delete(kept, key)
		}
	}
	return kept
}

// coalescer fills given values with defaults by Helm's rules. It changes no map, and copies only those that differ,
// so its cost follows the overrides and not the size of the defaults.
type coalescer struct {
	budget *budget
	// keepsNulls is for steps before the last one, in which a null removes a default.
	keepsNulls bool
}

// chart coalesces the values of a chart and of all its subcharts.
func (c coalescer) chart(in *instance, given Values) (Values, error) {
	values := c.own(in, given)
	for _, child := range in.children {
		name := child.metadata.Name
		section, isMap := values[name].(Values)
		if _, isSet := values[name]; isSet && !isMap {
			return nil, fmt.Errorf("the values of the subchart %q are not a mapping", name)
		}
		section, err := c.chart(child, c.withGlobals(section, values))
		if err != nil {
			return nil, err
		}
		values[name] = section
	}
	return values, nil
}

func (c coalescer) own(in *instance, given Values) Values {
	usable := in.defaults.withoutNulls
	if c.keepsNulls {
		usable = in.defaults.values
	}
	values := cloneValues(usable, c.budget)
	c.budget.step(len(given) * (1 + len(in.children)/bytesPerStep))
	for key, value := range given {
		fallback, hasDefault := in.defaults.values[key]
		above, isMap := value.(Values)
		below, wasMap := fallback.(Values)
		switch {
		case value == nil && hasDefault && !c.keepsNulls:
			delete(values, key)
		case !isMap || !wasMap:
			values[key] = value
		case in.hasChild(key):
			// The subchart's own defaults have yet to meet these nulls.
			values[key] = c.keepingNulls().fill(above, below)
		default:
			values[key] = c.fill(above, usable[key].(Values))
		}
	}
	return values
}

func (c coalescer) keepingNulls() coalescer { return coalescer{c.budget, true} }

// fill adds to given what only fallback has.
func (c coalescer) fill(given, fallback Values) Values {
	if identityOf(given) == identityOf(fallback) {
		return given
	}
	values := cloneValues(fallback, c.budget)
	c.budget.step(len(given))
	for key, value := range given {
		above, isMap := value.(Values)
		below, wasMap := fallback[key].(Values)
		switch {
		case value == nil && fallback[key] != nil && !c.keepsNulls:
			delete(values, key)
		case isMap && wasMap:
			values[key] = c.fill(above, below)
		default:
			values[key] = value
		}
	}
	return values
}

// withGlobals lays a parent's globals over those in a subchart's section.
func (c coalescer) withGlobals(section, parent Values) Values {
	own, ownIsUsable := globalsOf(section)
	inherited, inheritedIsUsable := globalsOf(parent)
	if !ownIsUsable || !inheritedIsUsable {
		return section
	}
	globals := cloneValues(own, c.budget)
	c.budget.step(len(inherited))
	for key, value := range inherited {
		_, isSet := own[key]
		above, isMap := value.(Values)
		below, wasMap := own[key].(Values)
		switch {
		case isMap && wasMap:
			globals[key] = c.keepingNulls().fill(above, below)
		case !isSet || isMap == wasMap:
			globals[key] = value
		}
	}
	section = cloneValues(section, c.budget)
	section[globalKey] = globals
	return section
}

func globalsOf(values Values) (globals Values, isUsable bool) {
	value, isSet := values[globalKey]
	globals, isMap := value.(Values)
	return globals, isMap || !isSet
}
