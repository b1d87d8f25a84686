package helm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// instance is one use of a chart or subchart. With aliases, a folder has several.
type instance struct {
	metadata metadata
	folder   *folder
	defaults defaults
	children []*instance
	// aliased caches withAliases.
	aliased *instance
}

// instanceSteps is what one more use of a subchart costs.
const instanceSteps = 200

func (in *instance) hasChild(name string) bool {
	return slices.ContainsFunc(in.children, func(child *instance) bool { return child.metadata.Name == name })
}

// copy is for making a changed instance.
func (in *instance) copy(b *budget) *instance {
	b.step(instanceSteps + len(in.children)*len(in.metadata.Dependencies))
	b.allocateItems(instanceSteps / 10)
	copied := *in
	copied.aliased = nil
	return &copied
}

// withAliases has one child for each declared dependency that is there, and one for each other subchart.
func (in *instance) withAliases(b *budget) *instance {
	if in.aliased != nil {
		return in.aliased
	}
	aliased := in.copy(b)
	aliased.children = slices.DeleteFunc(slices.Clone(in.children), func(child *instance) bool {
		return slices.ContainsFunc(in.metadata.Dependencies, func(d dependency) bool { return d.accepts(child, b) })
	})
	for _, d := range in.metadata.Dependencies {
		at := slices.IndexFunc(in.children, func(child *instance) bool { return d.accepts(child, b) })
		if at >= 0 {
			child := in.children[at].copy(b)
			child.metadata.Name = d.key()
			aliased.children = append(aliased.children, child)
		}
	}
	in.aliased = aliased
	return aliased
}

func (d dependency) accepts(child *instance, b *budget) bool {
	if child.metadata.Name != d.Name {
		return false
	}
	b.step(versionByteSteps * (1 + len(d.Version) + len(child.metadata.Version)))
	wanted, err := semver.NewConstraint(d.Version)
	if err != nil {
		return false
	}
	version, err := semver.NewVersion(child.metadata.Version)
	return err == nil && wanted.Check(version)
}

func (f *family) withAllDependencies(in *instance) *instance {
	all := in.withAliases(f.budget).copy(f.budget)
	all.children = slices.Clone(all.children)
	for i, child := range all.children {
		all.children[i] = f.withAllDependencies(child)
	}
	return all
}

// withEnabledDependencies drops the subcharts that conditions and tags turn off. at is the chart's key in values.
func (f *family) withEnabledDependencies(in *instance, values Values, at string) (*instance, error) {
	if in.metadata.Dependencies == nil {
		return in, nil
	}
	aliased := in.withAliases(f.budget)
	values, err := coalescer{budget: f.budget}.chart(aliased, values)
	if err != nil {
		return nil, err
	}
	enabled := aliased.copy(f.budget)
	enabled.children, enabled.metadata.Dependencies = nil, nil
	isOff := map[string]bool{}
	for _, d := range in.metadata.Dependencies {
		f.budget.step(len(d.Condition)*(1+len(at)/bytesPerStep) + len(d.Tags))
		d.Name, d.Enabled = d.key(), d.isEnabled(values, at)
		isOff[d.Name] = !d.Enabled
		if d.Enabled {
			enabled.metadata.Dependencies = append(enabled.metadata.Dependencies, d)
		}
	}
	for _, child := range aliased.children {
		if isOff[child.metadata.Name] {
			continue
		}
		child, err = f.withEnabledDependencies(child, values, at+child.metadata.Name+".")
		if err != nil {
			return nil, err
		}
		enabled.children = append(enabled.children, child)
	}
	return enabled, nil
}

// isEnabled follows the first condition that is a boolean, and else the tags, of which one true is enough.
func (d dependency) isEnabled(values Values, at string) bool {
	for condition := range strings.SplitSeq(strings.TrimSpace(d.Condition), ",") {
		value, _ := valueAt(values, strings.Split(at+condition, "."))
		if isOn, ok := value.(bool); ok {
			return isOn
		}
	}
	tags, _ := values["tags"].(Values)
	hasTag := func(want bool) bool {
		return slices.ContainsFunc(d.Tags, func(tag string) bool { return tags[tag] == want })
	}
	return hasTag(true) || !hasTag(false)
}

// withImports gives each chart that has dependencies their defaults, and below those the values that it imports.
func (f *family) withImports(in *instance) (*instance, error) {
	in = in.copy(f.budget)
	in.children = slices.Clone(in.children)
	for i, child := range in.children {
		var err error
		in.children[i], err = f.withImports(child)
		if err != nil {
			return nil, err
		}
	}
	if in.metadata.Dependencies == nil {
		return in, nil
	}
	merger := coalescer{f.budget, true}
	values, err := merger.chart(in, nil)
	if err != nil {
		return nil, err
	}
	imported := Values{}
	for _, d := range in.metadata.Dependencies {
		for _, request := range d.ImportValues {
			imported = merger.fill(imported, importOf(request, values[d.Name], f.budget))
		}
	}
	in.defaults = newDefaults(merger.fill(values, imported), f.budget)
	return in, nil
}

// importOf is what one entry of import-values takes from a subchart's section, at its place in the parent.
func importOf(request, section datum, b *budget) Values {
	from, to := fmt.Sprint("exports.", request), "."
	if pair, ok := request.(Values); ok {
		from, to = fmt.Sprint(pair["child"]), fmt.Sprint(pair["parent"])
	}
	found, _ := valueAt(section, strings.Split(from, "."))
	imported, ok := found.(Values)
	if !ok || to == "." {
		return imported
	}
	b.allowValueDepth(strings.Count(to, "."))
	for _, key := range slices.Backward(strings.Split(to, ".")) {
		imported = Values{key: imported}
	}
	return imported
}
