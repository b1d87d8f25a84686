package rules

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

// commandLine is what the container around an argument runs.
type commandLine struct {
	// command is empty if the image's entrypoint runs.
	command, args []string
}

// commandLineOf is not found for a value that is no argument, or that is a word of a command which a shell may read.
func commandLineOf(v *value.Value) (line commandLine, found bool) {
	if v.Type.Role != schema.Argument || !v.IsScalar() || v.Key != nil || v.Parent.Parent == nil {
		return line, false
	}
	line.command = v.Parent.Parent.Node.Get("command").Texts()
	if v.Parent.Name != "command" {
		line.args = v.Parent.Node.Texts()
	}
	isUntold := (len(line.command) == 0 && v.Parent.Parent.Node.Get("command") != nil) || (len(line.command) > 0 && line.command[0] == "")
	return line, !isUntold && !slices.ContainsFunc(slices.Concat(line.command, line.args), shell.MayInterpret)
}

// declared finds the value of an environment variable in the nearest env above a field, a list or a mapping.
// That of a variable with valueFrom is empty.
func declared(f *value.Field, name string) (content string, found bool) {
	for ; f != nil; f = f.Parent {
		env := f.Node.Get("env")
		if env == nil {
			continue
		}
		for _, variable := range env.Items() {
			switch {
			case variable.Get("name").Text() != name:
			case variable.Get("valueFrom") != nil:
				return "", true
			default:
				return variable.Get("value").Text(), true
			}
		}
		return env.Get(name).Text(), env.Get(name) != nil
	}
	return "", false
}

// containerDefines reports whether the container around a field has a variable, and does not just pass on another tool's of that name.
func containerDefines(f *value.Field, name string) bool {
	content, found := declared(f, name)
	return found && !strings.Contains(content, "${"+name)
}

// unescaped yields the name and the span of each match of a reference that no $$ escapes.
func unescaped(s string, reference *regexp.Regexp) iter.Seq2[string, text.Span] {
	return func(yield func(string, text.Span) bool) {
		for _, match := range reference.FindAllStringSubmatchIndex(s, -1) {
			if !text.IsEscaped(s, match[0]) && !yield(s[match[2]:match[3]], text.Span{Start: match[0], End: match[1]}) {
				return
			}
		}
	}
}
