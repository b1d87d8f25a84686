package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Outline is a chart or a subchart, whether or not that is turned on.
type Outline struct {
	// Name is also the key of a subchart's values.
	Name      string
	IsLibrary bool
	// Templates are all that Helm runs, the notes too, and BasePath is their folder.
	Templates []string
	BasePath  string
	// Texts are the files and the default values that have an action, which a template may give to tpl.
	Texts []string
	// Reserved are the keys, with dots, that Helm reads itself, or that belong to a dependency which is not there.
	Reserved []string
	// Defaults are its own, with none of a subchart's.
	Defaults  Values
	Subcharts []*Outline
}

// Outline describes the chart for an analysis of all its templates.
func (c *Chart) Outline() *Outline { return c.outlineOf(c.complete.top, "") }

func (c *Chart) outlineOf(in *instance, prefix string) *Outline {
	o := &Outline{
		Name: in.metadata.Name, IsLibrary: in.metadata.isLibrary(), BasePath: prefix + TemplatesFolder,
		Defaults: in.defaults.values, Reserved: []string{globalKey, "exports"},
	}
	for _, name := range in.folder.templates {
		if e, isKept := c.complete.byName[prefix+name]; isKept && !e.isHelper() {
			o.Templates = append(o.Templates, e.name)
		}
	}
	for _, name := range in.folder.readable {
		// The documentation is a template for another tool, or shows some.
		if !strings.HasSuffix(strings.TrimSuffix(name, ".gotmpl"), ".md") {
			o.Texts = textsIn(c.files[in.folder.path+name].source, o.Texts)
		}
	}
	o.Texts = textsIn(in.defaults.values, o.Texts)
	for _, d := range in.metadata.Dependencies {
		o.Reserved = append(o.Reserved, d.reserved(in.hasChild(d.key()))...)
	}
	for _, child := range in.children {
		o.Subcharts = append(o.Subcharts, c.outlineOf(child, prefix+inSubcharts+child.metadata.Name+"/"))
	}
	return o
}

func (d dependency) reserved(isThere bool) []string {
	keys := append(strings.FieldsFunc(d.Condition, func(r rune) bool { return r == ',' || r == ' ' }), "tags")
	if !isThere {
		return append(keys, d.key())
	}
	for _, request := range d.ImportValues {
		if pair, ok := request.(Values); ok {
			keys = append(keys, fmt.Sprint(d.key(), ".", pair["child"]))
		}
	}
	return keys
}

func textsIn(value datum, texts []string) []string {
	if s := stringOf(value); strings.Contains(s, "{{") {
		return append(texts, s)
	}
	for _, item := range listOf(value) {
		texts = textsIn(item, texts)
	}
	values, _ := value.(Values)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		texts = textsIn(values[key], textsIn(key, texts))
	}
	return texts
}

// Includable lists the names that Tree takes: those of the defines and of the templates.
func (c *Chart) Includable() []string {
	names := slices.Concat(slices.Collect(maps.Keys(c.definitions[c.complete])), slices.Collect(maps.Keys(c.complete.byName)))
	slices.Sort(names)
	return names
}

// Declares reports whether the defaults of the chart, or of the subchart that the keys lead into, have a value under them.
func (o *Outline) Declares(keys []string) bool {
	_, isDeclared := valueAt(o.Defaults, keys)
	return isDeclared || o.SubchartDeclares(keys)
}

// SubchartDeclares is Declares without the chart's own defaults.
func (o *Outline) SubchartDeclares(keys []string) bool {
	subchart := o.Subchart(keys[0])
	return subchart != nil && len(keys) > 1 && subchart.Declares(keys[1:])
}

// Subchart is the one whose values stand under a key, or nil.
func (o *Outline) Subchart(key string) *Outline {
	for _, subchart := range o.Subcharts {
		if subchart.Name == key {
			return subchart
		}
	}
	return nil
}
