package helmfile

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/template"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

const templateSuffix = ".gotmpl"

// file is one helmfile, or a base of one.
type file struct {
	path  string
	roots []*document.Node
	// isTemplate says that roots have only what no action decides. isCut says that some document could not be read.
	isTemplate, isCut bool
}

var action = text.Pattern(`(?m)^[^#\n]*\{\{`)

// readFile takes any file with an action for a template, as helmfile did before version 1.
func readFile(r *deploy.Repository, name string) *file {
	return deploy.Once(r, name, func() *file {
		source := r.Text(name)
		if !action().MatchString(source) {
			stream := r.Stream(name)
			return &file{path: name, roots: stream.Roots, isCut: stream.Broken}
		}
		f := &file{path: name, isTemplate: true}
		blanked := template.Blank(source)
		for _, span := range document.Split(blanked.Blanked) {
			doc, err := blanked.Parse(span, document.YAML)
			if err != nil {
				f.isCut = true
				continue
			}
			doc.Adopt(func(inner text.Span) (string, text.Span) { return name, inner.Shift(span.Start) })
			if roots, ok := doc.Expanded(); ok {
				f.roots = append(f.roots, roots...)
			}
			f.isCut = f.isCut || blanked.PrintsLinesIn(span)
		}
		return f
	})
}

func hasUsualName(name string) bool {
	if !strings.Contains(name, "helmfile") {
		return false
	}
	base := strings.TrimSuffix(path.Base(name), templateSuffix)
	return value.IsYAMLFile(base) && (strings.TrimSuffix(base, path.Ext(base)) == "helmfile" || path.Base(path.Dir(name)) == "helmfile.d")
}

var topKeys = strings.Fields(`apiVersions bases chart commonLabels defaultInherit environments helmBinary helmDefaults helmfiles hooks kubeContext
	kubeVersion kustomizeBinary llm lockFilePath missingFileHandler missingFileHandlerConfig namespace releases repositories templates values`)

// hasUsualKeys tells one that is given to helmfile by name from the values of a chart, and from another tool's list of releases.
func (f *file) hasUsualKeys() bool {
	for _, root := range f.roots {
		for key := range root.Pairs() {
			if !slices.Contains(topKeys, key.Value) {
				return false
			}
		}
	}
	isRelease := func(n *document.Node) bool { return n.Key("name") != nil && n.Key("chart") != nil }
	s := state{files: []*file{f}}
	hasSettings := s.last("repositories") != nil || s.last("helmDefaults") != nil
	return hasSettings && slices.ContainsFunc(s.items("releases"), isRelease) && !value.IsValuesName(f.path) && !strings.Contains(f.path, "helmwave")
}

// find lists the files that are helmfiles by their names or their keys.
func find(r *deploy.Repository) []string {
	found := repo.PathsOf(repo.Filter(r.Files(), hasUsualName))
	for _, name := range r.Search("releases:") {
		if strings.Contains("\n"+strings.TrimPrefix(r.Text(name), text.BOM), "\nreleases:") && readFile(r, name).hasUsualKeys() {
			found[name] = true
		}
	}
	return found.Sorted()
}

// state is a helmfile with its bases, whose paths all start at its own folder.
type state struct {
	// files has the bases first.
	files []*file
	dir   string
	// isCut says that a base could not be read.
	isCut bool
}

// items joins a list of all documents.
func (s *state) items(key string) (items []*document.Node) {
	for _, f := range s.files {
		for _, root := range f.roots {
			items = append(items, root.Get(key).Items()...)
		}
	}
	return items
}

// last is a setting of the last document that has it.
func (s *state) last(keys ...string) (found *document.Node) {
	for _, f := range s.files {
		for _, root := range f.roots {
			if n := root.At(keys...); n != nil {
				found = n
			}
		}
	}
	return found
}

func (s *state) isTemplate() bool {
	return slices.ContainsFunc(s.files, func(f *file) bool { return f.isTemplate })
}

// isWhole reports whether all of its lists could be read.
func (s *state) isWhole() bool {
	return !s.isCut && !slices.ContainsFunc(s.files, func(f *file) bool { return f.isCut })
}
