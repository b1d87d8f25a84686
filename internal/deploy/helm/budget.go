package helm

import (
	"errors"
	"fmt"
)

// ErrLimit is wrapped by each error that names a limit.
var ErrLimit = errors.New("the chart exceeds a limit")

// The limits count work and not time, so that a chart meets them on every run or on none.
const (
	// maxSteps is for a chart's load and all its renders, and maxRunSteps for one of those.
	// A step takes a tenth of a microsecond or less.
	maxSteps    = 100_000_000
	maxRunSteps = 30_000_000
	// releaseSteps is what each release adds to maxSteps.
	releaseSteps = 5_000_000
	// maxMemory is for all that one load or render makes, and also for the parsed templates that outlive them.
	maxMemory = 256 * mebibyte
	// maxFileBytes is the size of the largest file in a chart, as in Helm.
	maxFileBytes = 5 * mebibyte
	// maxTextBytes is for one string and for one template's output.
	maxTextBytes = 8 * mebibyte
	// maxNesting is for the calls, blocks and parentheses that are open at one time.
	maxNesting = 1000
	// maxValueDepth also stops the walk of a map that holds itself.
	maxValueDepth   = 100
	maxChartDepth   = 10
	maxArchiveBytes = 100 * mebibyte

	mebibyte = 1 << 20
)

// What things cost.
const (
	bytesPerStep = 16
	// itemBytes is the memory of one entry in a list or a map.
	itemBytes = 48
	// nodeSteps is for evaluating one word of an action, and callSteps for calling a function.
	nodeSteps = 2
	callSteps = 8
)

// budget counts the work on one chart. Any code may spend from it: a limit unwinds the stack to run.
type budget struct {
	steps, kept, unpacked int
	// runSteps and memory start afresh with each run.
	runSteps, memory int
	// err is the first limit that was met.
	err error
}

// run does one load or render.
func (b *budget) run(work func() error) error {
	b.runSteps, b.memory = 0, 0
	return b.catch(work)
}

// catch turns a limit or any other panic in work into an error.
func (b *budget) catch(work func() error) (err error) {
	if b.err != nil {
		return b.err
	}
	defer func() {
		if recover() != nil {
			// What was raised may quote a value.
			err = errors.New("the chart cannot be evaluated")
		}
		if b.err != nil {
			err = b.err
		}
	}()
	return work()
}

func (b *budget) exceed(format string, limit int) {
	if b.err == nil {
		b.err = fmt.Errorf("%w: "+format, ErrLimit, limit)
	}
	panic(b.err)
}

func (b *budget) step(n int) {
	if n > maxRunSteps-b.runSteps {
		b.exceed("more than %d million steps at one time", maxRunSteps/1_000_000)
	}
	if n > maxSteps-b.steps {
		b.exceed("more than %d million steps in all", maxSteps/1_000_000)
	}
	b.steps += n
	b.runSteps += n
}

// read pays for one pass over n bytes.
func (b *budget) read(n int) { b.step(n / bytesPerStep) }

// allocate pays for n bytes of memory.
func (b *budget) allocate(n int) {
	if n > maxMemory-b.memory {
		b.exceed("more than %d MiB of data at one time", maxMemory/mebibyte)
	}
	b.memory += n
	b.read(n)
}

func (b *budget) allocateItems(n int) { b.allocate(times(n, itemBytes)) }

// retain pays for n bytes of memory that the chart holds on to.
func (b *budget) retain(n int) {
	if n > maxMemory-b.kept {
		b.exceed("more than %d MiB of parsed templates", maxMemory/mebibyte)
	}
	b.kept += n
	b.read(n)
}

// allowText refuses a string of n bytes if that is too long.
func (b *budget) allowText(n int) {
	if n > maxTextBytes {
		b.exceed("a text of more than %d MiB", maxTextBytes/mebibyte)
	}
}

func (b *budget) allowFile(n int64) {
	if n > maxFileBytes {
		b.exceed("a file of more than %d MiB", maxFileBytes/mebibyte)
	}
}

func (b *budget) allowNesting(n int) {
	if n > maxNesting {
		b.exceed("calls and blocks nested more than %d deep", maxNesting)
	}
}

func (b *budget) allowValueDepth(n int) {
	if n > maxValueDepth {
		b.exceed("a value nested more than %d deep", maxValueDepth)
	}
}

// times multiplies two sizes. A product past every limit is cut short, so that it cannot overflow.
func times(a, b int) int {
	const pastEveryLimit = 1 << 30
	return int(min(float64(max(a, 0))*float64(max(b, 0)), pastEveryLimit))
}
