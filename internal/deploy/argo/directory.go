package argo

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

const skipMarker = "+argocd:skip-file-rendering"

func (s *source) planDirectory(at *document.Node) {
	options := s.spec.Get("directory")
	include, exclude := options.Get("include").Text(), options.Get("exclude").Text()
	if isUnknown(options) || isCostly(include) || isCostly(exclude) {
		s.skip("its patterns are filled in later, or have too many alternatives")
		return
	}
	var files []string
	for _, name := range repo.Below(s.Files(), s.dir) {
		below := strings.TrimPrefix(name, s.dir+"/")
		isReached := options.Get("recurse").IsTrue() || !strings.Contains(below, "/")
		isManifest := options.Get("disableExtensionFilter").IsTrue() || slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))
		if isReached && isManifest && (include == "" || matchesAcross(include, below)) && !matchesAcross(exclude, below) {
			files = append(files, name)
		}
	}
	s.read = append(s.read, files...)
	s.steps = append(s.steps, s.ReadStep(placeOf(at, s.at), s.manifests(files)...))
}

// manifests are the real paths of those of a folder's files that hold objects.
func (s *source) manifests(names []string) (files []string) {
	s.Prefetch(names)
	hasJsonnet := false
	for _, name := range names {
		file, err := repo.ResolveFile(s, name)
		switch {
		case err != nil || strings.Contains(s.Text(file), skipMarker):
		case path.Ext(name) == ".jsonnet":
			hasJsonnet = true
		// No cluster takes a kustomization, so it stays a unit of its own.
		case !slices.Contains(value.KustomizationNames[:], path.Base(name)):
			files = append(files, file)
		}
	}
	if hasJsonnet {
		s.skip("jsonnet is not evaluated")
	}
	return files
}
