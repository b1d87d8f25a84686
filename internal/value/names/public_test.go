package names

import (
	"math/rand/v2"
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

func TestAPlainSettingLetsNobodyIn(t *testing.T) {
	isPlain := func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return IsPlainSetting(name, value)
	}
	testkit.Sorts(t, isPlain,
		[]string{
			"DB_HOST=db", "PGHOST=kiln.c9akciq32xk1.eu-west-1.example.test", "BROKERS=a:9092,b:9092", "AUTH_URL=https://id.example.test/realms/kiln",
			"TARGET=jdbc:postgresql://db:5432/kiln", "SUBNET=10.0.0.0/8", "TZ=Europe/Lisbon", "WORKERS=4", "WAIT=30s", "HOME=/home/kiln",
		},
		[]string{
			"WORD=marmalade", "WORD=correct.horse.battery", "LOGIN=admin:1234", "DOOR=4821", "PIN=482", "DB_USER=potter", "ADMIN_HOST=marmalade",
			"DB_URL=postgres://potter:marmalade@db/kiln", "DB_URL=redis://marmalade@db", "DB_HOST=potter:marmalade@db", "DB_HOST=db;user=a;pw=b",
			"API_URL=https://example.test/?k=marmalade", "API_URL=https://example.test/#marmalade", "API_URL=https://example.test/uA7xF2nK5bR8tW1m",
			"API_URL=https://x7k2m9q4w1z8.example.test", "WEBHOOK_URL=https://example.test/marmalade", "CHAT=https://hooks.example.test/marmalade",
			"API_URL=https://example.test/Marmalade", "API_URL=https://example.test/qoxibanutewakilozume",
			"DBPASS_HOST=marmalade", "DATABASE=potter:marmalade", "HOSTS=db,uA7xF2nK5bR8tW1m", "IP=fe80::1%marmalade",
		})
}

func TestARandomTokenInAURLIsNotPlain(t *testing.T) {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		token := make([]byte, 16+random.IntN(24))
		letters := alphabet[:[]int{26, len(alphabet)}[random.IntN(2)]]
		for i := range token {
			token[i] = letters[random.IntN(len(letters))]
		}
		if IsPlainSetting("API_URL", "https://example.test/v1/"+string(token)) {
			t.Errorf("%s is shown", token)
		}
	}
}
