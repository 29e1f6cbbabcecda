package integration

import (
	"cmp"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// script writes an executable shell script.
func script(file, body string) {
	must(0, os.MkdirAll(filepath.Dir(file), 0o700))
	must(0, os.WriteFile(file, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
}

// withoutHandshake stands for an older CLI, whose log does not say where a plugin is.
const withoutHandshake = `PULUMI_DEBUG_GRPC=own pulumi preview --non-interactive; grep -v /Handshake own >>"$PULUMI_DEBUG_GRPC"`

func TestPluginsAreFoundAsPulumiFindsThem(t *testing.T) {
	const resources = "resources:\n  thing: {type: '" + labToken + "', properties: {value: tcp}}\n"
	self := must(os.ReadFile(must(os.Executable())))
	for _, c := range []struct{ name, file, settings, folder, variable string }{
		{
			name: "installed, with ambient plugins ignored", file: "Pulumi.yaml",
			folder: "home/plugins/resource-lab-v" + labVersion, variable: "PULUMI_IGNORE_AMBIENT_PLUGINS=true",
		},
		{name: "a local package", file: "Pulumi.yaml", settings: "packages: {lab: ./local}\n", folder: "local"},
		{name: "a project in Pulumi.yml", file: "Pulumi.yml", settings: "plugins: {providers: [{name: lab, path: local}]}\n", folder: "local"},
	} {
		// Not in parallel: a program that is open for writing in a forked child cannot be started.
		t.Run(c.name, func(t *testing.T) {
			stack := newLabStack(t, launch{Case: respellsOnSDK, Kind: sdkKind, Bare: true})
			must(0, os.Remove(filepath.Join(stack.Dir, "Pulumi.yaml")))
			must(0, os.WriteFile(filepath.Join(stack.Dir, c.file), []byte("name: demo\nruntime: yaml\n"+c.settings), 0o600))
			must(0, os.WriteFile(filepath.Join(stack.Dir, "Main.yaml"), []byte("name: demo\n"+resources), 0o600))
			must(0, os.MkdirAll(filepath.Join(stack.Dir, c.folder), 0o700))
			must(0, os.WriteFile(filepath.Join(stack.Dir, c.folder, "pulumi-resource-lab"), self, 0o700))
			decoy := filepath.Join(stack.Dir, "decoy", "pulumi-resource-lab")
			script(decoy, `touch "$0.started"`)
			path := filepath.Dir(decoy) + ":" + filepath.Dir(stack.Command("pulumi").Path) + ":" + os.Getenv("PATH")
			stack.Env = append(stack.Env, "PULUMI_STACK=dev", "PATH="+path, cmp.Or(c.variable, "LAB_UNUSED="))
			stack.run("up")
			for _, line := range []string{"pulumi preview --non-interactive", withoutHandshake} {
				output := must(stack.Command(explainCommand(), "run", "--format=json", "--", "sh", "-c", line).CombinedOutput())
				if !strings.Contains(string(output), `"tf_type":"lab_thing"`) || exists(decoy+".started") {
					t.Errorf("%s: the mapping is missing, or the program on PATH was started:\n%s", line, output)
				}
			}
		})
	}
}

// hangingDeployment has a permanent diff, and a provider that hangs when it is started for its mapping.
func hangingDeployment(t *testing.T) *deployment {
	d := respellingDeployment(t)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	_, port, _ := strings.Cut(listener.Addr().String(), ":")
	d.whenRestarted(`echo ` + port + `; touch "$LAB_GATE/asked"; exec sleep 600`)
	return d
}

func TestAProviderThatHangsCostsProgressAndOneMessage(t *testing.T) {
	t.Parallel()
	d := hangingDeployment(t)
	d.start("exec $RUN -- " + upCommand)
	status, output := d.wait(), d.output.String()
	for _, want := range []string{"Waiting for the provider lab", "were made without its Terraform schema: it did not answer in", "[state-normalized/case]"} {
		if status != 0 || !strings.Contains(output, want) {
			t.Errorf("exit status %d, or no %q:\n%s", status, want, output)
		}
	}
}

func TestASignalAfterPulumiHasEndedLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGABRT, syscall.SIGINT} {
		d := hangingDeployment(t)
		d.start("exec $RUN -- " + upCommand)
		d.awaitGate("asked")
		d.signal(signal)
		if status, output := d.wait(), d.output.String(); status != 0 || !strings.Contains(output, "Interrupted") || !strings.Contains(output, "[state-normalized/case]") {
			t.Errorf("%v: exit status %d:\n%.2000s", signal, status, output)
		}
		d.expectCreated()
		if left := d.processes(must(filepath.EvalSymlinks(must(exec.LookPath("sleep"))))); len(left) > 0 {
			t.Errorf("%v: the provider is still running", signal)
		}
	}
}

func TestAnUnwritableOutputIsRefusedBeforePulumiStarts(t *testing.T) {
	t.Parallel()
	d := newDeployment(t, launch{Case: plainLabels, Kind: sdkKind, Bare: true})
	d.start("exec $RUN --output /dev/full -- " + upCommand)
	if status, output := d.wait(), d.output.String(); status != 2 || output != "pulumi-diff-explain: --output: write /dev/full: no space left on device\n" {
		t.Errorf("exit status %d:\n%s", status, output)
	}
}

func TestRunAddsNoFlagThatPulumiWouldRefuse(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: plainLabels, Kind: sdkKind, Bare: true})
	must(stack.Command(explainCommand(), "run", "--", "pulumi", "--cwd", ".", "config", "set", "up", "1").Output())
	stack.declare("note: a", "")
	stack.run("up")
	stack.declare("note: a", "protect: true")
	if output := must(stack.Command(explainCommand(), "run", "--", "pulumi", "--cwd", ".", "preview").Output()); !strings.Contains(string(output), "option-changed/protect") {
		t.Errorf("the events were not asked for:\n%s", output)
	}
}
