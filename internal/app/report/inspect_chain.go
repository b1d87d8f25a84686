package report

import (
	"fmt"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/inspect"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

func lineName(line inspect.Line) string { return fmt.Sprintf("%s:%d", line.File, line.Number) }

func containerName(c *inspect.Container) string {
	if c.IsRelease {
		return c.Object + " values"
	}
	return strings.TrimSpace(c.Object + " container " + c.Name)
}

func (p printer) container(c *inspect.Container) {
	p.row("namespace", plain, c.Namespace)
	p.units(c.Units)
	for _, gap := range c.Gaps {
		p.row("gap", cyan, gap)
	}
	kind := "env"
	if c.IsRelease {
		kind = "value"
	}
	for i := range c.Env {
		p.value(kind, &c.Env[i])
	}
	for i := range c.Files {
		p.value("file", &c.Files[i])
	}
}

func (p printer) units(units []inspect.Unit) {
	for _, unit := range units {
		name := unit.Name + ", at " + lineName(unit.Line)
		if unit.Number == 1 {
			name = unit.Name
		}
		if unit.Top != "" {
			name += ", from " + unit.Top
		}
		p.row("unit", plain, name)
	}
}

// value has what the consumer gets on one line, and a line for each step of its chain.
func (p printer) value(kind string, v *inspect.Value) {
	pieces := []piece{{faint, fmt.Sprintf("  %-10s", kind)}, {bold, v.Name}}
	switch {
	case !v.Decodes:
		pieces = append(pieces, piece{cyan, ": " + receives(&v.Receipt)})
	case v.Preview == "" && v.Size > 0:
		pieces = append(pieces, piece{plain, ": " + receives(&v.Receipt)})
	default:
		pieces = append(pieces, piece{plain, ` = "` + v.Preview + `"`}, piece{faint, ", " + text.Count(v.Size, "byte")})
	}
	if v.Label > 0 {
		pieces = append(pieces, piece{faint, ", secret " + label(&v.Receipt)})
	}
	p.line(pieces...)
	p.steps(v.Chain)
}

func (p printer) steps(chain []inspect.Step) {
	width := 0
	for _, step := range chain {
		width = max(width, cells(lineName(step.Line)))
	}
	for _, step := range chain {
		place, colour := lineName(step.Line), plain
		if step.Replaced {
			colour = faint
		}
		p.line(piece{blue, "    " + place + strings.Repeat(" ", width-cells(place))}, piece{colour, "  " + strings.Repeat("  ", step.Depth) + describeStep(step)})
	}
}

func describeStep(step inspect.Step) string {
	words := strings.TrimSpace(string(step.Role) + " " + step.Detail)
	if step.Preview != "" {
		words += ` "` + step.Preview + `"`
	}
	if step.Replaced {
		words += " (replaced)"
	}
	return words
}

func label(r *engine.Receipt) string {
	switch {
	case r.Label == 0:
		return ""
	case r.IsRepeat:
		return fmt.Sprint("same as #", r.Label)
	}
	return fmt.Sprint("#", r.Label)
}
