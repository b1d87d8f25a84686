package check

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Progress may be read while a check runs.
type Progress struct{ Done, Total atomic.Int64 }

// inParallel does each of some steps once, unless the run is interrupted. The caller is one of the workers.
func (p *Progress) inParallel(ctx context.Context, steps, maxWorkers int, do func(step int)) {
	p.Total.Add(int64(steps))
	var next atomic.Int64
	work := func() {
		for step := next.Add(1) - 1; step < int64(steps) && ctx.Err() == nil; step = next.Add(1) - 1 {
			do(int(step))
			p.Done.Add(1)
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), steps, maxWorkers) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
