package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/check"
)

func TestProgressShowsAfterASecondAndCleansUp(t *testing.T) {
	for duration, want := range map[time.Duration]string{
		999 * time.Millisecond:  "",
		1050 * time.Millisecond: eraseLine + "Checked 2 of 5 files" + eraseLine,
	} {
		synctest.Test(t, func(t *testing.T) {
			var terminal strings.Builder
			progress := &check.Progress{}
			progress.Total.Store(5)
			progress.Done.Store(2)
			stop := showProgress(&terminal, progress)
			time.Sleep(duration) // on synctest's own clock
			stop()
			if terminal.String() != want {
				t.Errorf("after %v: %q", duration, terminal.String())
			}
		})
	}
}
