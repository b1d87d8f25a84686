package names

import (
	"strings"
	"testing"

	"github.com/manifest-guard/manifest-guard/internal/testkit"
)

func TestOnlyAKnownNameOverAFittingValueIsPublic(t *testing.T) {
	isPublic := func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return IsPublic(name, value)
	}
	testkit.Sorts(t, isPublic,
		[]string{"mountPath=/etc/kiln", "PORT=8080", "memory=512Mi", "image=123456789012.example.test/kiln:1.2", "revision=0fd3a91c7be2"},
		[]string{"word=marmalade", "DB_PASS_REPLICA=48213", "userName=potter", "REGISTRY=bob:uA7xF2nK5bR8tW1m", "path=https://a:b@example.test"})
}

func TestAReferenceMayHaveAHashButIsNoToken(t *testing.T) {
	testkit.Sorts(t, IsReference, []string{"password", "id_ed25519", "tls-7f9c6d5b8h", "s3AccessKeyId"}, []string{"uA7xF2nK5bR8tW1m", "ghp_uA7xF2nK5bR8tW1m", "p@ss word"})
}

func TestAkinNamesWhatAVariableMayMean(t *testing.T) {
	for missing, want := range map[string]string{"EVN": "ENV", "DOMAIN_NAME": "DOMAIN", "NAME_CLUSTER": "CLUSTER_NAME", "HOME": ""} {
		if got := Akin(missing, []string{"CLUSTER_NAME", "DOMAIN", "ENV"}); got != want {
			t.Errorf("%s: %q", missing, got)
		}
	}
}
