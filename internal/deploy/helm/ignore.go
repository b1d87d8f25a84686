package helm

import (
	"fmt"
	"path"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// ignoreRule is one line of .helmignore.
type ignoreRule struct {
	pattern                        string
	isNegated, isFolder, isForPath bool
}

// withoutIgnored drops the files that the top chart's .helmignore names. Helm reads no subchart's.
func withoutIgnored(files Files, b *budget) (Files, error) {
	rules, err := parseIgnoreRules(withoutBOM(files[IgnoreFile]) + "\ntemplates/.?*")
	if err != nil {
		return nil, err
	}
	kept := make(Files, len(files))
	for name, content := range files {
		if !isIgnored(name, rules, b) {
			kept[name] = content
		}
	}
	return kept, nil
}

func parseIgnoreRules(source string) ([]ignoreRule, error) {
	var rules []ignoreRule
	for line := range text.Lines(source) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") {
			continue
		}
		_, err := path.Match(line, "")
		if err != nil || strings.Contains(line, "**") {
			return nil, fmt.Errorf("%s has a pattern that Helm rejects", IgnoreFile)
		}
		var rule ignoreRule
		line, rule.isNegated = strings.CutPrefix(line, "!")
		line, rule.isFolder = strings.CutSuffix(line, "/")
		rule.isForPath = strings.Contains(line, "/")
		rule.pattern = strings.TrimPrefix(line, "/")
		rules = append(rules, rule)
	}
	return rules, nil
}

// isIgnored tries a file and each folder above it. Unlike git's, a negated rule ignores all that it does not match.
func isIgnored(name string, rules []ignoreRule, b *budget) bool {
	for at := name; at != "." && at != "/"; at = path.Dir(at) {
		for _, rule := range rules {
			b.read(bytesPerStep + times(len(rule.pattern), len(at))/4)
			if rule.matches(at, at != name) != rule.isNegated {
				return true
			}
		}
	}
	return false
}

func (r ignoreRule) matches(name string, isFolder bool) bool {
	if r.isFolder && !isFolder {
		return false
	}
	if !r.isForPath {
		name = path.Base(name)
	}
	matched, _ := path.Match(r.pattern, name)
	return matched
}
