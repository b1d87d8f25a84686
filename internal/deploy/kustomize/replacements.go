package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// applyReplacements takes an item of replacements, which may name a file of them.
func (a *accumulation) applyReplacements(n *node, item *document.Node) {
	replacements := []*document.Node{item}
	if path := item.Get("path"); path != nil {
		file := a.file(n, path)
		if file == "" || n.graph.repository.Stream(file).Broken {
			a.Partial, a.Opaque = true, true
			if file != "" || n.fails(path) {
				a.leave(path, anyResource)
			}
			return
		}
		replacements = n.graph.repository.Stream(file).Roots
	}
	if len(replacements) > 0 && replacements[0].Kind == document.Sequence {
		replacements = replacements[0].Children
	}
	for _, replacement := range replacements {
		targets := replacement.Get("targets")
		if targets.IsAbsent() || slices.ContainsFunc(targets.Items(), func(target *document.Node) bool { return target.Get("select").IsAbsent() }) {
			a.Fail(deploy.Fault{At: deploy.At(replacement), Problem: "a replacement has no targets, or a target has no select", Remedy: "add targets, each with a select"})
			a.leaveReplacement(replacement)
			continue
		}
		content, parts := a.sourceOf(replacement)
		if content == nil {
			a.Opaque = true
			a.leaveReplacement(replacement)
			continue
		}
		for _, target := range targets.Items() {
			if !a.replace(target, content, parts) {
				a.leaveReplacement(replacement)
			}
		}
	}
}

// failReplacement is silent where a gap may hide what is lacking.
func (a *accumulation) failReplacement(at *document.Node, problem string) {
	if !a.Partial && !a.Opaque {
		a.Fail(deploy.Fault{At: deploy.At(at), Problem: problem, Remedy: "correct the replacement, or the object"})
	}
}

// sourceOf is the value that a replacement copies, or nil, with the parts of its object.
func (a *accumulation) sourceOf(replacement *document.Node) (*document.Node, []deploy.Part) {
	if given := replacement.Get("sourceValue"); given != nil {
		// kustomize keeps only its text.
		plain := document.NewPlain(given.Value, given)
		plain.Templated = given.Templated
		return plain, nil
	}
	source := replacement.Get("source")
	kind, name, namespace := gvkOf(source), source.Get("name").Text(), source.Get("namespace").Text()
	found := where(a.resources, func(r resource) bool {
		return r.hasID(func(had id) bool {
			return kind.takes(had.gvk) && (name == "" || name == had.name) && (namespace == "" || namespace == had.namespace)
		})
	})
	if len(found) != 1 {
		a.failReplacement(cmp.Or(source, replacement), "the source of a replacement selects "+strconv.Itoa(len(found))+" objects instead of exactly one")
		return nil, nil
	}
	content := found[0].Root
	for _, step := range fieldPathOf(source.Get("fieldPath")) {
		content = step.first(content)
	}
	if content.IsAbsent() || (content.Kind != document.Scalar && len(content.Children) == 0) {
		if !found[0].Open {
			a.failReplacement(source, found[0].String()+" does not have the field that a replacement copies")
		}
		return nil, nil
	}
	delimiter, index := delimiterOf(source)
	if delimiter == "" {
		return content, found[0].Parts
	}
	pieces := strings.Split(content.Value, delimiter)
	if index < 0 || index >= len(pieces) || content.Kind != document.Scalar {
		a.failReplacement(source, "the index is out of range for the source of a replacement")
		return nil, nil
	}
	return content.Rewritten(pieces[index], content.Type), found[0].Parts
}

func delimiterOf(n *document.Node) (delimiter string, index int) {
	index, _ = strconv.Atoi(n.At("options", "index").Text()) // it is 0 by default
	return n.At("options", "delimiter").Text(), index
}

// replace reports whether each object could take the value.
func (a *accumulation) replace(target, content *document.Node, sources []deploy.Part) bool {
	fits := true
	selects := selectorOf(target.Get("select"))
	paths := items(target, "fieldPaths")
	if paths == nil {
		paths = []*document.Node{nil}
	}
	for i := range a.resources {
		r := &a.resources[i]
		if !r.hasID(selects.takesID) || !selects.takesMetadata(r) || slices.ContainsFunc(items(target, "reject"), r.isRejectedBy) {
			continue
		}
		for _, path := range paths {
			w := writer{in: r, target: target, content: content, creates: target.At("options", "create").IsTrue()}
			root := w.write(r.Root, fieldPathOf(path))
			switch {
			case w.entersText || exceeds(root, maxCopied):
				a.Gaps = append(a.Gaps, deploy.Gap{Path: deploy.At(target).Path, Reason: "a replacement writes inside a string, or makes a huge object"})
				a.Opaque = true
			case w.written == 0:
				a.failReplacement(cmp.Or(path, target), r.String()+" does not have the field that a replacement writes")
				fits = false
			case w.misfit != "":
				a.failReplacement(cmp.Or(path, target), "a replacement writes a field of "+r.String()+" that "+w.misfit)
				fits = false
			default:
				added := slices.DeleteFunc(slices.Clone(sources), func(part deploy.Part) bool { return slices.Contains(r.Parts, part) })
				r.set(root, append(added, deploy.Part{Entry: target})...)
			}
		}
	}
	return fits
}

