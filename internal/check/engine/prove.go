package engine

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// ErrMeant is the answer of a proof that finds the value right as it is for the chart that reads it.
var ErrMeant = errors.New("the chart needs the value as it is")

// ErrUnseen is the answer of a proof in which no rendering has changed.
var ErrUnseen = errors.New("a chart may rely on the value as it is, and rendering could not rule that out")

var (
	errNoteUnproved = errors.New("a chart reads the file, and fixes for notes are not verified by rendering")
	errManyProofs   = errors.New("each fix needs a new build; --fix gets to this one after the others")
)

// maxProofs bounds the builds for one check of a file.
const maxProofs = 16

// prove takes the edit from a cause unless it holds for all that is built from the file.
func (p *pass) prove(c *cause) {
	switch {
	case c.edit == nil:
		return
	case p.options.Prove == nil:
		c.refusal = ErrUnseen
	case c.severity == rules.Note:
		c.refusal = errNoteUnproved
	case p.proofs == maxProofs:
		c.refusal = errManyProofs
	default:
		p.proofs++
		c.refusal = p.options.Prove(text.Apply(p.file.Text, []text.Edit{*c.edit}), c.Rule)
	}
	if errors.Is(c.refusal, ErrUnseen) && !c.needsRender() {
		c.refusal = nil
	}
	if c.refusal == nil && p.options.Rebuild != nil {
		c.refusal = p.proveInBuilds(c)
	}
	if c.refusal != nil {
		c.edit = nil
	}
}

// proveInBuilds refuses a fix to an object that a failed build has not finished, unless the fix is what mends that build.
func (p *pass) proveInBuilds(c *cause) error {
	anchor := anchorOf(c.Field)
	if failed, failure := p.options.Deployed.Unapplied(anchor); failed != nil {
		if c.mayMendBuild() {
			if appliesAll, err := p.rebuild(*c.edit); appliesAll {
				return err
			}
		}
		return fmt.Errorf("%s fails before this object is complete, so the fix cannot be verified; correct %s first", failed.Name, path.Base(failure.Path))
	}
	if !p.mayBeReliedOn(anchor, c.keepsText()) {
		return nil
	}
	_, err := p.rebuild(*c.edit)
	return err
}

// mayMendBuild is true for a key or a type, which a patch or a replacement may have failed on.
func (c *cause) mayMendBuild() bool {
	isKey := c.Move != nil || c.In != c.Field.Value
	return isKey || (c.In.IsScalar() && c.In.Node.Type != document.String)
}

func (p *pass) rebuild(edit text.Edit) (appliesAll bool, err error) {
	if p.proofs == maxProofs {
		return false, errManyProofs
	}
	p.proofs++
	return p.options.Rebuild(text.Apply(p.file.Text, []text.Edit{edit}))
}

// keepsText is true of a fix that only puts quotes around a scalar.
func (c *cause) keepsText() bool {
	return c.Move == nil && c.In == c.Field.Value && c.Repaired == c.In.Text && c.In.Node.Type != document.Null
}

// mayBeReliedOn spares most fixes a second build. A build looks at the text of what names an object or an item,
// and at types and other values only in a JSON patch's test or a replacement.
func (p *pass) mayBeReliedOn(f *value.Field, keepsText bool) bool {
	if f.Parent == nil || !p.options.Deployed.IsDeployed() {
		return false
	}
	for above := f; above != nil && !keepsText; above = above.Parent {
		if above.Key.Text() == "metadata" || above.Key.Text() == "target" || f.Key.Text() == "name" {
			return true
		}
	}
	landings, _ := p.options.Deployed.Landings(f)
	return slices.ContainsFunc(landings, func(l deploy.Landing) bool {
		return slices.ContainsFunc(l.Object.Parts, func(part deploy.Part) bool {
			isTest := func(operation *document.Node) bool { return operation.Get("op").Text() == "test" }
			return part.IsReplacement() || slices.ContainsFunc(part.Root.Items(), isTest)
		})
	})
}

// needsRender is true in Helm values, and in any YAML that could be given to Helm as such.
func (c *cause) needsRender() bool {
	host := c.Field.Host()
	isLoose := host.Object == nil && !host.Doc.Declared && host.Doc.Tree.Format == document.YAML
	return c.Case.MayBeMeant && (c.Field.Type.InValues || isLoose)
}

// proveTogether leaves all edits but the first to later rounds, unless they also hold together.
func (p *pass) proveTogether() {
	if p.options.Prove == nil || len(p.Edits) < 2 {
		return
	}
	if err := p.options.Prove(text.Apply(p.file.Text, p.Edits), nil); err != nil && !errors.Is(err, ErrUnseen) {
		p.Edits, p.Fixed = p.Edits[:1], 1
	}
}
