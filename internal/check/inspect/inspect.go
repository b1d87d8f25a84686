// Package inspect follows values through the builds: what each container gets, and which lines made it.
// All that it reports is masked in mask.go.
package inspect

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/check/config"
	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/origins"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// Request says what to inspect.
type Request struct {
	Repository *deploy.Repository
	Query
	// Paths select the objects that they hold, change or lead to.
	Paths repo.Paths
	// OnlyGivenValues leaves out the releases that deployers declare, in favour of those that flags give.
	OnlyGivenValues bool

	Settings *config.Tree
	// Describe says what the builds take a file for, and ReportName is what reports call it.
	Describe   func(path string) value.File
	ReportName func(path string) string
	Renders    func(*deploy.Release) bool

	ShowSecrets bool
	Now         time.Time

	// provided has the names of each release's objects, so that none is rendered again for an object that it lacks.
	provided repo.Memo[*deploy.Build, map[string]bool]
	// spare has the files that closed sessions have read. The units of one chart mostly need the same.
	spare chan map[string]*file
}

// maxCursorUnits keeps a hover short and quick.
const maxCursorUnits = 8

// maxSpare is at least the number of sessions that run at once.
const maxSpare = 4

// Run takes the values of each selected file, as it is written. inParallel does each of some steps.
func Run(request *Request, written map[string][]engine.Inspection, inParallel func(steps int, do func(step int))) (report Report) {
	request.spare = make(chan map[string]*file, maxSpare)
	rows := newRows(request, written)
	builds := request.builds(slices.Sorted(maps.Keys(written)))
	if request.Cursor != nil && len(builds) > maxCursorUnits {
		builds, report.MoreUnits = builds[:maxCursorUnits], len(builds)-maxCursorUnits
	}
	landings, containers := make([][]landing, len(builds)), make([][]Container, len(builds))
	inParallel(len(builds), func(i int) {
		u := open(request, builds[i]())
		defer u.close()
		landings[i], containers[i] = u.landings(rows), u.containers()
	})
	report.Rows = rows.with(slices.Concat(landings...))
	report.Containers = joinEqual(slices.Concat(containers...), func(c *Container) *[]Unit { return &c.Units })
	if !request.ShowSecrets {
		report.maskSources()
	}
	return report
}

// builds lists those that the paths have a part in. That of a lone file is made when it is needed, since it keeps its trees.
func (r *Request) builds(files []string) (builds []func() *deploy.Build) {
	for _, b := range r.Repository.Builds {
		isSelected := slices.ContainsFunc(b.Paths(), r.Paths.Covers) || (r.Cursor == nil && r.leadsTo(b))
		if r.Cursor != nil {
			isSelected = isSelected || slices.Contains(b.Borrows, r.Cursor.Path)
		}
		if isSelected && !r.passesOver(b) {
			builds = append(builds, func() *deploy.Build { return b })
		}
	}
	for _, file := range files {
		mayMatter := r.Settings.IsSubstituted(file) || strings.Contains(r.Repository.Text(file), "containers")
		if mayMatter && r.Repository.Inputs(file) == nil {
			builds = append(builds, func() *deploy.Build { return r.alone(file) })
		}
	}
	return builds
}

// alone is the build of a file that no unit reads.
func (r *Request) alone(file string) *deploy.Build {
	builds := r.Repository.File(file).Builds
	return builds[len(builds)-1]
}

func (r *Request) passesOver(b *deploy.Build) bool {
	if b.Release == nil {
		return r.Settings.Excludes(b.Root.Path)
	}
	// A kustomization's own build has the objects of its charts, with its patches.
	return isKustomized(b) || b.Release.IsTest || r.Settings.Excludes(b.Root.Path) || (r.OnlyGivenValues && b.Release.At.Path != "")
}

// leadsTo reports whether the paths have a part in declaring a build, or hold the values of a release, at any remove.
func (r *Request) leadsTo(b *deploy.Build) bool {
	isValues := func(in *deploy.Input) bool {
		return (in.Part == value.ChartValues || path.Base(in.Path) == helm.MetadataFile) && r.Paths.Covers(in.Path)
	}
	return slices.ContainsFunc(b.Ancestors(), func(above *deploy.Build) bool {
		isDeclared := above.Parent != nil && r.coversAny(deploy.Delivery{Build: above.Parent, Object: above.Declaration}.Via())
		return isDeclared || (above.Release != nil && slices.ContainsFunc(above.Inputs, isValues))
	})
}

