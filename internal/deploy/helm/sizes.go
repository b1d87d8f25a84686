package helm

import (
	"math"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// bytesMade bounds the result of a function that can make far more than it is given. It is 0 for another.
func bytesMade(name string, o operands, w weight) int {
	switch name {
	case "repeat":
		return times(o.number(0), len(o.text(1)))
	case "indent", "nindent":
		return times(o.number(0), 1+strings.Count(o.text(1), "\n"))
	case "replace":
		return times(strings.Count(o.text(2), o.text(0)), len(o.text(1)))
	case "join":
		return times(len(o.text(0)), lengthOf(o[1]))
	case "wrapWith":
		return times(len(o.text(1)), 1+2*len(o.text(2))/max(o.number(0), 1))
	case "randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes":
		return o.number(0)
	case "printf":
		return bytesFormatted(o.text(0), w, len(o))
	}
	return 0
}

var verbFlags = text.Pattern(`%[-+# .\d\[\]*]+`)

// bytesFormatted bounds what widths and repeated operands add. A width pads each item of a list.
func bytesFormatted(format string, w weight, operands int) int {
	const widest = 1_000_000 // fmt refuses more
	total := 0
	for _, flags := range verbFlags().FindAllString(format, -1) {
		width := strings.Count(flags, "*") * widest
		for digits := range strings.FieldsFuncSeq(flags, func(r rune) bool { return !text.IsDigit(byte(r)) }) {
			n, _ := strconv.Atoi(digits)
			width += min(n, 10*widest)
		}
		total += times(width, 2*(w.nodes-operands)+1)
		if strings.Contains(flags, "[") {
			total += w.bytes + w.nodes
		}
		total = min(total, maxMemory)
	}
	return total
}

// itemsMade bounds the length of a list that a function makes.
func itemsMade(name string, o operands) int {
	switch name {
	case "split", "splitn", "splitList":
		return 4 * (1 + strings.Count(o.text(len(o)-1), o.text(0)))
	case "chunk":
		return lengthOf(o[1])
	case "untilStep":
		return rounds(o.number(0), o.number(1), o.number(2))
	}
	switch len(o) {
	case 1:
		return rounds(0, o.number(0), 1)
	case 2:
		return rounds(o.number(0), o.number(1), 1)
	case 3:
		return rounds(o.number(0), o.number(2), o.number(1))
	}
	return 0
}

// rounds counts the steps from start to stop. sprig's loop does not end if its counter overflows.
func rounds(start, stop, step int) int {
	distance, stride := math.Abs(float64(stop)-float64(start)), math.Abs(float64(step))
	if math.Abs(float64(stop))+stride >= math.MaxInt {
		return maxMemory
	}
	return int(min(distance/max(stride, 1), maxMemory))
}
