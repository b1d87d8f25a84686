package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/redact"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// A text is shown only if redact shows it where it is written and where it ends up, and shows all that went into it.

// file has the scalars of a file as it is written, by their offsets.
type file struct {
	lines  *text.Index
	source string
	fields map[int][]*value.Field
}

func (s *session) file(path string) *file {
	s.files[path] = cmp.Or(s.files[path], s.inherited[path])
	if s.files[path] == nil {
		source := s.Repository.Text(path)
		s.files[path] = &file{lines: text.NewIndex(source), source: source}
	}
	return s.files[path]
}

func (s *session) lineOf(at deploy.Place) Line {
	f := s.file(at.Path)
	return Line{s.ReportName(at.Path), f.lines.Position(min(at.Span.Start, len(f.source))).Line}
}

// written lists each use of the scalar at a place.
func (s *session) written(at deploy.Place) []*value.Field {
	f := s.file(at.Path)
	if f.fields != nil {
		return f.fields[at.Span.Start]
	}
	f.fields = map[int][]*value.Field{}
	described := s.Describe(at.Path)
	described.Text = f.source
	for top := range value.Open(&described, s.Settings.Schema(at.Path)).Documents(all) {
		for d := range top.All() {
			for _, field := range d.Fields {
				if field.Value != nil {
					span, _ := field.Value.Locate(text.Span{})
					f.fields[span.Start] = append(f.fields[span.Start], field)
				}
			}
		}
	}
	return f.fields[at.Span.Start]
}

func all(string) bool { return true }

// read makes the fields of a built object.
func (s *session) read(root *document.Node) *value.Document {
	known := s.Settings.Schema(deploy.At(root).Path)
	if s.blank == nil {
		s.blank = slices.Collect(value.Open(&value.File{Name: "built.yaml", Text: "{}"}, known).Documents(all))[0]
	}
	return s.blank.AsBuilt(root, known, func(*document.Node) bool { return false })
}

// verdict is redact's judgement of a text.
type verdict struct{ isSecret, isPublic bool }

func (v verdict) and(other verdict) verdict {
	return verdict{v.isSecret || other.isSecret, v.isPublic && other.isPublic}
}

// judgeAt judges a text as if each of some fields had it. With no field, nothing says that it is public.
func judgeAt(fields []*value.Field, content string) verdict {
	v, judge := verdict{isSecret: names.HasPassword(content), isPublic: len(fields) > 0}, &redact.Judge{ShowsSettings: true}
	for _, f := range fields {
		held := f.Value.Received()
		if held == nil || held.Text != content {
			held = &value.Value{Text: content, Field: f}
		}
		v = v.and(verdict{judge.HoldsSecret(f.Value), judge.Shows(held)})
	}
	return v
}

// judgeUnder judges a text under the name of a variable, a file or an entry.
func (s *session) judgeUnder(name, content string) verdict {
	root := document.NewMapping(nil).With("apiVersion", document.NewString("v1", nil)).With("kind", document.NewString("ConfigMap", nil))
	root = root.WithAt([]string{"data", name}, document.NewString(content, nil))
	fields := s.read(root).Fields
	return judgeAt(fields[len(fields)-1:], content)
}

// hiddenName stands for a name that may be a part of a secret.
const hiddenName = "…"

// shownName hides a name that looks like a token.
func (s *session) shownName(name string) string {
	if !s.ShowSecrets && names.HasToken(name) {
		return hiddenName
	}
	return name
}

// shownKey also hides a key that a typing error may have made of a value.
func (s *session) shownKey(key string, content *document.Node) string {
	isHidden := func(f *value.Field) bool { return f.Key.Text() == key && new(redact.Judge).HidesKey(f) }
	if !s.ShowSecrets && (!names.IsKey(key) || slices.ContainsFunc(s.written(deploy.At(content)), isHidden)) {
		return hiddenName
	}
	return s.shownName(key)
}

// endsUnder adds the judgement of a place that a value reaches. That counts for each step of its chain too.
func (s *session) endsUnder(t trace, name string) trace {
	return t.judged(func(content string) verdict { return s.judgeUnder(name, content) })
}

func (t trace) judged(judge func(content string) verdict) trace {
	t.verdict = t.and(judge(t.text))
	t.links = slices.Clone(t.links)
	for i := range t.links {
		if l := &t.links[i]; l.isPublic {
			l.verdict = l.and(judge(l.text))
		}
	}
	return t
}

// inSecret is the judgement of anything in a Secret.
func inSecret(string) verdict { return verdict{isSecret: true} }

// seal is the only way from a trace to a report.
func (s *session) seal(t trace, name string) Value {
	v := Value{Name: strings.Clone(name), Receipt: engine.Receipt{Secret: t.isSecret, Unknown: t.unknown, Typed: t.isTyped}}
	mask := redact.Hide(text.Whole(t.text))
	switch {
	case s.ShowSecrets:
		mask = nil
	case t.isPublic && !t.isSecret:
		mask = &redact.Mask{}
	}
	if t.unknown == "" && !t.isTyped && !t.isUndecodable {
		v.Receive(t.text, mask)
	}
	for _, l := range t.links {
		step := l.Step
		step.Line, step.holdsSecret = s.lineOf(step.at), t.isSecret && !l.Replaced && l.text != "" && l.text == t.text
		isPartOfShown := t.isPublic && !l.Replaced && strings.Contains(t.text, l.text)
		isShown := s.ShowSecrets || ((l.isPublic || isPartOfShown) && !l.isSecret && !t.isSecret)
		if isShown && text.IsText(l.text) && engine.WhyUnknown(l.text) == "" {
			step.Preview = engine.Abridge(l.text, &redact.Mask{})
		}
		v.Chain = append(v.Chain, step)
	}
	return v
}

// maskSources hides a value that looks public wherever it is listed, once the report has it end up as a secret.
func (r *Report) maskSources() {
	sources := map[deploy.Place]bool{}
	for _, v := range r.values() {
		for _, step := range v.Chain {
			sources[step.at.Opening()] = sources[step.at.Opening()] || step.holdsSecret
		}
	}
	hasSource := func(v *Value) bool {
		return slices.ContainsFunc(v.Chain, func(step Step) bool { return sources[step.at.Opening()] })
	}
	for _, v := range r.values() {
		if hasSource(v) {
			hide(&v.Receipt)
			for i := range v.Chain {
				v.Chain[i].Preview = ""
			}
		}
	}
	for i := range r.Rows {
		row := &r.Rows[i]
		isBuiltOfOne := slices.ContainsFunc(row.Builds, func(o Outcome) bool { return hasSource(&o.Value) })
		if isBuiltOfOne || sources[deploy.Place{Path: row.path, Span: row.Span}.Opening()] {
			hide(&row.Receipt)
		}
	}
}

// hide leaves a secret's own mask as it is.
func hide(r *engine.Receipt) {
	if !strings.Contains(r.Preview, redact.Dot) {
		r.Preview = redact.Hide(text.Whole(r.Preview)).Render(r.Preview, text.Whole(r.Preview))
	}
}
