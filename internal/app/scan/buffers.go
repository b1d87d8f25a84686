package scan

import (
	"context"

	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// Buffers checks the unsaved files of an editor, and writes nothing.
// What it has read of other files it keeps, so that a keystroke costs only the one file.
type Buffers struct {
	sel   *selection
	texts repo.Overlay
}

// OpenBuffers takes the texts of the open files under one settings file. The caller changes them in place.
func OpenBuffers(dir string, settings *config.Settings, texts repo.Overlay) *Buffers {
	sel := newScanner(&Request{Dir: dir, Settings: settings, Options: engine.Options{Editing: true}}).newSelection(texts)
	for path := range texts {
		sel.want(path, sel.boundary(path))
	}
	sel.addSources()
	return &Buffers{sel, texts}
}

// Check gives the findings of one buffer, with their edits. With a fix, they are those that are left of the repaired text.
func (b *Buffers) Check(path string, fix rules.Fix) *engine.Result {
	if b.sel.Settings.Excludes(path) || len(b.texts[path]) > repo.MaxSize {
		return &engine.Result{}
	}
	t := &target{path: path, name: relative(b.sel.Dir, path), named: true, stream: true, content: b.texts[path], uses: b.sel.uses[path]}
	return b.sel.checkAll(context.Background(), []*target{t}, fix)[0].Result
}

// Inspect describes the values of one buffer.
func (b *Buffers) Inspect(path string) []engine.Inspection {
	b.sel.Options.Inspect = true
	defer func() { b.sel.Options.Inspect = false }()
	values := b.Check(path, rules.NoFix).Values
	engine.Relate(values, b.sel.Options.Now)
	return values
}
