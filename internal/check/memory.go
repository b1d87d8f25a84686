package check

import (
	"runtime/debug"
	"sync"
)

// slack is how much garbage may pile up before a collection. Nearly all that a scan allocates is the
// text of files that it drops at once, and a heap so small would be collected every few files.
const slack = 48 << 20

// ballast counts as live memory, and its pages are never touched. Garbage may then grow to the slack and half of what is live.
var ballast = sync.OnceValue(func() []byte {
	debug.SetGCPercent(50)
	return make([]byte, 2*slack)
})

func relaxCollector(files int) {
	if files >= 100 {
		ballast()
	}
}

// largeFile is the size from which a file's own copies are most of the heap.
const largeFile = 8 << 20

// tightenCollector keeps the garbage of a large file's documents small beside that file. Text has no pointers, so collecting more often costs little.
func tightenCollector(content string) {
	if len(content) >= largeFile {
		debug.SetGCPercent(30)
	}
}
