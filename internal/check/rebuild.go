package check

import (
	"errors"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
)

var errChangesBuild = errors.New("a patch or a replacement relies on the value as it is")

// outline is what no fix may change in the builds that read a file.
type outline struct{ faults, unapplied, objects, parts int }

func outlineOf(file *deploy.File) (o outline) {
	for _, b := range file.Builds {
		if b.Release != nil {
			continue
		}
		out := b.Output()
		o.faults, o.objects = o.faults+len(out.Faults), o.objects+len(out.Objects)
		o.unapplied += len(out.Unapplied)
		for _, object := range out.Objects {
			for _, part := range object.Parts {
				if part.Root != nil || part.IsReplacement() {
					o.parts++
				}
			}
		}
	}
	return o
}

// edited is the run with another text for one file.
func (r *run) edited(file, content string) *run {
	state := State{repo.With(r.state.Snapshot, map[string]string{file: content}), r.state.Settings}
	return open(r.Request, state, r.repository.OpenBeside(state.Snapshot, repo.Paths{file: true}))
}

// rebuilder proves a fix by building each unit that reads the file again: none may get a fault, or lose an object or a patch.
func (r *run) rebuilder(file *deploy.File) func(edited string) (appliesAll bool, err error) {
	unedited := sync.OnceValue(func() outline { return outlineOf(file) })
	return func(edited string) (bool, error) {
		before, after := unedited(), outlineOf(r.edited(file.Path, edited).repository.File(file.Path))
		if after.faults > before.faults || after.unapplied > before.unapplied || after.objects < before.objects || after.parts < before.parts {
			return false, errChangesBuild
		}
		return after.unapplied == 0, nil
	}
}
