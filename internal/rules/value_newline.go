package rules

import (
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/kube"
	"github.com/manifest-guard/manifest-guard/internal/layer"
	"github.com/manifest-guard/manifest-guard/internal/sieve"
	"github.com/manifest-guard/manifest-guard/internal/text"
)

var valueNewline = &Rule{
	Name:    "value-newline",
	Summary: "A password or other single word that ends in a newline",
	Why: "`echo secret | base64` encodes the newline that `echo` adds, a `|` block keeps its last one, and so does an editor " +
		"that saves a generator's file. Kubernetes delivers it, and the login or the lookup fails with a value that looks right.",
	Cases: []Case{
		{"one word and then LF or CRLF, in a Secret, a Docker `auth`, an annotation or an env value", Warning, Unsafe},
	},
	Silent: "Binary data, JSON, placeholders, and anything with a space or a second line. Keys that name a file: " +
		"`htpasswd`, or any with an extension, such as `app.ini`, unless that reads as a setting, as in `db.host`. Words that read as a line of a file, such as `a=b`. Annotations that hold prose or a snippet. ConfigMaps.",
	Example: Example{Bad: sampleSecret("password: c3RvbmV3YXJlCg=="), Good: sampleSecret("password: c3RvbmV3YXJl")},
	Signs:   []*sieve.Sign{kube.Secrets, kube.Generators, kube.Credentials, sieve.WordAndNewline},
	Value:   checkValueNewline,
}

func checkValueNewline(s *Subject) []Problem {
	v := s.Value
	if !strings.HasSuffix(v.Text, "\n") {
		return nil
	}
	word := strings.TrimRight(v.Text, text.Breaks)
	isAuth := v.Delivered && v.Outer != nil && v.Outer.Expect.Decoder == layer.Docker
	inScope := s.isEntry() && s.Place == kube.SecretEntry && !namesFile(s.Name) ||
		s.isSetting() && (s.Place == kube.EnvValue || !holdsProse(s.Name))
	inScope = inScope && v.Expect.Content == layer.Anything && v.JSON == nil && !readsAsFileLine(s.Name, word)
	if !isAuth && !inScope || !isOneWord(word) || isPlaceholder(word) {
		return nil
	}
	p := Problem{
		Severity: Warning, Fix: Unsafe, ByStyle: true, Repaired: word,
		At:          text.Span{Start: len(word), End: len(v.Text)},
		Defect:      "ends in a newline",
		Consequence: "its consumer gets the newline as a part of the value, so a login or a comparison fails",
		Remedy:      "remove the newline",
	}
	if v.Via == layer.Base64Layer {
		p.Defect, p.Remedy = "decodes to a value that ends in a newline", "encode it with printf %s, not echo"
	}
	return []Problem{p}
}
