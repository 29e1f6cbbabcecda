//go:build live

package integration

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// providerVersions pins the Terraform providers, as a case's truth is that of one version.
var providerVersions = map[string]string{
	"aws": "5.100.0", "consul": "2.23.0", "kubernetes": "3.1.0", "postgresql": "1.26.0", "random": "3.9.0", "time": "0.14.0", "tls": "4.3.0", "vault": "5.9.0",
}

// installing keeps parallel tests from installing or building one thing twice.
var installing sync.Mutex

func condaProgram(pattern string, packages ...string) string {
	installing.Lock()
	defer installing.Unlock()
	return must(sandbox.CondaProgram(pattern, packages...))
}

func terraformProviderAt(name, version string) string {
	return condaProgram("plugins/*/*/*/*/*/terraform-provider-*", "terraform-provider-"+name+"="+version)
}

func postgresProgram(name string) string { return condaProgram("bin/"+name, "postgresql=18") }

// services is the servers that one stack uses. Each starts empty, on loopback. moto plays AWS.
type services struct {
	t                testing.TB
	moto, postgresql string
	// apis has the services that take plain JSON requests, by name.
	apis map[string]api
}

func freePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// serve runs a server for the length of the test, and waits until it is ready.
func (s *services) serve(server *exec.Cmd, stop os.Signal, ready func() error) {
	server.SysProcAttr = cmp.Or(server.SysProcAttr, &syscall.SysProcAttr{})
	server.SysProcAttr.Pdeathsig = syscall.SIGKILL
	must(0, server.Start())
	s.t.Cleanup(func() {
		must(0, server.Process.Signal(stop))
		_ = server.Wait() // It reports the signal.
	})
	for deadline := time.Now().Add(2 * time.Minute); ready() != nil; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s did not start: %v", server.Path, ready())
		}
	}
}

// startAWS returns the variables that keep the AWS SDK on loopback. It puts the account in front of some hosts, and
// as a proxy moto gets those too.
func (s *services) startAWS() []string {
	port := freePort()
	s.moto = "http://127.0.0.1:" + port
	server := exec.Command(condaProgram("bin/moto_server", "moto=5.1.22", "flask", "flask-cors"), "-H", "127.0.0.1", "-p", port)
	server.Env = []string{"MOTO_EC2_LOAD_DEFAULT_AMIS=false"}
	s.serve(server, os.Kill, func() error { return s.send(outsideChange{AWS: "sts", Body: "Action=GetCallerIdentity"}) })
	return []string{
		"AWS_ENDPOINT_URL=" + s.moto, "HTTP_PROXY=" + s.moto, "HTTPS_PROXY=" + s.moto, "NO_PROXY=127.0.0.1,localhost", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=fake", "AWS_SECRET_ACCESS_KEY=fake", "AWS_PROFILE=", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
}

// notAsRoot gives a command another user's ID in a namespace of its own, as PostgreSQL will not run as root.
func notAsRoot(command *exec.Cmd) *exec.Cmd {
	if nobody := []syscall.SysProcIDMap{{ContainerID: 65534, Size: 1}}; os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: nobody, GidMappings: nobody}
	}
	return command
}

func (s *services) startPostgreSQL() []string {
	s.postgresql = freePort()
	data := filepath.Join(s.t.TempDir(), "data")
	if output, err := notAsRoot(exec.Command(postgresProgram("initdb"), "-D", data, "-U", "admin", "-A", "trust", "--no-sync", "--no-locale", "-E", "UTF8")).CombinedOutput(); err != nil {
		s.t.Fatalf("%v\n%s", err, output)
	}
	server := exec.Command(postgresProgram("postgres"), "-D", data, "-h", "127.0.0.1", "-p", s.postgresql, "-k", "", "-F", "-c", "timezone=UTC")
	s.serve(notAsRoot(server), os.Interrupt, func() error { return s.send(outsideChange{SQL: "select 1"}) })
	return []string{"PGHOST=127.0.0.1", "PGPORT=" + s.postgresql}
}

// outsideChange is what a colleague does behind Pulumi's back: a statement of SQL, or a request to a service.
type outsideChange struct {
	SQL, Database string
	// AWS is the service. Body is a form, or JSON for an API that takes a Target, or what Request sends.
	AWS, Target, Body string
	// Request is the method and path of a REST call.
	Request string
	// API names any other service that gets Request and Body.
	API string
}

func (s *services) send(change outsideChange) error {
	if change.SQL != "" {
		psql := exec.Command(postgresProgram("psql"), "-X", "-h", "127.0.0.1", "-p", s.postgresql, "-U", "admin", "-c", change.SQL, cmp.Or(change.Database, "postgres"))
		if output, err := psql.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	}
	if change.API != "" {
		return s.apis[change.API].send(change.Request, change.Body)
	}
	method, path, _ := strings.Cut(cmp.Or(change.Request, "POST /"), " ")
	request := must(http.NewRequest(method, s.moto+path, strings.NewReader(change.Body)))
	// moto takes the service and the region from here, and checks no signature.
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=fake/20200101/us-east-1/"+change.AWS+"/aws4_request, SignedHeaders=host, Signature=0")
	switch {
	case change.Target != "":
		request.Header.Set("X-Amz-Target", change.Target)
		request.Header.Set("Content-Type", "application/x-amz-json-1.0")
	case change.Request == "":
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return expectSuccess(http.DefaultClient, request)
}

func expectSuccess(client *http.Client, request *http.Request) error {
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body := must(io.ReadAll(response.Body)); response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s: %s", response.Status, body)
	}
	return nil
}
