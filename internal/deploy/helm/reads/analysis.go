package reads

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// analysis runs all templates on sets of things, in passes, until no set grows.
type analysis struct {
	chart      *helm.Chart
	includable []string
	entries    []entry
	// texts are run on contexts, which are the data that tpl is given with a text that is not known.
	texts    []string
	contexts set
	parsed   map[string]map[string]*parse.Tree

	unknown     set
	tooMany     *thing
	words       map[string]*thing
	collections map[parse.Node]*thing
	invocations map[invocation]*frame

	things, steps, depth, passes int
	hasGrown                     bool
}

type entry struct {
	template string
	scope    set
}

type invocation struct {
	tree *parse.Tree
	dot  string
}

func newAnalysis(c *helm.Chart) *analysis {
	a := &analysis{
		chart: c, includable: c.Includable(), parsed: map[string]map[string]*parse.Tree{},
		words: map[string]*thing{}, collections: map[parse.Node]*thing{}, invocations: map[invocation]*frame{},
	}
	a.unknown, a.tooMany = set{a.newThing(opaque)}, a.newThing(opaque)
	return a
}

func (a *analysis) pass() {
	a.passes++
	a.hasGrown = false
	for _, e := range a.entries {
		a.include(e.template, e.scope)
	}
	for _, source := range a.texts {
		if a.contexts != nil {
			a.runText(source, a.contexts)
		}
	}
}

// include runs each template that a name may stand for.
func (a *analysis) include(name string, dot set) {
	// Helm's name for a file starts with that of the chart.
	_, inChart, _ := strings.Cut(name, "/")
	candidates := []string{name, inChart}
	if strings.Contains(name, anyName) {
		a.steps += len(name) * len(a.includable) / 16
		pattern, err := regexp.Compile("^(?:.*/)?" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimPrefix(name, anyName+"/")), anyName, ".*") + "$")
		candidates = slices.DeleteFunc(slices.Clone(a.includable), func(other string) bool { return err == nil && !pattern.MatchString(other) })
	}
	isKnown := false
	for _, candidate := range candidates {
		if tree, file := a.chart.Tree(candidate); tree != nil {
			a.run(tree, file, dot)
			isKnown = true
		}
	}
	// A file that does not parse, and a dependency that is not there, may read anything.
	isBroken := !isKnown && slices.Contains(a.includable, name)
	if isBroken || (a.chart.LacksDependency() && (!isKnown || strings.Contains(name, anyName))) {
		a.escape(dot)
	}
}

var spelledKey = text.Pattern(`\.Values((?:\.\w+)*)`)

// runText reads one that does not parse by itself, as a part of a longer one may not, for the keys that it spells.
func (a *analysis) runText(source string, dot set) {
	trees, isKnown := a.parsed[source]
	if !isKnown {
		a.steps += len(source) / 4
		tree := parse.New("")
		tree.Mode, trees = parse.SkipFuncCheck, map[string]*parse.Tree{}
		if _, err := tree.Parse(source, "", "", trees); err != nil {
			trees = nil
		}
		a.parsed[source] = trees
	}
	for _, tree := range trees {
		a.run(tree, "", dot)
	}
	if trees != nil {
		return
	}
	for _, match := range spelledKey().FindAllStringSubmatch(source, -1) {
		found := dot
		for name := range strings.SplitSeq("Values"+match[1], ".") {
			found = a.field(found, name)
		}
		a.escape(found)
	}
}

func (a *analysis) run(tree *parse.Tree, file string, dot set) {
	var ids []byte
	for _, t := range dot {
		ids = append(strconv.AppendInt(ids, int64(t.id), 36), ' ')
	}
	a.steps += len(ids)
	key := invocation{tree, string(ids)}
	if a.invocations[key] == nil {
		a.steps += thingSteps
		a.invocations[key] = &frame{analysis: a, file: file, cells: map[*parse.VariableNode]set{}, top: dot, dot: dot}
	}
	if f := a.invocations[key]; f.ranIn != a.passes {
		f.ranIn, f.declared = a.passes, nil
		f.list(tree.Root)
	}
}

func (a *analysis) enter() bool {
	a.steps++
	a.depth++
	if a.depth > maxDepth {
		a.steps = maxSteps
	}
	return a.steps < maxSteps
}

func (a *analysis) leave() { a.depth-- }
