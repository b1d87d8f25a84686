package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var keyDropped = &Rule{
	Name:    "key-dropped",
	Summary: "An unknown field: misspelled, or at the wrong level",
	Why: "The API server drops a key that is misspelled or at the wrong level, and the default is deployed instead. A strict " +
		"apply fails on it, but only after the merge. For built-in Kubernetes kinds, every such key is reported. A custom " +
		"resource may be newer than the [known](kinds.md) release, so its key is reported only if it resembles a field name, is " +
		"valid at a nearby level, is next to `spec`, or is in `metadata`.",
	Cases: []*Case{misspelledKey, misplacedKey, unknownKey, unknownInPointer, refusedKey},
	Silent: "Unknown kinds and versions, and a `kustomization.yaml`. Helm values, except for whole objects in a list. `status`, " +
		"`sops`, and everything under a field that preserves unknown keys. Placeholders, patch and policy directives, a null in " +
		"a patch, and a key that only holds an anchor.",
	Example:   Example{Bad: sampleContainer("imagePulPolicy: Always"), Good: sampleContainer("imagePullPolicy: Always")},
	Field:     checkKeyDropped,
	AsWritten: true,
}

const droppedOrRefused = "the API server drops it, or a strict apply fails"

var (
	misspelledKey = &Case{
		Severity: Warning, Fix: Unsafe, When: "a key that is one typo away from a field name",
		Headline: "is not a field of {owner}", Consequence: droppedOrRefused, Remedy: "{advice}",
	}
	misplacedKey = &Case{
		Severity: Warning, Fix: Unsafe, When: "a key that is valid in exactly one nearby place",
		Headline: "is not a field of {owner}", Consequence: droppedOrRefused, Remedy: "{advice}",
	}
	unknownKey = &Case{
		Severity: Warning, When: "a key with no likely correction, or with several",
		Headline: "is not a field of {owner}", Consequence: droppedOrRefused, Remedy: "{advice}",
	}
	unknownInPointer = &Case{
		Severity: Warning, When: "such a key in the path of a JSON patch",
		Headline:    "targets a key that is not a field of {owner}",
		Consequence: "the patch fails, or the API server drops what it adds",
		Remedy:      "{advice}",
	}
	refusedKey = &Case{
		Severity: Error, When: "a key that is not allowed in a Secret or a ConfigMap",
		Headline:    "has a key that is not allowed in a {kind}",
		Consequence: "the API server rejects it",
		Remedy:      "use only letters, digits, dashes, underscores and dots",
	}
)

func checkKeyDropped(p *Pass, f *value.Field) {
	switch shape := f.Type.Shape; {
	case f.PointsInto.Known():
		checkPointer(p, f)
	case f.Node.Kind != document.Mapping:
	case shape.IsClosed():
		checkFields(p, f)
	case f.Type.Known() && f.Type.Key("any").Role.IsEntry():
		checkEntryKeys(p, f)
	case f.IsObject() && f.Parent == nil:
		checkVersionKey(p, f)
	case f.Type.InValues:
		checkEmptySource(p, f)
	}
}

// checkFields gives one finding for the keys in a row that belong in the same place.
func checkFields(p *Pass, mapping *value.Field) {
	var run []*value.Field
	var meant []reading
	flush := func() {
		if len(run) > 0 {
			reportDropped(p, ownerOf(mapping), run, meant)
		}
		run = nil
	}
	for _, entry := range mapping.Children {
		if !isDropped(entry) {
			flush()
			continue
		}
		readings := p.readingsOf(entry)
		if len(readings) == 1 && len(run) > 0 && readings[0].to != nil && slices.Equal(readings, meant) {
			run = append(run, entry)
			continue
		}
		flush()
		if isCertainlyDropped(entry) || slices.ContainsFunc(readings, func(r reading) bool { return r.isEvidence }) {
			run, meant = []*value.Field{entry}, readings
		}
	}
	flush()
}

// maxSearched bounds the work on a document that is all unknown keys. Each search counts the entries of its mapping.
const maxSearched = 5000

