package olddeploy

import (
	"path/filepath"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

func (p place) HasStringDefault(folder string, keys []string) bool {
	if p.Root == "" {
		return false
	}
	dir := filepath.Join(p.Root, filepath.FromSlash(folder))
	if folder == "" {
		dir = filepath.Dir(p.path)
		for dir != p.Root && repo.Within(dir, p.Root) && !p.isChart(dir) {
			dir = filepath.Dir(dir)
		}
	}
	// The first key of what a chart's own values lack may name a subchart.
	for ; len(keys) > 0 && p.isChart(dir); dir, keys = filepath.Join(dir, helm.SubchartsFolder, keys[0]), keys[1:] {
		n := p.defaults(filepath.Join(dir, helm.DefaultsFile))
		for _, key := range keys {
			n = n.Get(key)
		}
		if n != nil {
			return n.Kind == document.Scalar && n.Type == document.String
		}
	}
	return false
}

func (r *Repository) isChart(dir string) bool {
	_, err := r.tree().Resolve(filepath.Join(dir, helm.MetadataFile), r.Root)
	return err == nil
}

// defaults is nil for the file that asks, which overrides nothing in itself.
func (p place) defaults(file string) *document.Node {
	resolved, err := p.tree().Resolve(file, p.Root)
	if err != nil || resolved == p.path {
		return nil
	}
	values, known := p.values[resolved]
	if !known {
		if doc, err := document.Parse(p.content(resolved), document.YAML); err == nil && len(doc.Roots) > 0 {
			values = doc.Roots[0]
		}
		p.values[resolved] = values
	}
	return values
}
