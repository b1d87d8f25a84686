package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// longReport is the number of findings from which a text report points to the statistics.
const longReport = 20

// tally counts the findings of one rule that have one severity.
type tally struct {
	rule     string
	severity rules.Severity
	count    int
	fixes    map[rules.Fix]int
	files    map[string]bool
}

// Statistics counts the findings of each rule, the gravest and then the most frequent first.
func Statistics(w io.Writer, result *scan.Result, options Options) error {
	p := newPrinter(w, options.Color)
	const columns = "%6v %6v %6v %7v  "
	for i, t := range tallies(result) {
		if i == 0 {
			p.line(piece{faint, fmt.Sprintf(columns+"%-8s %s", "count", "files", "--fix", "unsafe", "severity", "rule")})
		}
		counts := fmt.Sprintf(columns, t.count, len(t.files), t.fixes[rules.Safe], t.fixes[rules.Unsafe])
		p.line(piece{plain, counts}, piece{severityStyle(t.severity), fmt.Sprintf("%-8s ", t.severity)}, piece{bold, t.rule})
	}
	p.skips(result, options.Verbose)
	p.summary(result, options)
	return p.Flush()
}

func tallies(result *scan.Result) []*tally {
	byKind := map[string]*tally{}
	for i := range result.Findings {
		f := &result.Findings[i]
		kind := fmt.Sprint(f.Key.Rule, f.Severity)
		if byKind[kind] == nil {
			byKind[kind] = &tally{rule: f.Key.Rule, severity: f.Severity, fixes: map[rules.Fix]int{}, files: map[string]bool{}}
		}
		t := byKind[kind]
		t.count++
		t.files[f.File] = true
		t.fixes[offeredFix(f)]++
	}
	return slices.SortedFunc(maps.Values(byKind), func(a, b *tally) int {
		return cmp.Or(cmp.Compare(b.severity, a.severity), cmp.Compare(b.count, a.count), strings.Compare(a.rule, b.rule))
	})
}
