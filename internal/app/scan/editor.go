package scan

import (
	"context"
	"path/filepath"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/check"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// Workspace checks the unsaved files of an editor, and writes nothing.
// It keeps what it has read and parsed, so that a keystroke costs little more than its own file.
type Workspace struct {
	scanner
	// texts are the buffers by their real absolute paths. The caller changes them in place.
	texts map[string]string
	cache deploy.Cache
}

// OpenWorkspace takes the editor's folder, and its buffers.
func OpenWorkspace(dir string, texts map[string]string) *Workspace {
	return &Workspace{scanner: scanner{Request: &Request{Dir: dir}, roots: map[string]*root{}}, texts: texts}
}

// Buffer is one check of an open file.
type Buffer struct {
	*check.File
	request *check.Request
	result  *check.Result
}

// Check is what a run would say of a buffer if all were saved. Its findings have their edits, and absolute paths for related lines.
func (w *Workspace) Check(file string, options engine.Options) (*Buffer, error) {
	r, _, err := w.rootFor(file, options)
	if err != nil {
		return nil, err
	}
	result, err := check.Check(context.Background(), &r.Request)
	b := &Buffer{&check.File{Result: &engine.Result{}}, &r.Request, result}
	if err == nil && len(result.Files) > 0 {
		b.File = result.Files[0]
		for _, d := range b.Findings {
			for i, related := range d.Related {
				d.Related[i].File = repo.Absolute(r.dir, related.File)
			}
		}
	}
	return b, err
}

// rootFor asks for one buffer, with the others laid over the disk. It also gives the buffer's name there.
func (w *Workspace) rootFor(file string, options engine.Options) (*root, string, error) {
	dir := rootOf(filepath.Dir(file), w.Dir, false)
	if w.roots[dir] == nil {
		opened := w.openRoot(dir, false)
		opened.Snapshot = repo.Remember(opened.Snapshot)
	}
	w.Options, w.Options.Now = options, time.Now()
	r, name := w.newRoot(dir, w.roots[dir].Snapshot), repo.Relative(dir, file)
	r.include([]string{name})
	buffers := map[string]string{}
	for open, content := range w.texts {
		if repo.Within(open, dir) {
			buffers[repo.Relative(dir, open)] = content
		}
	}
	r.lay(buffers)
	r.Paths[name], r.Named[name], r.Alone, r.Cache = true, true, true, &w.cache
	return r, name, w.readSettings(r)
}

// Fixed is the buffer's text after --fix, if that changes it.
func (b *Buffer) Fixed() (content string, changed bool) {
	_, repairs := check.Fix(context.Background(), b.request, b.result, b.request.Snapshot, rules.Safe)
	if len(repairs) == 0 {
		return "", false
	}
	return repairs[0].New, true
}
