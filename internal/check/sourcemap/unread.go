package sourcemap

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/check/engine"
	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm/reads"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

// Spelling is a key where a file has it. Many releases may share one, and it is unread only if all leave it so.
type Spelling struct {
	At   deploy.Place
	Name string
}

// Spellings is a set.
type Spellings map[Spelling]bool

func (s Spellings) add(tree *document.Node) {
	tree.Walk(func(n *document.Node) bool {
		for key := range n.Pairs() {
			s[spellingOf(key)] = true
		}
		return true
	})
}

// AddRelease takes the keys of each layer that can be read.
func (s Spellings) AddRelease(r *deploy.Repository, release *deploy.Release) {
	for _, given := range release.Values {
		layers, _ := helm.ReadLayers(r, &deploy.Release{Values: []deploy.Values{given}})
		for _, layer := range layers {
			s.add(layer.Tree())
		}
	}
}

func spellingOf(key *document.Node) Spelling { return Spelling{deploy.At(key), key.Value} }

// Unread is a finding that stands unless another release reads its key.
type Unread struct {
	Spelling
	engine.Diagnostic
	Chart string
}

// checkValues applies the rules that need to know what the chart can read.
func (m *mapper) checkValues() {
	outline := m.chart.Outline()
	var texts []string
	for _, r := range m.releases {
		texts = append(texts, r.layers.Templates()...)
	}
	hasLayers := slices.ContainsFunc(m.releases, func(r *release) bool { return len(r.layers) > 0 })
	if len(m.folder.Unfollowed) > 0 || (!hasLayers && len(outline.Subcharts) == 0 && !m.isWrapper(outline)) {
		return
	}
	slices.Sort(texts)
	top, err := reads.Of(m.chart, slices.Compact(texts))
	if err != nil {
		m.addGap(deploy.Gap{Reason: "the check for unused values was skipped: " + err.Error()})
		return
	}
	for _, r := range m.releases {
		m.chart.AllowRelease()
		m.findUnread(r, top, outline)
		m.findSwallowed(r, top)
		m.Judged[r.Release] = true
	}
	m.findUnreadDefaults(top, outline)
}

// isWrapper reports whether the chart's values can only be meant for its dependencies. A fixture's templates may have been left out.
func (m *mapper) isWrapper(outline *helm.Outline) bool {
	isFixture := names.IsInTestFolder(path.Join(m.Chart, helm.MetadataFile))
	return len(outline.Templates) == 0 && !outline.IsLibrary && !isFixture && (len(outline.Subcharts) > 0 || m.chart.LacksDependency())
}

// unreadIn lists the outermost keys of a tree that no template reaches, and notes the others as read.
// passed are the keys that the chart prints into the values of another release, which is left to judge them.
func (m *mapper) unreadIn(tree *document.Node, top reads.Key, passed Spellings) (unread []entry) {
	entry{value: tree, read: top}.walk(func(e entry) bool {
		spelling := spellingOf(e.key)
		isInWhole := slices.ContainsFunc(e.above, reads.Key.IsWhole)
		switch {
		case isInWhole && passed[spelling] && e.read == nil:
			return false
		case isInWhole || e.read != nil:
			m.Read[spelling] = true
			return true
		case e.isItem() || isInert(e) || helm.IsAction(m.Repository, spelling.At):
			m.Read.add(document.NewMapping(nil).WithEntry(e.key, e.value))
		default:
			unread = append(unread, e)
		}
		return false
	})
	return unread
}

// passedOn has the keys of the inline values of the releases that a release declares.
func (m *mapper) passedOn(parent *deploy.Release) Spellings {
	return deploy.Once(m.Repository, "", func() map[*deploy.Release]Spellings {
		passed := map[*deploy.Release]Spellings{}
		for _, b := range m.Repository.Builds {
			if b.Release == nil || b.Parent == nil || b.Parent.Release == nil {
				continue
			}
			if passed[b.Parent.Release] == nil {
				passed[b.Parent.Release] = Spellings{}
			}
			for _, layer := range b.Release.Values {
				passed[b.Parent.Release].add(layer.Inline)
			}
		}
		return passed
	})[parent]
}

