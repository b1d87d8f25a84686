package check

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// slack is how much garbage may pile up before a collection, unless half of what is live is more.
// Most of what a scan allocates is dropped at once, and a heap so small would be collected every few files.
const slack = 72 << 20

var (
	startPacing sync.Once
	// hasLargeFile ends the pacing.
	hasLargeFile atomic.Bool
)

func relaxCollector(files int) {
	if files >= 100 {
		startPacing.Do(pace)
	}
}

// pace runs after each collection. It does the work of a ballast, which the runtime may clear and so make resident.
func pace() {
	if hasLargeFile.Load() {
		return
	}
	const leastHeap = 4 << 20 // the runtime's own
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(50, int(100*slack/max(live[0].Value.Uint64(), leastHeap))))
	runtime.AddCleanup(new(*byte), func(next func()) { next() }, pace)
}

// largeFile is the size from which a file's own copies are most of the heap.
const largeFile = 8 << 20

// tightenCollector keeps the garbage of a large file's documents small beside that file. Text has no pointers, so collecting more often costs little.
func tightenCollector(content string) {
	if len(content) >= largeFile {
		hasLargeFile.Store(true)
		debug.SetGCPercent(30)
	}
}
