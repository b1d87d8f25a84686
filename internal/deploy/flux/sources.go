package flux

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
)

// source is where Flux takes files from.
type source struct {
	isOurs bool
	// isCurrent says that it has this repository's files as they are, and not those of a tag or of a folder that is packed up.
	isCurrent  bool
	ignores    repo.Ignores
	ignoreText string
	ignored    repo.Memo[string, bool]
}

func (s *source) excludes(file string) bool {
	return s.ignored.Get(file, func() bool { return s.ignores.Match(file) })
}

// sources tells which are this repository. It reads the files as they stand, since the builds depend on its answers.
type sources struct {
	repository *deploy.Repository
	objects    map[deploy.ID][]*deploy.Object
	// paths are those that the syncs take from each.
	paths       map[deploy.ID][]givenPath
	known       map[deploy.ID]*source
	ignoreFiles []string
	ours        func() []string
	byLastName  func() map[string][]string
	// matches are the folders that end in a path, by what stands before it.
	matches repo.Memo[string, map[string][]string]
}

type givenPath struct{ path, file string }

const (
	bootstrapName = "flux-system"
	ignoreFile    = ".sourceignore"
	// defaultIgnores hold where a source has no pattern of its own. Only those that can hide YAML matter here.
	defaultIgnores = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\n" +
		"codeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml\n"
)

func readSources(r *deploy.Repository) *sources {
	s := &sources{repository: r, objects: map[deploy.ID][]*deploy.Object{}, paths: map[deploy.ID][]givenPath{}, known: map[deploy.ID]*source{}}
	s.byLastName = sync.OnceValue(s.indexFolders)
	s.ours = sync.OnceValue(s.listOurs)
	s.ignoreFiles = repo.Filter(r.Files(), func(file string) bool { return path.Base(file) == ignoreFile })
	for _, file := range r.Search(deploy.FluxKustomize, deploy.FluxSource) {
		objects, _ := r.Stream(file).Objects()
		for _, o := range objects {
			if id := (deploy.ID{Kind: o.Kind(), Name: o.Name()}); o.Group() == deploy.FluxSource {
				s.objects[id] = append(s.objects[id], o)
			} else if isSync(o) {
				id = sourceID(o.Root.At("spec", "sourceRef"))
				s.paths[id] = append(s.paths[id], givenPath{o.Root.At("spec", "path").Text(), file})
			}
		}
	}
	return s
}

// listOurs gives the names of the sources that are this repository.
func (s *sources) listOurs() []string {
	names := []string{bootstrapName}
	for _, id := range slices.Concat(slices.Collect(maps.Keys(s.objects)), slices.Collect(maps.Keys(s.paths))) {
		if id.Kind != "HelmRepository" && id.Kind != "OCIRepository" && s.isOurs(id) {
			names = append(names, id.Name)
		}
	}
	return names
}

func sourceID(reference *document.Node) deploy.ID {
	return deploy.ID{Kind: cmp.Or(reference.Get("kind").Text(), "GitRepository"), Name: reference.Get("name").Text()}
}

func (s *sources) of(reference *document.Node) *source {
	id := sourceID(reference)
	if s.known[id] == nil {
		s.known[id] = s.judge(id)
	}
	return s.known[id]
}

func (s *sources) judge(id deploy.ID) *source {
	found := &source{isOurs: s.isOurs(id), isCurrent: id.Kind == "GitRepository" && !s.isBelowRoot(id)}
	for _, file := range s.ignoreFiles {
		found.ignores = append(found.ignores, repo.ParseIgnores(s.repository.Text(file), path.Dir(file))...)
	}
	for i, o := range s.objects[id] {
		spec := o.Root.Get("spec")
		isPinned := slices.ContainsFunc([]string{"tag", "semver", "commit", "name"}, func(key string) bool { return spec.At("ref", key) != nil })
		found.isCurrent = found.isCurrent && !isPinned && spec.Get("include") == nil
		// Clusters may each have a source of this name. What only some of them leave out is built.
		if ignore := spec.Get("ignore").Text(); i == 0 {
			found.ignoreText = ignore
		} else if ignore != found.ignoreText {
			found.ignoreText = ""
		}
	}
	found.ignores = append(found.ignores, repo.ParseIgnores(found.ignoreText, ".")...)
	if found.ignores == nil {
		found.ignores = repo.ParseIgnores(defaultIgnores, ".")
	}
	return found
}

// isOurs goes by a git source's URL. Where that does not tell, the source is ours if Flux's bootstrap names it so,
// or if a path of two steps or more leads somewhere in here. A shorter path may be one of any repository,
// and counts only if no source is known to be this one.
func (s *sources) isOurs(id deploy.ID) bool {
	if is, known := s.isOursByEvidence(id); known {
		return is
	}
	hasOther := slices.ContainsFunc(slices.Collect(maps.Keys(s.paths)), func(other deploy.ID) bool {
		is, _ := s.isOursByEvidence(other)
		return is
	})
	return id.Name == "" || (id.Kind == "GitRepository" && !hasOther && s.leadsHere(id, 1))
}