func (r *Request) coversAny(places []deploy.Place) bool {
	return slices.ContainsFunc(places, func(at deploy.Place) bool { return at.Path != "" && r.Paths.Covers(at.Path) })
}

// session is the work on one build. It lets go of all that it has read when it is closed.
type session struct {
	*Request
	// inherited are the files of an earlier session, which move to files as they are needed.
	files, inherited map[string]*file
	units            map[*deploy.Build]*unit
	// ancestors are the builds above the one that it is for.
	ancestors []*deploy.Build
	// blank is the document that built objects are read in.
	blank *value.Document
}

func newSession(request *Request) *session {
	return &session{Request: request, files: map[string]*file{}, units: map[*deploy.Build]*unit{}}
}

// open starts the session for a build.
func open(request *Request, b *deploy.Build) *unit {
	s := newSession(request)
	select {
	case s.inherited = <-request.spare:
	default:
	}
	s.ancestors = b.Ancestors()[1:]
	return s.unit(b)
}

func (s *session) close() {
	select {
	case s.spare <- s.files:
	default:
	}
	for b := range s.units {
		// The next of the units that a chart declares would have to render it again.
		if b.Release == nil || !slices.Contains(s.ancestors, b) {
			b.Forget()
		}
	}
}

// unit is a build with what has been worked out of it.
type unit struct {
	*session
	*deploy.Build
	// charts are the builds of the releases that it renders.
	charts []*deploy.Build
	// declaration is the object of the unit below, while a value of that one is followed up into this.
	declaration *deploy.Object
	tracer      func() *origins.Tracer
	// Output and Catalogue keep the same nodes even if another session has the build forget them.
	Output    func() *deploy.Output
	Catalogue func() deploy.Catalogue
}

func (s *session) unit(b *deploy.Build) *unit {
	if s.units[b] == nil {
		u := &unit{session: s, Build: b, charts: s.chartsOf(b), Output: sync.OnceValue(b.Output)}
		u.Catalogue = sync.OnceValue(func() deploy.Catalogue { return u.Output().Catalogue() })
		u.tracer = sync.OnceValue(func() *origins.Tracer { return origins.Of(b) })
		s.units[b] = u
	}
	return s.units[b]
}

// objects is empty for a chart that is not rendered.
func (u *unit) objects() []*deploy.Object {
	if u.Release != nil && !u.Renders(u.Release) {
		return nil
	}
	return u.Output().Objects
}

// selects reports whether the paths hold, change or lead to an object.
func (u *unit) selects(o *deploy.Object) bool {
	return u.Cursor != nil || u.coversAny(append(deploy.Delivery{Build: u.Build, Object: o}.Via(), u.Root)) || u.leadsTo(u.Build)
}

// described is empty for a file that is in no unit.
func (u *unit) described() []Unit {
	if u.Name == "" {
		return nil
	}
	described := Unit{Line: u.lineOf(u.Root), Name: u.Name}
	if top := u.Ancestors()[len(u.Ancestors())-1]; top.Root.Path != u.Root.Path {
		described.Top = cmp.Or(top.Name, u.ReportName(top.Root.Path))
	}
	return []Unit{described}
}

func (u *unit) namespaceOf(o *deploy.Object) string {
	if u.Release == nil {
		return o.Namespace()
	}
	return cmp.Or(o.Namespace(), u.Release.Namespace)
}

// nameOf leaves out the suffix of a generated name, which is a digest of the content and could be tested against guesses.
func nameOf(o *deploy.Object) string { return o.Kind() + "/" + cmp.Or(o.Unhashed, o.Name()) }

// joinEqual makes one of the items that differ only in their units.
func joinEqual[T any](items []T, unitsOf func(*T) *[]Unit) (joined []T) {
	known := map[[sha256.Size]byte]int{}
	for _, item := range items {
		units := *unitsOf(&item)
		*unitsOf(&item) = nil
		key := sha256.Sum256(fmt.Append(nil, item))
		if _, has := known[key]; !has {
			known[key] = len(joined)
			joined = append(joined, item)
		}
		all := unitsOf(&joined[known[key]])
		for _, unit := range units {
			if !slices.Contains(*all, unit) {
				*all = append(*all, unit)
			}
		}
	}
	return joined
}
