// Package helm renders a Helm chart in this process, as "helm template" would, and tells where each byte came from.
// A chart is untrusted: it reaches nothing outside its own files, and all work on it is counted against one budget.
package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Files holds content by slash path from the chart's folder.
type Files map[string]string

// Chart is a loaded chart. It shares its budget with those that With derives from it,
// and all of them together are for one goroutine at a time.
type Chart struct {
	*family
	// files holds every file by its path. That of a file in an archive leads through the archive.
	files map[string]*file
	// definitions and readable are caches of what follows from files.
	definitions map[*plan]map[string]*definition
	readable    map[*folder]fileSet
	install     Install
}

// Install is what a release gives a chart besides its values.
type Install struct {
	Name, Namespace string
	// UnknownKeys name the values, and the fields of the scope, that a stand-in holds the place of.
	UnknownKeys []string
}

// InstallOf is that of a release.
func InstallOf(release *deploy.Release, layers Layers) Install {
	return Install{release.Name, release.Namespace, layers.unknownKeys()}
}

// As is the chart under an install.
func (c *Chart) As(install Install) *Chart {
	installed := *c
	installed.install = install
	return &installed
}

// AllowRelease adds to the budget, so that a chart may have any number of them.
func (c *Chart) AllowRelease() { c.budget.steps = max(c.budget.steps-releaseSteps, 0) }

// Name is the one in Chart.yaml.
func (c *Chart) Name() string { return c.top.metadata.Name }

// LacksDependency reports whether a subchart that is declared is not there.
func (c *Chart) LacksDependency() bool { return len(c.complete.absences.keys) > 0 }

// Extent is the action of an origin, or as much of its line as gave some bytes of output.
func (c *Chart) Extent(origin Origin, length int) text.Span {
	span := origin.Span
	if !origin.IsAction {
		span.End = max(min(span.Start+length, text.LineEnd(c.Source(origin.File), span.Start)), span.Start)
	}
	return span
}

// family is what no edit of a template changes.
type family struct {
	budget  *budget
	machine *machine
	top     *instance
	// complete has every subchart turned on.
	complete *plan
	plans    map[string]*plan
	// history is nil unless the chart is being edited.
	history *history
}

// Load reads a chart. A template that does not parse is an error here only if others may need its definitions.
func Load(files Files) (*Chart, error) {
	c := &Chart{
		family:      &family{budget: &budget{}, plans: map[string]*plan{}},
		files:       map[string]*file{},
		definitions: map[*plan]map[string]*definition{},
		readable:    map[*folder]fileSet{},
	}
	err := c.budget.run(func() error { return c.load(files) })
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Chart) load(files Files) error {
	kept, err := withoutIgnored(files, c.budget)
	if err != nil {
		return err
	}
	c.top, err = c.loadFolder("", kept, 0)
	if err != nil {
		return err
	}
	c.machine = newMachine(c.budget)
	c.complete = c.planOf(c.withAllDependencies(c.top))
	c.machine.absences = c.complete.absences
	return c.define()
}

// define parses the files that others may need.
func (c *Chart) define() error {
	_, err := c.definitionsOf(c.complete)
	return err
}

// Templates lists the templates that are rendered to manifests, those of subcharts that are turned off too.
// A subchart's are "charts/NAME/templates/…", by its alias if it has one.
func (c *Chart) Templates() []string {
	var names []string
	for _, entry := range c.complete.entries {
		if entry.isManifest() {
			names = append(names, entry.name)
		}
	}
	slices.Sort(names)
	return names
}

// IsTemplate reports whether a file is one, or has helpers.
func (c *Chart) IsTemplate(file string) bool {
	return slices.ContainsFunc(c.complete.entries, func(e entry) bool { return e.path == file })
}

// IsVendored reports whether a file or template belongs to a subchart.
func (c *Chart) IsVendored(file string) bool { return strings.HasPrefix(file, inSubcharts) }

// Err is the limit that the chart has met, or nil. After one, every render fails with it.
func (c *Chart) Err() error { return c.budget.err }

// Source is the content of a file or template as it was given, with its BOM. It is empty for an unknown one.
func (c *Chart) Source(file string) string {
	found := c.file(file)
	if found == nil {
		return ""
	}
	return found.source
}

func (c *Chart) file(name string) *file {
	if entry, ok := c.complete.byName[name]; ok {
		return c.files[entry.path]
	}
	return c.files[name]
}

// Tree returns the parse tree of a file or of a define, which must not be changed, and the file that its
// positions refer to. The tree is nil if the name is unknown or the file does not parse.
func (c *Chart) Tree(name string) (tree *parse.Tree, file string) {
	_ = c.budget.run(func() error {
		found, err := c.definitionOrFile(name)
		if found != nil {
			tree, file = found.tree, found.file.path
		}
		return err
	})
	return tree, file
}

func (c *Chart) definitionOrFile(name string) (*definition, error) {
	if found := c.file(name); found != nil {
		err := found.parse(c.budget)
		return found.body, err
	}
	definitions, err := c.definitionsOf(c.complete)
	return definitions[name], err
}

// Values coalesces the defaults with the overrides, of which later ones win, as the top chart sees .Values.
// The result shares maps with both, and must not be changed. It is nil where helm refuses the values.
func (c *Chart) Values(overrides ...Values) Values {
	var values Values
	_ = c.budget.run(func() (err error) {
		_, values, err = c.resolve(overrides)
		return err
	})
	return values
}

// With returns the same chart with one template edited, or one file that tpl renders.
func (c *Chart) With(file, source string) (*Chart, error) {
	old := c.file(file)
	if old == nil {
		return nil, fmt.Errorf("the chart has no file %q", file)
	}
	edited, kept := newFile(old.path, source), c.budget.kept
	err := c.budget.run(func() error {
		c.budget.step(len(c.files))
		return edited.parse(c.budget)
	})
	// The edited file lives only as long as its caller holds it.
	c.budget.kept = kept
	if err != nil {
		return nil, err
	}
	next := c.derive()
	next.files[old.path] = edited
	if !strings.Contains("/"+old.path, "/"+inTemplates) {
		next.readable = map[*folder]fileSet{}
	}
	return next, nil
}

// derive is a copy whose files may be replaced.
func (c *Chart) derive() *Chart {
	next := *c
	next.files, next.definitions = maps.Clone(c.files), map[*plan]map[string]*definition{}
	return &next
}
