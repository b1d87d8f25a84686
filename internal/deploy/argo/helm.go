package argo

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// planChart takes the key that asks for Helm, and the path.
func (s *source) planChart(key, at *document.Node) {
	s.read = append(s.read, path.Join(s.dir, helm.MetadataFile))
	if !helm.IsChart(s.Repository, s.dir) {
		s.lacks(helm.MetadataFile, key, at)
		return
	}
	s.install(deploy.Release{Chart: s.dir, At: placeOf(at, s.at)})
}

// planRemoteChart is for one in a chart repository, a registry or another git repository.
func (s *source) planRemoteChart() {
	url, name := s.spec.Get("repoURL").Text(), s.spec.Get("chart")
	remote := &deploy.RemoteChart{Name: name.Text(), Version: s.spec.Get("targetRevision").Text()}
	switch {
	case name.Text() != "" && url != "" && !strings.Contains(url, "://"):
		remote.Repository = "oci://" + url
	case name.Text() != "":
		remote.Repository = url
	case strings.HasPrefix(url, "oci://"):
		remote.Repository, remote.Name = "oci://"+path.Dir(strings.TrimPrefix(url, "oci://")), path.Base(url)
	default:
		remote.Name, remote.Version = path.Base(s.spec.Get("path").Text()), ""
	}
	s.install(deploy.Release{Remote: remote, At: placeOf(cmp.Or(name, s.spec.Get("repoURL")), s.at)})
}

// release collects what a source gives a chart.
type release struct {
	*source
	deploy.Release
	options *document.Node
}

func (s *source) install(chart deploy.Release) {
	r := &release{s, chart, s.spec.Get("helm")}
	r.Name = cmp.Or(r.options.Get("releaseName").Text(), s.name())
	r.Namespace = cmp.Or(r.options.Get("namespace").Text(), s.root.At("spec", "destination", "namespace").Text())
	r.SkipsSchema = r.options.Get("skipSchemaValidation").IsTrue()
	r.addValueFiles()
	r.addInline()
	r.addParameters()
	// After a fault or a gap some values are not there, and another revision may have others.
	r.Installed, r.Open = true, r.Open || s.out.Partial || !s.isSure(s.spec)
	s.steps = append(s.steps, helm.Step(s.Repository, r.Release))
}

// addValueFiles adds each file once: where it is named, or else where a pattern first matches it.
func (r *release) addValueFiles() {
	isOptional := r.options.Get("ignoreMissingValueFiles").IsTrue()
	var files []lookup
	named := repo.Paths{}
	for _, entry := range r.options.Get("valueFiles").Items() {
		if file, ok := r.locate(entry, isOptional); ok {
			files, named[file.name] = append(files, file), true
		}
	}
	taken := repo.Paths{}
	for _, file := range files {
		for _, name := range r.namesOf(file, named) {
			if !taken[name] {
				taken[name] = true
				r.Values = append(r.Values, deploy.Values{File: name, At: placeOf(file.at, r.at)})
			}
		}
	}
}

// namesOf lists the files that an entry stands for.
func (r *release) namesOf(file lookup, named repo.Paths) []string {
	if !strings.ContainsAny(file.name, "*?[") || repo.IsOutside(file.name) {
		if _, ok := r.find(file); ok {
			return []string{file.name}
		}
		return nil
	}
	if isCostly(file.name) {
		r.skip("a pattern has too many alternatives")
		return nil
	}
	matched := repo.Filter(repo.Below(r.source.Files(), fixedPart(file.name)), func(name string) bool { return matches(file.name, name) })
	if len(matched) == 0 && !file.isOptional {
		r.fail(file.source, deploy.Fault{At: placeOf(file.at, r.at), Problem: "no values file matches " + file.name, Remedy: "correct the pattern"})
	}
	return repo.Filter(matched, func(name string) bool { return !named[name] })
}

var (
	// secretsURL is one of helm-secrets, which decrypts a file. A key may come first, and a question mark lets the file be missing.
	secretsURL = text.Pattern(`^secrets(?:\+(?:gpg|age)-import(?:-kubernetes)?://[^?]*\?|://)(\??)(?:\w+!)?([^/$].*)$`)
	anyURL     = text.Pattern(`^[a-zA-Z][a-zA-Z0-9+.-]*:`)
	reference  = text.Pattern(`^\$([\w-]+)(/.*)$`)
)

// locate works out which file of this repository an entry names. It is false for any other.
func (r *release) locate(entry *document.Node, isOptional bool) (file lookup, ok bool) {
	file = lookup{what: "values file", at: entry, kind: repo.File, source: r.spec, isOptional: isOptional}
	name := entry.Text()
	if match := secretsURL().FindStringSubmatch(name); match != nil {
		name, file.isOptional = match[2], isOptional || match[1] != ""
	} else if anyURL().MatchString(name) {
		r.skip("a values file is fetched from a URL")
		return file, false
	}
	if match := reference().FindStringSubmatch(name); match != nil && !strings.HasPrefix(match[1], "ARGOCD_") {
		name = match[2]
		file.source, ok = r.lender(match[1], file)
		if !ok {
			return file, false
		}
	}
	expanded := r.expand(entry, name)
	name, ok = r.pathText(expanded, expanded.Text(), file.isOptional)
	if !ok {
		return file, false
	}
	file.name = path.Join(r.dir, name)
	if path.IsAbs(name) {
		file.name = path.Join(".", name)
	}
	return file, r.isHere(file)
}

