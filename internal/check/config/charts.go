package config

import (
	"errors"
	"path/filepath"
)

// Release is a chart and its values files, by absolute path.
type Release struct {
	Chart  string
	Values []string
}

func (s *Settings) addRelease(dir, chart string, values []string) error {
	if chart == "" {
		return errors.New("an entry of charts.releases has no chart")
	}
	r := Release{Chart: filepath.Join(dir, filepath.FromSlash(chart))}
	for _, file := range values {
		r.Values = append(r.Values, filepath.Join(dir, filepath.FromSlash(file)))
	}
	s.releases = append(s.releases, r)
	return nil
}
