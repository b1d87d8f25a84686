package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
)

var (
	spokenWord = text.Pattern(`^([A-Z]?[a-z]+)+[0-9]{0,6}$`)
	assignment = text.Pattern(`^[A-Za-z_][\w.-]*=[^=;][^;]*$`)
	setting    = text.Pattern(`^\s*(- |#|[\w.-]+(: | = )|(machine|export|user|password) \S+ )`)
	// syntax is a flag, a pattern, an expression, a network or a list with commas.
	syntax     = text.Pattern(`^-|^%[a-zA-Z{-]|^\^|\.\*|^[\w.!]+\(.*\)$|\w(==|!=|=~)["'\w]|&&|\|\||^[0-9a-f.:]+/\d+$|^[\w./:*@-]+(,[\w./:*@-]+)+$`)
	oneAction  = text.Pattern(`^(\w+ )?\{\{[^{}]*[^{}-]\}\}\s*$`)
	hashedUser = text.Pattern(`^[^:]+:(\$\w+\$|\{[A-Z0-9]+\})`)
)

// isOneWord reports whether s is text without white space.
func isOneWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, unicode.IsSpace) && text.IsText(s)
}

// isOneLine reports whether s is text without a line break.
func isOneLine(s string) bool {
	return s != "" && !strings.ContainsAny(s, text.Breaks) && text.IsText(s)
}

// readsAsSetting reports whether a line with spaces is one of a configuration file.
func readsAsSetting(line string) bool { return setting().MatchString(line) }

// readsAsSyntax reports whether a word is parsed by its consumer, which then passes over a newline.
func readsAsSyntax(key, word string) bool {
	return syntax().MatchString(word) || namesList(key) || text.EndsInAny(strings.ToLower(key), "pattern regex expression filter")
}

// namesLines reports whether a credential's name is that of one which has several lines.
func namesLines(key string) bool {
	return key == "passwd" || text.EndsInAny(names.Fold(key), "privatekey keydata credentials auth dockerconfigjson")
}

// printsOneValue reports whether a template is one action, perhaps after a word such as Bearer, that leaves the newline after it.
func printsOneValue(template string) bool { return oneAction().MatchString(template) }

