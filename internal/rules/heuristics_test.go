package rules

import (
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

func TestHeuristics(t *testing.T) {
	for name, h := range map[string]struct {
		test    func(string) bool
		yes, no []string
	}{
		"isOneWord": {isOneWord, []string{"a", "Öfen", "postgres://a:b@c/d?e=f"}, []string{"", "a b", "a\nb", "\xff", "a\x00"}},
		"readsAsSpokenWord": {readsAsSpokenWord,
			[]string{"password", "postgres", "admin123", "MyPassword12", "root"},
			[]string{"xxxxxxxx", "aaaa", "12345678", "deadbeef", "CHANGEME", "cGFzcw", "qwzkrtpa", "AbCdEfGh"}},
		"namesFile": {namesFile,
			[]string{"app.ini", "App.YAML", "htpasswd", ".htpasswd", "known_hosts", "notes.txt", ".env", ".git-credentials", "Caddyfile", "users.digest", "passwd-s3fs", "age.agekey", "tls.key"},
			[]string{"password", "db.password", "DB_HOST", "password.txt", "api-key.txt", "api.key", "db.host", "sentry.dsn", "aws-profile", "oidc.clientSecret"}},
		"readsAsFileLine": {func(word string) bool { return readsAsFileLine("a", word) }, []string{"a=b", "user:$apr1$a$b", "internal;", "{}", "[a]"}, []string{"YQ==", "user:secret", "Server=a;Pwd=b", "[a"}},
		"readsAsSetting":  {readsAsSetting, []string{"user: a", "key = a", "- a", "machine a login b"}, []string{"Bearer a", "correct horse battery"}},
		"readsAsSyntax": {func(word string) bool { return readsAsSyntax("a", word) },
			[]string{"-Xmx512m", "%m", "^a$", `scope("uid")`, `a=="b"`, "10.0.0.0/8", "a.test,b.test"}, []string{"db.test", "YQ==", "https://a.test/b?c=d", "10.0.0.1"}},
		"namesLines":         {namesLines, []string{"GITHUB_PRIVATE_KEY", "credentials"}, []string{"DB_PASSWORD"}},
		"holdsProse":         {holdsProse, []string{"kubernetes.io/description", "nginx.test/server-snippet"}, []string{"cert-manager.io/issuer", "notebooks.test/a", "a.test/FrontendConfig"}},
		"namesKeyFile":       {namesKeyFile, []string{"server.key", "id_rsa"}, []string{"key", "client_id"}},
		"isMarkdown":         {isMarkdown, []string{"README.MD"}, []string{"md", "a.ini"}},
		"printsOneValue":     {printsOneValue, []string{"{{ .token }}\n", "Bearer {{ .token }}\n"}, []string{"{{ .token -}}\n", "{{ .a }}\n{{ .b }}\n"}},
		"namesIdentifier":    {namesIdentifier, []string{"tag", "appVersion", "AWS_ACCOUNT_ID"}, []string{"replicas", "id"}},
		"namesQuantity":      {namesQuantity, []string{"cpu", "sampleRate"}, []string{"tag"}},
		"readAsEntries":      {func(above string) bool { return readAsEntries(above, "b: 2") }, []string{"a: 1", "- a"}, []string{"a=1", "a: 1,", "some prose"}},
		"awaitsArguments":    {awaitsArguments, []string{"-c", "--extra-args"}, []string{"--extra-args=a", "--verbose", "args"}},
		"areFlags":           {func(words string) bool { return areFlags(strings.Fields(words)) }, []string{"-a --b"}, []string{"-a", "-a b"}},
		"needsNoQuotes":      {needsNoQuotes, []string{"a.test:80/b"}, []string{"a b", "$a", "a*"}},
		"endsInLoneQuote":    {func(s string) bool { return text.Is(s, len(s)-1, `"'`) && endsInLoneQuote(s) }, []string{`delete'`, `a b"`}, []string{`a="b"`, `disk of 5"`, "the potters'", `a\"`}},
		"expandsVariables":   {expandsVariables, []string{"java", "/usr/bin/python3.12"}, []string{"/manager", "nodejs-exporter"}},
		"splitsAtSpace":      {splitsAtSpace, []string{"/usr/local/bin/envoy"}, []string{"envoy-gateway"}},
		"definesAsDashboard": {func(s string) bool { return definesAsDashboard(s, "job") }, []string{`{"panels": [], "list": [{"name": "job"}]}`}, []string{`{"panels": []}`, `{"name": "job"}`}},
		"startsAsJSON":       {startsAsJSON, []string{` {"a"`, `[{"a"`, "[80, 443,]"}, []string{"{a: 1}", "[section]", `"a"`}},
	} {
		for want, inputs := range map[bool][]string{true: h.yes, false: h.no} {
			for _, input := range inputs {
				if h.test(input) != want {
					t.Errorf("%s(%q) is %v", name, input, !want)
				}
			}
		}
	}
}

func TestNearestKey(t *testing.T) {
	keys := []string{"DB_PASSWORD", "username", "host"}
	for missing, want := range map[string]string{"db-pasword": "DB_PASSWORD", "user": "username", "port": "", "token": ""} {
		if got := names.Nearest(missing, keys); got != want {
			t.Errorf("%s gives %q", missing, got)
		}
	}
}
