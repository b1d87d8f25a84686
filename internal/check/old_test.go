package check

import (
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

func TestAFindingIsOldUnlessItsSeverityRose(t *testing.T) {
	for now, old := range map[rules.Severity]bool{rules.Note: true, rules.Warning: true, rules.Error: false} {
		if got := take(tally{{Severity: rules.Warning}: 1}, engine.Identity{Severity: now}); got != old {
			t.Errorf("a %s after a warning is old: %v", now, got)
		}
	}
}
