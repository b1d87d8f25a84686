package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// reading is what a dropped key may have meant: another name, or another place.
type reading struct {
	name string
	// renames says that the entry would be sound under that name.
	renames bool

	// place continues "move it".
	place string
	// to is the one field that can take the entry, under a new key if that is set. It may be nil.
	to    *value.Field
	under string

	// isEvidence says that the reading is likelier than a field of a newer release.
	isEvidence bool
}

// readingsOf gives the likeliest readings of a key.
func readingsOf(entry *value.Field) []reading {
	mapping, key := entry.Parent, entry.Key.Text()
	shape := mapping.Type.Shape
	var sound, near, longer []reading
	for _, name := range typosOf(key, shape) {
		switch {
		case mapping.Node.Get(name) != nil:
		case fits(entry, shape.Key(name)):
			sound = append(sound, reading{name: name, renames: true, isEvidence: true})
		default:
			near = append(near, reading{name: name, isEvidence: true})
		}
	}
	for _, name := range shape.Fields() {
		if names.IsPartOf(key, name) && mapping.Node.Get(name) == nil && fits(entry, shape.Key(name)) {
			longer = append(longer, reading{name: name, isEvidence: strings.HasSuffix(names.Fold(name), names.Fold(key))})
		}
	}
	places := placesFor(entry)
	closeBy := slices.DeleteFunc(slices.Clone(places), func(r reading) bool { return !r.isEvidence && r.to == nil })
	for _, readings := range [][]reading{append(sound, closeBy...), near, longer, mapsFor(entry), places} {
		if len(readings) > 0 {
			return readings
		}
	}
	return nil
}

func typosOf(key string, mapping schema.Shape) []string {
	var near []string
	for _, name := range mapping.Fields() {
		if names.Fold(name) == names.Fold(key) {
			return []string{name}
		}
		if names.IsTypo(key, name) {
			near = append(near, name)
		}
	}
	return near
}

// fits reports whether a place would take a field's value, and some of the keys that it has.
func fits(f *value.Field, shape schema.Shape) bool {
	switch {
	case !shape.Known() || f.Unread || isNull(f):
		return true
	case f.Value != nil:
		return takes(shape, f.Node) || f.Value.IsStandIn()
	case len(f.Children) == 0 || !takes(shape, f.Node):
		return takes(shape, f.Node)
	case f.Node.Kind == document.Sequence:
		return fits(f.Children[0], shape.Item())
	}
	return slices.ContainsFunc(f.Children, func(entry *value.Field) bool { return !shape.Drops(entry.Name) })
}

// spot is a mapping near a dropped key, which the document may not have.
type spot struct {
	shape schema.Shape
	// field is the mapping, or if absent is set the nearest above it that the document has. It is nil among several items.
	field  *value.Field
	absent []string
	// up counts the levels from the key to start, and down names those from there on.
	up    int
	start *value.Field
	down  []string
	// follows says that the key stands right after the mapping, so that only its indentation is wrong.
	follows bool
}

// maxLevels bounds the search up and down from a key, and maxSteps both together. A namesake may be one further off.
const (
	maxLevels = 2
	maxSteps  = 3
)

func (s spot) isWithin(extra int) bool {
	return max(s.up, len(s.down)) <= maxLevels+extra && s.up+len(s.down) <= maxSteps+extra
}

// isNamesakeOf reports whether a spot has a mapping's name at another level, as a pod's securityContext has a container's.
func (s spot) isNamesakeOf(mapping *value.Field) bool {
	return s.up > 0 && len(s.down) > 0 && s.down[len(s.down)-1] == mapping.Name && mapping.Name != "spec"
}

// placesFor gives the nearest mappings that have a field of the entry's name and type.
func placesFor(entry *value.Field) []reading {
	key := entry.Key.Text()
	var found []spot
	var search func(s spot, except *value.Field)
	search = func(s spot, except *value.Field) {
		if !s.isWithin(1) {
			return
		}
		if s.shape.Has(key) && (s.isWithin(0) || s.isNamesakeOf(entry.Parent)) && fits(entry, s.shape.Key(key)) {
			found = append(found, s)
		}
		for _, name := range s.shape.Fields() {
			if inner, isMapping := s.into(name, entry); isMapping && (except == nil || name != except.Name) {
				search(inner, nil)
			}
		}
	}
	inner := entry
	for up, mapping := 0, entry.Parent; mapping != nil && mapping.Type.Shape.Known(); mapping = mapping.Parent {
		if mapping.Node.Kind == document.Mapping {
			search(spot{shape: mapping.Type.Shape, field: mapping, start: mapping, up: up, follows: up == 0}, inner)
			up++
		}
		inner = mapping
	}
	var readings []reading
	slices.SortStableFunc(found, func(a, b spot) int { return cmp.Compare(a.distance(), b.distance()) })
	for _, s := range found {
		if s.distance() == found[0].distance() {
			readings = append(readings, s.reading(entry))
		}
	}
	// A key that fits under several absent fields, as name does, says nothing.
	if len(readings) > 1 && len(found[0].absent) > 0 {
		for i := range readings {
			readings[i].isEvidence = false
		}
	}
	return readings
}