func (s *sources) isOursByEvidence(id deploy.ID) (is, known bool) {
	isGit := id.Kind == "GitRepository"
	if isGit && id.Name == bootstrapName {
		return true, true
	}
	for _, o := range s.objects[id] {
		url := o.Root.At("spec", "url")
		if !isGit || !deploy.IsKnown(url) {
			continue
		}
		isOwn, isTold := s.repository.IsOwnURL(url.Text())
		is, known = is || isOwn, known || isTold
	}
	if known {
		return is, true
	}
	leadsHere := s.leadsHere(id, 2)
	return leadsHere, leadsHere
}

func (s *sources) leadsHere(id deploy.ID, leastSteps int) bool {
	return slices.ContainsFunc(s.paths[id], func(given givenPath) bool {
		return len(steps(given.path)) >= leastSteps && s.search(given.path, given.file) != nil
	})
}

// isBelowRoot reports whether a source's paths all start at a folder of this repository, as an example's do.
func (s *sources) isBelowRoot(id deploy.ID) bool {
	return s.leadsHere(id, 1) && !slices.ContainsFunc(s.paths[id], func(given givenPath) bool { return s.atRoot(given.path) != nil })
}

func fromRoot(name string) string { return cmp.Or(path.Clean("/" + name)[1:], ".") }

func steps(name string) []string {
	return strings.FieldsFunc(path.Clean("/"+name), func(r rune) bool { return r == '/' })
}

// folders finds the folder of a path in a source. It gives several for a path with a variable that is not known.
func (s *sources) folders(from *source, given *document.Node, file string) []string {
	name := ""
	if given != nil {
		name = given.Value
	}
	switch {
	case !from.isOurs || (given != nil && given.Templated):
		return nil
	case from.isCurrent && deploy.IsKnown(given):
		return s.atRoot(name)
	}
	return slices.Clone(s.search(name, file))
}

func (s *sources) atRoot(name string) []string {
	folder, kind, _ := repo.Resolve(s.repository, fromRoot(name))
	if kind != repo.Folder || len(repo.Below(s.repository.Files(), folder)) == 0 {
		return nil
	}
	return []string{folder}
}

// indexFolders has the folders with YAML in or under them, by their last name.
func (s *sources) indexFolders() map[string][]string {
	index, seen := map[string][]string{}, repo.Paths{".": true}
	for _, file := range repo.Filter(s.repository.Files(), value.IsYAMLFile) {
		for dir := path.Dir(file); !seen[dir]; dir = path.Dir(dir) {
			index[path.Base(dir)] = append(index[path.Base(dir)], dir)
			seen[dir] = true
		}
	}
	return index
}

var variableInPath = text.Pattern(`\$\{[^}]*\}`)

// search takes a variable in a path for any name. The path starts at the repository's root, or else at that of
// an artifact: the nearest folder around the file that gives it, or the only one from which the path leads anywhere.
func (s *sources) search(name, file string) []string {
	if found := s.atRoot(name); found != nil {
		return found
	}
	wanted := steps(variableInPath().ReplaceAllString(name, "*"))
	if len(wanted) == 0 {
		return nil
	}
	byStart := s.matches.Get(name, func() map[string][]string { return s.endingIn(wanted) })
	if byStart["."] != nil {
		return byStart["."]
	}
	for start := range repo.Ancestors(file) {
		if byStart[start] != nil {
			return byStart[start]
		}
	}
	if len(byStart) == 1 && len(wanted) > 1 {
		return slices.Concat(slices.Collect(maps.Values(byStart))...)
	}
	return nil
}

func (s *sources) endingIn(wanted []string) map[string][]string {
	pattern, last := path.Join(wanted...), wanted[len(wanted)-1]
	candidates := s.byLastName()[last]
	if strings.Contains(last, "*") {
		candidates = slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(s.byLastName()))...)))
	}
	byStart := map[string][]string{}
	for _, folder := range candidates {
		start, end := cutLastSteps(folder, len(wanted))
		if matches, _ := path.Match(pattern, end); matches {
			byStart[start] = append(byStart[start], folder)
		}
	}
	return byStart
}

// cutLastSteps gives "." for the start of a folder that has no more steps.
func cutLastSteps(folder string, count int) (start, end string) {
	at := len(folder)
	for range count {
		at = strings.LastIndexByte(folder[:at], '/')
		if at < 0 {
			return ".", folder
		}
	}
	return folder[:at], folder[at+1:]
}
