package cli

import (
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/syntax/b64"
	"github.com/manifest-guard/manifest-guard/internal/testkeys"
)

// These are no scripts, because an archive would have to hold a private key.

func inspected(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	var out strings.Builder
	if status := Main(append([]string{"inspect"}, args...), strings.NewReader(stdin), &out, &out); status != 0 {
		t.Fatalf("exit status %d:\n%s", status, &out)
	}
	return out.String()
}

func tlsSecret(name, certificate, key, authority string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: Secret\nmetadata: {name: %s}\ntype: kubernetes.io/tls\ndata: {tls.crt: %s, tls.key: %s, ca.crt: %q}\n",
		name, b64.Encode(certificate), b64.Encode(key), b64.Encode(authority))
}

func TestInspectExplainsACertificate(t *testing.T) {
	root, other := testkeys.Authority("root"), testkeys.Authority("other")
	middle := root.Intermediate("middle")
	leaf := middle.Leaf("kiln.test")
	block, _ := pem.Decode([]byte(leaf.Certificate))
	fingerprint := fmt.Sprintf("%X", sha256.Sum256(block.Bytes))
	stream := tlsSecret("sound", leaf.Certificate+middle.Certificate, leaf.Key, root.Certificate) +
		tlsSecret("short", leaf.Certificate, other.Key, root.Certificate) +
		tlsSecret("foreign", leaf.Certificate+middle.Certificate+root.Certificate, leaf.Key, other.Certificate) +
		tlsSecret("forged", leaf.Certificate, leaf.Key, root.Intermediate("middle ").Certificate) +
		tlsSecret("old", root.ExpiredLeaf("kiln.test").Certificate, leaf.Key, "")
	for object, wants := range map[string][]string{
		"secret/sound": {"names   kiln.test, 127.0.0.1", "valid until 2120-01-01", "complete: it leads to CN=root in ca.crt", "key       matches", fingerprint[:2] + ":" + fingerprint[2:4]},
		"short":        {"neither it nor ca.crt has the issuer CN=middle", "does not match the first certificate"},
		"fore*":        {"it leads to CN=root, which is not in ca.crt"},
		"forged":       {"incomplete"},
		"old":          {"expired at 2021-01-01T00:00:00Z", "clients have to trust CN=root", "finding   note[tls-expired]"},
	} {
		got := inspected(t, stream, "--object", object, "--key", "tls.crt", "-")
		for _, want := range append(wants, "Inspected 1 value") {
			if !strings.Contains(got, want) {
				t.Errorf("%q is not in:\n%s", want, got)
			}
		}
	}
	body := strings.Split(leaf.Key, "\n")[1]
	if strings.Contains(inspected(t, stream, "-")+inspected(t, stream, "--format=json", "-"), body) {
		t.Error("a key is shown")
	}
	if !strings.Contains(inspected(t, stream, "--show-secrets", "-"), body+`\n-----END PRIVATE KEY-----\n"`) {
		t.Error("--show-secrets does not show all of a key")
	}
}

func TestInspectRelatesTheFilesOfAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	root := testkeys.Authority("root")
	leaf := root.Leaf("kiln.test")
	for name, content := range map[string]string{"tls.crt": leaf.Certificate, "tls.key": leaf.Key, "ca.crt": root.Certificate} {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got := inspected(t, "", "--format=json", "--key=tls.crt")
	if !strings.Contains(got, `"complete": true`) || !strings.Contains(got, `"keyMatches": true`) || !strings.Contains(got, `"expired": false`) {
		t.Error(got)
	}
}

func TestInspectReadsABareValue(t *testing.T) {
	long := strings.Repeat("celadon", 20)
	for _, form := range []string{"%s", "%s\n", "'%s'\r\n"} {
		bare := func(s string) string { return fmt.Sprintf(form, b64.Encode(s)) }
		got := inspected(t, bare("stoneware\n"), "-")
		if !strings.Contains(got, "10 bytes of text, with a final newline") || !strings.Contains(got, "warning[value-newline]") || strings.Contains(got, "stoneware") {
			t.Error(got)
		}
		if got := inspected(t, bare(testkeys.Authority("root").Certificate), "-"); !strings.Contains(got, "subject CN=root") || strings.Contains(got, "finding") {
			t.Error(got)
		}
		if got := inspected(t, bare(long), "--show-secrets", "-"); !strings.Contains(got, `"`+long+`"`) {
			t.Error(got)
		}
	}
}
