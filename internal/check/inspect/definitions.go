package inspect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/origins"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/envsubst"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Definitions lists where a variable, a reference, a path or a patch at the cursor leads, in any unit. The first of those that leads anywhere counts.
func Definitions(request *Request, cursor Cursor) []deploy.Place {
	request.Cursor = &cursor
	builds := request.builds(nil)
	if request.Repository.Inputs(cursor.Path) == nil {
		builds = append(builds, func() *deploy.Build { return request.alone(cursor.Path) })
	}
	finders := []func(*unit) []deploy.Place{(*unit).fluxVariables, (*unit).kubeletVariables, (*unit).references, (*unit).listedFiles, (*unit).patched, (*unit).printedValues}
	found := make([][]deploy.Place, len(finders))
	for _, build := range builds {
		u := open(request, build())
		for i, find := range finders {
			found[i] = append(found[i], find(u)...)
		}
		u.close()
	}
	for _, places := range append(found, newSession(request).namedPath()) {
		places = slices.DeleteFunc(places, func(at deploy.Place) bool { return !repo.Has(request.Repository, at.Path) })
		slices.SortFunc(places, func(a, b deploy.Place) int {
			return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Span.Start, b.Span.Start))
		})
		if len(places) > 0 {
			return slices.Compact(places)
		}
	}
	return nil
}

// cursorLine is the text of the cursor's line, and the cursor's offset in it.
func (s *session) cursorLine() (line string, offset int) {
	source := s.file(s.Cursor.Path).source
	at := min(s.Cursor.Offset, len(source))
	start := strings.LastIndexByte(source[:at], '\n') + 1
	return source[start:text.LineEnd(source, at)], at - start
}

func (u *unit) fluxVariables() (places []deploy.Place) {
	line, at := u.cursorLine()
	for _, e := range envsubst.Expressions(line) {
		if e.Span.Start <= at && at < e.Span.End && u.Release == nil && u.Reads(u.Cursor.Path) && u.Output().Variables != nil {
			places = append(places, deploy.At(u.Output().Variables.Sources[e.Name]))
		}
	}
	return places
}

func (u *unit) kubeletVariables() (places []deploy.Place) {
	line, at := u.cursorLine()
	reference := ""
	for _, match := range kubeletReference().FindAllStringIndex(line, -1) {
		if match[0] <= at && at < match[1] {
			reference = line[match[0]:match[1]]
		}
	}
	if reference == "" {
		return nil
	}
	for _, o := range u.objects() {
		p := u.podOf(o)
		for _, container := range p.containerNodes() {
			if !u.isAtCursor(container) {
				continue
			}
			// An item of env sees only those above it.
			env := container.Get("env")
			if i := slices.IndexFunc(env.Items(), u.isAtCursor); i >= 0 {
				container = container.With("env", env.WithChildren(env.Children[:i]))
			}
			for _, b := range p.environment(container).definitions(reference) {
				places = append(places, definitionOf(b))
			}
		}
	}
	return places
}

// definitionOf is an item of env, or the entry that envFrom reads.
func definitionOf(b binding) deploy.Place {
	if b.key != "" && len(b.trace().links) > 1 {
		return b.trace().links[1].at
	}
	return deploy.At(cmp.Or(b.at.Get("name"), b.at))
}

func (u *unit) references() (places []deploy.Place) {
	for _, o := range u.objects() {
		if !slices.ContainsFunc(o.Parts, u.isInCursorsFile) {
			continue
		}
		for _, r := range append(o.References(), secretReferences(o)...) {
			key := slices.IndexFunc(r.Keys, u.isAtCursor)
			isOnName := u.isAtCursor(r.At)
			if key < 0 && !isOnName {
				continue
			}
			found, _ := u.providers(r.ID, cmp.Or(r.Namespace, u.namespaceOf(o)))
			for _, p := range found {
				place := p.By.Place()
				if !isOnName {
					place = cmp.Or(keyPlace(p.By, r.Keys[key].Text()), place)
				}
				places = append(places, place)
			}
		}
	}
	return places
}

// keyPlace leads into a generator's file, whose key stands in the kustomization.
func keyPlace(o *deploy.Object, key string) deploy.Place {
	if o.Generated {
		return deploy.At(nodeOf(o, key))
	}
	return deploy.At(keyNode(o, key))
}

