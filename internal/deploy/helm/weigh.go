package helm

import (
	"math/bits"
	"reflect"
	"strings"
)

// weight is the size of a value when it is written out, where a part that is shared counts each time.
type weight struct{ nodes, bytes int }

// scale walks a value, and pays as it goes.
type scale struct {
	weight
	budget *budget
	// see is shown each map, if it is set.
	see func(Values)
}

func (b *budget) weigh(value datum, see func(Values)) weight {
	s := scale{budget: b, see: see}
	s.add(value, 0)
	return s.weight
}

func (s *scale) add(value datum, depth int) {
	s.budget.allowValueDepth(depth)
	s.budget.step(1)
	s.nodes++
	s.addBytes(2 * depth)
	switch value := value.(type) {
	case nil, bool, int, int64, float64:
	case string:
		s.addText(value, depth)
	case []byte:
		// A file prints as a list of numbers.
		s.budget.step(len(value) / 2)
		s.addBytes(len(value))
	case table:
		s.addValues(value, depth)
	case Values:
		s.addValues(value, depth)
	case []datum:
		for _, item := range value {
			s.add(item, depth+1)
		}
	case certificate:
		s.addBytes(len(value.Cert) + len(value.Key))
	default:
		s.addOther(reflect.ValueOf(value), depth)
	}
}

func (s *scale) addBytes(n int) {
	s.bytes += n
	s.budget.allowText(s.bytes)
	s.budget.read(n)
}

// addText allows for the indentation that an encoder gives each line.
func (s *scale) addText(content string, depth int) {
	s.addBytes(len(content))
	if depth > 0 {
		s.addBytes(2 * depth * strings.Count(content, "\n"))
	}
}

func (s *scale) addValues(values Values, depth int) {
	if s.see != nil {
		s.see(values)
	}
	for key, item := range values {
		s.addText(key, depth)
		s.add(item, depth+1)
	}
}

func (s *scale) addOther(value reflect.Value, depth int) {
	switch value.Kind() {
	case reflect.Slice:
		for i := range value.Len() {
			s.add(value.Index(i).Interface(), depth+1)
		}
	case reflect.Map:
		for key, item := range value.Seq2() {
			s.add(key.Interface(), depth+1)
			s.add(item.Interface(), depth+1)
		}
	default:
		// A version, a time or the capabilities.
		s.addBytes(2 << 10)
	}
}

// weigh pays for reading all of a value, and notes if it holds something that was changed in a gap.
func (m *machine) weigh(value datum) weight {
	if key, ok := value.(string); ok && looksUpKeys(m.call.name()) {
		m.touched |= m.markedKeys[key]
	}
	return m.budget.weigh(value, m.touch)
}

func looksUpKeys(function string) bool {
	return function == "get" || function == "hasKey" || function == "dig" || function == "pluck"
}

func (m *machine) touch(values Values) {
	m.touched |= m.markedMaps[identityOf(values)]
	// What a copy lacks is marked when that is read.
	if m.incomplete[identityOf(values)] && !copiesMaps(m.call.name()) {
		m.touched |= Absent
		m.hasGaps = true
	}
}

func copiesMaps(function string) bool {
	return isMerge(function) || plainName(function) == "deepCopy" || function == "omit"
}

// weighKeys pays for going through a map in order.
func (m *machine) weighKeys(value reflect.Value) {
	rounds := 1 + bits.Len(uint(value.Len()))/2
	m.budget.allocateItems(value.Len())
	for key := range value.Seq() {
		m.budget.read(rounds * (bytesPerStep + key.Len()))
	}
	if values, ok := asValues(value.Interface()); ok {
		m.touch(values)
	}
}