// lender is the source with a ref.
func (r *release) lender(ref string, file lookup) (spec *document.Node, ok bool) {
	sources := r.sources()
	if i := slices.IndexFunc(sources, func(spec *document.Node) bool { return spec.Get("ref").Text() == ref }); i >= 0 {
		return sources[i], true
	}
	// Argo CD takes it for an empty variable, which leaves a path from the root of the chart's own source.
	isVariable := ref == strings.ToUpper(ref) || slices.ContainsFunc(sources, func(spec *document.Node) bool { return isUnknown(spec.Get("ref")) })
	switch {
	case isVariable || r.isUnsure || file.isOptional:
		r.skip("a path is filled in later")
	case r.Remote == nil:
		return r.spec, true
	default:
		problem := "no source of the Application has the ref " + ref
		r.out.Fail(deploy.Fault{At: placeOf(file.at, r.at), Problem: problem, Remedy: "add a source with that ref, or correct the name"})
	}
	return nil, false
}

func (r *release) isHere(file lookup) bool {
	isOwn := r.Remote == nil
	if file.source != r.spec {
		isOwn = r.isOwn(file.source, fixedPart(path.Dir(file.name)+"/"))
	}
	if !isOwn {
		r.skip("a values file may be in another repository")
		return false
	}
	r.Open = r.Open || (file.source != r.spec && !r.isSure(file.source))
	return true
}

func (r *release) addInline() {
	if object := r.options.Get("valuesObject"); !object.IsAbsent() {
		r.addMapping(object)
		return
	}
	values := r.options.Get("values")
	if values.IsAbsent() {
		return
	}
	stream := deploy.Embedded(values)
	if values.Templated || values.Kind != document.Scalar || stream.Broken {
		r.skip("its values are filled in later, or do not parse")
		return
	}
	for _, root := range stream.Roots {
		r.addMapping(root)
	}
}

func (r *release) addMapping(values *document.Node) {
	if !values.Is(document.Mapping) {
		r.skip("its values are not a mapping")
		return
	}
	r.Values = append(r.Values, deploy.Values{Inline: values})
}

// addParameters keeps Helm's order: --set, --set-string, and then --set-file.
func (r *release) addParameters() {
	for _, forcesString := range []bool{false, true} {
		for _, parameter := range r.options.Get("parameters").Items() {
			if parameter.Get("forceString").IsTrue() == forcesString {
				given := cmp.Or(parameter.Get("value"), document.NewString("", parameter))
				r.set(parameter, setValue(r.expand(given, given.Value), forcesString))
			}
		}
	}
	for _, parameter := range r.options.Get("fileParameters").Items() {
		entry := cmp.Or(parameter.Get("path"), document.NewString("", parameter))
		file, ok := r.locate(entry, false)
		if !ok {
			continue
		}
		file.what = "file"
		if resolved, ok := r.find(file); ok {
			r.read = append(r.read, resolved)
			r.set(parameter, entry.Rewritten(r.Text(resolved), document.String))
		}
	}
}

func (r *release) set(parameter, given *document.Node) {
	name := parameter.Get("name").Text()
	if name == "" {
		r.skip("a parameter's name is filled in later")
		return
	}
	r.Values = append(r.Values, deploy.Values{Set: name, Inline: given})
}

var typedBySet = text.Pattern(`^(?:(?i:(true|false)|(null))|0|[-+]\d{1,18}|[1-9]\d{0,17})$`)

// setValue is what --set makes of a parameter's text.
func setValue(n *document.Node, forcesString bool) *document.Node {
	if n.Templated || n.Kind != document.Scalar {
		return n
	}
	if len(n.Value) >= len("{}") && n.Value[0] == '{' && strings.HasSuffix(n.Value, "}") {
		list := document.NewSequence(n)
		for item := range strings.SplitSeq(n.Value[1:len(n.Value)-1], ",") {
			list.Children = append(list.Children, typed(n, item, forcesString))
		}
		return list
	}
	return typed(n, setEscape().ReplaceAllString(n.Value, "$1"), forcesString)
}

var setEscape = text.Pattern(`\\(.)`)

func typed(n *document.Node, given string, forcesString bool) *document.Node {
	t := document.Number
	switch match := typedBySet().FindStringSubmatch(given); {
	case match == nil || forcesString:
		t = document.String
	case match[1] != "":
		t, given = document.Boolean, strings.ToLower(given)
	case match[2] != "":
		t = document.Null
	}
	if given == n.Value && t == n.Type {
		return n
	}
	return n.Rewritten(given, t)
}
