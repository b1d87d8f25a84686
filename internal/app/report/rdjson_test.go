package report

import (
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
)

func TestAReviewMessageStaysText(t *testing.T) {
	for headline, want := range map[string]string{
		"@team [a](b) <img> www.a.test": "`@team` `[a](b)` `<img>` `www.a.test`.",
		"the value `gla ze` is lost":    "the value `gla ze` is lost",
		"\\` @team ` a":                 "`\\'` `@team` `'` a",
		"`a``@team` b":                  "`'a''@team'` b",
	} {
		got := reviewMessage(engine.Diagnostic{Headline: headline, Consequence: "a", Remedy: "b", Command: "helm --set 'a=#b'"})
		if !strings.HasPrefix(got, want) || !strings.HasSuffix(got, " `helm --set 'a=#b'`") {
			t.Error(got)
		}
	}
}
