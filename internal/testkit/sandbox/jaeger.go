package sandbox

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const startTimeout = time.Minute

// jaegerConfig keeps every port on loopback. remote_storage lets a second program serve the page.
const jaegerConfig = `service:
  extensions: [jaeger_storage, jaeger_query, remote_storage]
  pipelines:
    traces: {receivers: [otlp], exporters: [jaeger_storage_exporter]}
  telemetry: {metrics: {level: none}, logs: {level: error}}
extensions:
  jaeger_storage: {backends: {memory: {memory: {max_traces: 10000}}}}
  jaeger_query: {storage: {traces: memory}, http: {endpoint: %q}, grpc: {endpoint: %q}}
  remote_storage: {storage: memory, endpoint: %q}
receivers:
  otlp: {protocols: {grpc: {endpoint: %q}, http: {endpoint: %q}}}
exporters:
  jaeger_storage_exporter: {trace_storage: memory}
`

// Jaeger is a running Jaeger. Its fields are host:port addresses.
type Jaeger struct {
	Query, GRPC, HTTP string

	storage   string
	processes []*exec.Cmd
}

// FreeAddresses returns addresses on loopback that nothing listens on.
func FreeAddresses(count int) ([]string, error) {
	addresses := make([]string, count)
	for i := range addresses {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses[i] = listener.Addr().String()
	}
	return addresses, nil
}

// StartJaeger builds Jaeger on first use and starts it, with its configuration in dir.
func StartJaeger(dir string) (*Jaeger, error) {
	program, err := Tool("jaeger", "jaeger")
	if err != nil {
		return nil, err
	}
	free, err := FreeAddresses(5)
	if err != nil {
		return nil, err
	}
	j := &Jaeger{Query: free[0], storage: free[2], GRPC: free[3], HTTP: free[4]}
	config := filepath.Join(dir, "jaeger.yaml")
	if err := os.WriteFile(config, fmt.Appendf(nil, jaegerConfig, j.Query, free[1], j.storage, j.GRPC, j.HTTP), 0o600); err != nil {
		return nil, err
	}
	return j, j.start(exec.Command(program, "--config", config), "http://"+j.Query+"/api/services", "http://"+j.HTTP)
}

// ServePage makes Query serve Jaeger's real page. A Jaeger built from its Go module has only a placeholder,
// so the page comes from a released jaeger-query: the one on PATH, or conda-forge's through micromamba.
func (j *Jaeger) ServePage() error {
	program, err := exec.LookPath("jaeger-query")
	if err != nil {
		if program, err = CondaProgram("bin/jaeger-query", "jaeger-query"); err != nil {
			return err
		}
	}
	free, err := FreeAddresses(3)
	if err != nil {
		return err
	}
	command := exec.Command(program, "--grpc-storage.server="+j.storage, "--query.http-server.host-port="+free[0],
		"--query.grpc-server.host-port="+free[1], "--admin.http.host-port="+free[2], "--log-level=error")
	command.Env = []string{"SPAN_STORAGE_TYPE=grpc-plugin", "JAEGER_DISABLED=true"}
	if err := j.start(command, "http://"+free[0]+"/api/services"); err != nil {
		return err
	}
	j.Query = free[0]
	return nil
}

// start runs a server and waits until each URL answers.
func (j *Jaeger) start(command *exec.Cmd, urls ...string) error {
	command.Env = append(CleanEnvironment(), command.Env...)
	if err := command.Start(); err != nil {
		return err
	}
	j.processes = append(j.processes, command)
	for deadline := time.Now().Add(startTimeout); len(urls) > 0; time.Sleep(50 * time.Millisecond) {
		if response, err := http.Get(urls[0]); err == nil && response.Body.Close() == nil {
			urls = urls[1:]
		} else if time.Now().After(deadline) {
			j.Stop()
			return errors.Join(errors.New(filepath.Base(command.Path)+" did not start"), err)
		}
	}
	return nil
}

// Stop ends Jaeger, and with it the traces that it holds.
func (j *Jaeger) Stop() {
	for _, process := range j.processes {
		_ = process.Process.Kill()
		_ = process.Wait() // It reports the kill.
	}
}
