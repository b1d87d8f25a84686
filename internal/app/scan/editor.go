package scan

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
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
	texts  map[string]string
	byRoot map[string]*edited
}

// edited is what the checks of one root's buffers share.
type edited struct {
	cache deploy.Cache
	// first are the buffers that the cache was opened with, and latest those that result is of.
	first, latest map[string]string
	request       *check.Request
	result        *check.Result
}

// OpenWorkspace takes the editor's folder, and its buffers.
func OpenWorkspace(dir string, texts map[string]string) *Workspace {
	return &Workspace{scanner: scanner{Request: &Request{Dir: dir}, roots: map[string]*root{}}, texts: texts, byRoot: map[string]*edited{}}
}

// Buffer is one check of an open file.
type Buffer struct {
	*check.File
	request *check.Request
	result  *check.Result
}

// Check is what a run would say of a buffer if all were saved. Its findings have their edits, and absolute paths for related lines.
// All buffers of a root are checked together, so that a chart is rendered once however many of its files are open.
func (w *Workspace) Check(file string, options engine.Options) (*Buffer, error) {
	r, name, err := w.rootFor(file, options)
	if err != nil {
		return nil, err
	}
	e, buffers := w.byRoot[r.dir], w.buffersIn(r.dir)
	if e.result == nil || !maps.Equal(e.latest, buffers) || e.request.Options.Inspect != options.Inspect || e.request.Options.Editing != options.Editing {
		r.Paths = repo.PathsOf(slices.Collect(maps.Keys(buffers)))
		r.Named, e.result = r.Paths, nil
		e.result, err = check.Check(context.Background(), &r.Request)
		if err != nil {
			return nil, err
		}
		e.latest, e.request = buffers, &r.Request
		makeAbsolute(e.result, r.dir)
	}
	own := &check.Result{Files: slices.DeleteFunc(slices.Clone(e.result.Files), func(f *check.File) bool { return f.Path != name })}
	if len(own.Files) == 0 {
		return &Buffer{&check.File{Result: &engine.Result{}}, e.request, own}, nil
	}
	return &Buffer{own.Files[0], e.request, own}, nil
}

func makeAbsolute(result *check.Result, dir string) {
	for _, file := range result.Files {
		for _, d := range file.Findings {
			for i, related := range d.Related {
				d.Related[i].File = repo.Absolute(dir, related.File)
			}
		}
	}
}

func (w *Workspace) buffersIn(dir string) map[string]string {
	buffers := map[string]string{}
	for open, content := range w.texts {
		if repo.Within(open, dir) && rootOf(filepath.Dir(open), w.Dir, false) == dir {
			buffers[repo.Relative(dir, open)] = content
		}
	}
	return buffers
}

// rootFor asks for one buffer, with the others laid over the disk. It also gives the buffer's name there.
func (w *Workspace) rootFor(file string, options engine.Options) (*root, string, error) {
	dir := rootOf(filepath.Dir(file), w.Dir, false)
	buffers := w.buffersIn(dir)
	if w.roots[dir] == nil {
		opened := w.openRoot(dir, false)
		opened.Snapshot = repo.Remember(opened.Snapshot)
		w.byRoot[dir] = &edited{}
	}
	w.Options, w.Options.Now = options, time.Now()
	r, name, e := w.newRoot(dir, w.roots[dir].Snapshot), repo.Relative(dir, file), w.byRoot[dir]
	r.include(slices.Sorted(maps.Keys(buffers)))
	r.lay(buffers)
	r.Paths[name], r.Named[name], r.Alone, r.Cache = true, true, true, &e.cache
	if err := w.readSettings(r); err != nil {
		return nil, "", err
	}
	if e.first == nil {
		e.first = buffers
	}
	r.Edited = repo.PathsOf(repo.Filter(slices.Collect(maps.Keys(buffers)), func(open string) bool { return buffers[open] != e.first[open] }))
	return r, name, nil
}

// Fixed is the buffer's text after --fix, if that changes it.
func (b *Buffer) Fixed() (content string, changed bool) {
	_, repairs := check.Fix(context.Background(), b.request, b.result, b.request.Snapshot, rules.Safe)
	if len(repairs) == 0 {
		return "", false
	}
	return repairs[0].New, true
}
