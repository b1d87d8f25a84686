package rules

import (
	"cmp"
	"errors"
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
	Summary: "A `${…}` that Flux substitutes by mistake, or cannot substitute",
	Why: "With `postBuild`, Flux replaces every `${X}` in what it deploys, including scripts and dashboards. An undefined " +
		"variable becomes an empty string, or fails the build since kustomize-controller 1.9. Each Kustomization is checked " +
		"with its own variables, even when a patch adds `postBuild`. For other layouts, use the setting `flux.substituted`.",
	Cases: []*Case{ownVariable, unknownVariable, misspeltVariable, unparsedExpression, doubledDollar, variableUnderBase64},
	Silent: "`$X` and `$${X}`. Variables that are defined for Flux. Any other name, if some variables come from outside the " +
		"repository or the expression has a default. Objects with `kustomize.toolkit.fluxcd.io/substitute: disabled`. A `$$` " +
		"that looks like an escape. Comments, unless they fail the build.",
	Example:   Example{Bad: sampleSubstituted("${TARGET}"), Good: sampleSubstituted("$${TARGET}")},
	Document:  checkFluxSubstitution,
	AsWritten: true,
}

var (
	ownVariable = &Case{
		Severity: Warning, Fix: Unsafe, When: "`${X}` where the script, the container or the dashboard defines X, and forms that cannot be Flux variables, such as `${1}` and `${env:X}`",
		Headline:    "has {expression}, which is not meant for Flux",
		Consequence: "Flux replaces it with {outcome} before applying it",
		Remedy:      "escape it with a second $",
	}
	unknownVariable = &Case{
		Severity: Warning, Fix: Unsafe, When: "`${X}` where all variables are known and X is not one of them",
		Headline:    "has {expression}, which is not defined in postBuild",
		Consequence: "Flux replaces it with {outcome}, or since 1.9 fails the build",
		Remedy:      "escape it with a second $, or define the variable",
	}
	misspeltVariable = &Case{
		Severity: Warning, When: "the same where a variable has a similar name",
		Headline:    unknownVariable.Headline,
		Consequence: unknownVariable.Consequence,
		Remedy:      "use {nearest} if you meant that; otherwise define the variable, or escape it with a second $",
	}
	unparsedExpression = &Case{
		Severity: Error, Fix: Unsafe, When: "an expression such as `${a.b}` or `${X[@]}`",
		Headline:    "has {expression}, which Flux cannot parse",
		Consequence: "the whole Kustomization fails to build",
		Remedy:      "escape it with a second $",
	}
	doubledDollar = &Case{
		Severity: Warning, Fix: Unsafe, When: "`$$` used as an SQL dollar quote or as the shell's process ID",
		Headline:    "has a $$ that is not meant for Flux",
		Consequence: "Flux replaces it with a single $",
		Remedy:      "write $$$$",
	}
	variableUnderBase64 = &Case{
		Severity: Warning, When: "a Flux variable in the input of a `secretGenerator`",
		Headline:    "has {expression}, which kustomize encodes before Flux can see it",
		Consequence: "the Secret gets the literal expression instead of the variable's value",
		Remedy:      "write the Secret as a manifest with stringData",
	}
)

// checkFluxSubstitution looks at the scalars of manifests and patches, since Flux reads none as anything but text.
func checkFluxSubstitution(p *Pass, d *value.Document) {
	if (d.Layer != "" && !d.IsPatch()) || d.Template != nil {
		return
	}
	for _, f := range d.Fields {
		if f.Value == nil || !text.ContainsAny(f.Value.Text, "${", "$$") {
			continue
		}
		if isGenerated := f.Type.Decoder == schema.Kustomize || (f.Object != nil && f.Object.Kustomization != ""); isGenerated && f.Type.Role == schema.SecretEntry {
			reportHiddenVariable(p, f.Value)
		} else if all := substitutionsOf(p, f); all != nil {
			reportExpressions(p, f.Value, all)
		}
	}
}

// substitution is one unit's, in one scalar.
type substitution struct {
	*deploy.Variables
	// before is the scalar as the unit gets it. A parent may have substituted in it already.
	before, unit string
	// landing is nil where only the settings say that Flux substitutes.
	landing *deploy.Landing
}

func (s substitution) via() []deploy.Place {
	if s.landing == nil {
		return nil
	}
	return slices.Concat(s.Via, s.landing.Via())
}

// substitutionsOf has a zero one for each unit that deploys the scalar as it is. It is nil if none substitutes.
func substitutionsOf(p *Pass, f *value.Field) (all []substitution) {
	isSubstituted := false
	for _, l := range p.landings(f) {
		s := substitution{Variables: &deploy.Variables{}}
		if variables := l.Build.Output().Variables; variables != nil && variables.Before[l.Node()] != "" {
			s, isSubstituted = substitution{variables, variables.Before[l.Node()], l.Build.Name, &l}, true
		}
		all = append(all, s)
	}
	if isSubstituted {
		return all
	}
	if p.Substituted != nil && f.Doc.Layer == "" && mayBeSubstituted(f) {
		return []substitution{{Variables: p.Substituted(), before: f.Value.Text}}
	}
	return nil
}

// mayBeSubstituted judges a field of a file that only the settings know to be substituted.
func mayBeSubstituted(f *value.Field) bool {
	if f.Object == nil {
		return f.Doc.IsPatch() || f.Type.Holds == schema.Patch || f.Type.Role == schema.ConfigEntry
	}
	return utf8.ValidString(f.Value.Text) && !deploy.IsExempt(f.Outermost().Field.Node)
}