func (p *Pass) readingsOf(entry *value.Field) []reading {
	if p.searched > maxSearched || len(entry.Key.Text()) > maxEntryKey {
		return nil
	}
	p.searched += len(entry.Parent.Children)
	if p.searched > maxSearched {
		p.Gaps = append(p.Gaps, "a document has too many unknown keys to check all of them")
	}
	return readingsOf(entry)
}

// isDropped reports whether an entry is meant for the API server, and is no field there.
func isDropped(entry *value.Field) bool {
	mapping, key := entry.Parent, entry.Key.Resolved()
	if !mapping.Type.Shape.Drops(key.Value) || !isLiteralKey(entry) || strings.ContainsAny(key.Value, "*?~<#") {
		return false
	}
	isSOPS := key.Value == "sops" && mapping.IsObject()
	holdsAnchors := mapping.IsObject() && (entry.Node.Anchored || slices.ContainsFunc(entry.Node.Children, func(n *document.Node) bool { return n.Anchored }))
	// A null deletes the key in a patch, and Go's types write one for a creationTimestamp that no CRD has.
	isNothing := isNull(entry) && (entry.Doc.IsPatch() || !mapping.Type.Shape.IsBuiltin())
	return !isSOPS && !holdsAnchors && !isNothing && !isLaidOutByAction(entry)
}

// isLiteralKey reports whether an entry's key reaches the API server as it is written. Of two equal keys, only the first counts.
func isLiteralKey(entry *value.Field) bool {
	key := entry.Key.Resolved()
	return entry.Overrides == nil && key.Kind == document.Scalar && !key.Templated && !strings.ContainsAny(key.Value, "$({") && !value.IsPlaceholder(key.Value)
}

// isCertainlyDropped reports whether no later release of an entry's type is likely to have its key.
func isCertainlyDropped(entry *value.Field) bool {
	shape := entry.Parent.Type.Shape
	wrapsSpec := shape.Has("spec") && !slices.ContainsFunc(shape.Fields(), func(name string) bool {
		return !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, name)
	})
	return shape.IsBuiltin() || wrapsSpec || isMetadata(entry.Parent)
}

func isMetadata(f *value.Field) bool { return f.Name == "metadata" && f.Type.Shape.Has("labels") }

func reportDropped(p *Pass, owner string, run []*value.Field, readings []reading) {
	entry := run[0]
	found := Finding{Case: unknownKey, Field: entry, Words: Words{"owner": owner, "advice": adviceOf(readings, len(run))}}
	switch path := pointerTo(p, entry); {
	case path != nil && path.PointsInto.Known():
		return // checkPointer has it
	case path != nil:
		found.Case = unknownInPointer
	case len(readings) != 1 || p.Built != nil || entry.IsShared() || entry.Parent.Node.Get(entry.Key.Text()) != entry.Node:
	case readings[0].renames:
		found.Case, found.In, found.Repaired = misspelledKey, entry.KeyValue(), readings[0].name
	case readings[0].to != nil:
		found.Case, found.Move = misplacedKey, moveOf(run, readings[0])
	}
	p.Report(found)
}

// pointerTo is the path of the JSON patch that has given a built object a key, or nil.
func pointerTo(p *Pass, entry *value.Field) *value.Field {
	if p.Built == nil {
		return nil
	}
	source := p.Source(entry)
	if source == nil || !source.Doc.IsJSONPatch() || source.Key.Text() == entry.Key.Text() {
		return nil
	}
	return source.Parent.Get("path")
}

func moveOf(run []*value.Field, to reading) *value.Move {
	move := document.Move{From: run[0].Parent.Node, To: to.to.Node, Under: to.under}
	if isNull(to.to) {
		move.To = to.to.Key
	}
	for _, entry := range run {
		move.Keys = append(move.Keys, entry.Key)
	}
	return &value.Move{Doc: run[0].Doc, Move: move}
}

// maxAdvice is the most readings that a message lists.
const maxAdvice = 3

func adviceOf(readings []reading, keys int) string {
	subject := "it"
	if keys > 1 {
		subject = fmt.Sprintf("it and the next %d", keys-1)
	}
	var near, places, advice []string
	for _, r := range readings[:min(len(readings), maxAdvice)] {
		if r.name != "" {
			near = append(near, r.name)
		} else {
			places = append(places, r.place)
		}
	}
	if near != nil {
		advice = append(advice, "rename it to "+strings.Join(near, " or "))
	}
	if places != nil {
		advice = append(advice, "move "+subject+" "+strings.Join(places, " or "))
	}
	if advice == nil {
		return "remove it, or look up the field with kubectl explain"
	}
	return strings.Join(advice, ", or ")
}

