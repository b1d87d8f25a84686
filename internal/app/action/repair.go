package action

import (
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/syntax/shell"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// maxFileList keeps a command short enough for every shell, cmd.exe included.
const maxFileList = 4000

// repairCommand is the shell command that makes the fixes up to a grade, or nothing if no finding has that grade.
func (r *Run) repairCommand(grade rules.Fix) string {
	var files []string
	needed := false
	for i := range r.Result.Findings {
		if f := &r.Result.Findings[i]; grade.Makes(f.Fix, f.Severity) {
			files = append(files, asOperand(f.File))
			needed = needed || f.Fix == grade
		}
	}
	if !needed {
		return ""
	}
	words := []string{"manifest-guard", "--fix"}
	if grade == rules.Unsafe {
		words = append(words, "--unsafe-fixes")
	}
	if r.Inputs.Config != "" {
		words = append(words, "--config", r.Inputs.Config)
	}
	files = slices.Compact(files)
	list := strings.Join(files, " ")
	listable := len(list) <= maxFileList && text.Printable(list) == list
	if !listable {
		files = r.Inputs.Paths
	}
	if r.Scope.Changes != nil && (r.Inputs.OnlyNew || !listable) {
		words = append(words, "--since", r.Scope.Base)
		if r.Inputs.OnlyNew {
			words = append(words, "--only-new")
		}
	}
	words = slices.Concat(words, []string{"--"}, files)
	for i, word := range words {
		words[i] = shell.Quote(word)
	}
	return text.Printable(strings.Join(words, " "))
}
