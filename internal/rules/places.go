package rules

import (
	"cmp"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// isEntry reports whether a value is what a Secret's or a ConfigMap's consumer gets for a key.
func isEntry(v *value.Value) bool {
	return v.Delivered && (v.Type.Role == schema.SecretEntry || v.Type.Role == schema.ConfigEntry)
}

func isSecretEntry(v *value.Value) bool { return v.Delivered && v.Type.Role == schema.SecretEntry }

// isSetting reports whether a value is that of an annotation or an environment variable.
func isSetting(v *value.Value) bool {
	return v.IsScalar() && (v.Type.Role == schema.Annotation || v.Type.Role == schema.EnvValue)
}

func isProse(v *value.Value) bool { return v.Type.Role == schema.Annotation && holdsProse(v.Name) }

func inFoldedBlock(v *value.Value) bool { return v.IsScalar() && v.Node.Style == document.Folded }

// inOthersJSON reports whether a field is somewhere in JSON that is no object, and of which nothing is known.
// Its program reads the strings one by one, and may have signed them.
func inOthersJSON(f *value.Field) bool {
	for ; f.Doc != nil; f = f.Doc.Outer.Field {
		if f.Doc.Tree.Format == document.JSON && f.Object == nil && !f.Type.Known() {
			return true
		}
	}
	return false
}

func inEnvFile(f *value.Field) bool { return f.Doc.Tree.Format == document.Env }

func needsPEM(v *value.Value) bool {
	return v.Holds == schema.OptionalPEM || v.Holds == schema.RequiredPEM
}

// inTemplate reports whether a template has yet to decide what stands around a field.
func inTemplate(f *value.Field) bool {
	for ; f.Doc != nil; f = f.Doc.Outer.Field {
		if f.Doc.Template != nil {
			return true
		}
	}
	return false
}

// isDeployed reports whether a field is in an object, Helm values, a kustomization, a patch or embedded YAML.
// Any other YAML in a repository is some other tool's.
func isDeployed(f *value.Field) bool {
	return f.Object != nil || f.Doc.Declared || f.Doc.Layer == value.YAML
}

// needsString goes by the type's own schema where that is known, and else by the place's likeness to one that is.
func needsString(f *value.Field) bool {
	if f.Type.Shape.Known() {
		return f.Type.Shape.Types() == schema.Strings
	}
	return f.Type.Scalar.IsString() && !f.Type.InValues
}

// isRespelt reports whether kustomize reads a field as YAML 1.2 and writes it anew. A JSON patch is read as 1.1.
func isRespelt(p *Pass, f *value.Field) bool {
	if f.Doc.IsPatch() {
		return !f.Doc.IsJSONPatch()
	}
	if p.Built != nil {
		return f.Doc.Layer == "" && p.Built.Build.Kustomized
	}
	_, isKustomized := p.Deployed.Kustomized()
	return f.Doc.Layer == "" && isKustomized
}

// isOwnAnnotation reports whether a field is an annotation of an object that kustomize takes as one, and not of one nested in it.
func isOwnAnnotation(f *value.Field) bool {
	if f.Type.Scalar != schema.OwnAnnotation {
		return false
	}
	return f.Object == nil || f.Object == f.Outermost()
}

func isNull(f *value.Field) bool {
	return f.Node.Kind == document.Scalar && f.Node.Type == document.Null && !f.Node.Templated
}

// isLaidOutByAction reports whether an action prints lines between a field and the key above it, which may then not be its parent.
func isLaidOutByAction(f *value.Field) bool {
	if f.Doc.Template == nil || f.Parent == nil {
		return false
	}
	holder := f.Parent
	for holder.Key == nil && holder.Parent != nil {
		holder = holder.Parent
	}
	between := text.Span{End: cmp.Or(f.Key, f.Node).Span.Start}
	if holder.Key != nil {
		between.Start = holder.Key.Span.Start
	}
	return f.Doc.Template.PrintsLinesIn(f.Doc.InOuter(between)) || isDefinedApart(f)
}

// isDefinedApart reports whether a field only seems to be an object's, since a define stands in the same document.
func isDefinedApart(f *value.Field) bool {
	if f.Object == nil || f.Object.Field == nil {
		return false
	}
	kind := f.Object.Field.Node.Key("kind")
	return kind != nil && f.Doc.Template.IsDefinedApart(f.Doc.InOuter(cmp.Or(f.Key, f.Node).Span).Start, f.Doc.InOuter(kind.Span).Start)
}

// takes reports whether a place takes the type of a node, which is no null.
func takes(shape schema.Shape, n *document.Node) bool {
	has := schema.Strings
	switch {
	case n.Kind == document.Mapping:
		has = schema.Mappings
	case n.Kind == document.Sequence:
		has = schema.Lists
	case n.Type == document.Boolean:
		has = schema.Booleans
	case n.IsWhole():
		has = schema.Integers
	case n.Type == document.Number:
		has = schema.Fractions
	}
	return shape.Types()&has != 0
}
