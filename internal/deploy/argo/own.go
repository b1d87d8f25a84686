package argo

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// isOwn reports whether the repoURL of a source or a generator names this repository. Where git's remotes do not say,
// it does if at least half of the paths under that URL are here. named are some that the caller knows of.
func (d *deployer) isOwn(spec *document.Node, named ...string) bool {
	url := spec.Get("repoURL").Text()
	if strings.HasPrefix(url, "oci://") || url == "" || hasPlaceholder(url) {
		return false
	}
	if is, known := d.IsOwnURL(url); known {
		return is
	}
	written := d.pathsByRepository()[repositoryKey(url)]
	lead, total := written.lead, len(written.paths)
	for _, name := range named {
		if name != "." && !written.paths[name] {
			lead, total = lead+d.vote(name), total+1
		}
	}
	return total > 0 && lead >= 0
}

func repositoryKey(url string) string {
	if name := deploy.RepositoryName(url); name != "" {
		return name
	}
	return url
}

// evidence is the paths that the manifests give under one URL. lead counts those that are here, less those that are not.
type evidence struct {
	paths repo.Paths
	lead  int
}

func (d *deployer) vote(name string) int {
	if _, _, err := repo.Resolve(d, name); err != nil {
		return -1
	}
	return 1
}

func (d *deployer) pathsByRepository() map[string]evidence {
	return deploy.Once(d.Repository, word, func() map[string]evidence {
		all := map[string]evidence{}
		note := func(n *document.Node) bool {
			if url := n.Get("repoURL").Text(); url != "" {
				key := repositoryKey(url)
				all[key] = d.with(all[key], n)
			}
			return true
		}
		for _, file := range d.Search(word) {
			for _, root := range d.Stream(file).Roots {
				root.Walk(note)
			}
		}
		return all
	})
}

// with adds the paths of a source or a git generator.
func (d *deployer) with(e evidence, spec *document.Node) evidence {
	if e.paths == nil {
		e.paths = repo.Paths{}
	}
	for _, holder := range slices.Concat([]*document.Node{spec}, spec.Get("directories").Items(), spec.Get("files").Items()) {
		if name := fixedPart(holder.Get("path").Text()); name != "." && !e.paths[name] {
			e.paths[name] = true
			e.lead += d.vote(name)
		}
	}
	return e
}

// fixedPart is a path up to its first step with a pattern or a placeholder.
func fixedPart(name string) string {
	if at := strings.IndexAny(name, "*?[{$<"); at >= 0 {
		name = name[:strings.LastIndexByte(name[:at], '/')+1]
	}
	return path.Clean(name)
}
