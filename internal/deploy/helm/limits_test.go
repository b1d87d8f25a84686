package helm

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

const (
	stepsLimit   = "million steps"
	textLimit    = "a text of more than 8 MiB"
	memoryLimit  = "256 MiB of data"
	nestingLimit = "nested more than 1000 deep"
	depthLimit   = "a value nested more than 100 deep"
)

// Parts of hostile templates.
const (
	forever = `{{ range 999999999 }}`
	end     = `{{ end }}`
	large   = `{{ $s := repeat 1000000 "a" }}`
	// cyclic holds itself, and doubled has 2^60 leaves in 60 lists.
	cyclic  = `{{ $m := dict }}{{ $_ := set $m "m" $m }}`
	doubled = `{{ $l := list 1 }}{{ range 60 }}{{ $l = list $l $l }}{{ end }}`
)

func doubling(action string) string {
	return `{{ $s := "a\"\n" }}{{ range 99 }}{{ $s = ` + action + ` }}{{ end }}`
}

func aliasBomb() string {
	bomb := "a0: &a0 " + strings.Repeat("x", 10_000) + "\n"
	for i := range 9 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	return bomb
}

type hostileTemplate struct{ name, template, limit string }

func hostileTemplates() []hostileTemplate {
	return []hostileTemplate{
		{"empty loop", forever + end, stepsLimit},
		{"continue", forever + `{{ continue }}` + end, stepsLimit},
		{"conditions", forever + `{{ if eq $.Values.a $.Values.b }}{{ end }}` + end, stepsLimit},
		{"calls", forever + `{{ $_ := add 1 2 }}` + end, stepsLimit},
		{"includes", `{{ define "a" }}{{ end }}` + forever + `{{ include "a" . }}` + end, ""},
		{"nested until", `{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}`, stepsLimit},
		{"sorting keys", `{{ $m := split "" (repeat 9999 "a") }}` + forever + `{{ range $m }}{{ break }}{{ end }}` + end, stepsLimit},
		{"many variables", `{{ $a := 1 }}` + strings.Repeat(`{{ $b := 1 }}`, 2000) + forever + `{{ if $a }}{{ end }}` + end, stepsLimit},
		{"comparing texts", large + `{{ $t := repeat 1000000 "a" }}` + forever + `{{ if lt $s $t }}{{ end }}` + end, stepsLimit},
		{"hashing", large + forever + `{{ $_ := sha512sum $s }}` + end, stepsLimit},
		{"changing case", large + forever + `{{ $_ := snakecase $s }}` + end, stepsLimit},
		{"wrapping", large + forever + `{{ $_ := wrap 1 $s }}` + end, stepsLimit},
		{"converting", large + forever + `{{ $_ := int $s }}` + end, stepsLimit},
		{"a method", large + forever + `{{ $_ := now.Format $s }}` + end, stepsLimit},
		{"reading a file", forever + `{{ $_ := $.Files.Get "large" }}` + end, stepsLimit},
		{"printing files", forever + `{{ $_ := toString $.Files }}` + end, stepsLimit},
		{"globs", forever + `{{ $_ := $.Files.Glob "**" }}` + end, stepsLimit},
		{"encoding", forever + `{{ $_ := toYaml (dict "a" 1) }}` + end, stepsLimit},
		{"decoding", forever + `{{ $_ := fromYaml "a: 1" }}` + end, stepsLimit},
		{"versions", forever + `{{ $_ := semverCompare "^1" "1.2.3" }}` + end, stepsLimit},
		{"decimals", forever + `{{ $_ := divf 1e300 1e-300 7 }}` + end, stepsLimit},
		{"stubs", forever + `{{ $_ := genCA "a" 1 }}{{ $_ = bcrypt "a" }}` + end, stepsLimit},
		{"uniq", `{{ uniq (until 100000) }}`, stepsLimit},
		{"slow expression", large + `{{ regexMatch "(a{1,30}){1,30}b" $s }}`, stepsLimit},
		{"quadratic search", large + `{{ regexFindAll "\\Ba*b|a" $s -1 }}`, stepsLimit},
		{"folded ranges", forever + `{{ regexMatch "(?i)[B-\\x{1e942}]" "" }}` + end, stepsLimit},
		{"fresh templates", forever + `{{ tpl (printf "{{ $a := %d }}" .) $ }}` + end, ""},
		{"forked recursion", `{{ define "a" }}{{ if . }}{{ template "a" (sub . 1) }}{{ template "a" (sub . 1) }}{{ end }}{{ end }}{{ template "a" 99 }}`, ""},

		{"include recursion", `{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, nestingLimit},
		{"template recursion", `{{ define "a" }}{{ range 1 }}{{ template "a" }}{{ end }}{{ end }}{{ template "a" }}`, nestingLimit},
		{"tpl recursion", `{{ $t := "{{ tpl . . }}" }}{{ tpl $t $t }}`, nestingLimit},
		{"own file", `{{ include .Template.Name . }}`, nestingLimit},
		{"deep blocks", strings.Repeat(`{{ if 1 }}`, 2000) + strings.Repeat(end, 2000), nestingLimit},
		{"deep parentheses", `{{` + strings.Repeat(`(`, 2000) + `1` + strings.Repeat(`)`, 2000) + `}}`, nestingLimit},
		{"many actions", strings.Repeat(`{{if 1}}`, 100_001), "more than 100000 actions"},
		{"long action", `{{ tpl (print "{{ list" (repeat 3000000 " 1") "}}") . }}`, "256 MiB of parsed templates"},

		{"printed cycle", cyclic + `{{ $m }}`, depthLimit},
		{"compared cycle", cyclic + `{{ eq $m $m }}`, depthLimit},
		{"piped cycle", cyclic + `{{ $m | ne 1 }}`, depthLimit},
		{"encoded cycle", cyclic + `{{ toYaml $m }}`, depthLimit},
		{"copied cycle", cyclic + `{{ $_ = deepCopy $m }}`, depthLimit},
		{"merged cycle", cyclic + `{{ $_ = merge $m $m }}`, depthLimit},
		{"cycle as a key", cyclic + `{{ $_ = dict $m 1 }}`, depthLimit},
		{"cycle as a number", cyclic + `{{ int $m }}`, depthLimit},
		{"shared lists", doubled + `{{ $l }}`, textLimit},
		{"shared lists in has", doubled + `{{ has $l $l }}`, textLimit},

		{"output", large + forever + `{{ $s }}` + end, textLimit},
		{"repeat", `{{ repeat 9999999999 "a" }}`, textLimit},
		{"indent", `{{ repeat 9999 "\n" | indent 999999 }}`, textLimit},
		{"random", `{{ randAlpha 9999999999 }}`, textLimit},
		{"printf widths", `{{ printf "%999999d" (until 9999) }}`, textLimit},
		{"printf stars", `{{ printf (repeat 9999 "%[1]*[1]d") 999999 }}`, textLimit},
		{"printf repeats", large + `{{ printf (repeat 9999 "%[1]s") $s }}`, textLimit},
		{"replace", large + `{{ replace "" $s $s }}`, textLimit},
		{"join", large + `{{ join $s (until 9999) }}`, textLimit},
		{"wrapWith", large + `{{ wrapWith 1 $s $s }}`, textLimit},
		{"regexReplaceAll", large + `{{ regexReplaceAll ".+" (trunc 9999 $s) (repeat 9999 "$0") }}`, textLimit},
		{"regexReplaceAllLiteral", large + `{{ mustRegexReplaceAllLiteral "" (trunc 9999 $s) $s }}`, textLimit},
		{"cat", doubling(`cat $s $s`), textLimit},
		{"quote", doubling(`quote $s`), textLimit},
		{"b64enc", doubling(`b64enc $s`), textLimit},
		{"toJson", doubling(`toJson $s`), textLimit},

		{"until", `{{ until 9999999999 }}`, memoryLimit},
		{"seq", `{{ seq 1 2 9999999999 }}`, memoryLimit},
		{"untilStep that overflows", `{{ untilStep 1 9223372036854775807 9223372036854775805 }}`, memoryLimit},
		{"split", `{{ split "" (repeat 8000000 "a") }}`, memoryLimit},
		{"concat", `{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}`, ""},
		{"kept texts", large + `{{ $l := list }}` + forever + `{{ $l = list $l (upper $s) }}` + end, ""},
		{"kept maps", `{{ $l := list }}` + forever + `{{ $l = dict "l" $l }}` + end, ""},
		{"kept lists", `{{ $l := list }}` + forever + `{{ $l = list` + strings.Repeat(" $l", 99) + ` }}` + end, ""},
		{"many nodes", `{{ fromYamlArray (printf "[%s]" (repeat 3000000 "1,")) }}`, memoryLimit},
		{"aliases", `{{ fromYaml ` + fmt.Sprintf("%q", aliasBomb()) + ` }}`, ""},
	}
}

func hostileChart(t testing.TB, template string) *Chart {
	return mustLoad(t, chartOf(template, Files{"large": strings.Repeat("a", 1_000_000)}))
}

// An empty limit in the table stands for whichever is met first.
func TestHostileTemplates(t *testing.T) {
	for _, test := range hostileTemplates() {
		t.Run(test.name, func(t *testing.T) {
			c := hostileChart(t, test.template)
			if test.limit == stepsLimit || test.limit == "" {
				// BenchmarkHostileTemplates spends the whole budget.
				c.budget.steps = maxSteps - 500_000
			}
			expectLimit(t, c.Render(mainTemplate).Err, test.limit)
		})
	}
}

func BenchmarkHostileTemplates(b *testing.B) {
	for _, test := range hostileTemplates() {
		b.Run(test.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				expectLimit(b, hostileChart(b, test.template).Render(mainTemplate).Err, "")
			}
		})
	}
}

func expectLimit(t testing.TB, err error, limit string) {
	t.Helper()
	if !errors.Is(err, ErrLimit) || !strings.Contains(err.Error(), limit) {
		t.Errorf("got %v, want the limit %q", err, limit)
	}
}

func TestHostileCharts(t *testing.T) {
	zeros := strings.Repeat("\x00", maxFileBytes)
	bomb := packed(t, Files{MetadataFile: plainChart, "a": zeros, "b": zeros, "c": zeros})
	bombs := Files{MetadataFile: plainChart}
	for i := range 8 {
		bombs[fmt.Sprintf("charts/%d.tgz", i)] = bomb
	}
	nested := Files{MetadataFile: plainChart}
	for range maxChartDepth + 1 {
		nested = Files{MetadataFile: plainChart, "charts/kiln.tgz": packed(t, nested)}
	}
	aliased, forking := Files{}, plainChart+"dependencies:\n"
	for i := range 20 {
		forking += fmt.Sprintf("- {name: kiln, version: 0.1.0, alias: a%d}\n", i)
	}
	for depth := range maxChartDepth {
		aliased[strings.Repeat("charts/kiln/", depth)+MetadataFile] = forking
	}
	for name, test := range map[string]struct {
		files Files
		limit string
	}{
		"large file":        {Files{"large": zeros + "a"}, "a file of more than 5 MiB"},
		"large packed file": {Files{"charts/a.tgz": packed(t, Files{"large": zeros + "a"})}, "a file of more than 5 MiB"},
		"nested bombs":      {Files{"charts/a.tgz": packed(t, bombs)}, "unpack to more than 100 MiB"},
		"nested archives":   {nested, "subcharts nested more than 10 deep"},
		"forking aliases":   {aliased, ""},
		"aliases in values": {Files{DefaultsFile: aliasBomb()}, memoryLimit},
		"endless alias":     {Files{DefaultsFile: "a: &a [*a]"}, depthLimit},
		"aliases in chart":  {Files{MetadataFile: plainChart + aliasBomb()}, memoryLimit},
		"deep values":       {Files{DefaultsFile: "a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200)}, depthLimit},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Load(chartOf("", test.files))
			expectLimit(t, err, test.limit)
		})
	}
}

func TestTheBudgetIsForAllRendersAndEdits(t *testing.T) {
	const template = `{{ $_ := repeat 8000000 "a" }}`
	c := mustLoad(t, chartOf(template, nil))
	edited, err := c.With(mainTemplate, template)
	if err != nil {
		t.Fatal(err)
	}
	mustRender(t, edited)
	for range 1000 {
		err = edited.Render(mainTemplate).Err
	}
	expectLimit(t, err, "100 million steps in all")
	expectLimit(t, c.Err(), "100 million steps in all")
	expectLimit(t, c.RenderAll()[0].Err, "100 million steps in all")
}

func TestOneRenderHasItsOwnLimit(t *testing.T) {
	expectLimit(t, hostileChart(t, `{{ uniq (until 100000) }}`).Render(mainTemplate).Err, "30 million steps at one time")
}

func TestALackingDependencyExcusesNoLimit(t *testing.T) {
	c := mustLoad(t, chartOf(`{{ include "db.name" . | indent 9999999999 }}`, Files{MetadataFile: lackingChart}))
	expectLimit(t, c.Render(mainTemplate).Err, textLimit)
}
