// Package kustomize finds the files that a kustomization lists, generates from and patches with.
package kustomize

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Reasons for which a source has no path: what the kustomization gives in its place may be a secret.
var (
	errRemote  = errors.New("a generator reads a URL, which is not fetched")
	errLiteral = errors.New("a secretGenerator's KEY=PATH names a file that is not there")
)

// Source is a file that a generator reads, or a patch.
type Source struct {
	Kustomization string
	// Plugin is the real path of the file that has the generator, if the kustomization only lists it.
	Plugin string
	// Given is the path that the kustomization gives, made absolute.
	Given string
	// Path is the file's real path, or Given if Err is set. Both are empty if they must not be shown.
	Path string
	Err  error
	Use  value.Use
	// Partner is the real path of the tls.crt that goes with a tls.key.
	Partner string
}

// Finder reads each kustomization once.
type Finder struct {
	Tree    repo.Tree
	Sources []Source

	seen     map[string]bool // files and folders
	listings map[string]*listing
}

// UsesOf lists the ways in which the kustomizations that have been read use a file.
func (f *Finder) UsesOf(path string) []value.Use {
	var uses []value.Use
	for _, s := range f.Sources {
		if s.Path == path && s.Err == nil {
			uses = append(uses, s.Use)
		}
	}
	return uses
}

func (f *Finder) first(path string) bool {
	if f.seen == nil {
		f.seen, f.listings = map[string]bool{}, map[string]*listing{}
	}
	seen := f.seen[path]
	f.seen[path] = true
	return !seen
}

// SearchUpward reads the kustomizations of dir and of each folder above it, as far as boundary.
func (f *Finder) SearchUpward(dir, boundary string) {
	for ; repo.Within(dir, boundary) && f.first(dir); dir = filepath.Dir(dir) {
		for _, name := range value.KustomizationNames {
			f.Read(filepath.Join(dir, name), boundary)
		}
	}
}

// Read adds the sources of one kustomization. It reads nothing outside boundary, not even through a link.
// One that cannot be read or parsed adds nothing: checking it as a manifest reports that.
func (f *Finder) Read(kustomization, boundary string) {
	if resolved, err := f.Tree.Resolve(kustomization, boundary); err == nil {
		f.ReadResolved(kustomization, resolved, boundary)
	}
}

// ReadResolved is Read for a caller who knows the real path, as a walk does.
func (f *Finder) ReadResolved(kustomization, resolved, boundary string) {
	if !f.first(kustomization) {
		return
	}
	content, err := f.Tree.Read(resolved)
	if err != nil {
		return
	}
	k := reading{f, kustomization, boundary, nil}
	f.listings[kustomization] = &listing{}
	for _, root := range roots(content) {
		if root.Kind == document.Mapping {
			f.listings[kustomization] = readListing(root)
		}
		k.options = root.Get("generatorOptions")
		for _, generator := range root.Get("secretGenerator").Items() {
			k.addGenerator("Secret", generator, "")
		}
		for _, generator := range root.Get("configMapGenerator").Items() {
			k.addGenerator("ConfigMap", generator, "")
		}
		k.addPlugins(root)
		k.addPatches(root)
	}
}

// roots are the documents of a stream that parse.
func roots(stream string) []*document.Node {
	var all []*document.Node
	for _, part := range document.Split(stream) {
		if doc, err := document.Parse(part.Of(stream), document.YAML); err == nil {
			all = append(all, doc.Roots...)
		}
	}
	return all
}

// reading is the finder at work on one kustomization.
type reading struct {
	*Finder
	kustomization, boundary string
	options                 *document.Node
}

