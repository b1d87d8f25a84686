package dataflow

import (
	"slices"
)

// solver changes one key at a time, and never one that it has set.
type solver struct {
	budget
	defaults Mapping
	settings Settings
	// kept are conditions that no setting may turn from true to false.
	kept []*term
}

// search runs a solver that starts from the settings, and gives those that it ends with.
func (w *Walker) search(settings Settings, run func(*solver)) Settings {
	s := &solver{budget: budget{limit: min(maxSearchSteps, maxSearched-w.searched)}, defaults: w.defaults, settings: settings}
	run(s)
	w.searched += s.steps
	return s.settings
}

// goal is what a term is to be: equal to a word, or without one true. negated asks for the opposite.
type goal struct {
	word    Datum
	negated bool
}

var (
	beTrue  = goal{}
	beFalse = goal{negated: true}
)

func (g goal) opposite() goal { return goal{g.word, !g.negated} }

func (g goal) isMetBy(d Datum) bool {
	if g.word == nil {
		return IsEmpty(d) == g.negated
	}
	return (wordOf(d) == wordOf(g.word)) != g.negated
}

// force reports whether t meets the goal, or may. If not, it leaves the settings as they were.
func (s *solver) force(t *term, g goal) bool {
	if d, known := s.evaluate(t); known && g.isMetBy(d) {
		return true
	}
	if !s.enter() {
		return false
	}
	defer s.leave()
	switch t.kind {
	case constant:
		return false
	case input:
		return s.forceInput(t.key, g)
	case call:
		return s.forceCall(t, g)
	case output:
		if g.negated {
			return s.forceSilence(t, g)
		}
		return s.forceSome(t.parts, g)
	case choice:
		return s.forceSome(t.parts, g)
	}
	return true
}

func (s *solver) forceInput(key Key, g goal) bool {
	given := s.settings.over(s.defaults, key)
	switch {
	case len(key) == 0:
		return false
	case g == beTrue:
		return s.set(filled(key, given))
	case !g.negated:
		return s.set(Setting{key, typedAs(given, g.word)})
	case g.word != nil && IsEmpty(given):
		return s.set(filled(key, given))
	}
	return s.set(Setting{key, emptied(given)})
}

// typedAs keeps a switch a boolean where a template compares its text.
func typedAs(given, word Datum) Datum {
	if _, isSwitch := given.(bool); isSwitch {
		return wordOf(word) == "true"
	}
	return word
}

// set lets a key under a Filler take its place, since that is true as well.
func (s *solver) set(setting Setting) bool {
	for _, old := range s.settings {
		if setting.Key.Holds(old.Key) || (old.Key.Holds(setting.Key) && old.Value != Filler) {
			return false
		}
	}
	before := s.settings
	held := slices.DeleteFunc(slices.Clone(s.kept), func(condition *term) bool {
		isTrue, _ := s.truth(condition)
		return !isTrue
	})
	s.settings = before.With(setting.Key, setting.Value)
	if stillHold, known := s.allTrue(held); known && !stillHold {
		s.settings = before
		return false
	}
	return true
}

func (s *solver) forceCall(t *term, g goal) bool {
	if same := t.restated(); same != nil {
		return s.force(same, g)
	}
	if t.function == "toString" && len(t.parts) == 1 {
		return s.force(t.last(), g)
	}
	// What follows gives a boolean, which a helper may print for its caller to compare.
	if g.word != nil {
		g = goal{negated: g.negated == (wordOf(g.word) == "true")}
	}
	switch name, count := t.function, len(t.parts); {
	case name == "not" && count == 1:
		return s.force(t.last(), g.opposite())
	case name == "and" && g == beTrue:
		return s.forceAll(t.arguments())
	case name == "and":
		return s.forceOneFalse(t.arguments())
	case name == "eq" && count == 2:
		return s.forceEqual(t.parts[0].term, t.last(), g)
	case name == "has" && count == 2 && t.parts[0].constant != nil && t.last().kind == input && g == beTrue:
		return s.set(Setting{t.last().key.Child(Item), t.parts[0].constant})
	}
	_, known := s.evaluate(t)
	return !known
}

func (s *solver) forceEqual(a, b *term, g goal) bool {
	if a.kind == constant {
		a, b = b, a
	}
	word, known := s.evaluate(b)
	switch {
	case !known:
		return true
	case word == nil || word == "":
		return s.force(a, g.opposite())
	case !slices.Contains([]string{"string", "bool", "float64"}, typeNames(word)[0]):
		return false
	case b.kind != constant && g == beTrue:
		return false // settings are printed, and so copy no default
	}
	return s.force(a, goal{word, g.negated})
}

func (s *solver) forceAll(conditions []*term) bool {
	before := s.settings
	for _, condition := range conditions {
		if !s.force(condition, beTrue) {
			s.settings = before
			return false
		}
	}
	return true
}

// forceOneFalse starts from the innermost condition, which turns off the least.
func (s *solver) forceOneFalse(conditions []*term) bool {
	may := false
	for _, condition := range slices.Backward(conditions) {
		if _, known := s.evaluate(condition); !known {
			may = true
		} else if s.force(condition, beFalse) {
			return true
		}
	}
	return may && slices.ContainsFunc(conditions, func(condition *term) bool { return s.force(condition, beFalse) })
}

// forceSome takes the part that needs the fewest settings, and one that is sure to meet the goal before one that may.
func (s *solver) forceSome(parts []part, g goal) bool {
	before := s.settings
	var best Settings
	found, bestIsSure := false, false
	for _, p := range parts {
		s.settings = before
		if !s.force(p.term, g) || !s.forceAll(p.when) {
			continue
		}
		_, sure := s.evaluate(p.term)
		if !found || (sure && !bestIsSure) || (sure == bestIsSure && len(s.settings) < len(best)) {
			best, found, bestIsSure = s.settings, true, sure
		}
	}
	s.settings = before
	if found {
		s.settings = best
	}
	return found
}

// forceSilence keeps a template from printing anything, or the goal's word.
func (s *solver) forceSilence(t *term, g goal) bool {
	before := s.settings
	for _, p := range t.parts {
		if printed, known := s.allTrue(p.when); known && !printed {
			continue
		}
		if !s.force(p.term, g) && !s.forceOneFalse(p.when) {
			s.settings = before
			return false
		}
	}
	return true
}
