package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/envsubst"
	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var fluxSubstitution = &Rule{
	Name:    "flux-substitution",
	Summary: "A `${…}` that Flux takes for one of its own variables",
	Why: "With `postBuild`, Flux replaces every `${X}` in what it deploys, in scripts and dashboards too, and one that it does " +
		"not know becomes nothing. The files are found through the repository's own Kustomizations, also where a patch adds " +
		"`postBuild`. For other layouts there is the setting `flux.substituted`.",
	Cases: []*Case{ownVariable, unknownVariable, misspeltVariable, unparsedExpression},
	Silent: "`$X` and `$${X}`. Flux's own variables. Any other name, if some variables come from outside the repository or the " +
		"expression has a default. Objects with `kustomize.toolkit.fluxcd.io/substitute: disabled`. Generated Secrets, which " +
		"are base64 by then. Comments, unless they fail the build.",
	Example:  Example{Bad: sampleSubstituted("${TARGET}"), Good: sampleSubstituted("$${TARGET}")},
	Document: checkFluxSubstitution,
}

var (
	ownVariable = &Case{
		Severity: Warning, Fix: Unsafe, When: "`${X}` where the script, the container or the dashboard defines X, and forms that no variable of Flux has, such as `${1}` and `${env:X}`",
		Headline:    "has {expression}, which is not meant for Flux",
		Consequence: "Flux replaces it with {outcome} first",
		Remedy:      "escape it with a second $",
	}
	unknownVariable = &Case{
		Severity: Warning, Fix: Unsafe, When: "`${X}` where every variable is known, and X is none of them",
		Headline:    "has {expression}, which is no variable of its postBuild",
		Consequence: "Flux replaces it with {outcome}",
		Remedy:      "escape it with a second $, or define the variable",
	}
	misspeltVariable = &Case{
		Severity: Warning, When: "the same where a variable has nearly that name",
		Headline:    unknownVariable.Headline,
		Consequence: unknownVariable.Consequence,
		Remedy:      "write {nearest} if that is meant; otherwise define the variable, or escape it with a second $",
	}
	unparsedExpression = &Case{
		Severity: Error, Fix: Unsafe, When: "an expression such as `${a.b}` or `${X[@]}`",
		Headline:    "has {expression}, which Flux cannot parse",
		Consequence: "the whole Kustomization fails to build",
		Remedy:      "escape it with a second $",
	}
)

// checkFluxSubstitution looks at the file's own scalars, since Flux reads none as anything but text.
func checkFluxSubstitution(p *Pass, d *value.Document) {
	if d.Layer != "" || d.Template != nil {
		return
	}
	for _, f := range d.Fields {
		if f.Value != nil && strings.Contains(f.Value.Text, "${") && reachesFlux(f) {
			reportExpressions(p, f.Value)
		}
	}
}

func reachesFlux(f *value.Field) bool {
	isGenerated := f.Type.Decoder == schema.Kustomize || (f.Object != nil && f.Object.Kustomization != "")
	if isGenerated {
		return f.Type.Role == schema.ConfigEntry && utf8.ValidString(f.Value.Text) // any other goes to binaryData
	}
	return f.Object != nil || f.Doc.IsPatch() || f.Type.Holds == schema.Patch
}

// suspect is an expression, with its case if Flux has no such variable.
type suspect struct {
	envsubst.Expression
	fault *Case
	// nearest is the variable that a misspelt one means.
	nearest string
}

