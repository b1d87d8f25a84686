package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/check"
)

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// showProgress keeps a count on one line of a terminal, once a second has passed. The function that it returns erases the line.
func showProgress(terminal io.Writer, progress *check.Progress) (stop func()) {
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for shown, delay := false, progressDelay; ; shown, delay = true, progressInterval {
			select {
			case <-done:
				if shown {
					_, _ = io.WriteString(terminal, eraseLine)
				}
				return
			case <-time.After(delay):
				line := "Finding files"
				if total := progress.Total.Load(); total > 0 {
					line = fmt.Sprintf("Checked %d of %d files", progress.Done.Load(), total)
				}
				_, _ = io.WriteString(terminal, eraseLine+line)
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}
