package value

import "slices"

// ValuesPath gives the keys that lead to a field of Helm values. It is not found past a list, which an override replaces whole.
func (f *Field) ValuesPath() (keys []string, found bool) {
	for ; f.Parent != nil && f.Parent.Type.InValues; f = f.Parent {
		if f.Key == nil {
			return nil, false
		}
		keys = append(keys, f.Key.Text())
	}
	slices.Reverse(keys)
	return keys, true
}
