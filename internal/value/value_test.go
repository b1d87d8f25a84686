package value

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// scalar reads a file of one field with the given traits, and returns that field's value.
func scalar(s string, traits schema.Traits) *Value {
	root := Open(&File{Text: s}, &schema.Schema{})
	d := newDocument(&root.Value, text.Whole(s), document.Raw, nil)
	f := &Field{Node: d.Tree.Roots[0], Type: schema.Type{Traits: traits}}
	newReader(root.schema, &File{Text: s}).walker(d).visit(f)
	return f.Value
}

// leavesOf lists the values in v that hold no other.
func leavesOf(v *Value) []*Value {
	if v.Inner != nil {
		return leavesOf(v.Inner)
	}
	if v.Documents == nil {
		return []*Value{v}
	}
	var leaves []*Value
	for _, d := range v.Documents {
		for _, f := range d.Fields {
			if f.Value != nil && f.Node.Type == document.String && !f.Unread {
				leaves = append(leaves, leavesOf(f.Value)...)
			}
		}
	}
	return leaves
}

func pemIn(v *Value) *Value {
	leaves := leavesOf(v)
	return leaves[slices.IndexFunc(leaves, func(leaf *Value) bool { return leaf.PEM != nil })]
}

// rewritten is the file of a value that scalar gave, with the changes made.
func rewritten(v *Value, changes ...*Change) string {
	v.Doc.Rewrite(changes)
	var edits []text.Edit
	for _, change := range changes {
		if change.Edit != nil {
			edits = append(edits, *change.Edit)
		}
	}
	slices.SortFunc(edits, func(a, b text.Edit) int { return a.Start - b.Start })
	return text.Apply(v.Text, slices.Compact(edits))
}

// nesting puts a text inside layers.
type nesting struct {
	layers string
	traits schema.Traits
	wrap   func(string) string
}

func nestings() []nesting {
	account := func(s string) string { return `{"n": 1.0, "keys": [` + strconv.Quote(s) + `], "a": "\/"}` }
	config := func(s string) string {
		return "apiVersion: v1 # kept\nkind:   Widget\nca: [" + strconv.Quote(s) + "]\n"
	}
	server := schema.Traits{Decoder: schema.APIServer}
	return []nesting{
		{"[pem]", schema.Traits{}, func(s string) string { return s }},
		{"[base64 pem]", schema.Traits{}, b64.Encode},
		{"[base64 pem]", server, func(s string) string { return text.Wrap(b64.Encode(s), 70, "\n") + "\n" }},
		{"[base64 base64 pem]", schema.Traits{Decoder: schema.Kubectl}, func(s string) string { return b64.Encode(b64.Encode(s)) }},
		{"[json pem]", schema.Traits{}, account},
		{"[json json pem]", schema.Traits{}, func(s string) string { return account(account(s)) }},
		{"[base64 json base64 pem]", server, func(s string) string { return b64.Encode(account(b64.Encode(s))) }},
		{"[literal pem]", schema.Traits{Decoder: schema.Kustomize}, func(s string) string { return "ca='" + s + "'" }},
		{"[yaml json pem]", schema.Traits{}, func(s string) string { return config(account(s)) }},
		{"[base64 yaml yaml pem]", server, func(s string) string { return b64.Encode(config(config(s))) }},
	}
}

func TestARepairIsCarriedOutwardAndChangesNothingElse(t *testing.T) {
	for _, n := range nestings() {
		v := scalar(n.wrap(fold(rootA)), n.traits)
		leaf := pemIn(v)
		if got := fmt.Sprint(leaf.Layers()); got != n.layers {
			t.Fatalf("reached %s, want %s", got, n.layers)
		}
		if got := rewritten(v, &Change{Value: leaf, Text: leaf.PEM.Repair(pem.FoldedLines)}); got != n.wrap(rootA) {
			t.Errorf("%s: got %q, want %q", n.layers, got, n.wrap(rootA))
		}
	}
}

func TestAnInnerChangeWaitsForAnOuterOne(t *testing.T) {
	v := scalar("a2lsbg==\n", schema.Traits{Decoder: schema.APIServer})
	inner := &Change{Value: v.Received(), Text: "inner"}
	if got := rewritten(v, inner, &Change{Value: v, Text: "outer"}); got != "outer" || inner.Edit != nil || inner.Refusal != nil {
		t.Errorf("got %q, and %+v", got, inner)
	}
}

