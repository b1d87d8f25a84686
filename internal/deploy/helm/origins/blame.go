package origins

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// A chart may print the object that declares a unit, as an app of apps does. A fault in that object then has its place in a template,
// while the line to change is in the chart's values.

// Clue is what is known of a faulty text, besides its place.
type Clue struct {
	// Typo is the part of it that is wrong, if that is known.
	Typo string
	// Problem may quote it.
	Problem string
	// OrUnit settles for the value that names the unit, where one action has printed many texts and no clue picks one.
	OrUnit bool
}

// ClueOf is that of a fault, which fails just one unit.
func ClueOf(fault deploy.Fault) Clue {
	return Clue{Typo: fault.Typo, Problem: fault.Problem, OrUnit: true}
}

// Blame leads from a place in the declaration of a build to the value that was printed there. It keeps any other place.
func Blame(b *deploy.Build, at deploy.Place, clue Clue) deploy.Place {
	for child := b; child.Parent != nil; child = child.Parent {
		if child.Parent.Release == nil || !child.Parent.Reads(at.Path) {
			continue
		}
		setting := culprit(child, at, clue)
		if setting != nil && slices.Contains(b.PrintedFrom, deploy.At(setting.Node).Path) {
			at = deploy.At(setting.Node)
		}
	}
	return at
}

// NameOf is the value that names a build, if a chart has printed its declaration.
func NameOf(b *deploy.Build) (at deploy.Place, ok bool) {
	if b.Declaration == nil {
		return at, false
	}
	printed := deploy.At(b.Declaration.Root.At("metadata", "name"))
	at = Blame(b, printed, Clue{})
	return at, at != printed
}

// culprit is nil where the template's own text is at fault.
func culprit(b *deploy.Build, at deploy.Place, clue Clue) *Setting {
	tracer := Of(b.Parent)
	name, isPrinted := tracer.Locate(b.Declaration.Root.At("metadata", "name"), nil)
	if !isPrinted {
		return nil
	}
	var printed, within []Position
	mayBeYAML := func(n *document.Node) bool { return strings.Contains(n.Value, ": ") }
	positions(name.object, mayBeYAML, func(p Position) bool {
		if deploy.At(p.Node) == at {
			printed = append(printed, p)
		} else if deploy.At(p.parent) == at {
			within = append(within, p)
		}
		return true
	})
	if len(printed) > 1 {
		printed = slices.DeleteFunc(printed, func(p Position) bool { return !clue.fits(p.Node.Value) })
		if len(printed) != 1 && clue.OrUnit {
			return tracer.mainValue(name, "")
		}
	}
	if len(printed) == 1 {
		return tracer.mainValue(printed[0], clue.Typo)
	}
	// A mapping, such as the target of a patch, has a culprit if just one of its entries comes from a value.
	var found []*Setting
	for _, p := range within {
		if s := tracer.mainValue(p, clue.Typo); s != nil {
			found = append(found, s)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// mainValue is the longest setting that has a part in a typo, or else in the whole text.
func (t *Tracer) mainValue(at Position, typo string) (best *Setting) {
	faulty := cmp.Or(typo, at.Node.Value)
	for _, s := range t.Behind(at, false).Settings {
		overlaps := strings.Contains(s.Value, faulty) || strings.Contains(faulty, s.Value)
		if overlaps && (best == nil || len(s.Value) > len(best.Value)) {
			best = s
		}
	}
	return best
}

func (c Clue) fits(value string) bool {
	if c.Typo != "" {
		return slices.Contains(strings.Split(value, "/"), c.Typo)
	}
	isQuoted := func(word string) bool { return path.Base(word) == path.Base(value) }
	return value != "" && slices.ContainsFunc(strings.Fields(c.Problem), isQuoted)
}
