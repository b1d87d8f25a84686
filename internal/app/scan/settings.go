package scan

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// ReadSettings reads a settings file by its absolute path.
func ReadSettings(file string) (*config.Settings, error) {
	content, err := repo.ReadFile(file)
	if err != nil {
		return nil, repo.Cause(err)
	}
	return config.Parse(content, filepath.Dir(repo.InRealFolder(file)))
}

// outerSettings finds the settings for the files of a root that have none in it.
// Those of the current folder are for what belongs nowhere, such as rendered output.
func (s *scanner) outerSettings(r *root) (given config.Given, err error) {
	given = s.Settings
	file := s.SettingsFile
	if !given.Replaces {
		top := s.settingsLimit(r)
		file = FindSettings(r.dir, top)
		if file == "" && top == "" {
			file = s.SettingsFile
		}
	}
	name := repo.Relative(r.dir, file)
	if file == "" || (repo.Has(r, name) && !given.Replaces) {
		given.Outer = nil
		return given, nil
	}
	given.File = repo.Relative(r.dir, repo.RealPath(file))
	if file != s.SettingsFile {
		given.Outer, err = ReadSettings(file)
	}
	if err != nil {
		return given, fmt.Errorf("%s: %w", r.Name(name), err)
	}
	return given, nil
}

// settingsLimit is the root's repository, or the one that this is a part of. It is empty outside any.
func (s *scanner) settingsLimit(r *root) string {
	top := repo.RepositoryRoot(r.dir)
	if top == "" {
		return ""
	}
	outer := repo.RepositoryRoot(filepath.Dir(top))
	if outer != "" && (r.nested || repo.IsSubmodule(top) || outer == repo.RepositoryRoot(s.Dir)) {
		return outer
	}
	return top
}

// readSettings gives each state of a root its own.
func (s *scanner) readSettings(r *root) error {
	given, err := s.outerSettings(r)
	if err != nil {
		return err
	}
	r.layLinkedSettings()
	r.Settings = config.Read(r.Snapshot, r.dir, given)
	if r.Changed[given.File] {
		content, _ := r.Base.Read(given.File)
		given.Outer, _ = config.Parse(content, filepath.Dir(repo.Absolute(r.dir, given.File))) // broken ones count as empty
	}
	if r.Base != nil {
		r.Base.Settings = config.Read(r.Base.Snapshot, r.dir, given)
	}
	for _, file := range slices.Sorted(maps.Keys(r.Settings.Broken)) {
		governs := func(name string) bool { return r.Settings.FileOf(name) == file }
		if (r.Paths.Covers(file) || slices.ContainsFunc(r.Paths.Sorted(), governs)) && !r.Settings.Excludes(file) {
			return fmt.Errorf("%s: %w", r.Name(file), r.Settings.Broken[file])
		}
	}
	for name := range r.Named {
		if r.Settings.Excludes(name) {
			r.gaps = append(r.gaps, deploy.Gap{Path: name, Reason: "it is excluded"})
		}
	}
	return s.addReleases(r)
}

// layLinkedSettings brings in those that a link leads out of the root to.
func (r *root) layLinkedSettings() {
	linked := map[string]string{}
	for _, file := range repo.Filter(r.Files(), config.IsFile) {
		if _, err := repo.ResolveFile(r, file); errors.Is(err, repo.ErrOutside) {
			linked[file], _ = repo.ReadFile(repo.Absolute(r.dir, file)) // one that leads nowhere is none
		}
	}
	r.lay(linked)
}

// addReleases refuses one of no chart. Outside a repository, it brings the values files that stand beside the scanned folder.
func (s *scanner) addReleases(r *root) error {
	beside := map[string]string{}
	for _, release := range r.Settings.Releases {
		// One that a folder above names may lie beside the root.
		_, err := os.Stat(filepath.Join(repo.Absolute(r.dir, release.Chart), helm.MetadataFile))
		if err != nil && !helm.IsChart(r, release.Chart) {
			return fmt.Errorf("charts.releases in the settings: %s is not a chart: it has no %s", r.Name(release.Chart), helm.MetadataFile)
		}
		for _, name := range release.Files() {
			file := repo.RealPath(repo.Absolute(r.dir, name))
			if r.Folder == "" || !repo.IsOutside(name) || !repo.Within(file, s.Dir) {
				continue
			}
			if content, err := repo.ReadFile(file); err == nil {
				beside[name] = content
			}
		}
	}
	r.lay(beside)
	return r.Settings.BrokenReleases
}

// FindSettings looks for the settings file from dir upward, as far as root, or without end if root is empty.
// It returns nothing when there is none.
func FindSettings(dir, root string) string {
	for {
		path := filepath.Join(dir, config.FileName)
		if _, err := os.Stat(path); err == nil {
			return path
		}
		if dir == root || dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}
