package deploy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
)

// SOPSFile is the name of the settings of SOPS.
const SOPSFile = ".sops.yaml"

// CreationRule is the rule of the nearest .sops.yaml that covers the file, or nil.
// takesAll says that it would cover any manifest in the file's folder, and so says little of this one.
func (f *File) CreationRule() (rule *document.Node, takesAll bool) {
	for dir := range repo.Ancestors(path.Dir(f.Path)) {
		settings := path.Join(dir, SOPSFile)
		if !repo.Has(f.repository, settings) || len(f.repository.Stream(settings).Roots) == 0 {
			continue
		}
		name := strings.TrimPrefix(f.Path, dir+"/")
		rules := f.repository.Stream(settings).Roots[0].Get("creation_rules").Items()
		if i := slices.IndexFunc(rules, func(rule *document.Node) bool { return covers(rule, name) }); i >= 0 {
			return rules[i], covers(rules[i], path.Join(path.Dir(name), "deployment"+path.Ext(name)))
		}
		break
	}
	return nil, false
}

func covers(rule *document.Node, name string) bool {
	matches, _ := regexp.MatchString(rule.Get("path_regex").Text(), name) // SOPS refuses a bad one
	return matches
}
