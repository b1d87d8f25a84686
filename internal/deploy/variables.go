package deploy

import (
	"maps"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// Variables are those that are substituted in a build.
type Variables struct {
	// Sources has the node that gives each its value.
	Sources map[string]*document.Node
	// Complete says that there are no others.
	Complete bool
	// Via are the places that turn substitution on, and From those of the objects that give variables.
	Via, From []Place
	// Before has the former text of each built scalar in which substitution has met a $.
	Before map[*document.Node]string
	// WithSecrets has what each built scalar becomes once the variables from Secrets are in it. No message may quote that.
	WithSecrets map[*document.Node]string
}

// IsExempt reports whether an object has the label or the annotation that keeps substitution out of it.
func IsExempt(object *document.Node) bool {
	const exemption = FluxKustomize + "/substitute"
	metadata := object.Get("metadata")
	return metadata.At("labels", exemption).Text() == "disabled" || metadata.At("annotations", exemption).Text() == "disabled"
}

// AllVariables joins those of every build. They are never complete.
func (r *Repository) AllVariables() *Variables {
	return Once(r, "all", func() *Variables {
		all := &Variables{Sources: map[string]*document.Node{}}
		for _, b := range r.Builds {
			if b.last != nil && b.Output().Variables != nil {
				maps.Copy(all.Sources, b.Output().Variables.Sources)
			}
		}
		return all
	})
}
