package argo

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// source is the work on one source of an Application.
type source struct {
	*application
	spec *document.Node
	// dir is the folder of this repository that it names, once that is found.
	dir   string
	steps []deploy.Step
	read  []string
	// out has the faults and gaps that were found before any object is made.
	out deploy.Output
}

// tools are the fields that say what builds a source.
var tools = []string{"kustomize", "helm", "directory", "plugin"}

func (s *source) plan() {
	if !isZero(s.spec.Get("chart")) {
		s.planRemoteChart()
		return
	}
	// A path left out is the root.
	at := cmp.Or(s.spec.Get("path"), document.NewString("", s.spec.Get("repoURL")))
	name, ok := s.pathText(at, at.Text(), false)
	if !ok {
		return
	}
	if !s.isOwn(s.spec, path.Clean(name)) {
		s.planForeign()
		return
	}
	s.dir, ok = s.find(lookup{what: "folder", name: repo.Join(".", name), at: at, kind: repo.Folder, source: s.spec})
	if !ok {
		return
	}
	s.readOverrides()
	switch tool, field := s.tool(); tool {
	case "kustomize":
		s.planKustomization(cmp.Or(field, at), at)
	case "helm":
		s.planChart(cmp.Or(field, at), at)
	case "directory":
		s.planDirectory(at)
	case "plugin":
		s.skip("a plugin builds it")
	}
}

func (s *source) planForeign() {
	if !isZero(s.spec.Get("helm")) {
		s.planRemoteChart()
		return
	}
	s.skip("its source may be another repository")
}

// tool says what builds the folder, and gives the key that chooses it, if one does. It is empty after a fault.
func (s *source) tool() (tool string, key *document.Node) {
	chosen := slices.DeleteFunc(slices.Clone(tools), func(tool string) bool { return isZero(s.spec.Get(tool)) })
	switch {
	case len(chosen) > 1:
		problem := "the source has both " + chosen[0] + " and " + chosen[1] + ", which Argo CD rejects"
		s.fail(s.spec, deploy.Fault{At: placeOf(s.spec.Key(chosen[1]), s.at), Problem: problem, Remedy: "keep one of them"})
		return "", nil
	case len(chosen) == 1:
		return chosen[0], s.spec.Key(chosen[0])
	case s.spec.Get("plugin") != nil:
		return "plugin", nil
	case s.graph.Has(s.dir):
		return "kustomize", nil
	case helm.IsChart(s.Repository, s.dir):
		return "helm", nil
	}
	return "directory", nil
}

// readOverrides applies the files in the folder that change how it is built.
func (s *source) readOverrides() {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.name() + ".yaml"} {
		name = path.Join(s.dir, name)
		s.read = append(s.read, name)
		file, err := repo.ResolveFile(s, name)
		if err != nil {
			continue
		}
		s.read = append(s.read, file)
		for _, root := range s.Stream(file).Roots {
			for _, tool := range tools {
				if patch := root.Get(tool); patch != nil {
					s.spec = s.spec.With(tool, merged(s.spec.Get(tool), patch))
				}
			}
		}
	}
}

func (s *source) skip(reason string) {
	s.out.Skip(deploy.Gap{Path: s.at.Path, Reason: s.title() + " is only partly built: " + reason})
}

// fail adds a fault of the files that a source names. It is a gap where those may be others than the ones at hand.
func (s *source) fail(spec *document.Node, fault deploy.Fault) {
	if s.isSure(spec) {
		s.out.Fail(fault)
	} else {
		s.skip("it may be deployed from other files; in the local ones, " + fault.Problem)
	}
}

func (s *source) isSure(spec *document.Node) bool {
	return !s.isUnsure && followsMainBranch(spec.Get("targetRevision"))
}

// followsMainBranch is false for a tag, a commit or another branch, which may have other files than this snapshot.
func followsMainBranch(revision *document.Node) bool {
	branch := strings.TrimPrefix(revision.Text(), "refs/heads/")
	return !isUnknown(revision) && slices.Contains([]string{"", "HEAD", "main", "master"}, branch)
}

// conclude is the last step.
func (s *source) conclude(b *deploy.Build) {
	b.Read = append(b.Read, s.read...)
	if s.parameters != nil {
		b.Read = append(b.Read, s.parameters.read...)
	}
	b.Then(func(out *deploy.Output) { out.Include(&s.out) })
}