// addPlugins follows the generators that "generators" lists, as files or inline: the builtin ones, and KSOPS.
func (k reading) addPlugins(root *document.Node) {
	for _, content := range root.Get("generators").Texts() {
		file := ""
		if !strings.Contains(content, "\n") {
			s := k.locate(content)
			if s.Err != nil {
				continue
			}
			file = s.Path
			content, _ = k.Tree.Read(file) // its own check reports a failure
		}
		for _, plugin := range roots(content) {
			kind := strings.TrimSuffix(plugin.Get("kind").Text(), "Generator")
			if plugin.Get("apiVersion").Text() == "builtin" && (kind == "Secret" || kind == "ConfigMap") {
				k.addGenerator(kind, plugin, file)
			}
			l := k.listings[k.kustomization]
			if kind == "ksops" {
				l.resources = append(l.resources, plugin.Get("files").Texts()...)
			}
			l.Opaque = l.Opaque || kind != "ksops" || plugin.Get("secretFrom") != nil
		}
	}
}

func (k reading) addPatches(root *document.Node) {
	for _, patch := range slices.Concat(root.Get("patches").Items(), root.Get("patchesJson6902").Items(), root.Get("patchesStrategicMerge").Items()) {
		name := cmp.Or(patch.Get("path").Text(), patch.Text())
		if name == "" || strings.Contains(name, "\n") {
			continue
		}
		if s := k.locate(name); s.Err == nil {
			s.Use = value.Use{As: value.Patch, Object: value.Target(patch.Get("target"))}
			k.Sources = append(k.Sources, s)
		}
	}
}

func (k reading) addGenerator(kind string, generator *document.Node, plugin string) {
	object := value.Generated(kind, generator, k.options)
	object.Kustomization = k.kustomization
	start := len(k.Sources)
	follow := func(item *document.Node, as value.Reading, key, name string) {
		s := k.locate(name)
		// A literal in the wrong list has its value where the path would be.
		if object.IsSecret() && strings.Contains(item.Text(), "=") && (errors.Is(s.Err, fs.ErrNotExist) || errors.Is(s.Err, syscall.ENAMETOOLONG)) {
			s = Source{Kustomization: k.kustomization, Err: errLiteral}
		}
		s.Plugin = plugin
		s.Use = value.Use{As: as, Object: object, Key: key}
		k.Sources = append(k.Sources, s)
	}
	for _, item := range generator.Get("files").Items() {
		key, name, keyed := strings.Cut(item.Text(), "=")
		if !keyed {
			key, name = path.Base(key), key
		}
		if key != "" && name != "" {
			follow(item, value.Entry, key, name)
		}
	}
	// env is the older spelling of envs.
	for _, item := range slices.Concat(generator.Get("envs").Items(), []*document.Node{generator.Get("env")}) {
		if item.Text() != "" {
			follow(item, value.EnvFile, "", item.Text())
		}
	}
	pair(k.Sources[start:])
}

func (k reading) locate(name string) Source {
	if strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://") {
		return Source{Kustomization: k.kustomization, Err: errRemote}
	}
	s := Source{Kustomization: k.kustomization, Given: filepath.Clean(name)}
	if !filepath.IsAbs(name) {
		s.Given = filepath.Join(filepath.Dir(k.kustomization), filepath.FromSlash(name))
	}
	s.Path, s.Err = k.Tree.Resolve(s.Given, k.boundary)
	if s.Err == nil && inGitFolder(s.Path[len(k.boundary):]) {
		s.Err = repo.ErrOutside
	}
	if s.Err != nil {
		s.Path = s.Given
	}
	return s
}

// inGitFolder also knows a nested repository's .git, and the spellings that macOS and Windows take for it.
func inGitFolder(path string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(name string) bool { return strings.EqualFold(name, ".git") })
}

// pair gives a generator's tls.key its tls.crt.
func pair(sources []Source) {
	find := func(key string) int {
		return slices.IndexFunc(sources, func(s Source) bool { return s.Use.Key == key && s.Err == nil })
	}
	if key, crt := find("tls.key"), find("tls.crt"); key >= 0 && crt >= 0 {
		sources[key].Partner = sources[crt].Path
	}
}
