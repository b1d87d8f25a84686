package action

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Untrusted text goes only into HTML blocks. Markdown is not read there until the next blank line,
// and text.Printable leaves no line break.

func escape(s string) string { return entities.Replace(text.Printable(s)) }

var entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func code(s string) string { return "<code>" + escape(s) + "</code>" }

// prose sets as code each word of which GitHub might make a mention, a reference, a formula, an emoji or a link.
func prose(s string) string {
	return activeWord().ReplaceAllStringFunc(escape(s), func(word string) string {
		word, punctuation := text.CutPunctuation(word)
		if len(word) > len("``") && word[0] == '`' && word[len(word)-1] == '`' {
			word = word[1 : len(word)-1]
		}
		return "<code>" + word + "</code>" + punctuation
	})
}

var activeWord = text.Pattern("`[^`]+`[.,]?" + `|\S*(?:[@#$]|:\S|www\.)\S*`)

func link(address, html string) string {
	return `<a href="` + strings.ReplaceAll(escape(address), `"`, "&quot;") + `">` + html + "</a>"
}

func paragraph(html string) string { return "<p>" + html + "</p>\n\n" }

func row(tag string, cells ...string) string {
	return "<tr><" + tag + ">" + strings.Join(cells, "</"+tag+"><"+tag+">") + "</" + tag + "></tr>\n"
}
