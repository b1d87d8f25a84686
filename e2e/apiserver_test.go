//go:build e2e

package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/manifest-guard/manifest-guard/internal/testkeys"
)

// apiServer is a kube-apiserver on loopback with an empty etcd, and no controllers or nodes.
type apiServer struct {
	t          *testing.T
	url, token string
	kubeconfig string // a path
	client     *http.Client
}

// startAPIServer returns once the server takes objects. It stops when the test ends.
func startAPIServer(t *testing.T) *apiServer {
	t.Helper()
	sh, ports := newShell(t), loopbackPorts(t, 3)
	authority := testkeys.Authority(rand.Text())
	serving := authority.Leaf(rand.Text())
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(authority.Certificate))
	s := &apiServer{
		t: t, url: "https://127.0.0.1:" + ports[0], token: rand.Text(), kubeconfig: filepath.Join(sh.dir, "kubeconfig"),
		client: &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}},
	}
	sh.write("serving.crt", serving.Certificate)
	sh.write("serving.key", serving.Key)
	sh.write("accounts.key", rsaKey(t))
	sh.write("tokens.csv", s.token+",tester,tester,system:masters\n")
	sh.write("kubeconfig", fmt.Sprintf(kubeconfigFormat, s.url, base64.StdEncoding.EncodeToString([]byte(authority.Certificate)), s.token))

	store, peer := "http://127.0.0.1:"+ports[1], "http://127.0.0.1:"+ports[2]
	etcdEnded := startDaemon(sh, "etcd", "--data-dir=etcd-data", "--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	// Aggregator routing keeps the server from ever dialling a Service's cluster IP.
	serverEnded := startDaemon(sh, "kube-apiserver", "--etcd-servers="+store, "--secure-port="+ports[0],
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--enable-aggregator-routing",
		"--service-cluster-ip-range=10.0.0.0/24", "--tls-cert-file=serving.crt", "--tls-private-key-file=serving.key",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--service-account-issuer="+s.url,
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key")
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		if !s.await(path, etcdEnded, serverEnded) {
			t.Fatalf("the API server did not start:\n%s\n%s", sh.read("etcd.log"), sh.read("kube-apiserver.log"))
		}
	}
	return s
}

const kubeconfigFormat = `apiVersion: v1
kind: Config
clusters: [{name: loopback, cluster: {server: %q, certificate-authority-data: %q}}]
users: [{name: tester, user: {token: %q}}]
contexts: [{name: loopback, context: {cluster: loopback, user: tester}}]
current-context: loopback
`

// loopbackPorts holds all the ports open until it has them all, so that they differ.
func loopbackPorts(t *testing.T, count int) []string {
	ports := make([]string, count)
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = listener.Close() }()
		_, ports[i], _ = net.SplitHostPort(listener.Addr().String())
	}
	return ports
}

// rsaKey signs service account tokens, for which the server takes no Ed25519 key.
func rsaKey(t *testing.T) string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
}

// startDaemon runs a program until the test ends, with its output in NAME.log. The channel closes when it exits.
func startDaemon(sh shell, name string, args ...string) <-chan struct{} {
	log, err := os.Create(filepath.Join(sh.dir, name+".log"))
	if err != nil {
		sh.t.Fatal(err)
	}
	cmd := exec.CommandContext(sh.t.Context(), name, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = sh.dir, log, log
	if err := cmd.Start(); err != nil {
		sh.t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_, _ = cmd.Wait(), log.Close()
		close(ended)
	}()
	sh.t.Cleanup(func() { <-ended })
	return ended
}

// await polls until the path exists, and gives up when one of the daemons ends.
func (s *apiServer) await(path string, daemons ...<-chan struct{}) bool {
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if status, _, _ := s.request(http.MethodGet, path, ""); status == http.StatusOK {
			return true
		}
		for _, ended := range daemons {
			select {
			case <-ended:
				return false
			default:
			}
		}
	}
	return false
}

func (s *apiServer) request(method, path, manifest string) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(manifest))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", "application/yaml")
	response, err := s.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}

// create posts the manifest's own bytes, so that only the server parses them.
// It returns the object as JSON, or the reason why the server refuses it.
func (s *apiServer) create(collection, manifest string) (answer []byte, accepted bool) {
	s.t.Helper()
	status, answer, err := s.request(http.MethodPost, collection, manifest)
	refused := status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
	if err != nil || (status != http.StatusCreated && !refused) {
		s.t.Fatalf("POST %s: %d %s %v", collection, status, answer, err)
	}
	return answer, !refused
}
