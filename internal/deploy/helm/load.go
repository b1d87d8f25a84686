package helm

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// The names in a chart's folder that have a meaning to Helm.
const (
	MetadataFile    = "Chart.yaml"
	DefaultsFile    = "values.yaml"
	SchemaFile      = "values.schema.json"
	IgnoreFile      = ".helmignore"
	NotesFile       = "NOTES.txt"
	TemplatesFolder = "templates"
	SubchartsFolder = "charts"

	requirementsFile = "requirements.yaml"
	inTemplates      = TemplatesFolder + "/"
	inSubcharts      = SubchartsFolder + "/"
)

// folder is the files of one chart or subchart, by their names in it.
type folder struct {
	// path is empty for the top chart, and else ends in a slash.
	path      string
	templates []string
	// readable are those that .Files holds.
	readable []string
}

// loadFolder reads a chart and its subcharts, and adds their files to c.
func (c *Chart) loadFolder(at string, files Files, depth int) (*instance, error) {
	if depth > maxChartDepth {
		c.budget.exceed("subcharts nested more than %d deep", maxChartDepth)
	}
	for _, content := range files {
		c.budget.allowFile(int64(len(content)))
	}
	c.budget.allocateItems(4 * len(files))
	meta, err := readMetadata(at, files, c.budget)
	if err != nil {
		return nil, err
	}
	values, err := parseValues(at+DefaultsFile, files[DefaultsFile], c.budget)
	if err != nil {
		return nil, err
	}
	loaded := &instance{metadata: meta, folder: &folder{path: at}, defaults: newDefaults(values, c.budget)}
	subcharts := c.addFiles(loaded, files)
	for _, name := range slices.Sorted(maps.Keys(subcharts)) {
		child, err := c.loadSubchart(at+inSubcharts+name, subcharts[name], depth+1)
		if err != nil {
			return nil, err
		}
		if child != nil {
			loaded.children = append(loaded.children, child)
		}
	}
	return loaded, nil
}

// addFiles sorts a chart's files by their use. It returns those under each entry of charts/,
// where an entry that is itself a file has the empty name.
func (c *Chart) addFiles(to *instance, files Files) map[string]Files {
	subcharts := map[string]Files{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		below, isVendored := strings.CutPrefix(name, inSubcharts)
		switch {
		case isVendored && path.Ext(name) != ".prov":
			entry, rest, _ := strings.Cut(below, "/")
			if subcharts[entry] == nil {
				subcharts[entry] = Files{}
			}
			subcharts[entry][rest] = files[name]
			continue
		case strings.HasPrefix(name, inTemplates):
			to.folder.templates = append(to.folder.templates, name)
		case to.metadata.shows(name):
			to.folder.readable = append(to.folder.readable, name)
		}
		c.files[to.folder.path+name] = newFile(to.folder.path+name, files[name])
	}
	return subcharts
}

// loadSubchart returns nil for an entry of charts/ that is no chart.
func (c *Chart) loadSubchart(at string, files Files, depth int) (*instance, error) {
	if text.Is(path.Base(at), 0, "_.") {
		return nil, nil
	}
	if path.Ext(at) == ArchiveSuffix {
		var err error
		files, err = unpack(files[""], c.budget)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", at, err)
		}
	}
	if _, ok := files[MetadataFile]; !ok {
		return nil, nil
	}
	return c.loadFolder(at+"/", files, depth)
}

func withoutBOM(content string) string { return strings.TrimPrefix(content, text.BOM) }
