package scan

import (
	"cmp"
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
// It keeps what it has read, parsed and rendered, so that a keystroke costs little more than its own file.
type Workspace struct {
	scanner
	// texts are the buffers by their real absolute paths. The caller changes them in place.
	texts  map[string]string
	byRoot map[string]*edited
}

// edited is what the checks of one root's buffers share.
type edited struct {
	cache *deploy.Cache
	// first are the buffers that the cache was opened with.
	first map[string]string
	// charts are kept by their content, so they outlive the cache.
	charts check.ChartMemory
}

// OpenWorkspace takes the editor's folder, and its buffers.
func OpenWorkspace(dir string, texts map[string]string) *Workspace {
	w := &Workspace{scanner: scanner{Request: &Request{Dir: dir}}, texts: texts, byRoot: map[string]*edited{}}
	w.Reread()
	return w
}

// Reread drops all that was read from the disk.
func (w *Workspace) Reread() { w.scanner = scanner{Request: w.Request, roots: map[string]*root{}} }

// Buffer is one check of an open file.
type Buffer struct {
	Findings []engine.Diagnostic
	// SettingsErr is set in the place of any findings, since the default settings might raise what broken ones turn off.
	SettingsErr error
}

// Check is what a run would say of some buffers if all were saved. The findings have their edits, and absolute paths for related lines.
// Those of a root are checked together, so that a chart is rendered once. Once the context is done, the result is incomplete.
func (w *Workspace) Check(ctx context.Context, files []string) map[string]Buffer {
	checked, byRoot := map[string]Buffer{}, map[string][]string{}
	for _, file := range files {
		byRoot[w.rootOf(file)] = append(byRoot[w.rootOf(file)], file)
	}
	for dir, files := range byRoot {
		r, err := w.rootFor(dir, files, engine.Options{Editing: true})
		if err != nil {
			for _, file := range files {
				checked[file] = Buffer{SettingsErr: err}
			}
			continue
		}
		result, _ := check.Check(ctx, &r.Request) // only a base can fail it
		makeAbsolute(result, dir)
		for _, file := range result.Files {
			checked[repo.Absolute(dir, file.Path)] = Buffer{Findings: file.Findings}
		}
	}
	return checked
}

func (w *Workspace) rootOf(file string) string { return rootOf(filepath.Dir(file), w.Dir, false) }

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
		if repo.Within(open, dir) && w.rootOf(open) == dir {
			buffers[repo.Relative(dir, open)] = content
		}
	}
	return buffers
}

// rootFor asks for some buffers of a root, with all of them laid over the disk.
func (w *Workspace) rootFor(dir string, files []string, options engine.Options) (*root, error) {
	buffers := w.buffersIn(dir)
	e := cmp.Or(w.byRoot[dir], &edited{})
	if w.roots[dir] == nil {
		opened := w.openRoot(dir, false)
		opened.Snapshot = repo.Remember(opened.Snapshot)
		w.byRoot[dir], e.cache, e.first = e, &deploy.Cache{}, nil
	}
	w.Options, w.Options.Now = options, time.Now()
	r := w.newRoot(dir, w.roots[dir].Snapshot)
	r.include(slices.Sorted(maps.Keys(buffers)))
	r.lay(buffers)
	for _, file := range files {
		r.Paths[repo.Relative(dir, file)] = true
	}
	r.Named, r.Alone, r.Cache, r.Charts = r.Paths, true, e.cache, &e.charts
	if err := w.readSettings(r); err != nil {
		return nil, err
	}
	if e.first == nil {
		e.first = buffers
	}
	r.Edited = repo.PathsOf(repo.Filter(slices.Collect(maps.Keys(buffers)), func(open string) bool { return buffers[open] != e.first[open] }))
	return r, nil
}

// rootAround is rootFor for one buffer. It also gives the buffer's name there.
func (w *Workspace) rootAround(file string, options engine.Options) (r *root, name string, err error) {
	dir := w.rootOf(file)
	r, err = w.rootFor(dir, []string{file}, options)
	return r, repo.Relative(dir, file), err
}

// Fixed is a buffer's text after --fix, if that changes it.
func (w *Workspace) Fixed(file string) (content string, changed bool) {
	r, _, err := w.rootAround(file, engine.Options{})
	if err != nil {
		return "", false
	}
	result, _ := check.Check(context.Background(), &r.Request) // only a base can fail it
	_, repairs := check.Fix(context.Background(), &r.Request, result, r.Snapshot, rules.Safe)
	if len(repairs) == 0 {
		return "", false
	}
	return repairs[0].New, true
}
