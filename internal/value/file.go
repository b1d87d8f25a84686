package value

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// File is what to read.
type File struct {
	Name string
	Text string
	// Uses are the ways in which kustomizations read the file.
	Uses []Use
	Part Part
	// Named says that a user asked for this very file, and so is told if it does not parse.
	Named bool
	// Bare says that the text is the base64 of one entry of a Secret, as kubectl -o jsonpath prints it.
	Bare bool
	// Secret says that all of it is, whatever its uses.
	Secret bool
	// Tree gives a YAML document of the text if a build has parsed it, or else nil. It may be nil itself.
	Tree func(text.Span) *document.Document
}

// Part is what a file is to a Helm chart, where that is known and its name need not say so.
type Part uint8

// The parts.
const (
	ChartTemplate Part = iota + 1
	ChartValues
	// ChartRendering is no file, but what one template prints.
	ChartRendering
	// ChartFile is any other that templates can read, and so may put in a Secret.
	ChartFile
)

func (f *File) isValues() bool {
	return f.Part == ChartValues || (f.Part != ChartTemplate && f.Part != ChartRendering && IsValuesName(f.Name))
}

// Use is one way in which a kustomization reads a file, other than as a resource.
type Use struct {
	As Reading
	// Object is what a generator makes, or a patch's target.
	Object Object
	// Key is that of an Entry.
	Key string
}

// Reading is what kustomize takes a file for.
type Reading uint8

// A file is one Entry of a generator, an EnvFile of several, or a Patch.
const (
	Entry Reading = iota
	EnvFile
	Patch
)

// IsPEM reports whether the file is one PEM text: by its name, or by its first line under a name such as id_rsa.
func (f *File) IsPEM() bool {
	if Selects(f.Name) {
		return isCertificateName(f.Name)
	}
	for line := range text.Lines(strings.TrimPrefix(f.Text, text.BOM)) {
		if line[0] != '#' {
			return strings.HasPrefix(line, "----") && pem.HasMarker(line)
		}
	}
	return false
}

func (f *File) usedAs(as Reading) []Use {
	return slices.DeleteFunc(slices.Clone(f.Uses), func(use Use) bool { return use.As != as })
}

// IsGenerated reports whether a generator reads the file, to which each of its bytes then matters.
func (f *File) IsGenerated() bool { return len(f.usedAs(Patch)) < len(f.Uses) }

// IsSecret reports whether all of the file may end up in a Secret.
func (f *File) IsSecret() bool {
	isSource := slices.ContainsFunc(f.Uses, func(use Use) bool { return use.As != Patch && use.Object.IsSecret() })
	mayBeRead := f.Part == ChartFile && (!Selects(f.Name) || !looksLikeObject(f.Text))
	return f.Secret || isSource || mayBeRead || extension(f.Name) == ".key"
}

// hasDocuments reports whether the file is read as a manifest, whatever a generator also makes of it.
func (f *File) hasDocuments() bool {
	if f.IsGenerated() {
		// YAML would fold the lines of a PEM file that only has such a name.
		return isYAMLName(f.Name) && !strings.HasPrefix(f.Text, "-----BEGIN ")
	}
	// A helper has pieces of documents, which only a rendering puts together.
	isChartsOwn := f.Part == ChartTemplate || (f.Part == ChartFile && !f.Named)
	return !f.IsPEM() && (!isChartsOwn || Selects(f.Name))
}
