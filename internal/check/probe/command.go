package probe

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/dataflow"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// flagsFor spells the flags with which helm renders one template under the settings.
func (p *prober) flagsFor(template string, settings dataflow.Settings) string {
	words := []string{"--show-only", shell.Quote(template)}
	if strings.Contains(p.chart.Source(helm.SchemaFile), `"required"`) {
		words = append(words, "--skip-schema-validation")
	}
	values := withoutSecrets(settings).Values()
	var done []dataflow.Key
	for _, setting := range settings {
		// Helm replaces a list as a whole, so one flag has all of it.
		key := setting.Key
		if i := slices.Index(key, dataflow.Item); i >= 0 {
			key = key[:i]
		}
		if slices.ContainsFunc(done, func(other dataflow.Key) bool { return other.Holds(key) }) {
			continue
		}
		done = append(done, key)
		d, _ := key.In(values)
		words = append(words, "--set-json", shell.Quote(helmKey(Masked(key))+"="+jsonOf(d)))
	}
	return strings.Join(words, " ")
}

// withoutSecrets masks the text that a template compares a key with, unless that is a plain word under a harmless name.
func withoutSecrets(settings dataflow.Settings) dataflow.Settings {
	own := slices.Concat(markers, rules.SampleCertificates[:], []string{"", plainMarker, dataflow.Filler, dataflow.Entry})
	shown := slices.Clone(settings)
	for i, setting := range settings {
		given, isText := setting.Value.(string)
		mayBeSecret := kindOf(setting.Key) == password || names.MayBeSecret(subject(setting.Key)) || !names.IsSetting(given)
		if isText && mayBeSecret && !slices.Contains(own, given) {
			shown[i].Value = "•••"
		}
	}
	return shown
}

// Masked is a key as it may be printed, without the steps that may be tokens.
func Masked(key dataflow.Key) dataflow.Key {
	shown := slices.Clone(key)
	for i, step := range key {
		if names.HasToken(step) {
			shown[i] = "…"
		}
	}
	return shown
}

var helmEscapes = strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`)

func helmKey(key dataflow.Key) string {
	steps := make([]string, len(key))
	for i, step := range key {
		steps[i] = helmEscapes.Replace(step)
	}
	return strings.Join(steps, ".")
}

func jsonOf(d dataflow.Datum) string {
	encoded, _ := json.Marshal(d) // settings have only strings, booleans and a template's own numbers
	return string(encoded)
}

// flags also get the chart's other templates to render, since helm renders all of them to show one.
func (p *prober) flags(template string, settings dataflow.Settings) string {
	if !p.mayRender() {
		return p.flagsFor(template, settings)
	}
	for _, r := range p.chart.RenderAll(settings.Values()) {
		p.spend(renderCost + len(r.Text))
		if r.Err != nil {
			p.walker.Read(r.Template)
			_, settings = p.mended(r.Template, settings)
		}
	}
	return p.flagsFor(template, settings)
}
