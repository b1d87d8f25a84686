package helm

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// Layers are the values of a release, each as a tree whose nodes lead to their lines.
type Layers []Layer

// Layer is one document of a values file, an inline mapping, or the scalar that --set gives a key.
type Layer struct {
	// File is the real path of a values file.
	File string
	Root *document.Node
	// Set is the key of Root, as --set spells it.
	Set string
}

// ValuesError says which of a release's values cannot be read.
type ValuesError struct {
	Values deploy.Values
	// Err is a *Failure for a file that Helm refuses.
	Err error
}

func (e *ValuesError) Error() string { return e.Values.File + ": " + e.Err.Error() }

func (e *ValuesError) Unwrap() error { return e.Err }

// ReadLayers leaves out the optional files that are missing.
func ReadLayers(r *deploy.Repository, release *deploy.Release) (layers Layers, failed *ValuesError) {
	for _, given := range release.Values {
		if given.File == "" {
			if given.Set != "" || !given.Inline.IsAbsent() {
				layers = append(layers, Layer{Root: given.Inline, Set: given.Set})
			}
			continue
		}
		own, err := readValuesFile(r, given.File)
		if err != nil && (!given.Optional || !errors.Is(err, fs.ErrNotExist)) {
			return nil, &ValuesError{given, repo.Cause(err)}
		}
		layers = append(layers, own...)
	}
	return layers, nil
}

var errNotPlain = errors.New("another tool fills it in later")

func readValuesFile(r *deploy.Repository, name string) (layers Layers, err error) {
	file, err := repo.ResolveFile(r, name)
	if err != nil {
		return nil, err
	}
	source, err := r.Decoded(file)
	if err != nil {
		return nil, err
	}
	err = deploy.Parsed(r, "values "+file, source, func() *ValuesError {
		_, err := ParseValues(file, source)
		return &ValuesError{Err: err}
	}).Err
	if err != nil {
		return nil, err
	}
	stream := r.Stream(file)
	if stream.Broken {
		return nil, errNotPlain
	}
	for _, root := range stream.Roots {
		layers = append(layers, Layer{File: file, Root: withoutSOPS(root)})
	}
	return layers, nil
}

// withoutSOPS drops the block that decryption takes out.
func withoutSOPS(root *document.Node) *document.Node {
	if root.At("sops", "mac") == nil {
		return root
	}
	return root.With("sops", nil)
}

// Tree is Root under the keys of Set, which stand where it does. The items before an index are null.
func (l Layer) Tree() *document.Node {
	tree := l.Root
	steps, _ := ParseSetKey(l.Set) // there are none without a key
	for _, step := range slices.Backward(steps) {
		if step.Name != "" {
			tree = document.NewMapping(l.Root).With(step.Name, tree)
		} else {
			tree = document.NewSequence(l.Root, append(slices.Repeat([]*document.Node{document.NewPlain("null", l.Root)}, step.Index), tree)...)
		}
	}
	return tree
}

// Files lists the values files, each once.
func (layers Layers) Files() (files []string) {
	for _, layer := range layers {
		if layer.File != "" {
			files = append(files, layer.File)
		}
	}
	return slices.Compact(files)
}

// Templates lists the strings that have an action, which a chart may give to tpl.
func (layers Layers) Templates() (texts []string) {
	for _, layer := range layers {
		layer.Root.Walk(func(n *document.Node) bool {
			if strings.Contains(n.Value, "{{") {
				texts = append(texts, n.Value)
			}
			return true
		})
	}
	return texts
}

// With has another node in the place of one scalar.
func (layers Layers) With(scalar, other *document.Node) Layers {
	changed := slices.Clone(layers)
	for i, layer := range layers {
		changed[i].Root = layer.Root.MapScalars(func(n *document.Node) *document.Node {
			if n == scalar {
				return other
			}
			return n
		})
	}
	return changed
}

// Values lays each over those before it. The result shares nothing with another.
func (layers Layers) Values() (values Values, err error) {
	b := &budget{}
	err = b.run(func() error {
		for _, layer := range layers {
			values, err = layer.over(values, b)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return values, err
}

var errNoMapping = errors.New("its values are not a mapping")

func (l Layer) over(below Values, b *budget) (Values, error) {
	if l.Set != "" {
		keys, err := ParseSetKey(l.Set)
		if err != nil {
			return nil, err
		}
		return withSet(below, keys, setValue(l.Root), b).(Values), nil
	}
	own, isMapping := dataOf(l.Root).(Values)
	if !isMapping {
		return nil, errNoMapping
	}
	b.weigh(own, nil)
	return override(below, own, b), nil
}

// unknownText stands for a string that is encrypted, or that a gap hides. What a template makes of it is in a gap.
const unknownText = "unknown0q7zxk2mw"

func hasUnknownText(value datum) bool {
	s, _ := value.(string)
	return strings.Contains(s, unknownText)
}

// IsUnknown reports whether a scalar's value is in a gap, is encrypted, or is a reference that helmfile looks up.
func IsUnknown(n *document.Node) bool {
	return n.Kind == document.Scalar && (n.Templated || strings.HasPrefix(n.Value, "ENC[AES256_GCM,") || strings.HasPrefix(n.Value, "ref+"))
}

func dataOf(n *document.Node) datum {
	return n.MapScalars(func(scalar *document.Node) *document.Node {
		if !IsUnknown(scalar) {
			return scalar
		}
		// SOPS leaves the type in the clear.
		switch _, kind, _ := strings.Cut(scalar.Value, ",type:"); kind {
		case "int]", "float]":
			return document.NewPlain("1", nil)
		case "bool]":
			return document.NewPlain("true", nil)
		}
		return document.NewString(unknownText, nil)
	}).Data()
}

// unknownKeys names those that hold an unknown value.
func (layers Layers) unknownKeys() (keys []string) {
	for _, layer := range layers {
		if IsUnknown(layer.Root) {
			keys = append(keys, layer.Set[strings.LastIndexByte(layer.Set, '.')+1:])
		}
		layer.Root.Walk(func(n *document.Node) bool {
			for key, value := range n.Pairs() {
				if IsUnknown(value) || slices.ContainsFunc(value.Items(), IsUnknown) {
					keys = append(keys, key.Value)
				}
			}
			return true
		})
	}
	return keys
}

// Fingerprint is equal for two releases that give the same chart the same.
func Fingerprint(release *deploy.Release, layers Layers) string {
	spelling := fmt.Appendf(nil, "%q %q %q", release.Chart, release.Name, release.Namespace)
	for _, layer := range layers {
		spelling = fmt.Appendf(spelling, "\n%q", layer.Set)
		layer.Root.Walk(func(n *document.Node) bool {
			spelling = fmt.Appendf(spelling, " %d %d %t %d %d %s", n.Kind, n.Type, n.Templated, len(n.Children), len(n.Value), n.Value)
			return true
		})
	}
	sum := sha256.Sum256(spelling)
	return string(sum[:])
}