// into goes down to the mapping under a field, or to its item if it is a list of mappings.
func (s spot) into(name string, dropped *value.Field) (inner spot, isMapping bool) {
	inner = s
	inner.shape, inner.down = s.shape.Key(name), append(slices.Clip(s.down), name)
	child := s.field.Get(name)
	if len(s.absent) > 0 || (s.field != nil && child == nil) {
		child, inner.absent = s.field, append(slices.Clip(s.absent), name)
	}
	inner.field = child
	inner.follows = s.follows && len(inner.absent) == 0 && child != nil && child == lastBefore(s.field, dropped)
	if inner.shape.Types() != schema.Lists {
		return inner, inner.shape.Types() == schema.Mappings
	}
	inner.shape, inner.field = inner.shape.Item(), nil
	inner.down[len(s.down)] += "[]"
	if child != nil && len(inner.absent) == 0 && child.Node.Kind == document.Sequence {
		if items := child.Children; len(items) == 1 || (len(items) > 1 && inner.follows) {
			inner.field = items[len(items)-1]
		}
	}
	return inner, inner.shape.Types() == schema.Mappings
}

// lastBefore is the last entry of a mapping that stands above a dropped key, and is not dropped too.
func lastBefore(mapping, dropped *value.Field) (last *value.Field) {
	for _, entry := range mapping.Children {
		if entry == dropped {
			break
		}
		if entry.Key != nil && !mapping.Type.Shape.Drops(entry.Name) {
			last = entry
		}
	}
	return last
}

// distance ranks spots: one that the key follows is nearest, and one that is absent is further than any at its depth.
func (s spot) distance() int {
	if s.follows {
		return len(s.down)
	}
	return 2*(s.up+len(s.down)) + 3*len(s.absent) + 1
}

func (s spot) reading(entry *value.Field) reading {
	key := entry.Key.Text()
	r := reading{place: "under " + strings.Join(s.down, ".")}
	switch start := placeName(s.start); {
	case s.up > 0 && len(s.down) == 0:
		r.place = "up to " + start
	case s.up > 0:
		r.place += " of " + start
	}
	isStraight := s.up == 0 || len(s.down) == 0
	mayBeAdded := len(s.absent) == 1 && len(s.down) == 1 && !isCommonField(key)
	r.isEvidence = (isStraight && (len(s.absent) == 0 || mayBeAdded)) || (s.isNamesakeOf(entry.Parent) && !isCommonField(key))
	switch {
	case len(s.absent) == 0 && s.field != nil && s.field.Node.Get(key) != nil:
		r.place += ", into the " + key + " there"
	case !isStraight, s.field == nil || s.field.Node.Anchored || s.field.IsShared():
	case s.field.Node.Kind != document.Mapping && !isEmptyKey(s.field):
	case len(s.absent) == 0:
		r.to = s.field
	case len(s.absent) == 1 && s.field.Node.Get(s.absent[0]) == nil && len(s.down) == 1:
		r.to, r.under = s.field, s.absent[0]
	}
	return r
}

func isEmptyKey(f *value.Field) bool { return f.Key != nil && isNull(f) && f.Node.Value == "" }

// placeName is what a message calls a mapping above a dropped key. It quotes only names that the schema has.
func placeName(mapping *value.Field) string {
	switch {
	case mapping.IsObject() || mapping.Parent == nil:
		return "the top level"
	case mapping.Key == nil:
		return "the item of " + placeName(mapping.Parent)
	case mapping.Parent.Type.Shape.Has(mapping.Name):
		return mapping.Name
	}
	return "the mapping around it"
}

// maxWrapperFields is the most fields of a type that is little more than its maps, as a Secret or a label selector is.
const maxWrapperFields = 8

// mapsFor gives the fields beside an entry that take any key.
func mapsFor(entry *value.Field) []reading {
	mapping := entry.Parent
	fields := mapping.Type.Shape.Fields()
	var readings []reading
	for _, name := range fields {
		shape, given := mapping.Type.Shape.Key(name), mapping.Get(name)
		if !shape.IsMap() || !shape.Key("any").Known() || !fits(entry, shape.Key("any")) {
			continue
		}
		r := reading{place: "under " + name}
		follows := given != nil && given == lastBefore(mapping, entry)
		if follows && !given.Node.Anchored && isEmptyKey(given) {
			return []reading{{place: r.place, to: given, isEvidence: true}}
		}
		if isMetadata(mapping) || len(fields) <= maxWrapperFields {
			readings = append(readings, r)
		}
	}
	return readings
}
