package rules

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var valueInvisible = &Rule{
	Name:    "value-invisible",
	Summary: "An invisible character in a value or a script",
	Why: "Web pages and chat programs add zero-width and no-break spaces to what is copied from them, and Windows " +
		"editors add a BOM and CRLF. The value looks right and matches nothing; the script fails with `not found`.",
	Cases: []*Case{invisibleInWord, scriptWithCRLF, scriptWithBOM},
	Silent: "Prose: a value with an ordinary space, a second line or other non-ASCII text. Values outside Secrets, " +
		"ConfigMaps, annotations and env lists.",
	Example: Example{Bad: sampleConfigMap(`bucket: "kiln\u200b-store"`), Good: sampleConfigMap(`bucket: "kiln-store"`)},
	Value:   checkValueInvisible,
}

var (
	invisibleInWord = &Case{
		Severity: Warning, Fix: Unsafe, When: "a BOM, a zero-width or a no-break space in an otherwise ASCII word",
		Headline:    "has {character} in it",
		Consequence: "the value looks right, but any comparison with it fails",
		Remedy:      "remove the character",
	}
	scriptWithCRLF = &Case{
		Severity: Warning, Fix: Unsafe,
		Headline:    "is a script with CRLF line endings",
		Consequence: "the CR becomes part of the interpreter's name and of each line's last word",
		Remedy:      "save the script with LF and no byte order mark",
	}
	scriptWithBOM = &Case{
		Severity: Warning, Fix: Unsafe,
		Headline:    "is a script that starts with a byte order mark",
		Consequence: "the kernel does not see its #! line",
		Remedy:      "save the script with LF and no byte order mark",
	}
)

func invisibleName(r rune) string {
	switch r {
	case '\ufeff':
		return "a byte order mark"
	case '\u00a0':
		return "a no-break space"
	case '\u200b', '\u200c', '\u200d', '\u2060':
		return "a zero-width character"
	}
	return ""
}

func checkValueInvisible(p *Pass, v *value.Value) {
	script := strings.TrimPrefix(v.Text, text.BOM)
	if isEntry(v) && strings.HasPrefix(script, "#!") && text.IsText(script) {
		checkScriptBytes(p, v, script)
		return
	}
	if (!isEntry(v) && !isSetting(v)) || v.Holds != schema.Anything || text.IsASCII(v.Text) || isProse(v) {
		return
	}
	at := strings.IndexFunc(v.Text, func(r rune) bool { return r > unicode.MaxASCII })
	first, size := utf8.DecodeRuneInString(v.Text[at:])
	visible := strings.Join(strings.FieldsFunc(v.Text, func(r rune) bool { return invisibleName(r) != "" }), "")
	word := strings.TrimRight(visible, text.Breaks)
	if text.IsASCII(word) && isOneWord(word) && !v.Unknown() && !namesFile(v.Name) {
		p.Report(Finding{Case: invisibleInWord, Words: Words{"character": invisibleName(first)}, At: text.Span{Start: at, End: at + size}, Repaired: visible})
	}
}

func checkScriptBytes(p *Pass, v *value.Value, script string) {
	repaired := strings.ReplaceAll(script, "\r\n", "\n")
	if at := strings.Index(v.Text, "\r\n"); at >= 0 {
		p.Report(Finding{Case: scriptWithCRLF, At: text.Span{Start: at, End: at + 1}, Repaired: repaired})
	} else if script != v.Text {
		p.Report(Finding{Case: scriptWithBOM, At: text.Whole(text.BOM), Repaired: repaired})
	}
}
