package document

import "github.com/manifest-guard/manifest-guard/internal/syntax/text"

// anchorName reads the name after a & or a *.
func (r *quickReader) anchorName() string {
	r.at++
	start := r.at
	for isAnchorByte(r.peek(0)) {
		r.at++
	}
	name := r.source[start:r.at]
	if name == "" || !isBlankOrBreak(r.peek(0)) {
		r.decline()
	}
	return name
}

func (r *quickReader) anchored(column int, isEntry bool) *Node {
	start := r.at
	name := r.anchorName()
	if r.anchors == nil {
		r.anchors = map[string]*Node{}
	}
	// An alias inside the node then finds nothing, and an anchor of the same name there shows.
	r.anchors[name] = nil
	n := r.content(column, isEntry)
	if r.anchors[name] != nil || (n.Kind == Scalar && n.Span.Len() == 0) {
		return r.decline()
	}
	n.Anchored, r.anchors[name] = true, n
	if n.Kind == Scalar {
		n.Lead = int32(n.Span.Start - start)
	} else {
		n.Span = text.Span{Start: start, End: start}
	}
	return n
}

func (r *quickReader) alias(indent int) *Node {
	n := r.newNode(Alias, indent)
	n.target = r.anchors[r.anchorName()]
	if n.target == nil {
		return r.decline()
	}
	n.Span.End = r.at
	r.doc.aliases = append(r.doc.aliases, n)
	r.nextLine()
	return n
}
