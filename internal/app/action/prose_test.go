package action

import "testing"

func TestPunctuationStaysOutsideCode(t *testing.T) {
	for message, want := range map[string]string{
		"has ${A}, which":             "has <code>${A}</code>, which",
		"a.yaml:7: the value `#a b`.": "<code>a.yaml:7</code>: the value <code>#a b</code>.",
	} {
		if got := prose(message); got != want {
			t.Error(got)
		}
	}
}
