package argo

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

func (s *set) git(options *document.Node) (all []*parameters, err error) {
	entries, read := options.Get("directories").Items(), s.gitDirectories
	if len(entries) == 0 {
		entries, read = options.Get("files").Items(), s.gitFiles
	}
	var included, excluded, fixed []string
	for _, entry := range entries {
		pattern := entry.Get("path").Text()
		switch {
		case isUnknown(entry) || hasPlaceholder(pattern) || isCostly(pattern):
			return s.open(options, "a pattern of a git generator is filled in later, or has too many alternatives")
		case entry.Get("exclude").IsTrue():
			excluded = append(excluded, pattern)
		default:
			included, fixed = append(included, pattern), append(fixed, fixedPart(pattern))
		}
	}
	if !s.isOwn(options, fixed...) {
		return s.open(options, "a git generator may read another repository")
	}
	all, err = read(options, included, excluded)
	for _, p := range all {
		p.isUnsure = p.isUnsure || !followsMainBranch(options.Get("revision"))
		if err == nil {
			err = s.addValues(p, options)
		}
	}
	return all, err
}

// matching lists the paths that some pattern takes and none leaves out. candidates lists those below a folder.
func (s *set) matching(included, excluded []string, candidates func(dir string) []string, match func(pattern, name string) bool) ([]string, error) {
	found := repo.Paths{}
	for _, pattern := range included {
		names := candidates(path.Dir(fixedPart(pattern)))
		if err := s.spend(len(names) * (1 + len(excluded))); err != nil {
			return nil, err
		}
		for _, name := range names {
			if match(pattern, name) && !slices.ContainsFunc(excluded, func(other string) bool { return match(other, name) }) {
				found[name] = true
			}
		}
	}
	if len(found) > maxApplications {
		return nil, errLimit
	}
	return found.Sorted(), nil
}

// folders lists all but the hidden ones, in order.
func (d *deployer) folders() []string {
	return deploy.Once(d.Repository, "the folders that Argo CD lists", func() []string {
		all := repo.PathsOf(repo.Above(d.Files(), "."))
		return repo.Filter(all.Sorted(), func(dir string) bool { return !strings.Contains("/"+dir, "/.") })
	})
}

func (s *set) gitDirectories(options *document.Node, included, excluded []string) (all []*parameters, err error) {
	candidates := func(dir string) []string { return repo.Below(s.folders(), dir) }
	dirs, err := s.matching(included, excluded, candidates, func(pattern, name string) bool {
		isMatch, _ := path.Match(pattern, name)
		return isMatch
	})
	for _, dir := range dirs {
		all = append(all, &parameters{tree: s.withPath(document.NewMapping(nil), options, dir, ""), read: []string{dir}})
	}
	return all, err
}

// matchesPathspec is how the controller finds files by default: with git ls-files.
func matchesPathspec(pattern, name string) bool {
	pattern = path.Clean(pattern)
	return strings.HasPrefix(name, pattern+"/") || matchesAcross(strings.ReplaceAll(pattern, "{", `\{`), name)
}

func (s *set) gitFiles(options *document.Node, included, excluded []string) (all []*parameters, err error) {
	candidates := func(dir string) []string { return repo.Below(s.Files(), dir) }
	names, err := s.matching(included, excluded, candidates, func(pattern, name string) bool {
		return matchesPathspec(pattern, name) || matches(path.Clean(pattern), name)
	})
	s.read = append(s.read, names...)
	s.Prefetch(names)
	for _, name := range names {
		objects, file, err := s.objectsOf(name)
		if err != nil {
			return nil, err
		}
		// A setting of the controller picks one of the two ways to match.
		isTaken := func(pattern string) bool { return matchesPathspec(pattern, name) && matches(path.Clean(pattern), name) }
		for _, object := range objects {
			all = append(all, &parameters{
				tree:    s.withPath(s.spelt(object), options, path.Dir(name), path.Base(name)),
				entries: []*document.Node{object}, read: []string{name, file}, isUnsure: !slices.ContainsFunc(included, isTaken),
			})
		}
	}
	return all, err
}

// objectsOf reads a file of parameters: its first document, which is one mapping or a list of them.
func (s *set) objectsOf(name string) (objects []*document.Node, file string, err error) {
	file, err = repo.ResolveFile(s, name)
	if err != nil || s.Stream(file).Broken {
		return nil, "", errors.New(name + " cannot be read")
	}
	switch roots := s.Stream(file).Roots; {
	case len(roots) == 0:
		return []*document.Node{document.NewMapping(nil)}, file, nil
	case roots[0].Is(document.Sequence):
		return roots[0].Items(), file, nil
	default:
		return roots[:1], file, nil
	}
}

// withPath adds the parameters that name a folder, and perhaps a file in it. No line spells them.
func (s *set) withPath(tree, options *document.Node, dir, file string) *document.Node {
	names := [][2]string{{"basename", path.Base(dir)}, {"basenameNormalized", normalize(path.Base(dir))}}
	if file != "" {
		names = append(names, [2]string{"filename", file}, [2]string{"filenameNormalized", normalize(file)})
	}
	about := document.NewMapping(nil)
	for _, name := range names {
		about = about.With(name[0], document.NewString(name[1], nil))
	}
	segments := document.NewSequence(nil)
	for segment := range strings.SplitSeq(dir, "/") {
		segments.Children = append(segments.Children, document.NewString(segment, nil))
	}
	prefix, whole := options.Get("pathParamPrefix").Text(), document.NewString(dir, nil)
	if s.evaluator != nil {
		about = about.With("path", whole).With("segments", segments)
		if prefix != "" {
			return tree.With(prefix, document.NewMapping(nil).With("path", about))
		}
		return tree.With("path", about)
	}
	key := strings.TrimPrefix(prefix+".path", ".")
	tree = tree.With(key, whole)
	for name, value := range about.Pairs() {
		tree = tree.With(key+"."+name.Value, value)
	}
	for i, segment := range segments.Children {
		tree = tree.With(key+"["+strconv.Itoa(i)+"]", segment)
	}
	return tree
}
