package scan

import (
	"fmt"
	"maps"

	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// addValues takes the files of --values. With changed files, one that the repository has is read as the others are.
func (s *scanner) addValues(r *root) error {
	if len(s.Values) == 0 {
		return nil
	}
	isChange := s.AsWalk || s.Changes != nil
	r.ValuesFor = maps.Clone(r.Paths)
	if isChange {
		r.ValuesFor = repo.Paths{".": true}
	}
	for _, given := range s.Values {
		file := repo.RealPath(repo.Absolute(s.Dir, given))
		name := repo.Relative(r.dir, file)
		content, err := repo.Follow(r, name)
		if err != nil {
			content, err = s.readOnce(repo.Absolute(s.Dir, given))
			r.lay(map[string]string{name: content})
		}
		if err != nil {
			return fmt.Errorf("%s: %w", given, repo.Cause(err))
		}
		if _, err := helm.ParseValues(given, helm.Decoded(helm.DefaultsFile, content)); err != nil {
			return fmt.Errorf("--values: %w", err)
		}
		r.Values = append(r.Values, name)
		if !isChange {
			r.Paths[name], r.Named[name] = true, true
		}
	}
	return nil
}

// readOnce is for what may be a pipe, and is needed by several roots.
func (s *scanner) readOnce(file string) (string, error) {
	return s.pipes.Get(file, func() repo.Snapshot { return single("file", file) }).Read("file")
}
