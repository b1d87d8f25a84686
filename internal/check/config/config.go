// Package config reads .manifest-guard.yaml.
package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// FileName is the name of the settings file.
const FileName = ".manifest-guard.yaml"

// Settings are what a repository asks of the checker. The zero value is the defaults.
type Settings struct {
	schema schema.Schema

	excludes    globs
	severities  map[string]rules.Severity
	overrides   []override
	substituted globs
	releases    []release
	archives    string
	unrendered  bool
}

type override struct {
	files      globs
	severities map[string]rules.Severity
}

type levels map[string]json.RawMessage

// layout is the file. The JSON Schema is made from it, with the help tags as its descriptions.
type layout struct {
	Exclude   []string `json:"exclude" help:"Globs of files to leave out, even when they are named"`
	Rules     levels   `json:"rules" help:"The severity of all findings of a rule"`
	Overrides []struct {
		Files []string `json:"files" help:"Globs, relative to this file" needed:""`
		Rules levels   `json:"rules" help:"The severities in those files"`
	} `json:"overrides" help:"Severities for some files. A later entry wins"`
	Fields []struct {
		Kind  string  `json:"kind" help:"The kind of the object" needed:""`
		Path  string  `json:"path" help:"The path from the object to the field, such as spec.endpoints[*].ca" needed:""`
		Holds holding `json:"holds" help:"What the field holds" needed:""`
	} `json:"fields" help:"What the fields of custom resources hold"`
	Flux struct {
		Substituted []string `json:"substituted" help:"Globs of files that Flux substitutes variables in, for layouts that are not detected"`
	} `json:"flux" help:"How Flux deploys the repository"`
	Charts struct {
		Render   *bool  `json:"render" help:"Set to false to turn off rendering and probing of charts"`
		Archives string `json:"archives" help:"The folder, relative to this file, that manifest-guard pull fills with the archives of remote charts"`
		Releases []struct {
			Chart  string   `json:"chart" help:"The chart's folder or a glob of folders, relative to this file" needed:""`
			Values []string `json:"values" help:"Values files, relative to this file. A later one wins. A glob gives a release for each file"`
		} `json:"releases" help:"The values that charts are rendered with, in place of their defaults alone"`
	} `json:"charts" help:"How Helm charts are checked"`
}

// holding is one of schema.Holdings.
type holding string

// Parse reads a settings file that is in the folder dir.
func Parse(source, dir string) (*Settings, error) {
	// The library would read the first document and say nothing of the rest.
	if len(slices.DeleteFunc(document.Split(source), func(part text.Span) bool { return isEmpty(part.Of(source)) })) > 1 {
		return nil, errors.New("the file has more than one YAML document")
	}
	var file layout
	if err := yaml.UnmarshalStrict([]byte(source), &file); err != nil {
		return nil, explain(err)
	}
	s := &Settings{}
	var err error
	s.severities, err = file.Rules.severities()
	if err != nil {
		return nil, err
	}
	s.excludes, err = newGlobs(dir, file.Exclude)
	if err != nil {
		return nil, err
	}
	s.substituted, err = newGlobs(dir, file.Flux.Substituted)
	if err != nil {
		return nil, err
	}
	for _, entry := range file.Overrides {
		var o override
		if len(entry.Files) == 0 {
			return nil, errors.New("an entry of overrides has no files")
		}
		o.files, err = newGlobs(dir, entry.Files)
		if err != nil {
			return nil, err
		}
		o.severities, err = entry.Rules.severities()
		if err != nil {
			return nil, err
		}
		s.overrides = append(s.overrides, o)
	}
	s.unrendered = file.Charts.Render != nil && !*file.Charts.Render
	if folder := filepath.FromSlash(file.Charts.Archives); filepath.IsAbs(folder) || strings.HasPrefix(folder, "~") {
		return nil, errors.New("charts.archives must be a folder of the repository, relative to this file")
	} else if folder != "" {
		s.archives = filepath.Join(dir, folder)
	}
	for _, entry := range file.Charts.Releases {
		if err := s.addRelease(dir, entry.Chart, entry.Values); err != nil {
			return nil, err
		}
	}
	for _, entry := range file.Fields {
		if err := s.schema.Add(entry.Kind, entry.Path, string(entry.Holds)); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func isEmpty(part string) bool {
	doc, err := document.Parse(part, document.YAML)
	return err == nil && len(doc.Scalars) == 0
}

// explain drops the library's talk of JSON and Go types, which the author of a YAML file never saw.
func explain(err error) error {
	var mismatch *json.UnmarshalTypeError
	if errors.As(err, &mismatch) {
		if mismatch.Field == "" {
			return errors.New("the file must be a mapping with the keys exclude, rules, overrides, fields, flux and charts")
		}
		want := map[string]string{"slice": "a list", "string": "a string", "bool": "true or false"}[mismatch.Type.Kind().String()]
		if want == "" {
			want = "a mapping"
		}
		return fmt.Errorf("%s must be %s", mismatch.Field, want)
	}
	if _, key, unknown := strings.Cut(err.Error(), "unknown field "); unknown {
		return errors.New("unknown key " + key)
	}
	_, reason, _ := strings.Cut(err.Error(), ": ")
	return errors.New(strings.Join(strings.Fields(reason), " "))
}

// severitySpellings are in JSON.
func severitySpellings() map[string]rules.Severity {
	known := map[string]rules.Severity{"false": rules.Off} // what YAML makes of a bare off
	for s := rules.Off; s <= rules.Error; s++ {
		known[`"`+s.String()+`"`] = s
	}
	return known
}

func (l levels) severities() (map[string]rules.Severity, error) {
	known := severitySpellings()
	severities := map[string]rules.Severity{}
	for _, name := range slices.Sorted(maps.Keys(l)) {
		if rules.Find(name) == nil {
			return nil, fmt.Errorf("unknown rule %q; manifest-guard explain lists the rules", name)
		}
		severity, ok := known[string(l[name])]
		if !ok {
			return nil, fmt.Errorf("the rule %s is set to %s: use error, warning, note or off", name, l[name])
		}
		severities[name] = severity
	}
	return severities, nil
}

// Excluding is the settings that only leave out some globs, relative to dir.
func Excluding(dir string, patterns []string) (s *Settings, err error) {
	s = &Settings{}
	s.excludes, err = newGlobs(dir, patterns)
	return s, err
}
