package document

// Data is what encoding/json decodes to: a map, a slice, a string, a float64, a bool or nil.
type Data = any

// Data is the tree as Kubernetes and Helm read it. It has to be free of aliases.
func (n *Node) Data() Data {
	switch {
	case n.IsAbsent():
		return nil
	case n.Kind == Mapping:
		entries := make(map[string]Data, len(n.Children)/2)
		for key, value := range n.Pairs() {
			entries[key.AsKey()] = value.Data()
		}
		return entries
	case n.Kind == Sequence:
		items := make([]Data, len(n.Children))
		for i, item := range n.Children {
			items[i] = item.Data()
		}
		return items
	case n.Type == Boolean:
		return n.IsTrue()
	}
	var number float64
	if n.Type == Number && n.plain().Decode(&number) == nil {
		return number
	}
	return n.Value
}