// ownerOf names the type of a mapping.
func ownerOf(mapping *value.Field) string {
	switch {
	case mapping.IsObject() && !mapping.Doc.IsPatch():
		return mapping.Object.Kind
	case mapping.Type.Shape.Name() != "":
		return mapping.Type.Shape.Name()
	case mapping.Key == nil && mapping.Parent != nil && mapping.Parent.Parent != nil && mapping.Parent.Parent.Type.Shape.Has(mapping.Parent.Name):
		return "an item of " + mapping.Parent.Name
	case mapping.Parent != nil && mapping.Parent.Type.Shape.Has(mapping.Name):
		return mapping.Name
	}
	return "that place"
}

func checkPointer(p *Pass, path *value.Field) {
	if path.Value == nil || path.Value.Unknown() || path.Parent.Node.Get("op").Text() != "add" {
		return // any other operation fails its build where the key is absent
	}
	shape := path.PointsInto
	steps, _ := value.Pointer(path.Node)
	for _, step := range steps {
		if shape.Types() == schema.Lists {
			shape = shape.Item()
			continue
		}
		if shape.Drops(step) && step != "" {
			var near []reading
			for _, name := range typosOf(step[:min(len(step), maxEntryKey)], shape) {
				near = append(near, reading{name: name})
			}
			if shape.IsBuiltin() || near != nil {
				owner := ownerOf(&value.Field{Type: schema.Type{Shape: shape}})
				p.Report(Finding{Case: unknownInPointer, In: path.Value, Words: Words{"owner": owner, "advice": adviceOf(near, 1)}})
			}
			return
		}
		shape = shape.Key(step)
	}
}

// maxEntryKey is the API server's limit.
const maxEntryKey = 253

func checkEntryKeys(p *Pass, section *value.Field) {
	if !section.Type.Shape.IsMap() {
		return
	}
	for _, entry := range section.Children {
		key := entry.Key.Resolved().AsKey()
		isValid := key != "" && text.Alphanumeric(key, "-_.") && len(key) <= maxEntryKey && key != "." && !strings.HasPrefix(key, "..")
		if isValid || !isLiteralKey(entry) || isLaidOutByAction(entry) || (isNull(entry) && entry.Doc.IsPatch()) {
			continue
		}
		words := Words{"kind": "ConfigMap"}
		if entry.Type.Role == schema.SecretEntry {
			words["kind"] = "Secret"
		}
		p.Report(Finding{Case: refusedKey, Field: entry, Words: words})
	}
}

// checkVersionKey finds the key that was meant as the apiVersion of an object that has none, and so has no known type.
func checkVersionKey(p *Pass, object *value.Field) {
	const meant = "apiVersion"
	if object.Node.Get(meant) != nil || object.Type.InValues || object.Object.IsKustomization() {
		return
	}
	for _, entry := range object.Children {
		isNear := names.IsTypo(entry.Name, meant) || (strings.HasSuffix(entry.Name, meant) && text.Alphanumeric(entry.Name, "-/."))
		if isNear && isLiteralKey(entry) {
			reportDropped(p, "any object", []*value.Field{entry}, []reading{{name: meant, renames: true}})
			return
		}
	}
}

// checkEmptySource finds an env variable of Helm values whose source stands beside its valueFrom. No chart reads that.
func checkEmptySource(p *Pass, variable *value.Field) {
	from := variable.Get("valueFrom")
	if from == nil || !isNull(from) || variable.Get("name") == nil {
		return
	}
	source := schema.Builtin("v1", "Pod").Key("spec").Key("containers").Item().Key("env").Item().Key("valueFrom")
	for _, entry := range variable.Children {
		if source.Has(entry.Name) && !entry.Unread && !isLaidOutByAction(entry) {
			reportDropped(p, "EnvVar", []*value.Field{entry}, []reading{{place: "under valueFrom", to: from}})
		}
	}
}
