package origins

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// maxRenders bounds those for one text, and those that are kept. maxKeys of them may be for keys, which are marked a mapping at a time.
const (
	maxRenders = 64
	maxKeys    = 8
	// maxNameLength is that of the texts in which a key is looked for.
	maxNameLength = 253
)

// Tracer follows what one release has printed. It is safe for concurrent use.
type Tracer struct {
	// Values reads them on first use.
	Values func() *Values

	build   *deploy.Build
	objects []*deploy.Object

	mutex sync.Mutex
	// renders are by their markers.
	renders map[string][]*deploy.Object
	known   map[question]Causes
}

// Causes are what a printed text is made of, besides its template.
type Causes struct {
	Settings []*Setting
	// HasName says that the name of the release is in it.
	HasName bool
}

type question struct {
	document  string
	object    *deploy.Object
	span      text.Span
	isEncoded bool
}

// Of takes the build of a release. All who ask share its renders, until the build is forgotten.
func Of(b *deploy.Build) *Tracer {
	return deploy.Derived(b, func(b *deploy.Build) *Tracer {
		return &Tracer{
			Values: sync.OnceValue(func() *Values { return ReadValues(b, b.Release) }),
			build:  b, objects: b.Output().Objects, renders: map[string][]*deploy.Object{}, known: map[question]Causes{},
		}
	})
}

// Behind finds the causes of the text at a position. isEncoded says that the text is under base64.
func (t *Tracer) Behind(at Position, isEncoded bool) Causes {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	key := question{at.Node.Origin.Doc.Source, at.object, at.Node.Span, isEncoded}
	if causes, isKnown := t.known[key]; isKnown {
		return causes
	}
	s := &search{Tracer: t, at: at, isEncoded: isEncoded, tries: maxRenders}
	s.folded = s.textOf(at.Node)
	s.place = deploy.At(at.Node)
	s.template = t.build.Repository().Text(s.place.Path)
	s.mayRunValues = text.ContainsAny(s.template, "tpl", "include", "template ")
	// Booleans mostly decide what is printed, so they are marked apart from the rest.
	for _, kind := range []document.Type{document.String, document.Number, document.Boolean} {
		s.try(slices.DeleteFunc(slices.Clone(t.Values().Settings), func(other *Setting) bool { return other.Type != kind }))
	}
	isWhole := slices.ContainsFunc(s.found, func(found *Setting) bool { return found.folded == s.folded })
	causes := Causes{HasName: !isWhole && s.hasName()}
	if !isWhole && !causes.HasName && s.mayHaveKey() {
		s.tryKeys()
	}
	causes.Settings = s.found
	t.known[key] = causes
	return causes
}

// search is the work on one text.
type search struct {
	*Tracer
	at        Position
	isEncoded bool
	// folded is the text in lower case.
	folded string
	// place is in template. mayRunValues says that this may give a value to tpl.
	place        deploy.Place
	template     string
	mayRunValues bool
	tries        int
	found        []*Setting
}

func (s *search) textOf(n *document.Node) string {
	content := n.Value
	if s.isEncoded {
		decoded, _ := base64.StdEncoding.DecodeString(content) // its start will do
		content = string(decoded)
	}
	return strings.ToLower(content)
}

func (s *search) shows(marked *document.Node, marker string) bool {
	marker = strings.ToLower(marker)
	return marked != nil && (strings.Contains(s.textOf(marked), marker) || strings.Contains(marked.Value, marker))
}

var (
	action    = text.Pattern(`(?s)\s*\{\{.*?\}\}\s*`)
	variable  = text.Pattern(`\$\w`)
	branchEnd = text.Pattern(`\{\{-?\s*end\b`)
)

// shortestTelling is the length from which a text is seldom in another by chance.
const shortestTelling = 3

// mayHave spares most settings a render. One that a chart gives to tpl leaves the text between its actions.
func (s *search) mayHave(setting *Setting) bool {
	switch {
	case s.at.Node.Value == setting.Value, s.at.Node.Templated && helm.IsUnknown(setting.Node):
		return true
	case s.mayRunValues && strings.Contains(setting.Value, "{{"):
		isLacking := func(piece string) bool { return !strings.Contains(s.folded, piece) }
		hasBranches := branchEnd().MatchString(setting.Value)
		return hasBranches || !slices.ContainsFunc(action().Split(setting.folded, -1), isLacking)
	case len(setting.folded) < shortestTelling:
		return hasWord(s.folded, setting.folded)
	}
	return strings.Contains(s.folded, setting.folded)
}

