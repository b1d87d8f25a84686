package lsp

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// buffer is a file that is open in the editor.
type buffer struct {
	uri, path, text string
	version         int

	// findings are those of the text, unless due is set.
	findings  []engine.Diagnostic
	due       bool
	published []diagnostic // nil if the editor awaits them for this version
}

type workspace struct {
	root    string
	buffers map[string]*buffer // by URI
	texts   map[string]string  // by path
	checker *scan.Workspace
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
}

func (w *workspace) close(b *buffer) {
	delete(w.buffers, b.uri)
	w.start()
}

// start drops what was kept of the charts too, which may be those of closed files.
func (w *workspace) start() {
	w.texts = map[string]string{}
	w.checker = scan.OpenWorkspace(w.root, w.texts)
	w.forget()
}

// forget has every buffer checked again. It drops all that was read from the disk, since not every editor says when that changes.
func (w *workspace) forget() {
	w.checker.Reread()
	for _, b := range w.buffers {
		w.texts[b.path], b.due = b.text, true
	}
}

// uriOf names a file. A path of Windows gets a slash before its drive.
func uriOf(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
