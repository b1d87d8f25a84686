package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/kube"
	"github.com/manifest-guard/manifest-guard/internal/layer"
	"github.com/manifest-guard/manifest-guard/internal/text"
)

// pattern compiles on first use, since most runs need none and start-up time counts.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	placeholder = pattern(`\$\{[^}]*\}|\$\([^)]*\)|(?s:\{\{.*\}\})|<[A-Za-z][^<>\n]*>|\(\([\w./ -]+\)\)|#\{[\w.]+\}|ENC\[|` +
		`^\s*(\$[A-Za-z_]\w*|__\w+__|%+[A-Z_]+%+|@+[A-Z_]+@+|(ref\+\w+:|vault:|op:/)\S+|[.*]{3,}|…)\s*$`)
	plainWord  = pattern(`^([A-Z]?[a-z]+)+[0-9]{0,6}$`)
	assignment = pattern(`^[A-Za-z_][\w.-]*=[^=]`)
	hashedUser = pattern(`^[^:]+:(\$\w+\$|\{S?SHA\})`)
)

// isPlaceholder reports whether another tool has yet to put the real value in, or has encrypted it.
func isPlaceholder(s string) bool {
	return strings.ContainsAny(s, "${<([_%@:.*…") && placeholder().MatchString(s)
}

// isOneWord reports whether s is text without white space.
func isOneWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, unicode.IsSpace) && layer.IsText(s)
}

// readsAsPlainWord reports whether s is a word or a name with a number, such as admin123, and no filler.
func readsAsPlainWord(s string) bool {
	letters := strings.TrimRight(s, "0123456789")
	vowels, consonantRun := 0, 0
	for _, r := range strings.ToLower(letters) {
		if consonantRun++; strings.ContainsRune("aeiouy", r) {
			vowels, consonantRun = vowels+1, 0
		}
		if consonantRun > 4 {
			return false
		}
	}
	capitals := len(letters) - len(strings.Map(func(r rune) rune {
		if unicode.IsUpper(r) {
			return -1
		}
		return r
	}, letters))
	isHex := strings.Trim(s, "0123456789abcdef") == ""
	return len(letters) >= 4 && vowels > 0 && vowels < len(letters) && len(letters) >= 4*capitals && !isHex && plainWord().MatchString(s)
}

// namesFile reports whether a key is the name of a file, which rightly ends in a newline.
// A .txt file is one unless its name says that it holds a credential.
func namesFile(key string) bool {
	key = strings.ToLower(key)
	extension := path.Ext(key)
	if stem := strings.TrimSuffix(key, extension); extension == ".txt" {
		return !kube.NamesCredential(stem) && !strings.HasSuffix(stem, "key") && stem != "username"
	}
	return slices.Contains(strings.Fields(`.ini .conf .cfg .cnf .config .properties .env .toml .yaml .yml .json .xml .csv .md .html
		.sh .py .js .lua .sql .tpl .tmpl .pem .crt .cer .key .pub .asc .gpg .agekey .list .acl .rules .pgpass .netrc .npmrc`), extension) ||
		slices.ContainsFunc(strings.Fields(`htpasswd known_hosts authorized_keys pgpass keyfile`), func(name string) bool {
			return strings.Contains(key, name)
		})
}

// readsAsFileLine reports whether one word is a line of a file: a setting, a statement, an htpasswd entry or JSON.
func readsAsFileLine(word string) bool {
	return assignment().MatchString(word) || hashedUser().MatchString(word) || strings.HasSuffix(word, ";") ||
		word == "---" || layer.OpensAsJSON(word) && text.Is(word, len(word)-1, "}]")
}

// holdsProse reports whether an annotation is for people, or is parsed as a file, so that a newline does no harm.
func holdsProse(annotation string) bool {
	name := strings.ToLower(annotation)
	return slices.ContainsFunc(strings.Fields(`description summary message note comment snippet template config documentation`), func(word string) bool {
		return strings.Contains(name, word)
	})
}

// isMarkdown reports whether a key names Markdown, where two spaces end a line on purpose.
func isMarkdown(key string) bool {
	extension := strings.ToLower(path.Ext(key))
	return extension == ".md" || extension == ".markdown" || extension == ".mdx"
}

// hasShellShebang reports whether s starts with a #! line that runs a shell.
func hasShellShebang(s string) bool {
	line, ok := strings.CutPrefix(s[:text.LineEnd(s, 0)], "#!")
	return ok && slices.ContainsFunc(strings.Fields(line), kube.IsShell)
}

// isLooseJSON reports whether text that fails as JSON has comments, template actions or variables
// outside its strings. Its consumer then reads some other format.
func isLooseJSON(s string) bool {
	var cuts []text.Edit
	for _, token := range layer.JSONStrings(s) {
		cuts = append(cuts, text.Edit{Span: token, Text: `""`})
	}
	outside := text.Apply(s, cuts)
	return strings.ContainsAny(outside, "#$%<@") || strings.Contains(outside, "//") || strings.Contains(outside, "/*") ||
		strings.Contains(outside, "...") || strings.Contains(s, "{{") || strings.Contains(outside, "((")
}

// startsAsJSON reports whether s opens the way that only JSON does: with a quoted key or a list of values.
func startsAsJSON(s string) bool {
	return layer.OpensAsJSON(s) && text.Is(s, text.Skip(s, 0, text.Spaces+"{["), `"`)
}
