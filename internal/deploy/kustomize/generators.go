package kustomize

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// generatedKinds are in the order in which kustomize makes them.
var generatedKinds = []string{"ConfigMap", "Secret"}

func generatorField(kind string) string { return strings.ToLower(kind[:1]) + kind[1:] + "Generator" }

func (a *accumulation) runGenerators(n *node) {
	for _, kind := range generatedKinds {
		for _, generator := range items(n.root, generatorField(kind)) {
			a.generate(n, kind, generator, n.root.Get("generatorOptions"))
		}
	}
	a.renderCharts(n)
	for _, item := range items(n.root, "generators") {
		if e := n.byEntry[item]; e != nil && (a.file(n, item) == "" || n.graph.repository.Stream(e.Path).Broken) {
			a.Skip(deploy.Gap{Path: n.path, Reason: "a generator is not read"})
		}
	}
	for _, plugin := range n.plugins {
		a.runPlugin(n, plugin)
	}
}

func (a *accumulation) runPlugin(n *node, plugin *document.Node) {
	if kind := builtinGenerator(plugin); kind != "" {
		a.generate(n, kind, plugin, nil)
		return
	}
	if !isKSOPS(plugin) || plugin.Get("secretFrom") != nil {
		a.Skip(deploy.Gap{Path: deploy.At(plugin).Path, Reason: "a kustomize plugin is not run"})
	}
	for _, item := range encryptedFiles(plugin) {
		file := a.file(n, item)
		if file == "" {
			continue
		}
		stream := n.graph.repository.Stream(file)
		objects, others := stream.Objects()
		a.Partial = a.Partial || stream.Broken || len(others) > 0
		for _, o := range objects {
			a.addDecrypted(o, item)
		}
	}
}

// addDecrypted takes an object of KSOPS. Its values stay encrypted, and its name may be so too.
func (a *accumulation) addDecrypted(o *deploy.Object, item *document.Node) {
	if !deploy.IsKnown(o.Root.At("metadata", "name")) || !deploy.IsKnown(o.Root.Get("kind")) {
		a.Partial = true
		return
	}
	root := o.Root.With("sops", nil)
	option := func(name string) string {
		path := []string{"metadata", "annotations", "kustomize.config.k8s.io/" + name}
		option := root.At(path...)
		if option != nil {
			root = root.WithAt(path, nil)
		}
		return option.Text()
	}
	behavior, needsHash := option("behavior"), option("needs-hash") == "true"
	r := newResource(o.With(root), item)
	r.needsHash = needsHash
	a.absorb(r, behavior)
}

// generation is the work of one generator.
type generation struct {
	*accumulation
	node   *node
	kind   string
	object *deploy.Object
	keys   map[string]bool
}

func (a *accumulation) generate(n *node, kind string, generator, shared *document.Node) {
	identity := cmp.Or(generator.Get("metadata"), generator)
	if identity.Get("name").IsAbsent() {
		a.Fail(deploy.Fault{At: deploy.At(generator), Problem: "a generator has no name", Remedy: "add a name"})
		return
	}
	metadata := document.NewMapping(generator).With("name", identity.Get("name")).With("namespace", identity.Get("namespace"))
	options := []*document.Node{shared, generator.Get("options")}
	for _, section := range []string{"labels", "annotations"} {
		metadata = metadata.With(section, joined(shared.Get(section), generator.At("options", section)))
	}
	root := document.NewMapping(generator).With("apiVersion", document.NewString("v1", generator))
	root = root.With("kind", document.NewString(kind, generator)).With("metadata", metadata)
	isOn := func(name string) bool {
		return slices.ContainsFunc(options, func(given *document.Node) bool { return given.Get(name).IsTrue() })
	}
	if isOn("immutable") {
		root = root.With("immutable", document.NewPlain("true", generator))
	}
	if kind == "Secret" {
		root = root.With("type", cmp.Or(generator.Get("type"), document.NewString("Opaque", generator))).With("data", document.NewMapping(generator))
	}
	g := generation{a, n, kind, &deploy.Object{Root: root, Parts: []deploy.Part{{Root: root}}, Generated: true}, map[string]bool{}}
	g.addEntries(generator)
	r := newResource(g.object, generator)
	r.needsHash = !isOn("disableNameSuffixHash")
	a.absorb(r, generator.Get("behavior").Text())
}

// joined is a mapping with the entries of two, where the later wins. It is nil if there are none.
func joined(first, second *document.Node) (all *document.Node) {
	for _, mapping := range []*document.Node{first, second} {
		for key, content := range mapping.Pairs() {
			all = all.WithEntry(key, content.Replacing(all.Get(key.Value)))
		}
	}
	return all
}

func (g *generation) addEntries(generator *document.Node) {
	for _, item := range envFiles(generator) {
		for key, content := range g.source(item, document.Env).Pairs() {
			g.addEntry(key, content, content.Value)
		}
	}
	for _, literal := range items(generator, "literals") {
		key, content, isAssigned := value.CutLiteral(literal.Text())
		if !isAssigned {
			// It may be a value that was meant to follow a key.
			g.Fail(deploy.Fault{At: deploy.At(literal), Problem: "a literal is not KEY=value", Remedy: "write it as KEY=value, in quotes if it contains a colon and a space"})
			g.object.Open = true
			continue
		}
		g.addEntry(document.NewString(key, literal), literal, content)
	}
	for _, item := range items(generator, "files") {
		key, _ := fileSource(item)
		content := g.source(item, document.Raw)
		if content == nil {
			content = document.NewString("", item)
			content.Templated = true
		}
		g.addEntry(document.NewString(key, item), content, content.Value)
	}
}

