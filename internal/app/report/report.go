// Package report writes the result of a scan, one file per format. It never receives a secret.
package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Options shape the formats that people read.
type Options struct {
	Color   bool
	Verbose bool
	// DryRun says that the repairs were only shown.
	DryRun bool
	// Fixing says that the safe fixes were asked for, so that advice to ask for them would be wrong.
	Fixing bool
}

// Format writes one kind of report.
type Format func(io.Writer, *scan.Result, Options) error

// Names lists the formats for messages.
const Names = "text, json, github, sarif, gitlab or rdjson"

// Find is the format with a name.
func Find(name string) (Format, error) {
	format := map[string]Format{"text": Text, "json": JSON, "github": GitHub, "sarif": SARIF, "gitlab": GitLab, "rdjson": RDJSON}[name]
	if format == nil {
		return nil, fmt.Errorf("unknown format %q: use %s", name, Names)
	}
	return format, nil
}

// Summary counts what a scan found.
type Summary struct {
	Files     int `json:"files"`
	Errors    int `json:"errors"`
	Warnings  int `json:"warnings"`
	Notes     int `json:"notes"`
	Fixed     int `json:"fixed"`
	Skipped   int `json:"skipped"`
	Encrypted int `json:"encrypted"`
	Probed    int `json:"probed"`
	Unprobed  int `json:"unprobed"`

	// Safe and Unsafe count the errors and warnings that have such a fix.
	Safe   int `json:"-"`
	Unsafe int `json:"-"`
	// Unpulled counts the releases among Skipped whose charts are remote.
	Unpulled int `json:"-"`
}

// Summarise counts a result.
func Summarise(result *scan.Result, options Options) Summary {
	s := Summary{Files: result.Files, Skipped: len(result.Skipped), Encrypted: result.Encrypted, Probed: result.Probed, Unprobed: len(result.Unprobed)}
	for i := range result.Findings {
		f := &result.Findings[i]
		switch f.Severity {
		case rules.Error:
			s.Errors++
		case rules.Warning:
			s.Warnings++
		default:
			s.Notes++
		}
		switch offeredFix(f) {
		case rules.Safe:
			s.Safe++
		case rules.Unsafe:
			s.Unsafe++
		}
	}
	for _, gap := range result.Skipped {
		if gap.Unpulled {
			s.Unpulled++
		}
	}
	for _, repair := range result.Repairs {
		if !options.DryRun {
			s.Fixed += repair.Fixed
		}
	}
	return s
}

// offeredFix is none for a note, which --fix leaves, and for a chart's rendering, which no fix makes last.
func offeredFix(f *engine.Diagnostic) rules.Fix {
	if f.Severity <= rules.Note || f.Rendered {
		return rules.NoFix
	}
	return f.Fix
}

// FromRoot names a file from the repository's root, as code hosts want it.
func FromRoot(result *scan.Result, file string) string { return path.Join(result.Folder, file) }

// HostPath is FromRoot for the real file behind a name. It is empty if a code host has none, as for standard input.
func HostPath(result *scan.Result, file string) string {
	name := realName(result, file)
	if name == "" {
		return ""
	}
	return FromRoot(result, name)
}

func realName(result *scan.Result, file string) string {
	if name, differs := result.RealNames[file]; differs {
		return name
	}
	return file
}

// MessageWithCode has the finding's command in backticks.
func MessageWithCode(f engine.Diagnostic) string {
	if f.Command != "" {
		f.Command = "`" + f.Command + "`"
	}
	return f.Message()
}

// Asides are the counts that a summary gives after its errors and warnings, if they are not 0.
func (s Summary) Asides(result *scan.Result) []string {
	var asides []string
	skipped := fmt.Sprint(s.Skipped, " skipped")
	if s.Unpulled > 0 {
		skipped += " (" + fmt.Sprint(s.Unpulled) + " because a remote chart is missing; run manifest-guard pull)"
	}
	for _, aside := range []struct {
		n     int
		words string
	}{
		{s.Notes, text.Count(s.Notes, "note")},
		{result.Old, fmt.Sprint(result.Old, " already in the base")},
		{s.Fixed, fmt.Sprint(s.Fixed, " fixed")},
		{s.Skipped, skipped},
		{s.Encrypted, text.Count(s.Encrypted, "encrypted value") + " not checked"},
		{s.Probed + s.Unprobed, fmt.Sprint(s.Probed, " of ", text.Count(s.Probed+s.Unprobed, "chart input"), " probed")},
	} {
		if aside.n > 0 {
			asides = append(asides, aside.words)
		}
	}
	return asides
}

// fingerprints identify the findings across commits. They use no line number and no part of a value.
func fingerprints(result *scan.Result) []string {
	type identity struct {
		file string
		key  engine.Key
	}
	seen := map[identity]int{}
	prints := make([]string, len(result.Findings))
	for i := range result.Findings {
		f := &result.Findings[i]
		id := identity{FromRoot(result, f.File), f.Key}
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %d", id.file, f.Key.Rule, f.Key.Object, f.Key.Namespace, f.Key.Path, seen[id]))
		prints[i] = hex.EncodeToString(sum[:16])
		seen[id]++
	}
	return prints
}

// writeJSON writes indented JSON in which no string can drive a terminal or a workflow runner.
func writeJSON[T any](w io.Writer, value T) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	escapes := []string{"##[", `##\u005b`}
	for r := rune(0x7f); r < 0xa0; r++ {
		escapes = append(escapes, string(r), fmt.Sprintf(`\u%04x`, r))
	}
	_, err := strings.NewReplacer(escapes...).WriteString(w, buffer.String())
	return err
}
