package names

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// The last words of the names of plain settings, besides those that IsPublic knows.
const (
	hostWords    = "host pghost hostname endpoint server"
	addressWords = hostWords + " addr address domain url baseurl uri origin broker bind listen proxy issuer"
	labelWords   = "env environment stage region zone tz timezone locale lang language cluster database pgdatabase db dbname schema " +
		"provider engine backend driver vendor theme method strategy profile model queue bucket release loglevel sslmode"
	numberWords = "port pgport ttl time lifetime delay length day hour minute ms byte worker thread connection retries attempt concurrency max min uid gid puid pgid"
	// commonValues are plain under any name.
	commonValues = "trace debug info warn warning error fatal none all auto json text console production staging development"
	// bearerWords mark an address or a number that lets in whoever has it, as the URL of a webhook does.
	bearerWords = "pw pat pin cvv cred key salt seed otp totp code sid dsn hmac sig signature private cookie invite share ping heartbeat ntfy topic"
)

var (
	// bearerText is that for what may be run together with other words, in a name or in an address.
	bearerText = []string{"pass", "pwd", "secret", "token", "apikey", "hook", "ntfy", "hc-ping", "/push/"}

	number      = text.Pattern(`^\d{1,10}$`)
	smallNumber = text.Pattern(`^(-?\d{1,3}(\.\d{1,3})?|\d{1,5}([KMGT]i?B?|m?s|[mhd]))$`)
	// address has no place for a user, a password, a query or a fragment.
	address = text.Pattern(`^((?:jdbc:)?[a-z][a-z+]{1,15}://)?([a-z0-9*][a-z0-9_.-]*)?(:\d{1,5})?(/[\w./-]*)?$`)
	// pathWord is strict, since a path is where a URL has its token.
	pathWord    = text.Pattern(`^([a-z]{1,14}\d{0,2}|\d{1,4})$`)
	managedHost = text.Pattern(`^([a-z0-9-]{1,63}\.){2,}[a-z]+\.[a-z]{2,6}(:\d{1,5})?$`)
)

// IsPlainSetting reports whether a value is a host, a URL, a number or a label that configures a program and lets nobody in.
// It takes more than IsPublic does, for someone who has asked what the value is.
func IsPlainSetting(name, value string) bool {
	const maxLength = 1 << 10
	words := Words(name)
	isBearer := func(word string) bool { return isAmong(word, bearerWords) }
	if len(words) == 0 || len(value) > maxLength || slices.ContainsFunc(words, isBearer) {
		return false
	}
	if text.ContainsAny(Fold(name)+" "+strings.ToLower(value), bearerText...) {
		return false
	}
	for item := range strings.SplitSeq(value, ",") {
		if !isPlainItem(words, strings.TrimSpace(item)) {
			return false
		}
	}
	return true
}

func isPlainItem(words []string, item string) bool {
	last := words[len(words)-1]
	isOfLogin := slices.ContainsFunc(words, func(word string) bool { return isAmong(word, loginWords) })
	switch {
	case isIP(item):
		return true
	case isAmong(last, hostWords) && managedHost().MatchString(item):
		return true // a cloud's databases and load balancers have random names
	case isAmong(last, addressWords):
		return isAddress(item) && (!isOfLogin || strings.ContainsAny(item, "./"))
	case isOfLogin:
		return false
	case isAmong(strings.ToLower(item), commonValues):
		return true
	case isAmong(last, numberWords+" "+amountWords) && number().MatchString(item):
		return true
	case isAmong(last, labelWords) && IsSetting(item) && !strings.Contains(item, ":"):
		return true
	}
	// Under any other name, only a shape that no password has will do.
	isURLOrPath := strings.Contains(item, "://") || strings.HasPrefix(item, "/")
	return smallNumber().MatchString(item) || (isURLOrPath && isAddress(item))
}

func isAddress(s string) bool {
	parts := address().FindStringSubmatch(s)
	if parts == nil || s == "" {
		return false
	}
	host, path := parts[2], parts[4]
	isOdd := func(run string) bool { return !pathWord().MatchString(run) }
	return !HasToken(host) && !HasToken(path) && !slices.ContainsFunc(alphanumerics().FindAllString(path, -1), isOdd)
}

// isIP also takes one with a port, or a range.
func isIP(s string) bool {
	_, addressErr := netip.ParseAddr(s)
	_, portErr := netip.ParseAddrPort(s)
	_, rangeErr := netip.ParsePrefix(s)
	isParsed := addressErr == nil || portErr == nil || rangeErr == nil
	return isParsed && !strings.Contains(s, "%") // any text may follow that
}

var urlWithPassword = text.Pattern(`://[^\s/:@]*:[^\s@]+@`)

// HasPassword reports whether a text has a URL with one.
func HasPassword(s string) bool { return strings.Contains(s, "@") && urlWithPassword().MatchString(s) }
