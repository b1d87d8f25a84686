package deploy

import (
	"cmp"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// Release is a chart with the values that it is installed with.
type Release struct {
	// Chart is its folder. For a Remote one it is empty, until helm.Step finds the archive.
	Chart  string
	Remote *RemoteChart
	// Name and Namespace are empty where the deployer gives none.
	Name, Namespace string
	// Values are in the order in which they are laid over the defaults.
	Values []Values
	// Open says that it gets more values than can be known.
	Open bool
	// PostRendered says that the deployer changes what the chart renders.
	PostRendered bool
	// PostRenderers are those of the changes that are known: kustomizations with inline patches and images, in order.
	PostRenderers []*document.Node
	// Installed says that a deployer installs it with just these values, so that a chart which fails with them is a fault.
	Installed bool
	// At is what names it, if a file does.
	At Place
	// IsTest says that only a chart's tests install it, so that its objects are in no cluster.
	IsTest bool
	// SkipsSchema says that the deployer does not enforce values.schema.json.
	SkipsSchema bool
	// Holders are the files that have its places and its inline values. helm.Step fills them in.
	Holders []string
}

// RemoteChart is one in a chart repository or a registry.
type RemoteChart struct {
	// Repository is a URL, with oci:// for a registry. It is empty if that is not known.
	Repository string
	// Version may be a range.
	Name, Version string
}

// IsPackaged is false for one that is known by its name alone, such as a folder of another git repository.
func (c *RemoteChart) IsPackaged() bool { return c.Repository != "" || c.Version != "" }

// Values is one layer of a release's values: a File, or an Inline mapping.
type Values struct {
	File string
	// Optional says that the file may be missing.
	Optional bool
	Inline   *document.Node
	// Set is a key as helm's --set spells it. Inline is then the scalar that it gets:
	// one of the type String stays a string, as with --set-string, and any other is typed as --set does.
	Set string
	// At is what names a File.
	At Place
}

// ValuesFiles are the layers of some files.
func ValuesFiles(files ...string) (layers []Values) {
	for _, file := range files {
		layers = append(layers, Values{File: file})
	}
	return layers
}

// Files lists those among the release's values.
func (r *Release) Files() (files []string) {
	for _, layer := range r.Values {
		if layer.File != "" {
			files = append(files, layer.File)
		}
	}
	return files
}

// EntryOf is what names one of the release's files.
func (r *Release) EntryOf(layer Values) Place { return cmp.Or(layer.At, r.At) }

// IsDefault reports whether it is a chart's defaults, which nothing is known to install.
func (r *Release) IsDefault() bool { return len(r.Values) == 0 && r.At == Place{} && !r.Installed }
