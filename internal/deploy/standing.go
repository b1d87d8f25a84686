package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// IsLive reports whether a deployer is known to build the unit as it is.
func (b *Build) IsLive() bool {
	return !b.Assumed && !b.IsGuess && !b.IsParked() && !b.IsSpecimen()
}

// IsParked reports whether the repository has a whole cluster's units, and none of them leads to this one. It may lack what they would give it.
func (b *Build) IsParked() bool {
	return b.Cluster != nil && b.Cluster.top.Assumed && !b.Cluster.isDeep && b.repository.hasDeepCluster
}

// IsSpecimen reports whether nothing deploys the unit, and its folder or a comment says that nothing is meant to.
func (b *Build) IsSpecimen() bool {
	return b.Cluster != nil && b.Cluster.isSpecimen()
}

// specimenFolders hold files to copy, or files that are retired. Their paths lead where they will stand, or where they stood.
var specimenFolders = strings.Fields("template templates skeleton skeletons boilerplate scaffold scaffolds archive archived deprecated disabled graveyard unused old attic testdata fixtures")

func isInSpecimenFolder(file string) bool {
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(file)), "/") {
		if text.Is(folder, 0, "._") {
			folder = folder[1:]
		}
		if slices.Contains(specimenFolders, folder) || strings.Contains(folder, "{{") {
			return true
		}
	}
	return false
}

// commentedEntry is a list's item behind a #.
var commentedEntry = text.Pattern(`(?m)^[ \t]*#[ \t#]*-[ \t]+["']?(?:\./)?([^\s"']+)`)

// isCommentedOut reports whether the kustomization beside a file has it only in a comment.
func (r *Repository) isCommentedOut(file string) bool {
	beside := r.KustomizationIn(path.Dir(file))
	if beside == "" || beside == file {
		return false
	}
	entries := commentedEntry().FindAllStringSubmatch(r.Text(beside), -1)
	return slices.ContainsFunc(entries, func(entry []string) bool { return entry[1] == path.Base(file) })
}

// Doubts reports whether a fault may be none, since nothing is known to deploy the unit as it is.
func (b *Build) Doubts(fault Fault) bool { return b.IsSpecimen() || (fault.IfDeployed && !b.IsLive()) }