// try marks all settings at once, in a render that serves every text. Where that changes more than the text, it takes the likely ones, and then halves them.
func (s *search) try(settings []*Setting) {
	likely := slices.DeleteFunc(slices.Clone(settings), func(setting *Setting) bool { return !s.mayHave(setting) })
	if s.tries == 0 || len(likely) == 0 {
		return
	}
	s.tries--
	marked := s.marked(settings)
	if marked != nil && marked.Value == s.at.Node.Value {
		return
	}
	before := len(s.found)
	for _, setting := range likely {
		if s.shows(marked, setting.marker) {
			s.found = append(s.found, setting)
		}
	}
	switch half := len(settings) / 2; {
	case len(s.found) > before:
	case len(likely) < len(settings):
		s.try(likely)
	case half > 0:
		s.try(settings[half:])
		s.try(settings[:half])
	case marked != nil || s.isNamed(settings[0]):
		s.found = append(s.found, settings[0])
	}
}

// isNamed reports whether an action spells a setting's key and prints just its text.
// That is all there is to go by where a marker takes the action away, as in a condition around it.
func (s *search) isNamed(setting *Setting) bool {
	isSpelt := s.place.Span.End <= len(s.template) && strings.Contains(s.place.Span.Of(s.template), ".Values."+strings.Join(setting.Keys, "."))
	return isSpelt && setting.Value == s.at.Node.Value
}

// mayHaveKey reports whether a short text comes from a variable, as the key of a range does.
func (s *search) mayHaveKey() bool {
	start := min(s.place.Span.Start, len(s.template))
	line := s.template[start:text.LineEnd(s.template, start)]
	isSpelt := strings.Contains(line, s.at.Node.Value)
	return len(s.folded) <= maxNameLength && !isSpelt && variable().MatchString(line) && strings.Contains(s.template, "range $")
}

// tryKeys starts with the longest keys that the text has, and with the last layer.
func (s *search) tryKeys() {
	keys := slices.DeleteFunc(slices.Clone(s.Values().keys), func(key *Setting) bool { return !hasWord(s.folded, key.folded) })
	slices.Reverse(keys)
	slices.SortStableFunc(keys, func(a, b *Setting) int { return len(b.Value) - len(a.Value) })
	for _, key := range keys[:min(len(keys), maxKeys)] {
		if s.shows(s.marked(s.Values().withSiblings(key)), key.marker) {
			s.found = append(s.found, key)
			return
		}
	}
}

// hasWord reports whether a text has a word that does not run into a like character. So 5 is in 5s, but not in 15.
func hasWord(content, word string) bool {
	for start := 0; word != ""; start++ {
		i := strings.Index(content[start:], word)
		if i < 0 {
			break
		}
		start += i
		end := start + len(word)
		runsIn := start > 0 && areAlike(content[start-1], content[start])
		runsOn := end < len(content) && areAlike(content[end-1], content[end])
		if !runsIn && !runsOn {
			return true
		}
	}
	return false
}

func areAlike(a, b byte) bool {
	areBoth := func(is func(rune) bool) bool { return is(rune(a)) && is(rune(b)) }
	return areBoth(unicode.IsLetter) || areBoth(unicode.IsDigit)
}

func (s *search) hasName() bool {
	const nameMarker = "zqnameqz"
	name := s.build.Release.Name
	if name == "" || !strings.Contains(s.folded, strings.ToLower(name)) {
		return false
	}
	return s.shows(s.rendered(nameMarker, func(release *deploy.Release) { release.Name += nameMarker }), nameMarker)
}

func (s *search) marked(settings []*Setting) *document.Node {
	var key strings.Builder
	for _, setting := range settings {
		key.WriteString(setting.marker + " ")
		if setting.IsKey {
			fmt.Fprint(&key, setting.Keys)
		}
	}
	return s.rendered(key.String(), func(release *deploy.Release) { release.Values = s.Values().marked(settings) })
}

// rendered is what stands at the position once the release is changed.
func (s *search) rendered(key string, change func(*deploy.Release)) *document.Node {
	objects, isKnown := s.renders[key]
	if !isKnown {
		if len(s.renders) == maxRenders {
			clear(s.renders)
		}
		release := *s.build.Release
		change(&release)
		objects = helm.Render(s.build.Repository(), release).Objects
		s.renders[key] = objects
	}
	return s.at.in(s.objects, objects)
}