// isInert reports whether a key is there for YAML's sake or another tool's, or sets nothing.
func isInert(e entry) bool {
	hasAnchor := false
	e.value.Walk(func(n *document.Node) bool {
		hasAnchor = hasAnchor || n.Anchored
		return !hasAnchor
	})
	isEmpty := e.value.IsAbsent() || (e.value.Kind != document.Scalar && len(e.value.Children) == 0)
	return hasAnchor || isEmpty || e.key.Templated || text.Is(e.key.Value, 0, "$._") || strings.HasPrefix(e.key.Value, "x-")
}

func (m *mapper) findUnread(r *release, top reads.Key, outline *helm.Outline) {
	var unread []entry
	for _, layer := range r.layers {
		unread = append(unread, m.unreadIn(layer.Tree(), top, m.passedOn(r.Release))...)
	}
	for _, e := range m.provedUnread(r, unread) {
		m.addUnread(r, e, outline.Declares(e.path))
	}
}

// findUnreadDefaults judges what the chart's own values give to its subcharts.
func (m *mapper) findUnreadDefaults(top reads.Key, outline *helm.Outline) {
	passed := Spellings{}
	for _, r := range m.releases {
		maps.Copy(passed, m.passedOn(r.Release))
	}
	for _, layer := range m.defaults() {
		for _, e := range m.unreadIn(layer.Root, top, passed) {
			if m.isWrapper(outline) || outline.Subchart(e.path[0]) != nil {
				m.addUnread(&release{Release: &deploy.Release{}}, e, outline.SubchartDeclares(e.path))
			}
		}
	}
}

// maxProofs bounds the renders that one rule spends on one release.
const maxProofs = 8

// provedUnread keeps the keys without which the release renders the same. One may make a mapping true just by being there.
func (m *mapper) provedUnread(r *release, unread []entry) (proved []entry) {
	rendersSame := func(entries ...entry) bool {
		values := r.Given
		for _, e := range entries {
			values = helm.Without(values, e.path)
		}
		return sameOutput(r.Rendered, m.renderWith(r, values))
	}
	if len(unread) == 0 || rendersSame(unread...) {
		return unread
	}
	for i, e := range unread {
		if i < maxProofs && rendersSame(e) {
			proved = append(proved, e)
		} else {
			m.Read[spellingOf(e.key)] = true
			m.Read.add(e.value)
		}
	}
	return proved
}

func sameOutput(before, after []*helm.Rendered) bool {
	return slices.EqualFunc(before, after, func(a, b *helm.Rendered) bool { return a.Text == b.Text })
}

func (m *mapper) addUnread(r *release, e entry, isDeclared bool) {
	c := rules.UnreadKey
	if isDeclared {
		c = rules.UnreadDefault
	}
	words := rules.Words{"chart": m.title(), "remedy": remedyFor(e)}
	d := diagnose(rules.ValueUnread, c, words, deploy.At(e.key), "")
	// An item's index is no part of what the fault is.
	d.Path, d.Key.Path = e.String(), spell(slices.DeleteFunc(slices.Clone(e.path), isIndex))
	d.Headline = d.Path + " " + d.Headline
	d.Via = []deploy.Place{m.folder.Place(helm.MetadataFile, text.Span{}).Opening(), r.At}
	m.Unread = append(m.Unread, Unread{spellingOf(e.key), d, m.Chart})
}

// title is what a message calls the chart.
func (m *mapper) title() string {
	if m.folder.IsArchive {
		return strings.TrimSuffix(path.Base(m.Chart), helm.ArchiveSuffix)
	}
	if name := m.Name(m.Chart); strings.Trim(name, "./") != "" {
		return name
	}
	return m.chart.Name()
}