func reportHiddenVariable(p *Pass, v *value.Value) {
	for _, l := range p.landings(v.Field) {
		variables := l.Build.Output().Variables
		if variables == nil || deploy.IsExempt(l.Object.Root) {
			continue
		}
		for _, e := range envsubst.Expressions(v.Text) {
			if variables.Sources[e.Name] != nil && !isOnCommentLine(v.Text, e.Span.Start) && !strings.HasPrefix(v.Text, "#!") {
				via := slices.Concat(variables.Via, l.Via(), []deploy.Place{deploy.At(variables.Sources[e.Name])})
				p.Report(Finding{Case: variableUnderBase64, Words: Words{"expression": "${" + e.Name + "}"}, In: v, At: e.Span, Via: via, Units: []string{l.Build.Name}})
				return
			}
		}
	}
}

var (
	// dollarQuote opens the body of a function or a block in PostgreSQL.
	dollarQuote = text.Pattern(`(?i)\b(DO|AS)\s+\$\$\s`)
	// processID is in a file's name, or follows a command that takes one.
	processID = text.Pattern(`(?m)(/tmp/[\w./-]*|\bkill (?:-\w+ )?|\bPID=|/proc/|\becho )\$\$([ ./;"]|$)`)
	dollars   = text.Pattern(`\$+`)
)

// literalDollars lists each $$ that is meant as it stands.
func literalDollars(s string) (pairs []text.Span) {
	if !strings.Contains(s, "$$") {
		return nil
	}
	for _, match := range processID().FindAllStringSubmatchIndex(s, -1) {
		pairs = append(pairs, text.Span{Start: match[3], End: match[3] + len("$$")})
	}
	if pairs != nil || !dollarQuote().MatchString(s) {
		return pairs
	}
	for _, run := range dollars().FindAllStringIndex(s, -1) {
		if run[1]-run[0] == len("$$") && !text.Is(s, run[1], "{(") {
			pairs = append(pairs, text.Span{Start: run[0], End: run[1]})
		}
	}
	return pairs
}

// suspect is an expression, with its case if Flux has no such variable.
type suspect struct {
	envsubst.Expression
	fault *Case
	// nearest is the variable that a misspelt one means.
	nearest string
	// isNeeded says that some unit has a value for it, so that an escape would break that unit.
	isNeeded bool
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
	others := unexpanded(v)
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
	for _, pair := range literalDollars(v.Text) {
		suspects = append(suspects, suspect{Expression: envsubst.Expression{Span: pair}, fault: doubledDollar})
	}
	slices.SortFunc(suspects, func(a, b suspect) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return suspects
}

// isOnCommentLine reports whether an offset is on a line that opens with #, where a lost variable does no harm.
func isOnCommentLine(s string, at int) bool {
	const maxComment = 512
	above := s[max(at-maxComment, 0):at]
	return strings.Contains(s, "\n") && strings.HasPrefix(strings.TrimSpace(above[text.LineStart(above, len(above)):]), "# ")
}

// meantBy is the variable that an undefined one may be a slip for. Those that every shell has are none,
// and nor is a name in lower case, as a dashboard's, for one in capitals.
func meantBy(name string, variables *deploy.Variables) string {
	if slices.Contains(strings.Fields("HOME HOSTNAME PATH PWD SHELL TMPDIR UID USER"), name) {
		return ""
	}
	return names.Akin(name, slices.DeleteFunc(slices.Sorted(maps.Keys(variables.Sources)), func(defined string) bool {
		return name == strings.ToLower(name) && defined == strings.ToUpper(defined) && !strings.EqualFold(name, defined)
	}))
}

// isFaultIn reports whether a unit loses the expression.
func (e suspect) isFaultIn(s substitution, source string) bool {
	isMet := s.before == source || strings.Contains(s.before, e.Span.Of(source))
	return isMet && s.Sources[e.Name] == nil && (e.fault != unknownVariable || s.Complete)
}

var errNotEveryUnit = errors.New("another build deploys the same text without substitution, or defines that variable")

func reportExpressions(p *Pass, v *value.Value, all []substitution) {
	found := Finding{In: v}
	var faults []suspect
	for _, e := range suspectsIn(v) {
		isFault := false
		for _, s := range all {
			e.isNeeded = e.isNeeded || s.before == "" || s.Sources[e.Name] != nil
			if !e.isFaultIn(s, v.Text) {
				continue
			}
			isFault = true
			if !slices.Contains(found.Units, s.unit) {
				found.Units, found.Via = append(found.Units, s.unit), slices.Concat(found.Via, s.via(), s.From)
			}
			if e.fault == unknownVariable {
				e.nearest = cmp.Or(e.nearest, meantBy(e.Name, s.Variables))
			}
		}
		// One that another unit defines is no slip.
		if slices.ContainsFunc(all, func(s substitution) bool { return s.Sources[e.Name] != nil }) {
			e.nearest = ""
		}
		if isFault {
			faults = append(faults, e)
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
	found.Case, found.At = worst.fault, worst.Span
	found.Words = Words{"expression": "a ${…}", "outcome": string(worst.Unset), "nearest": worst.nearest}
	if typed := worst.Span.Of(v.Text); strings.HasSuffix(typed, "}") && p.Judge.ShowsFault(v.Field, typed) {
		found.Words["expression"] = typed
	}
	var escapes []text.Edit
	for _, e := range faults {
		switch {
		case e.isNeeded:
			found.Refusal = errNotEveryUnit
		case e.fault == doubledDollar:
			escapes = append(escapes, text.Replace(e.Span.Start, e.Span.Start, "$$"))
		case e.nearest == "":
			escapes = append(escapes, text.Replace(e.Span.Start, e.Span.Start, "$"))
		}
	}
	found.Repaired = text.Apply(v.Text, escapes)
	p.Report(found)
}
