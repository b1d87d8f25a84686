package check

import (
	"context"
	"maps"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

// Repair is the new text of a file.
type Repair struct {
	Path string
	*engine.Repair
	// Diff shows it, with its secrets masked unless the options say otherwise.
	Diff func() []engine.Hunk
}

// maxRounds is enough for a fault in each layer, each uncovering the next.
const maxRounds = 32

// Fix works out the fixes of a result, up to a grade: it checks, lays the edits over the snapshot, and checks again.
// The snapshot need not be the one that the result is of. Fix gives the result as it is once all repairs are written.
func Fix(ctx context.Context, request *Request, result *Result, snapshot repo.Snapshot, grade rules.Fix) (*Result, []Repair) {
	f := fixer{files: map[string]*File{}, repairs: map[string]*engine.Repair{}, hidden: map[string]tally{}}
	pending := scope{}
	for _, file := range result.Files {
		f.files[file.Path], f.hidden[file.Path] = file, file.hidden
		if len(file.Edits) > 0 || slices.ContainsFunc(file.Findings, func(d engine.Diagnostic) bool { return grade.Makes(d.Fix, d.Severity) }) {
			pending[file.Path] = true
		}
	}
	if len(pending) == 0 {
		return result, nil
	}
	unedited := deploy.Open(snapshot, &deploy.Cache{})
	withEdits := func() *run {
		state := State{repo.With(snapshot, f.texts()), request.Settings}
		r := open(request, state, unedited.OpenBeside(state.Snapshot, repo.PathsOf(slices.Collect(maps.Keys(f.repairs)))))
		r.fix, r.repairs, r.hidden = grade, f.repairs, f.hidden
		return r
	}
	first := result.Files
	if request.Fix != grade {
		first = withEdits().diagnose(ctx, pending).Files
	}
	edited := f.take(snapshot, first)
	var r *run
	for round := 1; len(edited) > 0 && round < maxRounds; round++ {
		r = withEdits()
		edited = f.take(snapshot, r.diagnose(ctx, f.scopeOf(r, edited)).Files)
	}
	return f.conclude(r, result, edited)
}

// fixer holds the rounds of one Fix.
type fixer struct {
	// files has the latest outcome with no edits of each file that the first check took.
	files   map[string]*File
	repairs map[string]*engine.Repair
	hidden  map[string]tally
}

func (f *fixer) texts() map[string]string {
	texts := map[string]string{}
	for path, repair := range f.repairs {
		texts[path] = repair.New
	}
	return texts
}

// scopeOf is the files that some edits may have changed the findings of.
func (f *fixer) scopeOf(r *run, edited repo.Paths) scope {
	s := scope{}
	for _, path := range append(r.affectedBy(edited), edited.Sorted()...) {
		if file := f.files[path]; file != nil {
			s[path] = file.Selected
		}
	}
	return s
}

// take makes the edits of a round, and gives the files that have to be checked again.
// Those of a chart's actions wait until no other file changes, since the renders that proved them read the others.
func (f *fixer) take(unedited repo.Snapshot, files []*File) repo.Paths {
	editsValues := slices.ContainsFunc(files, func(file *File) bool { return len(file.Edits) > 0 && !file.EditsActions })
	edited := repo.Paths{}
	for _, file := range files {
		if len(file.Edits) == 0 {
			f.files[file.Path] = file
			continue
		}
		edited[file.Path] = true
		if file.EditsActions && editsValues {
			continue
		}
		if f.repairs[file.Path] == nil {
			content, _ := unedited.Read(file.Path) // it has just been read
			f.repairs[file.Path] = engine.NewRepair(content)
		}
		f.repairs[file.Path].Add(file.Result)
	}
	return edited
}

// conclude leaves alone the files whose fixes do not settle. r is the last round, and nil only if there are no repairs.
func (f *fixer) conclude(r *run, first *Result, unsettled repo.Paths) (*Result, []Repair) {
	result := *first
	result.Files = slices.Clone(first.Files)
	var repairs []Repair
	for i, file := range first.Files {
		if unsettled[file.Path] {
			result.Gaps = append(slices.Clip(result.Gaps), deploy.Gap{Path: file.Path, Reason: "not fixed, because each round of fixes leads to more changes", Always: true})
			continue
		}
		result.Files[i] = f.files[file.Path]
		if result.Files[i] != file && r != nil {
			r.relate(result.Files[i : i+1])
		}
		if repair := f.repairs[file.Path]; repair != nil {
			diff := func() []engine.Hunk {
				return repair.Diff(r.describe(file.Path), r.schema(file.Path), r.Options.ShowSecrets)
			}
			repairs = append(repairs, Repair{file.Path, repair, diff})
		}
	}
	return &result, repairs
}
