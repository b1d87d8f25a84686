package argo

import (
	"strings"
	"text/template"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// functions are those that Argo CD has and Helm lacks.
var functions = template.FuncMap{"normalize": normalize, "slugify": slugify}

var (
	notInName = text.Pattern(`[^-a-z0-9.]`)
	separator = text.Pattern(`[-.]+`)
)

// normalize makes a DNS name.
func normalize(name string) string {
	const maxName = 253
	name = notInName().ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), maxName)], "-.")
}

// slugify takes a name, and before it perhaps the greatest length and whether to cut only between words.
func slugify(operands ...any) string {
	length, keepsWords, name := 50, true, ""
	for _, operand := range operands {
		switch operand := operand.(type) {
		case int:
			length = operand
		case bool:
			keepsWords = operand
		case string:
			name = operand
		}
	}
	slug := separator().ReplaceAllString(normalize(name), "-")
	if len(slug) <= length || length <= 0 {
		return slug
	}
	if last := strings.LastIndexByte(slug[:length+1], '-'); keepsWords && last >= 0 {
		length = last
	}
	return slug[:length]
}
