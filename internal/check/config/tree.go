package config

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// Given are the settings that do not come from a snapshot. Either may be nil.
type Given struct {
	// Outer is for the files that have no settings above them.
	Outer *Settings
	// Replaces says that Outer is for all files, as with --config. File is its path from the root.
	Replaces bool
	File     string
	// Flags has the globs of --exclude.
	Flags *Settings
}

// Tree is the settings of a snapshot. Each file has those of the nearest folder above it, and is left out if any above it say so.
type Tree struct {
	Given
	root     string
	byFolder map[string]*Settings
	// sources are the real paths of the files that were read.
	sources repo.Paths
	// Broken has the settings files that cannot be read, by their paths. They count as empty.
	Broken map[string]error
	// Releases are those of all settings, with their paths from the root. BrokenReleases says why some are left out.
	Releases       []deploy.Release
	BrokenReleases error
}

// Read finds the settings files of a snapshot, whose folder has the absolute path root.
func Read(s repo.Snapshot, root string, given Given) *Tree {
	given.Outer, given.Flags = cmp.Or(given.Outer, &Settings{}), cmp.Or(given.Flags, &Settings{})
	t := &Tree{Given: given, root: root, byFolder: map[string]*Settings{}, Broken: map[string]error{}, sources: repo.Paths{given.File: true}}
	for _, file := range s.Files() {
		if !IsFile(file) || given.Replaces {
			continue
		}
		content, err := repo.Follow(s, file)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, repo.ErrUnknown) {
			continue
		}
		source, _ := repo.ResolveFile(s, file)
		t.sources[source] = true
		var settings *Settings
		if err == nil {
			settings, err = Parse(content, repo.Absolute(root, path.Dir(file)))
		}
		if err != nil {
			settings, t.Broken[file] = &Settings{}, repo.Cause(err)
		}
		t.byFolder[path.Dir(file)] = settings
	}
	t.readReleases(s, t.Outer, "")
	for _, dir := range slices.Sorted(maps.Keys(t.byFolder)) {
		if file := path.Join(dir, FileName); !t.Excludes(file) {
			t.readReleases(s, t.byFolder[dir], file)
		}
	}
	return t
}

// IsFile reports whether a path is that of a settings file.
func IsFile(name string) bool { return name == FileName || strings.HasSuffix(name, "/"+FileName) }

// Reads reports whether the settings depend on a file.
func (t *Tree) Reads(name string) bool { return t.sources[name] }

// FileOf is the path of the settings file for a file or a folder, or empty.
func (t *Tree) FileOf(name string) string {
	for dir := range repo.Ancestors(name) {
		if t.byFolder[dir] != nil {
			return path.Join(dir, FileName)
		}
	}
	return ""
}

func (t *Tree) of(name string) *Settings {
	if file := t.FileOf(name); file != "" {
		return t.byFolder[path.Dir(file)]
	}
	return t.Outer
}

// Excludes reports whether a file or a folder is left out.
func (t *Tree) Excludes(name string) bool {
	for dir := range repo.Ancestors(name) {
		if s := t.byFolder[dir]; s != nil && s.excludes.match(t.root, name) {
			return true
		}
	}
	return t.Outer.excludes.match(t.root, name) || t.Flags.excludes.match(t.root, name)
}

// Severities are the rules' settings for a file. A later override wins.
func (t *Tree) Severities(name string) map[string]rules.Severity {
	s := t.of(name)
	severities := s.severities
	for _, o := range s.overrides {
		if o.files.match(t.root, name) {
			severities = maps.Clone(severities)
			maps.Copy(severities, o.severities)
		}
	}
	return severities
}

// Schema has the fields that are described for a file.
func (t *Tree) Schema(name string) *schema.Schema { return &t.of(name).schema }

// IsSubstituted reports whether a file is declared to be under Flux's postBuild.
func (t *Tree) IsSubstituted(name string) bool { return t.of(name).substituted.match(t.root, name) }

// Renders reports whether the chart in a folder is rendered and probed.
func (t *Tree) Renders(chart string) bool { return t.RendersFor(path.Join(chart, helm.MetadataFile)) }

// RendersFor reports whether the chart that a file names is.
func (t *Tree) RendersFor(file string) bool { return !t.of(file).unrendered && !t.Excludes(file) }
