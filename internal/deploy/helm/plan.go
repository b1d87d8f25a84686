package helm

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
)

// plan is the templates of a chart with one choice of subcharts.
type plan struct {
	top *instance
	// entries are in Helm's order: the deepest first, and backward by name. A later definition wins.
	entries  []entry
	byName   map[string]entry
	absences absences
	// metadata holds each .Chart.
	metadata map[*instance]Values
}

// entry is one template of one instance.
type entry struct {
	// name is Helm's, without the top chart's name. It differs from path under an alias or in an archive.
	name, path string
	// prefix is what name has before inTemplates.
	prefix string
	owner  *instance
}

func (e entry) isHelper() bool { return strings.HasPrefix(path.Base(e.name), "_") }

func (e entry) isManifest() bool { return !e.isHelper() && !strings.HasSuffix(e.name, NotesFile) }

// resolve finds the subcharts that the values turn on, and the values that their templates see.
func (f *family) resolve(overrides []Values) (*plan, Values, error) {
	var given Values
	for _, over := range overrides {
		given = override(given, over, f.budget)
	}
	enabled, err := f.withEnabledDependencies(f.top, given, "")
	if err != nil {
		return nil, nil, err
	}
	key := enabled.choice()
	f.budget.read(len(key))
	if f.plans[key] == nil {
		enabled, err = f.withImports(enabled)
		if err != nil {
			return nil, nil, err
		}
		f.plans[key] = f.planOf(enabled)
	}
	values, err := coalescer{budget: f.budget}.chart(f.plans[key].top, given)
	return f.plans[key], values, err
}

// choice spells out which dependencies are on.
func (in *instance) choice() string {
	var spelling strings.Builder
	for _, d := range in.metadata.Dependencies {
		fmt.Fprintf(&spelling, "%q", d.key())
	}
	for _, child := range in.children {
		fmt.Fprintf(&spelling, "(%s)", child.choice())
	}
	return spelling.String()
}

func (f *family) planOf(top *instance) *plan {
	p := &plan{top: top, byName: map[string]entry{}, absences: absences{keys: map[string]bool{}}, metadata: map[*instance]Values{}}
	p.add(top, "", f.budget)
	slices.SortStableFunc(p.entries, func(a, b entry) int {
		return cmp.Or(strings.Count(b.name, "/")-strings.Count(a.name, "/"), strings.Compare(b.name, a.name))
	})
	return p
}

func (p *plan) add(in *instance, prefix string, b *budget) {
	p.metadata[in] = asData(reflect.ValueOf(in.metadata)).(Values)
	p.metadata[in]["IsRoot"] = in == p.top
	b.allocateItems(b.weigh(p.metadata[in], nil).nodes)
	for _, name := range in.folder.templates {
		b.allocate(8 * (itemBytes + len(prefix) + len(name)))
		next := entry{name: prefix + name, path: in.folder.path + name, prefix: prefix, owner: in}
		if next.isHelper() || !in.metadata.isLibrary() {
			p.entries = append(p.entries, next)
			p.byName[next.name] = next
		}
	}
	for _, d := range in.metadata.Dependencies {
		if !in.hasChild(d.key()) {
			p.absences.keys[d.key()] = true
			p.absences.hasImports = p.absences.hasImports || len(d.ImportValues) > 0
		}
	}
	for _, child := range in.children {
		p.add(child, prefix+inSubcharts+child.metadata.Name+"/", b)
	}
}

// definitionsOf collects what the templates of a plan define.
func (c *Chart) definitionsOf(p *plan) (map[string]*definition, error) {
	if known, ok := c.definitions[p]; ok {
		return known, nil
	}
	definitions := map[string]*definition{}
	for _, entry := range p.entries {
		source := c.files[entry.path]
		c.budget.step(1)
		if !source.mayDefine {
			continue
		}
		err := source.parse(c.budget)
		if err != nil {
			return nil, err
		}
		c.budget.allocateItems(len(source.definitions))
		for name, defined := range source.definitions {
			if defined.replaces(definitions[name]) {
				definitions[name] = defined
			}
		}
	}
	c.definitions[p] = definitions
	return definitions, nil
}