// source reads a file that a generator names. It is nil if that cannot be read.
func (g *generation) source(item *document.Node, format document.Format) *document.Node {
	r, file := g.node.graph.repository, g.file(g.node, item)
	content, err := repo.ReadPlain(r, file)
	if file == "" || err != nil {
		g.object.Open = g.object.Open || format == document.Env
		return nil
	}
	doc, _ := document.Parse(content, format)
	if doc == nil {
		g.object.Open = true
		return nil
	}
	doc.Adopt(func(span text.Span) (string, text.Span) { return file, span })
	g.object.Parts = append(g.object.Parts, deploy.Part{Root: doc.Roots[0], Entry: item})
	return doc.Roots[0]
}

// addEntry gives the object a key. spelt is the node that its content stands in.
func (g *generation) addEntry(key, spelt *document.Node, content string) {
	// The rules on env files say what is wrong with their keys.
	if g.keys[key.Value] && key.Style != document.Verbatim {
		g.Faults = append(g.Faults, deploy.Fault{At: deploy.At(key), Problem: "a generator has this key twice", Remedy: "keep one of the two"})
	}
	g.keys[key.Value] = true
	section := "data"
	if g.kind == "ConfigMap" && !utf8.ValidString(content) {
		section = "binaryData"
	}
	if g.kind == "Secret" || section == "binaryData" {
		content = wrappedBase64(content)
	}
	if content != spelt.Value {
		spelt = spelt.Rewritten(content, document.String)
	}
	g.object.Root = g.object.Root.With(section, g.object.Root.Get(section).WithEntry(key, quoted(spelt)))
}

// wrappedBase64 is as kustomize writes it, which counts for the hash.
func wrappedBase64(content string) string {
	const width = 70
	encoded := base64.StdEncoding.EncodeToString([]byte(content))
	if len(encoded) < width {
		return encoded
	}
	var wrapped strings.Builder
	for start := 0; start < len(encoded); start += width {
		wrapped.WriteString(encoded[start:min(start+width, len(encoded))] + "\n")
	}
	return wrapped.String()
}

// absorb adds a generated object, or lets it merge with or replace the one that has its id.
func (a *accumulation) absorb(r resource, behavior string) {
	isMeant := func(old resource) bool { return old.hasID(func(had id) bool { return had == r.id }) }
	i := slices.IndexFunc(a.resources, isMeant)
	isChange := behavior == "merge" || behavior == "replace"
	switch {
	case i >= 0 && slices.ContainsFunc(a.resources[i+1:], isMeant):
		a.Fail(deploy.Fault{At: r.Place(), Problem: "several objects have the current or original name " + r.String(), Remedy: "use the current name of one of them in the generator"})
	case i >= 0 && isChange:
		a.resources[i] = absorbed(a.resources[i], r, behavior)
	case i >= 0:
		fault := repeated(a.resources[i], r)
		fault.Remedy = "set behavior to merge or replace, or use another name"
		a.Faults = append(a.Faults, fault)
		a.Leave(r.Place(), r.Parts...)
	case isChange && !a.Partial:
		a.Fail(a.noSuchObject(r.Place(), r.id, "the generator has no "+r.String()+" to "+behavior))
	default:
		r.Open = r.Open || behavior == "merge"
		a.resources = append(a.resources, r)
	}
}

func absorbed(old, r resource, behavior string) resource {
	metadata := r.Root.Get("metadata").With("name", old.Root.At("metadata", "name")).With("namespace", old.Root.At("metadata", "namespace"))
	for _, section := range []string{"labels", "annotations"} {
		metadata = metadata.With(section, joined(old.Root.At("metadata", section), metadata.Get(section)))
	}
	root := r.Root.With("metadata", metadata)
	if behavior == "merge" {
		for _, section := range []string{"data", "binaryData"} {
			if entries := joined(old.Root.Get(section), root.Get(section)); entries != nil {
				root = root.With(section, entries.MapScalars(quoted))
			}
		}
	}
	old.set(root, r.Parts...)
	old.Open, old.Generated = r.Open || (old.Open && behavior == "merge"), true
	old.needsHash = old.needsHash && r.needsHash
	return old
}

// quoted is an entry that a generator writes as text.
func quoted(n *document.Node) *document.Node {
	if n.Type == document.String && isText(n) {
		return n
	}
	n = n.Rewritten(n.Value, document.String)
	n.Style = document.DoubleQuoted
	return n
}

// hashLetters keeps vowels and look-alike digits out of a name.
var hashLetters = strings.NewReplacer("0", "g", "1", "h", "3", "k", "a", "m", "e", "t")

// addHash ends a generated object's name in a digest of its content.
func (r *resource) addHash() {
	name := r.Root.At("metadata", "name")
	if !r.needsHash || name == nil {
		return
	}
	content := map[string]document.Data{"kind": r.id.kind, "name": "", "data": ""}
	for _, field := range []string{"data", "binaryData", "stringData", "type"} {
		if n := r.Root.Get(field); n != nil {
			content[field] = n.Data()
		}
	}
	encoded, _ := json.Marshal(content) // what is not a finite number stays out of the digest
	digest := sha256.Sum256(encoded)
	r.remember()
	hashed := name.Value + "-" + hashLetters.Replace(hex.EncodeToString(digest[:])[:10])
	r.set(r.Root.WithAt([]string{"metadata", "name"}, name.Rewritten(hashed, document.String)))
	r.Unhashed = name.Value
}