func suspectsIn(v *value.Value) []suspect {
	script := sync.OnceValue(func() *shell.Script { return shell.Parse(v.Text) })
	own := map[string]bool{}
	isOwn := func(name string) bool {
		if _, known := own[name]; !known {
			isAssigned := strings.Count(v.Text, name) > 1 && script() != nil && script().Assigned[name]
			own[name] = isAssigned || containerDefines(v.Field, name) || definesAsDashboard(v.Text, name)
		}
		return own[name]
	}
	others := slices.Concat(unexpanded(v), droppedComments(v))
	var suspects []suspect
	for _, e := range envsubst.Expressions(v.Text) {
		switch {
		case slices.ContainsFunc(others, e.Span.Overlaps):
		case e.Name == "":
			suspects = append(suspects, suspect{Expression: e, fault: unparsedExpression})
		case isOnCommentLine(v.Text, e.Span.Start):
		case e.Foreign, isOwn(e.Name):
			suspects = append(suspects, suspect{Expression: e, fault: ownVariable})
		case e.Unset != envsubst.Default:
			suspects = append(suspects, suspect{Expression: e, fault: unknownVariable})
		}
	}
	return suspects
}

// isOnCommentLine reports whether an offset is on a line that opens with #, where a lost variable does no harm.
func isOnCommentLine(s string, at int) bool {
	const maxComment = 512
	above := s[max(at-maxComment, 0):at]
	return strings.Contains(s, "\n") && strings.HasPrefix(strings.TrimSpace(above[text.LineStart(above, len(above)):]), "# ")
}

// droppedComments are those of a patch that kustomize applies before Flux sees anything.
func droppedComments(v *value.Value) (comments []text.Span) {
	if v.Holds == schema.Patch && v.Object.IsKustomization() {
		for _, d := range v.Documents {
			comments = append(comments, d.Comments()...)
		}
	}
	return comments
}

// meantBy is the variable that an undefined one may be a slip for. Those that every shell has are none,
// and nor is a name in lower case, as a dashboard's, for one in capitals.
func meantBy(name string, variables *deploy.Variables) string {
	if slices.Contains(strings.Fields("HOME HOSTNAME PATH PWD SHELL TMPDIR UID USER"), name) {
		return ""
	}
	return names.Akin(name, slices.DeleteFunc(slices.Sorted(maps.Keys(variables.Names)), func(defined string) bool {
		return name == strings.ToLower(name) && defined == strings.ToUpper(defined) && !strings.EqualFold(name, defined)
	}))
}

func reportExpressions(p *Pass, v *value.Value) {
	variables := p.Deployed.Variables(deploy.OwnerOf(v.Field))
	if variables == nil {
		return
	}
	faults := slices.DeleteFunc(suspectsIn(v), func(e suspect) bool {
		return (e.Name != "" && variables.Names[e.Name]) || (e.fault == unknownVariable && !variables.Complete)
	})
	via := variables.Via
	for i, e := range faults {
		if e.fault == unknownVariable {
			faults[i].nearest = meantBy(e.Name, variables)
			via = slices.Concat(variables.Via, variables.Sources)
		}
	}
	if len(faults) == 0 {
		return
	}
	// One finding stands for all of a value, by its worst.
	worst := slices.MaxFunc(faults, func(a, b suspect) int { return cmp.Compare(a.fault.Severity, b.fault.Severity) })
	// An escape would bury a misspelling for good.
	if i := slices.IndexFunc(faults, func(e suspect) bool { return e.nearest != "" }); i >= 0 && worst.fault != unparsedExpression {
		worst = faults[i]
		worst.fault = misspeltVariable
	}
	faults = slices.DeleteFunc(faults, func(e suspect) bool { return e.nearest != "" })
	words := Words{"expression": "a ${…}", "outcome": string(worst.Unset), "nearest": worst.nearest}
	typed := worst.Span.Of(v.Text)
	if strings.HasSuffix(typed, "}") && p.Judge.ShowsFault(v.Field, typed) {
		words["expression"] = typed
	}
	escapes := make([]text.Edit, len(faults))
	for i, e := range faults {
		escapes[i] = text.Replace(e.Span.Start, e.Span.Start, "$")
	}
	p.Report(Finding{Case: worst.fault, Words: words, In: v, At: worst.Span, Repaired: text.Apply(v.Text, escapes), Via: via})
}
