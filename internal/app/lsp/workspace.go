package lsp

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// buffer is a file that is open in the editor.
type buffer struct {
	uri, path, text string
	version         int

	// findings are those of the text, unless due is set.
	findings  []engine.Finding
	due       bool
	published []diagnostic // nil if the editor awaits them for this version
	project   *project
	// above is the text of the settings and the kustomizations above the file, as the project has read them.
	above string
}

// project is the buffers under one settings file.
type project struct {
	*scan.Buffers // nil if the settings cannot be read
	err           error
}

type workspace struct {
	root     string
	buffers  map[string]*buffer // by URI
	texts    repo.Overlay
	projects map[string]*project // by the path of their settings
	// complaint is the last error in the settings that was shown.
	complaint string
}

// pathOf is empty for a URI that names no file.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	path := filepath.FromSlash(parsed.Path)
	// On Windows a slash comes before the drive.
	if rest := strings.TrimPrefix(path, `\`); filepath.IsAbs(rest) {
		path = rest
	}
	return repo.RealPath(path)
}

func (w *workspace) open(uri, content string, version int) {
	// A buffer with no file stands for one in the root.
	path := cmp.Or(pathOf(uri), filepath.Join(w.root, url.PathEscape(uri)))
	w.buffers[uri] = &buffer{uri: uri, path: path, text: content, version: version}
	w.forget()
}

func (w *workspace) change(b *buffer, content string, version int) {
	b.text, b.version, b.due, b.published = content, version, true, nil
	w.texts[b.path] = content
	if b.above != w.readAbove(b.path) {
		w.forget()
	}
}

func (w *workspace) close(b *buffer) {
	delete(w.buffers, b.uri)
	w.forget()
}

// forget drops all that was read from the disk, since not every editor says when that changes.
func (w *workspace) forget() {
	w.texts, w.projects = repo.Overlay{}, map[string]*project{}
	for _, b := range w.buffers {
		w.texts[b.path], b.project, b.due = b.text, nil, true
	}
}

func (w *workspace) readAbove(path string) string {
	var all strings.Builder
	top := cmp.Or(repo.RepositoryRoot(filepath.Dir(path)), w.root)
	for dir := filepath.Dir(path); dir != path && repo.Within(dir, top); path, dir = dir, filepath.Dir(dir) {
		for _, name := range append(value.KustomizationNames[:], config.FileName) {
			content, _ := w.texts.Read(filepath.Join(dir, name)) // most are not there
			all.WriteString(content + "\x00")
		}
	}
	return all.String()
}

func (w *workspace) projectOf(b *buffer) *project {
	if b.project != nil {
		return b.project
	}
	dir := filepath.Dir(b.path)
	file := config.Find(dir, repo.RepositoryRoot(dir))
	if w.projects[file] == nil {
		w.projects[file] = w.readProject(file)
	}
	b.project, b.above = w.projects[file], w.readAbove(b.path)
	return b.project
}

func (w *workspace) readProject(file string) *project {
	settings := &config.Settings{}
	if file != "" {
		content, err := w.texts.Read(file)
		if err == nil {
			settings, err = config.Parse(content, filepath.Dir(file))
		}
		if err != nil {
			return &project{err: fmt.Errorf("%s: %w", config.FileName, repo.Cause(err))}
		}
	}
	return &project{Buffers: scan.OpenBuffers(w.root, settings, w.texts)}
}
