package pem

import (
	"encoding/base64"
	"encoding/pem"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func derOf(block string) string {
	decoded, _ := pem.Decode([]byte(block))
	return string(decoded.Bytes)
}

func linesOf(bytes string) []string { return strings.Fields(text.Wrap(encode(bytes), 64, "\n")) }

func TestJudgeBody(t *testing.T) {
	lines, ssh := linesOf(derOf(rootA)), linesOf(derOf(sshKey))
	large := linesOf("\x30\x82\x05\x00" + testkit.Noise("a") + testkit.Noise("b") + testkit.Noise("c") + testkit.Noise("d"))
	cut := func(words ...string) []string { return slices.Concat(lines[:3], words, lines[4:]) }
	for _, c := range []struct {
		name, label string
		lines       []string
		encrypted   bool
		want        integrity
	}{
		{"a certificate", "CERTIFICATE", lines, false, whole},
		{"DER under any label", "SOMETHING ELSE", lines, false, whole},
		{"an OpenSSH key", openSSHLabel, ssh, false, whole},
		{"a curve's name", "EC PARAMETERS", []string{"BggqhkjOPQMBBw=="}, false, whole},
		{"an encrypted key", "EC PRIVATE KEY", linesOf(testkit.Noise("a") + testkit.Noise("b")), true, whole},
		{"an encrypted key less a character", "EC PRIVATE KEY", []string{encode(testkit.Noise("a") + testkit.Noise("b"))[1:]}, true, damaged},
		{"a lost line", "CERTIFICATE", cut(), false, damaged},
		{"a lost first line", "CERTIFICATE", lines[1:], false, damaged},
		{"a lost first line, on one line", "CERTIFICATE", []string{strings.Join(lines[1:], "")}, false, damaged},
		{"a lost line, wrapped narrowly", "CERTIFICATE", strings.Fields(text.Wrap(strings.Join(cut(), ""), 40, " ")), false, damaged},
		{"a doubled line", "CERTIFICATE", cut(lines[3], lines[3]), false, damaged},
		{"a lost line of an OpenSSH key", openSSHLabel, slices.Delete(slices.Clone(ssh), 2, 3), false, damaged},
		{"the first five lines of a large certificate", "CERTIFICATE", large[:5], false, damaged},
		{"its first two lines", "CERTIFICATE", large[:2], false, dummy},
		{"two lines from its middle", "CERTIFICATE", large[1:3], false, dummy},
		{"two lines of an OpenSSH key", openSSHLabel, ssh[:2], false, dummy},
		{"lines shuffled on purpose", "CERTIFICATE", slices.Concat(large[2:5], large[1:4]), false, dummy},
		{"dots", "CERTIFICATE", cut("..."), false, dummy},
		{"a word for the gap", "CERTIFICATE", cut("SNIP"), false, dummy},
		{"a sentence for the gap", "CERTIFICATE", cut("many", "more", "lines"), false, dummy},
		{"filler", "CERTIFICATE", cut("xxxxxxxxxxxxxxxxxxxxxxxx"), false, dummy},
		{"filler for an encrypted key", "RSA PRIVATE KEY", []string{strings.Repeat("x", 64)}, true, dummy},
		{"encoded text", "CERTIFICATE", linesOf(strings.Repeat("Not a real one, only for tests. ", 9)), false, dummy},
		{"a format that is no DER", "NEBULA CERTIFICATE", lines[1:], false, dummy},
		{"nothing", "CERTIFICATE", nil, false, dummy},
	} {
		if got, bytes := judgeBody(c.label, c.lines, c.encrypted); got != c.want || (bytes != "") != (got == whole) {
			t.Errorf("%s: %d with %d bytes, want %d", c.name, got, len(bytes), c.want)
		}
	}
}

func TestIsKnownLabel(t *testing.T) {
	testkit.Sorts(t, isKnownLabel, []string{"TRUSTED CERTIFICATE", "X509 CRL", "RSA PUBLIC KEY", "DH PARAMETERS", "PRIVATE KEY", openSSHLabel},
		[]string{"NEBULA CERTIFICATE", "ENCRYPTED SIGSTORE PRIVATE KEY", "LICENSE"})
}

func TestHasFiller(t *testing.T) {
	testkit.Sorts(t, hasFiller, []string{"MIIxxxxxx", "000000"}, []string{"MIIxxxxx", "AAAAAAAAAA", "//////////"})
}

func TestHasStrays(t *testing.T) {
	body := encode(derOf(rootA))
	testkit.Sorts(t, func(s string) bool { return hasStrays("CERTIFICATE", []string{s}) }, []string{`"` + body + `"`, "é" + body}, []string{"...", body[:64] + "..."})
}

func TestIsElision(t *testing.T) {
	testkit.Sorts(t, isElision, []string{"MIIC...", "…", "<rest", "[snip]", "(cut)", "Snip", "MIIREDACTED"}, []string{"AQAB", "Root", "#", linesOf(testkit.Noise("a"))[0]})
}

func TestDERLength(t *testing.T) {
	for header, want := range map[string]int{"\x30\x03abc": 5, "\x30\x81\x80ab": 131, "\x30\x82\x01\x00a": 260, "\x30\x80abc": 0, "\x30\x84abc": 0, "\x31\x03abc": 0, "\x30": 0} {
		if got, ok := derLength(header); got != want || ok != (want > 0) {
			t.Errorf("%q declares %d, want %d", header, got, want)
		}
	}
}

func TestIsDER(t *testing.T) {
	der := derOf(rootA)
	testkit.Sorts(t, IsDER, []string{der, der + "\x30\x03abc", der + "\x30\x00"}, []string{"", der[:len(der)-1], der + "\n", der[1:]})
}

func TestIsOpenSSHKey(t *testing.T) {
	key := derOf(sshKey)
	tagged := strings.Replace(key, "\x00\x00\x00\x04none", "\x00\x00\x00\x16aes256-gcm@openssh.com", 1) + testkit.Noise("tag")[:16]
	testkit.Sorts(t, isOpenSSHKey, []string{key, tagged}, []string{openSSHMagic, key[:len(key)-1], key + testkit.Noise("tag")[:16], openSSHMagic + "\xff\xff\xff\xff", derOf(rootA)})
}

func encode(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
