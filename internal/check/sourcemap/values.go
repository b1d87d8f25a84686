package sourcemap

import (
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// maxCandidates bounds the renders that are spent on finding one value among its equals.
const maxCandidates = 8

// valueBehind finds the scalar of a values file that an action passed on whole. A render with another in its place is the proof.
func (m *mapper) valueBehind(s sighting, r release) (valuesFile, *document.Node) {
	if s.Reach.Len() == 0 {
		return valuesFile{}, nil
	}
	files := append([]valuesFile{{m.pathOf(helm.DefaultsFile), m.chart.Source(helm.DefaultsFile)}}, r.files...)
	tries := maxCandidates
	for i, file := range slices.Backward(files) {
		for _, scalar := range m.scalarsOf(file) {
			if tries == 0 || (!s.IsAbout(scalar.Value) && !s.IsAbout(scalar.Printed())) {
				continue
			}
			tries--
			other, err := helm.ParseValues(file.path, text.Apply(file.text, []text.Edit{{Span: scalar.Span, Text: standIn(scalar)}}))
			overrides := slices.Concat([]helm.Values{nil}, r.Overrides)
			overrides[i] = other
			if err == nil && s.isChangedIn(m.chart.Render(s.in.Template, overrides...)) {
				return file, scalar
			}
		}
	}
	return valuesFile{}, nil
}

// scalarsOf gives the values of a file's mappings and lists, with their spans in the file.
func (m *mapper) scalarsOf(file valuesFile) []*document.Node {
	scalars, known := m.scalars[file.path]
	if known {
		return scalars
	}
	for _, span := range document.Split(file.text) {
		doc, err := document.Parse(span.Of(file.text), document.YAML)
		if err != nil {
			continue
		}
		for n := range doc.Leaves() {
			if n.Value != "" {
				n.Span = n.Span.Shift(span.Start)
				scalars = append(scalars, n)
			}
		}
	}
	m.scalars[file.path] = scalars
	return scalars
}

// standIn differs from a scalar, and has its type.
func standIn(scalar *document.Node) string {
	switch scalar.Type {
	case document.Number:
		return "70707"
	case document.Boolean:
		return strconv.FormatBool(scalar.Printed() != "true")
	}
	return "other"
}

// isChangedIn reports whether another render has lost the faulty value, and not the lines above it.
func (s sighting) isChangedIn(other *helm.Rendered) bool {
	line := strings.Count(s.in.Text[:s.Reach.Start], "\n")
	lines := strings.SplitAfterN(other.Text, "\n", line+1)
	faulty := s.in.Text[strings.LastIndexByte(s.in.Text[:s.Reach.Start], '\n')+1 : s.Reach.End]
	return other.Err == nil && len(lines) > line && !strings.HasPrefix(lines[line], faulty)
}

// isCause tells a value that is faulty by itself from one that the template misspells.
// A type is the template's business, unless it prints a whole structure with its keys, as toYaml does.
func isCause(scalar *document.Node, s sighting) bool {
	if scalar.Type == document.String {
		return !rules.Find(s.Key.Rule).IsOnTypes()
	}
	action := s.in.Origin(s.Reach.Start)
	before := s.in.Origin(text.SkipBack(s.in.Text, s.Reach.Start, text.Spaces) - 1)
	return action.IsAction && action.File == before.File && action.Span == before.Span
}
