package helm

import "testing"

func TestDurations(t *testing.T) {
	for action, want := range map[string]string{
		`durationSeconds "1m30s"`:          "90",
		`durationMilliseconds 1.5`:         "1500",
		`durationMinutes " 120 "`:          "2",
		`durationWeeks "336h"`:             "2",
		`durationHours "soon"`:             "0",
		`durationDays .Values.unset`:       "0",
		`mustToDuration 90`:                "1m30s",
		`durationRoundTo "95s" "1m"`:       "2m0s",
		`durationTruncateTo "95s" "never"`: "1m35s",
	} {
		if got := mustRender(t, mustLoad(t, chartOf("{{ "+action+" }}", nil))).Text; got != want {
			t.Errorf("%s gives %s, not %s", action, got, want)
		}
	}
	if r := mustLoad(t, chartOf(`{{ mustToDuration "soon" }}`, nil)).Render(mainTemplate); r.Err == nil {
		t.Error(r.Text)
	}
}
