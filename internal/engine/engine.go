// Package engine checks the text of one file, honours its ignore comments, and makes verified fixes.
// It does no I/O, and no secret leaves it except in the repaired text.
package engine

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/manifest-guard/manifest-guard/internal/kube"
	"github.com/manifest-guard/manifest-guard/internal/rules"
	"github.com/manifest-guard/manifest-guard/internal/sieve"
	"github.com/manifest-guard/manifest-guard/internal/text"
)

// Engine holds what all files share. It is safe for concurrent use.
type Engine struct {
	rules []*rules.Rule
	table *kube.Table
	sieve *sieve.Sieve
}

// New makes an engine that also knows the given fields of custom resources.
func New(fields []kube.Row) *Engine {
	e := &Engine{rules: rules.All(), table: kube.NewTable(fields)}
	var signs []*sieve.Sign
	for _, rule := range e.rules {
		signs = append(signs, rule.Signs...)
	}
	for _, row := range fields {
		signs = append(signs, sieve.Kind(row.Kind))
	}
	e.sieve = sieve.New(signs)
	return e
}

// File is what to check.
type File struct {
	Name string
	Text string
	// Uses are the kustomize generators that read the file.
	Uses []kube.Use
}

// Options say how to check one file.
type Options struct {
	// Fix is the riskiest grade of fix to make.
	Fix rules.Fix
	// Severities replace those of the rules that they name.
	Severities map[string]rules.Severity
	// Old counts the findings to leave out, and to leave unfixed.
	Old map[Key]int

	ShowSecrets bool
	Diff        bool // fill Result.Diff
	Inspect     bool // fill Result.Values
	NoSieve     bool // parse every document
}

// Result is the outcome for one file.
type Result struct {
	// Findings are those that are left, in order of position in the repaired text.
	Findings []Finding
	Skips    []Skip
	// Unread says that nothing in the file could be checked.
	Unread bool
	Values []Inspection

	Fixed int
	// Repaired is the whole new text if Fixed is not 0. It is not masked.
	Repaired string
	Diff     []Chunk
}

// Skip is a part of a file that could not be checked.
type Skip struct {
	Reason string
	// Limit says that the cause is one of the stated limits.
	Limit bool
}

// maxRounds is enough for a fault in each layer, each uncovering the next.
const maxRounds = 16

// Check checks a file, and repairs its text if the options ask for that.
func (e *Engine) Check(file File, options Options) *Result {
	locked := ""
	if isUTF16(file.Text) && len(file.Uses) == 0 {
		decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().String(file.Text)
		if err != nil {
			return &Result{Unread: true, Skips: []Skip{{Reason: fmt.Sprint("broken UTF-16: ", err)}}}
		}
		file.Text, locked = decoded, "UTF-16 files are not rewritten"
	}
	// kubectl and kustomize read CR CR LF, which a second conversion to CRLF leaves, as one line break. YAML reads two.
	if firstLine, _, _ := strings.Cut(file.Text, "\n"); strings.HasSuffix(firstLine, "\r\r") && len(file.Uses) == 0 && !file.isPEM() {
		file.Text, locked = strings.ReplaceAll(file.Text, "\r\r\n", "\r\n"), "its lines end in CR CR LF; convert them first"
	}
	original, fixed := file, 0
	var edits []text.Edit
	for round := 1; ; round++ {
		if round == maxRounds {
			file, fixed, locked = original, 0, "the fixes do not settle"
		}
		p := &pass{Engine: e, file: file, options: options, locked: locked}
		p.run()
		if len(p.edits) > 0 {
			fixed += p.fixed
			if options.Diff {
				edits = text.Compose(edits, p.edits, file.Text)
			}
			file.Text = text.Apply(file.Text, p.edits)
			continue
		}
		result := p.result()
		if fixed > 0 {
			result.Fixed, result.Repaired = fixed, file.Text
			if options.Diff {
				result.Diff = e.diff(original, file, edits, options.ShowSecrets)
			}
		}
		return result
	}
}

func isUTF16(s string) bool {
	return strings.HasPrefix(s, "\xff\xfe") || strings.HasPrefix(s, "\xfe\xff")
}