// secretReferences are those that only a name suggests, as in an Ingress, a source of Flux or a chart's values.
func secretReferences(o *deploy.Object) (found []deploy.Reference) {
	add := func(name *document.Node) {
		if name.Text() != "" {
			found = append(found, deploy.Reference{ID: deploy.ID{Kind: "Secret", Name: name.Value}, At: name})
		}
	}
	o.Root.Walk(func(n *document.Node) bool {
		for key, content := range n.Pairs() {
			switch {
			case text.EndsInAny(key.Value, "secretName SecretName existingSecret"):
				add(content)
			case text.EndsInAny(key.Value, "secretRef SecretRef"):
				add(content.Get("name"))
			case key.Value == "imagePullSecrets":
				for _, item := range content.Items() {
					add(item.Get("name"))
				}
			}
		}
		return true
	})
	return found
}

func (s *session) isInCursorsFile(part deploy.Part) bool {
	return deploy.At(part.Root).Path == s.Cursor.Path || deploy.At(part.Entry).Path == s.Cursor.Path
}

// listedFiles are those that an entry at the cursor has the build read.
func (u *unit) listedFiles() (places []deploy.Place) {
	for _, in := range u.Inputs {
		if u.Cursor.isIn(in.Entry) && in.Entry != u.Root {
			places = append(places, deploy.Place{Path: in.Path})
		}
	}
	return places
}

// patched leads from a value of a patch to the one that it replaces, and from any other part of it to its object.
func (u *unit) patched() (places []deploy.Place) {
	for _, o := range slices.Concat(u.objects(), u.dropped()) {
		isAtCursor := func(part deploy.Part) bool {
			return part.Root != nil && u.isInCursorsFile(part) && (u.isAtCursor(part.Root) || u.isAtCursor(part.Entry))
		}
		if !slices.ContainsFunc(o.Parts[1:], isAtCursor) {
			continue
		}
		place := o.Place()
		o.Root.Walk(func(n *document.Node) bool {
			for ; n.Kind == document.Scalar && n.Origin != nil && n.Origin.Replaces != nil; n = n.Origin.Replaces {
				if !n.IsRewritten() && u.isLinkAtCursor(linkAt(n, Patch, "")) {
					place = deploy.At(n.Origin.Replaces)
				}
			}
			return true
		})
		places = append(places, place)
	}
	return places
}

// printedValues leads from a chart's action to the values that it prints.
func (u *unit) printedValues() (places []deploy.Place) {
	if len(u.charts) == 0 {
		return nil
	}
	for _, o := range u.objects() {
		origins.EachScalar(o.Root, func(n *document.Node, keys []string) {
			if !u.isAtCursor(n) {
				return
			}
			for _, l := range u.trace(n, o.Kind() == "Secret" && keys[0] == "data").links {
				if (l.Role == Values || l.Role == Key) && !l.Replaced {
					places = append(places, l.at)
				}
			}
		})
	}
	return places
}

func (u *unit) dropped() []*deploy.Object {
	if u.Release != nil {
		return nil
	}
	return u.Output().Dropped
}

// namedPath takes a path at the cursor from the file's folder in a kustomization, and from the repository's root elsewhere.
func (s *session) namedPath() (places []deploy.Place) {
	isKustomization := value.IsKustomization(path.Base(s.Cursor.Path))
	for _, root := range s.Repository.Stream(s.Cursor.Path).Roots {
		origins.EachScalar(root, func(n *document.Node, keys []string) {
			if len(keys) == 0 || !s.isAtCursor(n) {
				return
			}
			switch key := keys[len(keys)-1]; {
			case isKustomization && (key == "path" || origins.IsIndex(key)):
				places = s.entryOf(repo.Join(path.Dir(s.Cursor.Path), n.Value))
			case key == "path" || key == "chart":
				places = s.entryOf(path.Clean(strings.TrimLeft(n.Value, "/")))
			}
		})
	}
	return places
}

// entryOf is a file, what a deployer starts at in a folder, or else the folder's manifests.
func (s *session) entryOf(name string) (places []deploy.Place) {
	for _, file := range []string{name, s.Repository.KustomizationIn(name), path.Join(name, helm.MetadataFile)} {
		if repo.Has(s.Repository, file) {
			return []deploy.Place{{Path: file}}
		}
	}
	for _, file := range repo.Below(s.Repository.Files(), name) {
		if path.Dir(file) == name && value.IsYAMLFile(file) {
			places = append(places, deploy.Place{Path: file})
		}
	}
	return places
}
