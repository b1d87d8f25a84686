package check

import (
	"errors"
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/check/sourcemap"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// isOnlyValues reports whether releases are given a file, and nothing reads it in another way.
func (r *run) isOnlyValues(file string) bool {
	return !slices.ContainsFunc(r.repository.Readers(file), func(b *deploy.Build) bool {
		uses := repo.Filter(b.Paths(), func(path string) bool { return path == file })
		return b.Release == nil || len(uses) > 1 || !slices.Contains(b.Release.Files(), file)
	})
}

// requestOn is requestFor with the releases that a file bears on. Values that stand in a chart's folder and that no release names are taken for one.
func (r *run) requestOn(file, chart string) *sourcemap.Request {
	request := r.requestFor(chart)
	if r.isOnlyValues(file) {
		request.Builds = slices.DeleteFunc(slices.Clone(r.repository.Readers(file)), func(b *deploy.Build) bool {
			return b.Release.Chart != chart || !r.renders(b.Release)
		})
		return request
	}
	isInChart := slices.ContainsFunc(r.repository.Inputs(file), func(in *deploy.Input) bool { return slices.Contains(request.Builds, in.Build) })
	if isInChart && r.repository.Describe(file).Part == 0 && value.IsValuesName(file) {
		request.Builds = []*deploy.Build{{Release: &deploy.Release{Chart: chart, Values: deploy.ValuesFiles(file)}}}
	}
	return request
}

// editedRequests is requestOn with another text for the file. One that is only values changes no unit, so those are not looked for again.
func (r *run) editedRequests(file, content string) func(chart string) *sourcemap.Request {
	if !r.isOnlyValues(file) {
		after := r.edited(file, content)
		return func(chart string) *sourcemap.Request { return after.requestOn(file, chart) }
	}
	after := r.repository.OpenBeside(repo.With(r.state.Snapshot, map[string]string{file: content}), repo.Paths{file: true})
	return func(chart string) *sourcemap.Request {
		request := r.requestOn(file, chart)
		request.Repository = after
		return request
	}
}

// prover proves a fix to a file by rendering each chart and release that reads it. It is nil if none does.
func (r *run) prover(file string) func(edited string, rule *rules.Rule) error {
	charts := r.chartsOf(file)
	if charts == nil {
		return nil
	}
	provers := make([]sourcemap.Prover, len(charts))
	for i, chart := range charts {
		provers[i] = sourcemap.NewProver(r.requestOn(file, chart))
	}
	return func(edited string, rule *rules.Rule) error {
		after := r.editedRequests(file, edited)
		verdict := engine.ErrUnseen
		for i, p := range provers {
			switch err := p.Prove(after(charts[i]), rule); {
			case err == nil:
				verdict = nil
			case !errors.Is(err, engine.ErrUnseen):
				return err
			}
		}
		return verdict
	}
}
