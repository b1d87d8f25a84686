package value

import (
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestIsPlaceholder(t *testing.T) {
	testkit.Sorts(t, IsPlaceholder,
		[]string{"${A}", "a$(B)c", "{{ .a }}", "<path:kv/a#b>", "<your token>", "$TOKEN", "((a))", "__A__", "%A%", "vault:kv/a#b", "ENC[AES256_GCM,a]", "...",
			"<%= a %>", "[[ .a ]]", "$A$B", "<1password>", "<密码>", "?*", "($a)", "a:<password>@b", "$ANSIBLE_VAULT;1.1\n12"},
		[]string{"pa$$word", "a<1", `{"a":{"b":1}}`, "REPLACE ME", "a_b", "100%", "x7<Kq9>Lm2!", "a$(b)c9", "$ecret"})
}

func TestIsLooseJSON(t *testing.T) {
	testkit.Sorts(t, func(s string) bool { return (&Value{Text: s}).IsLooseJSON() },
		[]string{`{"a": 1 // b`, `{"a": ${A}}`, `{"a": {{ b }}}`, `{"a": __B__}`, `{"a": %B%}`, `{"a": [...]}`},
		[]string{`{"a": "http://b#c$",}`, `{"a": 1`})
}
