package helm

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// A chart is read whole, as Helm reads it.
const (
	maxChartFiles  = 20_000
	maxFolderLinks = 100
	maxChartBytes  = 128 * mebibyte
)

var errTooLarge = errors.New("it exceeds the limit of 20,000 files or 128 MiB")

// Folder is the files of a chart.
type Folder struct {
	// Path is that of the folder, or of the archive.
	Path      string
	IsArchive bool
	Files     Files
	// Paths has the real path of each. Unfollowed are the names of the links that lead nowhere, or out of the repository.
	Paths      map[string]string
	Unfollowed []string
}

// ReadFolder also takes the files that git ignores, such as the archives of dependencies.
func ReadFolder(s repo.Snapshot, chart string) (*Folder, error) {
	if strings.HasSuffix(chart, ArchiveSuffix) && !IsChart(s, chart) {
		return readArchive(s, chart)
	}
	f := &Folder{Path: chart, Files: Files{}, Paths: map[string]string{}}
	for name, file := range contents(s, chart, func(dir string) []string { return s.Under(dir, maxChartFiles) }) {
		if len(f.Paths) == maxChartFiles {
			return nil, errTooLarge
		}
		if file == "" {
			f.Unfollowed = append(f.Unfollowed, name)
		} else {
			f.Paths[name] = file
		}
	}
	s.Prefetch(slices.Collect(maps.Values(f.Paths)))
	size := 0
	for _, name := range slices.Sorted(maps.Keys(f.Paths)) {
		content, err := s.Read(f.Paths[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, repo.Cause(err))
		}
		size += len(content)
		if size > maxChartBytes {
			return nil, errTooLarge
		}
		f.Files[name] = Decoded(name, content)
	}
	return f, nil
}

// Place is a part of one of the chart's files. All of an archive stands for a file in it.
func (f *Folder) Place(name string, span text.Span) deploy.Place {
	if f.IsArchive {
		return deploy.Place{Path: f.Path}
	}
	if archive, _, isPacked := strings.Cut(name, ArchiveSuffix+"/"); isPacked {
		name, span = archive+ArchiveSuffix, text.Span{}
	}
	return deploy.Place{Path: cmp.Or(f.Paths[name], path.Join(f.Path, name)), Span: span}
}

// Decoded is a template or a YAML file with the offsets that its own check has. Any other file stays as it is.
func Decoded(name, content string) string {
	file := value.File{Name: name, Text: content}
	if !value.IsYAMLFile(name) && !strings.Contains("/"+name, "/"+inTemplates) {
		return content
	}
	if _, err := file.Decode(); err != nil {
		return content
	}
	return file.Text
}

// contents yields the name of each file in a chart with its real path, which is empty for a link that cannot be followed.
func contents(s repo.Snapshot, chart string, list func(dir string) []string) iter.Seq2[string, string] {
	return func(yield func(name, file string) bool) {
		type folder struct {
			name, path string
			// above are those that the way here leads through.
			above []string
		}
		links := 0
		for folders := []folder{{".", chart, []string{chart}}}; len(folders) > 0; folders = folders[1:] {
			for _, listed := range list(folders[0].path) {
				name := path.Join(folders[0].name, strings.TrimPrefix(listed, folders[0].path+"/"))
				file, kind, _ := repo.Resolve(s, listed)
				switch isLink := s.Stat(listed).Kind == repo.Link; {
				case !isLink && kind != repo.File:
				case kind != repo.Folder:
					if !yield(name, file) {
						return
					}
				case !slices.Contains(folders[0].above, file) && links < maxFolderLinks:
					links++
					folders = append(folders, folder{name, file, append(slices.Clip(folders[0].above), file)})
				}
			}
		}
	}
}
