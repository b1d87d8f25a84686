package probe

import (
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// input is a key that a template prints, in one or more ways.
type input struct {
	template string
	key      dataflow.Key
	kind     kind
	flows    []*dataflow.Flow
	// alsoIn are the other templates that include the same variable.
	alsoIn []string
	// sameAs is the input that was probed for this one, since both are the same variable.
	sameAs      *input
	whyUnprobed string
}

// variable identifies an input that helpers print as an env value, and that the template only indents.
// Each workload that includes it gets the same, so one is probed. It is empty for any other input.
func (in *input) variable() string {
	name := in.key.String()
	for _, f := range in.flows {
		isValue := false
		for _, s := range f.Steps {
			switch {
			case s.File != in.template:
				name += " " + s.File + ":" + strconv.Itoa(s.Offset)
				isValue = isValue || valueField().MatchString(s.Lead)
			case !isValue || !slices.Contains([]string{"", "indent", "nindent", "trim"}, s.Function):
				return ""
			}
		}
	}
	return name
}

// inputs are those that are worth a render, in the order of the templates.
func (p *prober) inputs() (inputs []*input) {
	for _, template := range p.chart.Templates() {
		if p.chart.IsVendored(template) {
			continue
		}
		if p.surveys[template].mayRun(p.focus) {
			own := p.inputsOf(template, maxInputs-len(inputs))
			if p.surveys[template].mayRun(p.focus) {
				inputs = append(inputs, own...)
			}
		}
		for _, key := range p.surveys[template].references {
			p.references[key] = true
		}
	}
	return slices.DeleteFunc(inputs, func(in *input) bool { return !p.takesText(in) })
}

// inputsOf also surveys the template.
func (p *prober) inputsOf(template string, limit int) (inputs []*input) {
	flows := p.walker.Flows(template, func(key dataflow.Key) bool { return p.kindOf(key) != ordinary })
	s := p.newSurvey(template)
	p.surveys[template] = s
	byKey, isCut := map[string]*input{}, len(flows) >= dataflow.MaxFlows
	for _, f := range flows {
		name := f.Key.String()
		switch in := byKey[name]; {
		case printedAfter(f, nameField().MatchString) && !f.Calls("b64enc"):
			s.references = append(s.references, name)
		case !p.mayMatter(f, p.kindOf(f.Key)):
		case in == nil && len(inputs) == limit:
			isCut = true
		case in == nil:
			byKey[name] = &input{template: template, key: f.Key, kind: p.kindOf(f.Key), flows: []*dataflow.Flow{f}}
			inputs = append(inputs, byKey[name])
		case len(in.flows) < maxFlows:
			in.flows = append(in.flows, f)
		}
	}
	if isCut || p.walker.Spent() {
		p.result.Unreached = append(p.result.Unreached, Unreached{"*", template, pastLimit})
	}
	return inputs
}

func (p *prober) kindOf(key dataflow.Key) kind {
	return p.kinds.Get(strings.Join(key, "\x00"), func() kind { return kindOf(key) })
}

func printedAfter(f *dataflow.Flow, lead func(string) bool) bool {
	return slices.ContainsFunc(f.Steps, func(s *dataflow.Step) bool { return lead(s.Lead) })
}

// mayMatter leaves out the flows of structures.
func (p *prober) mayMatter(f *dataflow.Flow, k kind) bool {
	if f.Calls("b64dec") && !f.Calls("b64enc", "include") {
		return false // the input is base64
	}
	given, _ := f.Key.In(p.defaults)
	if _, isText := given.(string); !isText && f.Calls("toYaml", "toYamlPretty", "mustToYaml") && !printedAfter(f, valueField().MatchString) {
		return false
	}
	return k != freeForm || namesFreeForm(f.Key) || (f.Key.Last() != dataflow.Item && printedAfter(f, valueField().MatchString))
}

// takesText reports whether an input is what it is named as, by its default and its other uses.
func (p *prober) takesText(in *input) bool {
	mayBeName := in.kind == certificate || (in.kind == password && endsInAny(subject(in.key), "secret secretkey"))
	if mayBeName && (p.references[in.key.String()] || (in.kind == password && p.namesSecretOrKey(in))) {
		return false
	}
	switch given, _ := in.key.In(p.defaults); given := given.(type) {
	case nil:
		return in.kind == freeForm || !isTyped(p.describe(in.key).example)
	case string:
		if in.kind == password && names.IsSwitch(given) {
			return false
		}
		return in.kind != certificate || given == "" || pem.HasMarker(given) || strings.ContainsAny(given, text.Spaces)
	case float64:
		return in.kind == password && namesTypedWord(subject(in.key))
	}
	return false
}

// namesSecretOrKey reports whether an input such as secretKey points at a credential, and holds none.
func (p *prober) namesSecretOrKey(in *input) bool {
	has := func(sibling string) bool {
		key := in.key.Parent().Child(sibling)
		_, found := key.In(p.defaults)
		return found || p.describe(key).found
	}
	given, _ := in.key.In(p.defaults)
	example, _ := given.(string)
	isBesideName := endsInAny(in.key.Last(), "key") && (has("secretName") || has("existingSecretName")) && !has("accessKey")
	isKeyName := fileName().MatchString(example) || (isBesideName && names.ReadsAsName(example))
	isPrintedAsKey := slices.ContainsFunc(in.flows, func(f *dataflow.Flow) bool { return printedAfter(f, keyOrPath().MatchString) })
	return isKeyName || isPrintedAsKey || hasWord(p.describe(in.key).comment, "name")
}

// isTyped reports whether an example is a boolean, a structure or a path.
func isTyped(example string) bool { return names.IsSwitch(example) || text.Is(example, 0, "{[/") }
