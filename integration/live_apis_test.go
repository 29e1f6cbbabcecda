//go:build live

package integration

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// api is a service that takes JSON and a bearer token.
type api struct {
	url    string
	client *http.Client
}

// apiToken is the administrator's, on servers that live for one test.
const apiToken = "root-token-of-the-test"

// send takes a request's method and path, as in "GET /v1/sys/health".
func (a api) send(line, body string) error {
	method, path, _ := strings.Cut(line, " ")
	request := must(http.NewRequest(method, a.url+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+apiToken)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/json-patch+json")
	}
	return expectSuccess(a.client, request)
}

// serveAPI runs a server until the test ends, and waits until a request to it succeeds.
func (s *services) serveAPI(name string, server *exec.Cmd, url, readyRequest string) {
	// Kubernetes makes its own certificate.
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	s.apis[name] = api{url, client}
	server.Env = []string{"HOME=" + s.t.TempDir()}
	s.serve(server, os.Kill, func() error { return s.apis[name].send(readyRequest, "") })
}

func (s *services) startVault() []string {
	address := "127.0.0.1:" + freePort()
	server := exec.Command(condaProgram("bin/vault", "vault=1.21.4"), "server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+apiToken, "-dev-listen-address="+address)
	s.serveAPI("vault", server, "http://"+address, "GET /v1/secret/config")
	return []string{"VAULT_ADDR=http://" + address, "VAULT_TOKEN=" + apiToken, "TERRAFORM_VAULT_SKIP_CHILD_TOKEN=true"}
}

func (s *services) startConsul() []string {
	port := freePort()
	settings := fmt.Sprintf(`disable_update_check = true, ports = {http = %s, server = %s, serf_lan = %s, serf_wan = -1, dns = -1, grpc = -1},
		primary_datacenter = "dc1", acl = {enabled = true, tokens = {master = %q}}`, port, freePort(), freePort(), apiToken)
	server := exec.Command(condaProgram("bin/consul", "consul=1.7.3"), "agent", "-dev", "-bind=127.0.0.1", "-hcl", settings)
	s.serveAPI("consul", server, "http://127.0.0.1:"+port, "GET /v1/acl/tokens")
	return []string{"CONSUL_HTTP_ADDR=127.0.0.1:" + port, "CONSUL_HTTP_TOKEN=" + apiToken}
}

// startKubernetes starts etcd and the API server. With no node and no controllers, nothing changes unless a test changes it.
func (s *services) startKubernetes() []string {
	folder := s.t.TempDir()
	client, peer := "http://127.0.0.1:"+freePort(), "http://127.0.0.1:"+freePort()
	s.serveAPI("etcd", exec.Command(condaProgram("bin/etcd", "etcd=3.4.16"), "--data-dir", filepath.Join(folder, "etcd"),
		"--listen-client-urls", client, "--advertise-client-urls", client,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer), client, "GET /health")

	key, tokens := filepath.Join(folder, "accounts.key"), filepath.Join(folder, "tokens.csv")
	encoded := must(x509.MarshalECPrivateKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
	must(0, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded}), 0o600))
	must(0, os.WriteFile(tokens, []byte(apiToken+",admin,admin,system:masters\n"), 0o600))
	port := freePort()
	server := exec.Command(condaProgram("bin/kube-apiserver", "kubernetes-server=1.34.3"), "--etcd-servers", client, "--cert-dir", folder,
		"--bind-address", "127.0.0.1", "--secure-port", port, "--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none",
		"--token-auth-file", tokens, "--service-cluster-ip-range", "10.96.0.0/16", "--service-account-issuer", "https://127.0.0.1",
		"--service-account-key-file", key, "--service-account-signing-key-file", key)
	s.serveAPI("kubernetes", server, "https://127.0.0.1:"+port, "GET /readyz")
	return []string{"KUBE_HOST=https://127.0.0.1:" + port, "KUBE_TOKEN=" + apiToken, "KUBE_INSECURE=true", "KUBE_CONFIG_PATH=", "KUBE_CONFIG_PATHS="}
}
