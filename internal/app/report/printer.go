package report

import (
	"bufio"
	"io"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// style is the parameters of an ANSI colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	blue   style = "1;34"
	cyan   style = "1;36"
)

func severityStyle(s rules.Severity) style {
	return [...]style{rules.Note: cyan, rules.Warning: yellow, rules.Error: red}[s]
}

// piece is text in one style.
type piece struct {
	style style
	text  string
}

// printer writes lines for people. All text is taken to be untrusted.
type printer struct {
	*bufio.Writer // keeps the first error until Flush
	color         bool
}

func newPrinter(w io.Writer, color bool) printer { return printer{bufio.NewWriter(w), color} }

func (p printer) line(pieces ...piece) {
	var line strings.Builder
	for _, part := range pieces {
		if printable := text.Printable(part.text); p.color && part.style != plain && printable != "" {
			line.WriteString("\x1b[" + string(part.style) + "m" + printable + "\x1b[0m")
		} else {
			line.WriteString(printable)
		}
	}
	_, _ = p.WriteString(text.Inert(line.String()) + "\n")
}
