package helm

import (
	"crypto/aes"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
)

// stubs stand in for the functions that are random or slow, or that ask the clock, the machine or a cluster.
// Each gives a constant of the right form. stubCause says which gap it leaves.
func stubs(sprig template.FuncMap) template.FuncMap {
	format := sprig["dateInZone"].(func(string, datum, string) string)
	inUTC := func(layout string, date datum) string {
		switch date.(type) {
		case time.Time, int, int32, int64:
		default:
			date = stubTime()
		}
		return format(layout, date, "UTC")
	}
	inZone := func(layout string, date datum, _ string) string { return inUTC(layout, date) }
	return template.FuncMap{
		"randAlphaNum": cycling("q7ZxK2mWv9"), "randAlpha": cycling("qZxKmWvRtB"),
		"randAscii": cycling("q7ZxK2mWv9"), "randNumeric": cycling("7294618350"),
		"randBytes": func(n int) string { return b64.Encode(cycling("\x9b\x07\xe4\x5c\xd1")(n)) },
		"randInt":   func(least, _ int) int { return least },
		"shuffle":   func(s string) string { return s },
		"uuidv4":    func() string { return "3f2b8c1e-7a4d-4e96-b5c0-9d8e6f1a2b47" },

		"now": stubTime, "date": inUTC, "dateInZone": inZone, "date_in_zone": inZone,
		"htmlDate":       func(date datum) string { return inUTC(time.DateOnly, date) },
		"htmlDateInZone": func(date datum, _ string) string { return inUTC(time.DateOnly, date) },
		"ago":            func(datum) string { return "0s" },
		"durationRound":  func(datum) string { return "0s" },
		"mustToDate":     parseInUTC,
		"toDate": func(layout, date string) time.Time {
			parsed, _ := parseInUTC(layout, date)
			return parsed
		},

		"bcrypt":         func(string) string { return stubHash() },
		"htpasswd":       func(user, _ string) string { return user + ":" + stubHash() },
		"derivePassword": func(uint32, string, string, string, string) string { return "Qozx7;KemuWavi" },
		"encryptAES": func(_, plain string) string {
			return b64.Encode(cycling("\x9b")((len(plain)/aes.BlockSize + 2) * aes.BlockSize))
		},
		"decryptAES": func(_, _ string) string { return "" },

		"genPrivateKey":            func(string) string { return stubCertificate().Key },
		"buildCustomCert":          func(_, _ string) certificate { return stubCertificate() },
		"genCA":                    func(string, int) certificate { return stubCertificate() },
		"genCAWithKey":             func(string, int, string) certificate { return stubCertificate() },
		"genSelfSignedCert":        func(string, []datum, []datum, int) certificate { return stubCertificate() },
		"genSelfSignedCertWithKey": func(string, []datum, []datum, int, string) certificate { return stubCertificate() },
		"genSignedCert":            func(string, []datum, []datum, int, certificate) certificate { return stubCertificate() },
		"genSignedCertWithKey":     func(string, []datum, []datum, int, certificate, string) certificate { return stubCertificate() },

		"lookup":        func(_, _, _, _ string) Values { return Values{} },
		"getHostByName": func(string) string { return "" },
	}
}

func stubCause(name string) Cause {
	if name == "lookup" || name == "getHostByName" {
		return Cluster
	}
	return Stubbed
}

func cycling(alphabet string) func(int) string {
	return func(n int) string {
		n = max(n, 0)
		return strings.Repeat(alphabet, n/len(alphabet)+1)[:n]
	}
}

func stubTime() time.Time { return time.Date(2026, time.March, 14, 15, 9, 26, 0, time.UTC) }

func parseInUTC(layout, date string) (time.Time, error) {
	return time.ParseInLocation(layout, date, time.UTC)
}

func stubHash() string { return "$2a$10$" + cycling("q7ZxK2mWv9")(53) }

// certificate is what genCA and its kin return.
type certificate struct{ Cert, Key string }

// stubCertificate is a matching pair. Ed25519 makes it cheap, and the same each time.
var stubCertificate = sync.OnceValue(func() certificate {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	subject := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "stub"},
		NotBefore: stubTime(), NotAfter: stubTime().AddDate(100, 0, 0),
		IsCA: true, BasicConstraintsValid: true,
	}
	// Neither can fail, since the inputs are constant.
	signed, _ := x509.CreateCertificate(nil, subject, subject, key.Public(), key)
	private, _ := x509.MarshalPKCS8PrivateKey(key)
	return certificate{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}
})
