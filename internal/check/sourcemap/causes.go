package sourcemap

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// Cause is equal for the diagnostics that are one finding.
type Cause struct {
	rule, file string
	start      int
	// key tells apart the values that one action has printed.
	key string
}

// CauseOf is that of a diagnostic.
func CauseOf(d engine.Diagnostic) Cause {
	cause := Cause{rule: d.Key.Rule, file: d.File, start: d.Span.Start}
	if d.Key.Rule == rules.ValueUnread.Name {
		cause.key = d.Key.Path
	}
	return cause
}

// add keeps one diagnostic for each cause, however many templates and releases show it.
func (m *mapper) add(d engine.Diagnostic) {
	if archive, _, isPacked := strings.Cut(d.File, helm.ArchiveSuffix+"/"); isPacked {
		if d.Severity > rules.Note && !m.folder.IsArchive {
			m.addGap(deploy.Gap{Reason: "its archive " + path.Base(archive) + helm.ArchiveSuffix + " has a finding for the rule " + d.Key.Rule})
		}
		return
	}
	at := CauseOf(d)
	if i, known := m.seen[at]; known {
		Merge(&m.Diagnostics[i], d)
		return
	}
	m.seen[at] = len(m.Diagnostics)
	m.Diagnostics = append(m.Diagnostics, d)
}

// Merge makes one of two diagnostics with the same cause: the more severe, with the places of both.
func Merge(first *engine.Diagnostic, second engine.Diagnostic) {
	via := slices.Clip(first.Via)
	for _, place := range second.Via {
		if !slices.Contains(via, place) {
			via = append(via, place)
		}
	}
	if second.Severity > first.Severity {
		*first = second
	}
	first.Via = via
}

func (m *mapper) isReported(d engine.Diagnostic) bool {
	_, is := m.seen[CauseOf(d)]
	return is
}