func TestALiteralRefusesQuotesThatKustomizeWouldRemove(t *testing.T) {
	v := scalar("a='b'\n", schema.Traits{Decoder: schema.Kustomize})
	change := &Change{Value: v.Received(), Text: "'b'"}
	if got := rewritten(v, change); got != v.Text || !errors.Is(change.Refusal, errQuotesLost) {
		t.Errorf("got %q, and %v", got, change.Refusal)
	}
}

func TestLocate(t *testing.T) {
	for _, n := range nestings() {
		v := scalar(n.wrap(rootA), n.traits)
		leaf := pemIn(v)
		span, exact := leaf.Locate(pem.Markers(leaf.Text)[1])
		if exact == strings.Contains(n.layers, "base64") || (exact && span.Of(v.Text) != "-----END CERTIFICATE-----") {
			t.Errorf("%s: exact is %v, at %v", n.layers, exact, span)
		}
	}
}

func TestOnlyARegistrysAuthHasToBeBase64(t *testing.T) {
	testkit.Sorts(t, func(entry string) bool {
		root := Open(&File{Text: "{apiVersion: v1, kind: Secret, stringData: {" + entry + "}}"}, &schema.Schema{})
		top := slices.Collect(root.Documents(root.Prefilter))[0]
		return slices.ContainsFunc(top.Embedded[0].Fields, func(f *Field) bool { return f.Type.Decoder == schema.Docker })
	},
		[]string{`.dockerconfigjson: '{"auths":{"r":{"auth":"!"}}}'`, `.dockercfg: '{"r":{"auth":"!"}}'`, `a: '{"auths":{"r":{"auth":"!"}}}'`},
		[]string{`.dockercfg: '{"auth":"!"}'`, `.dockerconfigjson: '{"auths":{"auth":"!"}}'`, `.dockerconfigjson: '{"auths":{},"r":{"auth":"!"}}'`, `a.yaml: 'auths: {r: {auth: "!"}}'`})
}

func TestTheLimitOnLayers(t *testing.T) {
	s := "stoneware!"
	for depth := 1; depth <= maxEncodings+1; depth++ {
		s = b64.Encode(s)
		if tooDeep := scalar(s, schema.Traits{Decoder: schema.APIServer}).Doc.TooDeep; tooDeep != (depth > maxEncodings) {
			t.Errorf("%d layers are too deep: %v", depth, tooDeep)
		}
	}
}

// FuzzRewrap changes every innermost value, and expects to find the changes that were made when it decodes the result.
func FuzzRewrap(f *testing.F) {
	for _, n := range nestings() {
		f.Add(n.wrap(fold(rootA)), uint8(n.traits.Decoder), uint8(schema.Anything))
	}
	f.Add(b64.Encode(`{"auths":{"r":{"auth":"dXNlcjpwYXNz\n"},"r":{"auth":"dXNlcjpwdw"}}}`), uint8(schema.APIServer), uint8(schema.DockerConfig))
	f.Add("a.yaml: >\n  b\nc: [d, 'e']\n---\n- |+\n  f\n\n", uint8(schema.NoDecoder), uint8(schema.YAML))
	f.Fuzz(func(t *testing.T, source string, decoder, holds uint8) {
		traits := schema.Traits{Decoder: schema.Decoder(decoder) % (schema.Kustomize + 1), Holds: schema.Format(holds) % (schema.Shell + 1)}
		v := scalar(source, traits)
		var changes []*Change
		for _, leaf := range leavesOf(v) {
			if span, _ := leaf.Locate(text.Span{}); !testkit.InBounds(span, source) {
				t.Fatalf("a value is at %v", span)
			}
			changes = append(changes, &Change{Value: leaf, Text: rootB})
		}
		changed := rewritten(v, changes...)
		for _, change := range changes {
			if change.Edit == nil && change.Refusal == nil {
				t.Fatalf("nothing became of the change to %q", change.Value.Text)
			}
			if change.Edit != nil && reread(changed, change.Value) != rootB {
				t.Fatalf("under %v of %q is %q", change.Value.Layers(), changed, reread(changed, change.Value))
			}
		}
	})
}

// reread takes the layers that led to old off a changed file.
func reread(file string, old *Value) string {
	if old.Layer == "" {
		return file
	}
	outer := reread(file, old.Outer)
	switch old.Layer {
	case Base64:
		return b64.Read(outer, false).Decoded
	case Literal:
		span, _ := literalValue(outer)
		return span.Of(outer)
	}
	part := document.Split(outer)[slices.Index(old.Outer.Documents, old.Doc)]
	doc, _ := document.Parse(part.Of(outer), old.Doc.Tree.Format)
	return doc.Scalars[slices.Index(old.Doc.Tree.Scalars, old.Node)].Value
}