// readsAsSpokenWord reports whether s is a word or a name with a number, such as admin123, and no filler.
func readsAsSpokenWord(s string) bool {
	letters := strings.TrimRight(s, text.Digits)
	vowels, consonantRun := 0, 0
	for _, r := range strings.ToLower(letters) {
		consonantRun++
		if strings.ContainsRune("aeiouy", r) {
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
	return len(letters) >= 4 && vowels > 0 && vowels < len(letters) && len(letters) >= 4*capitals && !isHex && spokenWord().MatchString(s)
}

// namesFile reports whether a key is the name of a file, which rightly ends in a newline.
// A last part that names a setting, as in db.host, is no extension; nor is that of password.txt or api.key.
func namesFile(key string) bool {
	key = strings.ToLower(key)
	extension := path.Ext(key)
	switch stem := strings.TrimSuffix(key, extension); {
	case stem == "" && extension != "", extension == ".agekey":
		return true
	case extension == ".txt":
		return !names.IsCredential(stem) && !strings.HasSuffix(stem, "key") && stem != "username"
	case extension == ".key":
		return !names.IsCredential(key)
	case extension != "":
		return !names.IsCredential(key) && !text.EndsInAny(key, "user username host hostname name port url uri id key endpoint region email login database db address dsn server pw pin")
	}
	return (text.EndsInAny(key, "file known_hosts authorized_keys pgpass") && !strings.HasSuffix(key, "profile")) || strings.Contains(key, "htpasswd") || strings.HasPrefix(key, "passwd-")
}

// namesKeyFile reports whether a key is named as files with a private key are.
func namesKeyFile(key string) bool {
	return strings.HasSuffix(key, ".key") || strings.HasPrefix(key, "id_")
}

// readsAsFileLine reports whether one word is a line of a file: an htpasswd entry, an age key, a setting or a statement.
// Under a name such as password, only the first two can be.
func readsAsFileLine(key, word string) bool {
	if hashedUser().MatchString(word) || strings.HasPrefix(word, "AGE-") || (key == "auth" && strings.Contains(word, ":")) {
		return true
	}
	return (!names.IsCredential(key) || key == "credentials") &&
		(assignment().MatchString(word) || strings.HasSuffix(word, ";") || word == "---" || (document.OpensAsJSON(word) && text.Is(word, len(word)-1, "}]")))
}

// holdsProse reports whether an annotation is for people, or is parsed as a file, so that a newline does no harm.
func holdsProse(annotation string) bool {
	return text.EndsInAny(strings.ToLower(annotation), "description summary message note notes comment snippet snippets template documentation") ||
		strings.Contains(annotation, "agent-inject-template")
}

// isMarkdown reports whether a key names Markdown, where two spaces end a line on purpose.
func isMarkdown(key string) bool {
	extension := strings.ToLower(path.Ext(key))
	return extension == ".md" || extension == ".markdown" || extension == ".mdx"
}

// startsAsJSON reports whether s opens the way that only JSON does: with a quoted key, or with a list of strings or numbers.
func startsAsJSON(s string) bool {
	first := text.Skip(s, 0, text.Spaces+"{[")
	return document.OpensAsJSON(s) && (text.Is(s, first, `"`) || (text.Is(s, first, text.Digits) && !strings.Contains(s[:first], "{")))
}

// namesIdentifier reports whether a key names digits that are no amount.
func namesIdentifier(key string) bool {
	return text.EndsInAny(names.Fold(key), "tag version account accountid")
}

// namesQuantity reports whether a key names an amount that may be written as a string.
func namesQuantity(key string) bool {
	return text.EndsInAny(strings.ToLower(key), "cpu memory resources rate ratio fraction")
}

func isLongInteger(s string) bool { return s[0] != '0' && strings.Trim(s, text.Digits) == "" }

var (
	yamlEntry     = text.Pattern(`^(- |["']?[\w./-]+["']?:( |$))`)
	propertyEntry = text.Pattern(`^(export )?[A-Za-z_][\w.-]* ?=([^=]|$)|^\[[\w. -]+\]$`)
)

// readAsEntries reports whether two lines are each an entry of YAML, or each one of a properties file.
func readAsEntries(above, below string) bool {
	both := func(entry *regexp.Regexp) bool { return entry.MatchString(above) && entry.MatchString(below) }
	return !text.Is(above, len(above)-1, `,;\`) && (both(yamlEntry()) || both(propertyEntry()))
}

// awaitsArguments reports whether a flag's value may be the flags of another program.
func awaitsArguments(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && (word == "-c" || text.EndsInAny(word, "arg args opts options flags"))
}

// areFlags reports whether a list is several flags, as one for a program's own parser is.
func areFlags(words []string) bool {
	return len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return word != "" && !strings.HasPrefix(word, "-") })
}

// needsNoQuotes reports whether a shell would leave a word as it is.
func needsNoQuotes(word string) bool { return text.Alphanumeric(word, "-_./:=,@+") }

// endsInLoneQuote reports whether the quote at the end of s is its only one, and stands for no inches and no apostrophe.
func endsInLoneQuote(s string) bool {
	last := len(s) - 1
	inProse := strings.Contains(s, " ") && (s[last] == '\'' || text.Is(s, last-1, text.Digits))
	return strings.IndexByte(s, s[last]) == last && last > 0 && !inProse && s[last-1] != '\\'
}

// expandsVariables reports whether a program is the runtime of others, many of which expand ${X} in their arguments.
func expandsVariables(program string) bool {
	return slices.Contains([]string{"java", "node", "python", "perl", "ruby", "php", "dotnet"}, strings.TrimRight(path.Base(program), text.Digits+"."))
}

// splitsAtSpace reports whether a program's flag parser takes a flag and its value from one word.
func splitsAtSpace(program string) bool { return path.Base(program) == "envoy" }

// definesAsDashboard reports whether a text is a Grafana dashboard with a variable or an input of that name.
func definesAsDashboard(s, name string) bool {
	return strings.Contains(s, `"panels"`) && (text.ContainsAny(s, `"name": "`+name+`"`, `"name":"`+name+`"`) || strings.HasPrefix(name, "__"))
}

// isDelimited reports whether a text between brackets is some template's action, as in {= x =}.
func isDelimited(s string) bool {
	return len(s) > len("==") && text.Is(s, 0, "=~+<$^(/") && text.Is(s, len(s)-1, "=~+>$^)/") && strings.Contains(s, " ")
}

// namesList reports whether a key names several things, one to a line.
func namesList(key string) bool {
	const plurals = "list cidrs ranges ips hosts domains users emails groups members admins origins urls addresses servers recipients roles scopes"
	return text.EndsInAny(strings.ToLower(key), plurals)
}

// allowsTrailingCommas reports whether the usual reader of a JSON file passes over a comma before a closing bracket.
func allowsTrailingCommas(file string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(file), ".")
	return slices.Contains([]string{"appsettings", "ocelot", "tsconfig", "jsconfig", "devcontainer", "renovate"}, stem)
}

var helmMark = text.Pattern(`(managed-by|heritage)["']?: ["']?Helm|helm\.sh/chart|(?m:^# Source: )`)

// isRecordedByTests reports whether a file has Helm's objects, and stands in a folder of tests.
func isRecordedByTests(name, content string) bool {
	return names.IsInTestFolder(name) && helmMark().MatchString(content)
}

// isCommonField reports whether so many types have a field of that name that a newer release may add it to any.
func isCommonField(name string) bool {
	const common = "name namespace kind group type key value path port host url mode enabled timeout interval labels annotations selector resources"
	return slices.Contains(strings.Fields(common), name) || text.EndsInAny(name, "Ref Name Selector Policy")
}

var unfilledWord = text.Pattern(`[A-Z]{3}|(^|[-_.])[A-Z]+([-_.]|$)|__|[$%@<{(\[*?]`)

// awaitsReplacement reports whether a name has a word in capitals or a sign, for which sed or a replacement may look.
func awaitsReplacement(name string) bool { return unfilledWord().MatchString(name) }
