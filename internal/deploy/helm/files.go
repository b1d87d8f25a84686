package helm

import (
	"encoding/base64"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// fileSet is .Files. Its methods are functions of the machine, since they have to pay and to take notes.
type fileSet map[string][]byte

func (c *Chart) fileSetOf(f *folder) fileSet {
	if c.readable[f] == nil {
		c.readable[f] = fileSet{}
		for _, name := range f.readable {
			content := withoutBOM(c.files[f.path+name].source)
			c.budget.allocate(len(content))
			c.readable[f][name] = []byte(content)
		}
	}
	return c.readable[f]
}

// isMethod reports whether a field is one of fileMethods.
func isMethod(field string, hasOperands bool) bool {
	if hasOperands {
		return field == "Get" || field == "GetBytes" || field == "Lines" || field == "Glob"
	}
	return field == "AsConfig" || field == "AsSecrets"
}

func (m *machine) fileMethods() template.FuncMap {
	return template.FuncMap{
		hookPrefix + "Get":      m.getFile,
		hookPrefix + "GetBytes": func(files fileSet, name string) []byte { return []byte(m.getFile(files, name)) },
		hookPrefix + "Lines":    m.fileLines,
		hookPrefix + "Glob":     m.glob,
		hookPrefix + "AsConfig": func(files fileSet) string {
			return m.filesAsYAML(files, func(content []byte) string { return string(content) })
		},
		hookPrefix + "AsSecrets": func(files fileSet) string { return m.filesAsYAML(files, base64.StdEncoding.EncodeToString) },
	}
}

func (m *machine) getFile(files fileSet, name string) string {
	bytes, ok := files[name]
	if !ok {
		m.noteMissing(name)
		return ""
	}
	content := string(bytes)
	if source := m.chart.files[m.entry.owner.folder.path+name]; source != nil && withoutBOM(source.source) == content {
		if m.read == nil {
			m.read = map[string]*file{}
		}
		m.read[content] = source
	}
	return content
}

func (m *machine) noteMissing(name string) {
	if m.control|m.gapOfCall(m.call) != 0 {
		return
	}
	origin := m.here()
	action := origin.Span.Of(m.chart.Source(origin.File))
	m.budget.read(len(action))
	if name != "" && !strings.Contains(action, name) {
		m.markCall(Absent) // whoever deploys the chart names the file, and adds it
	}
	m.budget.step(len(m.missing) * (1 + len(name)/bytesPerStep))
	isKnown := slices.ContainsFunc(m.missing, func(known MissingFile) bool {
		return known.Origin.Span == origin.Span && known.Origin.File == origin.File && known.Name == name
	})
	if isKnown {
		return
	}
	isExpected := m.site.branch != nil || len(m.site.pipe.Decl) > 0 || text.ContainsAny(action, "default ", "coalesce ", "or ")
	m.missing = append(m.missing, MissingFile{name, origin, isExpected})
}

func (m *machine) fileLines(files fileSet, name string) []string {
	content := m.getFile(files, name)
	if content == "" {
		return []string{}
	}
	m.budget.allocate(len(content))
	return strings.Split(strings.TrimSuffix(content, "\n"), "\n")
}

func (m *machine) glob(files fileSet, glob string) fileSet {
	compiled := m.compilePattern(globAsExpression(glob))
	matched := fileSet{}
	for name, content := range files {
		m.budget.step(1 + times(compiled.size, len(name))/bytesPerStep)
		// Helm takes a glob that is not valid to match all.
		if compiled.expression == nil || compiled.expression.MatchString(name) {
			matched[name] = content
		}
	}
	return matched
}

var globToken = text.Pattern(`(?s)\*\*|\\.|\[[^\]]*\]|.`)

// globAsExpression translates Helm's globs, in which ** crosses slashes wherever it stands.
func globAsExpression(glob string) string {
	depth := 0
	translated := globToken().ReplaceAllStringFunc(glob, func(token string) string {
		switch {
		case token == "**":
			return ".*"
		case token == "*":
			return "[^/]*"
		case token == "?":
			return "[^/]"
		case token == "{":
			depth++
			return "(?:"
		case token == "," && depth > 0:
			return "|"
		case token == "}" && depth > 0:
			depth--
			return ")"
		case strings.HasPrefix(token, "[!"):
			return "[^" + token[len("[!"):]
		case strings.HasPrefix(token, "["):
			return token
		}
		return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
	})
	return "(?s)^(?:" + translated + ")$"
}

func (m *machine) filesAsYAML(files fileSet, encode func([]byte) string) string {
	m.weigh(files)
	byBase := Values{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if byBase[path.Base(name)] != nil {
			m.markCall(Unordered)
		}
		byBase[path.Base(name)] = encode(files[name])
	}
	payForEncoding(m, operands{byBase})
	encoded, _ := m.toYAML(byBase)
	return encoded
}
