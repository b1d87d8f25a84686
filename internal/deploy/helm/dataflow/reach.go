package dataflow

import (
	"errors"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Reach adds the settings that make a flow's conditions true, as far as it can find them.
func (w *Walker) Reach(f *Flow, settings Settings) Settings {
	var unmet, unmetIfFree int
	careful := w.search(settings, func(s *solver) {
		s.kept = f.when
		unmet = s.reach(f.when)
	})
	if unmet == 0 {
		return careful
	}
	// A condition that the defaults meet may have to be met in another way.
	innermostFirst := slices.Clone(f.when)
	slices.Reverse(innermostFirst)
	free := w.search(settings, func(s *solver) { unmetIfFree = s.reach(innermostFirst) })
	if unmetIfFree < unmet {
		return free
	}
	return careful
}

// reach counts the conditions that it could not make true. Its second round mends what the first undid.
func (s *solver) reach(conditions []*term) (unmet int) {
	for range 2 {
		unmet = 0
		for _, condition := range conditions {
			if !s.force(condition, beTrue) {
				unmet++
			}
		}
	}
	return unmet
}

// maxFilled bounds the keys that one failure fills.
const maxFilled = 8

// Mend adds settings that may get a render past an action at which it failed: it avoids a fail, or fills the empty keys.
func (w *Walker) Mend(file string, action text.Span, settings Settings) (mended Settings, changed bool) {
	w.steps += len(w.stops[file]) / usesPerStep
	mended = w.search(settings, func(s *solver) {
		for _, stop := range w.stops[file] {
			if action.Holds(stop.offset) {
				s.force(stop.term, beFalse)
			}
		}
	})
	if !mended.hasKeysOf(settings) {
		return mended, true
	}
	keys := w.KeysAt(file, action)
	mended = w.search(settings, func(s *solver) {
		for _, key := range keys[:min(len(keys), maxFilled)] {
			if given := s.settings.over(w.defaults, key); given == nil || given == "" {
				s.set(filled(key, given))
			}
		}
	})
	return mended, !mended.hasKeysOf(settings)
}

// Mended renders with some settings, and adds to them for as long as that gets a template further. render may give nil to stop.
// The rendering is nil if it still fails.
func (w *Walker) Mended(settings Settings, render func(helm.Values) *helm.Rendered) (*helm.Rendered, Settings) {
	for range maxMends {
		r := render(settings.Values())
		if r == nil || r.Err == nil {
			return r, settings
		}
		failure, hasPlace := errors.AsType[*helm.Failure](r.Err)
		if !hasPlace {
			break
		}
		more, changed := w.Mend(failure.File, failure.Span, settings)
		if !changed {
			break
		}
		settings = more
	}
	return nil, settings
}
