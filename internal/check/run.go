package check

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/sourcemap"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/argo"
	"github.com/manifest-guard/manifest-guard/internal/deploy/flux"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helmfile"
	"github.com/manifest-guard/manifest-guard/internal/deploy/kustomize"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// run is the work on one state.
type run struct {
	*Request
	state      State
	repository *deploy.Repository
	// touched has the builds by which alone a change reaches a file, where it does so by no other way.
	touched map[string][]*deploy.Build
	checked repo.Memo[string, *sourcemap.Result]
	// fix and repairs are set in the rounds of Fix, and hidden with them.
	fix     rules.Fix
	repairs map[string]*engine.Repair
	hidden  map[string]tally
}

// open finds and builds the units of a state.
func open(request *Request, state State, repository *deploy.Repository) *run {
	relaxCollector(len(state.Files()))
	repository.Remotes, repository.Archives = request.Remotes, state.Settings.Archives
	r := &run{Request: request, state: state, repository: repository}
	graph := kustomize.Read(r.repository)
	units := slices.Concat(graph.Units(), helm.Units(r.repository, r.releasesOf(state.Settings.Releases)), helmfile.Units(r.repository))
	r.repository.Follow(units, flux.Deployer(r.repository, graph, r.needsRelease), argo.Deployer(r.repository, graph))
	return r
}

// releasesOf gives a chart the values of the flags, else its releases in the settings, else its defaults.
// A subchart is a part of its parent, unless it is named.
func (r *run) releasesOf(configured []deploy.Release) func(chart string, isSubchart bool) []deploy.Release {
	holders := repo.Paths{}
	for name := range r.ValuesFor {
		maps.Copy(holders, repo.PathsOf(slices.Collect(repo.Ancestors(name))))
	}
	return func(chart string, isSubchart bool) []deploy.Release {
		own := slices.DeleteFunc(slices.Clone(configured), func(release deploy.Release) bool { return release.Chart != chart })
		switch isInstalled := !isSubchart || r.Paths[chart]; {
		case isInstalled && len(r.Values) > 0 && (holders[chart] || r.ValuesFor.Covers(chart)):
			return []deploy.Release{{Chart: chart, Values: deploy.ValuesFiles(r.Values...)}}
		case isInstalled && len(own) == 0:
			own = []deploy.Release{{Chart: chart}}
		}
		if !isSubchart {
			own = append(own, helm.TestReleases(r.state, chart)...)
		}
		return own
	}
}

func (r *run) name(path string) string {
	if r.Name == nil {
		return path
	}
	return r.Name(path)
}

// diagnose renders the charts that read the files of a scope, and then checks each file once.
func (r *run) diagnose(ctx context.Context, scope scope) *Result {
	result := &Result{}
	charts := r.renderCharts(ctx, scope, result)
	if !r.Alone {
		r.addBlamed(scope, charts)
	}
	for _, path := range slices.Sorted(maps.Keys(scope)) {
		if r.isRead(path) || len(charts.mapped[path]) > 0 {
			result.Files = append(result.Files, &File{Path: path, Selected: scope[path], Result: &engine.Result{Unread: true}})
		}
	}
	paths := make([]string, len(result.Files))
	for i, file := range result.Files {
		paths[i] = file.Path
	}
	r.state.Prefetch(paths)
	builds := r.usedBuilds(scope, paths)
	r.Progress.inParallel(ctx, len(paths), len(paths), func(i int) {
		r.checkFile(result.Files[i], charts)
		builds.done(paths[i])
	})
	result.Gaps = append(result.Gaps, r.gapsOf(builds)...)
	return result
}

// isRead reports whether a file has anything to check: by its name, or by what a build takes it for.
func (r *run) isRead(name string) bool {
	isRead := func(in *deploy.Input) bool {
		if in.By != nil && r.state.Settings.Excludes(in.By.Path) {
			return false
		}
		return in.Build.Release == nil || in.Part == value.ChartValues ||
			(in.Part == value.ChartTemplate && path.Base(name) != helm.NotesFile && r.state.Settings.Renders(in.Build.Release.Chart))
	}
	return r.Named[name] || value.Selects(r.titled(name)) || slices.ContainsFunc(r.repository.Inputs(name), isRead)
}

// titled is the name by which a file's kind is guessed.
func (r *run) titled(name string) string { return path.Join(r.Folder, name) }

// schema has the fields that the settings describe for a file, and the repository's CRDs.
func (r *run) schema(name string) *schema.Schema {
	s := *r.state.Settings.Schema(name)
	s.CRDs = r.repository.CRDs
	return &s
}

var errUnselected = errors.New("its file is not being checked in this run; run --fix on that file")

func (r *run) describe(name string) value.File {
	file := r.repository.Describe(name)
	file.Name, file.Named = r.titled(name), r.Named[name]
	file.Secret = r.Secrets[name]
	return file
}

func (r *run) checkFile(f *File, charts *charts) {
	file := r.describe(f.Path)
	file.Text, f.Err = repo.ReadPlain(r.repository, f.Path)
	if f.Err != nil {
		return
	}
	tightenCollector(file.Text)
	f.IsSecret = file.IsSecret()
	options := r.Options
	options.Schema, options.Severities = r.schema(f.Path), r.state.Settings.Severities(f.Path)
	options.Fix, options.Repair, options.Hidden = r.fix, r.repairs[f.Path], r.hidden[f.Path]
	options.Deployed, options.Mapped, options.Prove = r.repository.File(f.Path), charts.mapped[f.Path], r.prover(f.Path)
	options.Mended = charts.mended[f.Path]
	options.LacksChart = r.releases().lackChart[f.Path]
	options.StringDefault = func(span text.Span, keys []string) (deploy.Place, bool) {
		return helm.StringDefault(r.repository, deploy.Place{Path: f.Path, Span: span}, keys)
	}
	options.Rebuild = r.rebuilder(options.Deployed)
	if r.state.Settings.IsSubstituted(f.Path) {
		options.Substituted = r.repository.AllVariables
	}
	if !f.Selected {
		options.Lock = errUnselected
	} else if r.Lock != nil {
		options.Lock = r.Lock(f.Path)
	}
	f.Result = r.checkIn(file, options, f.Selected)
	charts.closeGaps(f)
}

// needsRelease reports whether a file's releases of remote charts are followed. With no archive to render, each is only a gap to count.
func (r *run) needsRelease(file string) bool {
	return r.Paths.Covers(file) || r.state.Settings.Archives(file) != ""
}

// checkIn first asks only the builds that a change has touched, which spares a patch that all units share the building of them all.
func (r *run) checkIn(file value.File, options engine.Options, isSelected bool) *engine.Result {
	all := options.Deployed
	if touched := r.touched[all.Path]; !isSelected && touched != nil && len(touched) < len(all.Builds) {
		options.Deployed = all.In(touched)
		if result := engine.Check(file, options); len(result.Findings) == 0 {
			return result
		}
	}
	options.Deployed = all
	return engine.Check(file, options)
}