func (r *resource) isRejectedBy(reject *document.Node) bool {
	s := selectorOf(reject)
	namesID := gvkOf(reject) != gvk{} || reject.Get("name") != nil || reject.Get("namespace") != nil
	hasRequirements := s.labels != nil || s.annotations != nil
	return (namesID && r.hasID(s.takesID)) || (hasRequirements && s.takesMetadata(r))
}

// step is one of a field path: a key, an index, * for each item, or [key=value].
type step string

var stepPattern = text.Pattern(`\[[^\]]*\]|(?:\\\.|[^.])+`)

func fieldPathOf(path *document.Node) (steps []step) {
	for _, word := range stepPattern().FindAllString(cmp.Or(path.Text(), "metadata.name"), -1) {
		if !strings.Contains(word, "=") {
			word = strings.Trim(word, "[]")
		}
		steps = append(steps, step(strings.ReplaceAll(word, `\.`, ".")))
	}
	return steps
}

func (s step) condition() (key, wanted string, is bool) {
	key, wanted, is = strings.Cut(strings.Trim(string(s), "[]"), "=")
	return key, wanted, is && s[0] == '['
}

func (s step) index() (int, bool) {
	index, err := strconv.Atoi(string(s))
	return index, err == nil && index >= 0
}

// tested is the scalar of an item that a condition is about.
func tested(item *document.Node, key string) *document.Node {
	if key == "" {
		return item
	}
	return item.Get(key)
}

// first is where the step leads in a source, whose conditions are no patterns.
func (s step) first(n *document.Node) *document.Node {
	if key, wanted, is := s.condition(); is {
		return find(n.Items(), func(item *document.Node) bool { return tested(item, key).Text() == wanted })
	}
	return lookUp(n, []string{string(s)})
}

// writer puts a value in each field that a path leads to.
type writer struct {
	in              *resource
	target, content *document.Node
	creates         bool
	written         int
	entersText      bool
	// misfit says why a field cannot take the value.
	misfit string
}

func (w *writer) write(n *document.Node, path []step) *document.Node {
	if len(path) == 0 {
		w.written++
		return w.replacing(n)
	}
	if n.Is(document.Scalar) && !n.IsAbsent() {
		w.entersText = true
		return n
	}
	_, _, isCondition := path[0].condition()
	if _, isIndex := path[0].index(); isIndex || isCondition || path[0] == "*" {
		return w.writeItems(n, path)
	}
	child := n.Get(string(path[0]))
	if n.Is(document.Sequence) || (child == nil && !w.creates) {
		return n
	}
	return n.With(string(path[0]), w.write(child, path[1:]))
}

func (w *writer) writeItems(list *document.Node, path []step) *document.Node {
	if list.IsAbsent() {
		list = document.NewSequence(w.content)
	}
	if list.Kind != document.Sequence {
		return list
	}
	index, isIndex := path[0].index()
	key, wanted, isCondition := path[0].condition()
	pattern, err := regexp.Compile(wanted)
	before := w.written
	list = list.MapChildren(func(i int, item *document.Node) *document.Node {
		isMet := err == nil && tested(item, key) != nil && pattern.MatchString(tested(item, key).Value)
		if (isIndex && i != index) || (isCondition && !isMet) {
			return item
		}
		return w.write(item, path[1:])
	})
	var added *document.Node
	switch {
	case !w.creates || w.written > before:
		return list
	case isCondition && key != "":
		added = added.With(key, document.NewString(wanted, w.target))
	case !isCondition && (!isIndex || index != len(list.Children)):
		return list
	}
	return list.WithChildren(append(slices.Clip(list.Children), w.write(added, path[1:])))
}

// replacing keeps the type of a scalar that is there, and gives a new one the type that YAML reads.
func (w *writer) replacing(old *document.Node) *document.Node {
	delimiter, index := delimiterOf(w.target)
	if cmp.Or(old, w.content).Kind != document.Scalar {
		if delimiter != "" {
			w.misfit = "is not a scalar, so a delimiter cannot be used"
		}
		return w.content.Replacing(old, w.target)
	}
	content := w.content.Value
	if delimiter != "" {
		pieces := strings.Split(old.Text(), delimiter)
		start := min(max(index, 0), len(pieces))
		end := min(max(index+1, 0), len(pieces))
		content = strings.Join(slices.Replace(pieces, start, end, content), delimiter)
	}
	plain := document.NewPlain(content, w.content)
	read := plain.Type
	isUntagged := old == nil || slices.Contains(w.in.untagged, old)
	switch {
	case isUntagged:
	case isText(old):
		read = document.String
	case !w.content.Templated && (old.Type != read || isText(plain)):
		w.misfit = "has a different type from the new value"
	}
	replaced := w.content.Replacing(old, w.target)
	if replaced.Kind != document.Scalar {
		replaced = plain.Replacing(old, w.target)
	}
	if content != replaced.Value || read != replaced.Type {
		replaced = replaced.Rewritten(content, read)
	}
	if isUntagged {
		w.in.untag(replaced)
	}
	return replaced
}

// isText reports whether kustomize takes a scalar for a string.
func isText(n *document.Node) bool {
	return n.IsOldBoolean() || (n.Type == document.String && n.Kustomized() == n.Value)
}
