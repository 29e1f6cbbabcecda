//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// startRun starts the command in a session of its own, around a shell script that stands in for Pulumi.
// The integration tests run it around the real one.
func startRun(t *testing.T, script string, flags ...string) (command *exec.Cmd, stdout *bufio.Reader, expectNoLog func()) {
	t.Helper()
	temporary := t.TempDir()
	const record = `cat testdata/` + replacement + ` > "$PULUMI_DEBUG_GRPC"; `
	command = exec.Command(must(os.Executable()), append(append([]string{"run"}, flags...), "--", "sh", "-c", record+script)...)
	command.Env = append(os.Environ(), roleVariable+"=1", "TMPDIR="+temporary, "PULUMI_HOME="+t.TempDir())
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Stdin = strings.NewReader("yes\n")
	stdout = bufio.NewReader(must(command.StdoutPipe()))
	must(0, command.Start())
	return command, stdout, func() {
		t.Helper()
		if left := must(filepath.Glob(temporary + "/*")); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	}
}

func finish(command *exec.Cmd, stdout io.Reader) (output string, status int) {
	output = string(must(io.ReadAll(stdout)))
	_ = command.Wait() // The status is returned.
	return output, command.ProcessState.ExitCode()
}

func TestRunKeepsPulumisInputOutputAndStatus(t *testing.T) {
	for ending, want := range map[string]int{"exit 0": 20, "exit 7": 7, "kill -9 $$": 137} {
		command, stdout, expectNoLog := startRun(t, `read answer; echo "$answer $(ls -lL "$PULUMI_DEBUG_GRPC")"; `+ending, "--fail-on", "input-changed")
		output, status := finish(command, stdout)
		if expectNoLog(); status != want || !strings.HasPrefix(output, "yes -rw--w--w-") || !strings.Contains(output, "[input-changed]") {
			t.Errorf("%s: status %d\n%s", ending, status, output)
		}
	}
}

func TestRunPassesEachSignalOnOnce(t *testing.T) {
	// The script counts signals until half a second after the first.
	const script = `n=0; trap 'n=$((n+1))' INT TERM; echo ready; while [ $n = 0 ]; do sleep 0.05; done; sleep 0.5; echo "got $n"; exit 3`
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		for target, sign := range map[string]int{"process": 1, "group": -1} {
			command, stdout, expectNoLog := startRun(t, script)
			must(stdout.ReadString('\n'))
			must(0, syscall.Kill(sign*command.Process.Pid, signal))
			output, status := finish(command, stdout)
			if expectNoLog(); status != 3 || !strings.HasPrefix(output, "got 1\n") || !strings.Contains(output, "[input-changed]") {
				t.Errorf("%v to the %s: status %d\n%s", signal, target, status, output)
			}
		}
	}
}

func TestRunSaysWhenThereWereNoCalls(t *testing.T) {
	if got := invoke("", "run", "--", "true"); got.status != 0 || got.stdout != "" || !strings.Contains(got.stderr, "no provider calls") {
		t.Errorf("%+v", got)
	}
}

func TestNoGatePassesOnALostRecording(t *testing.T) {
	for name, script := range map[string]string{
		"garbled": `echo garbage >>"$PULUMI_DEBUG_GRPC"`, "cut off": `printf '{"method":' >>"$PULUMI_DEBUG_GRPC"`,
	} {
		for flag, want := range map[string]int{"--all": 0, "--fail-on=drift": 2} {
			command, stdout, _ := startRun(t, script, flag)
			if output, status := finish(command, stdout); status != want || !strings.Contains(output, "[input-changed]") {
				t.Errorf("%s, %s: status %d\n%s", name, flag, status, output)
			}
		}
	}
	if got := invoke("", "run", "--fail-on", "drift", "--", "true"); got.status != 2 {
		t.Errorf("with nothing recorded: %+v", got)
	}
}

func TestRunNeverStartsADynamicProvider(t *testing.T) {
	folder := t.TempDir()
	program := filepath.Join(folder, "pulumi-resource-pulumi-nodejs")
	must(0, os.WriteFile(program, []byte("#!/bin/sh\ntouch \"$0.started\"\n"), 0o700))
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	log := strings.ReplaceAll(fixture(replacement), `"name":"terraform-provider"`, `"name":"pulumi-nodejs"`)
	got := invoke(log, "run", "--prove", "--format", "json", "--", "sh", "-c", `cat >>"$PULUMI_DEBUG_GRPC"`)
	if _, err := os.Stat(program + ".started"); err == nil || got.summary() != replacementNotes || !strings.Contains(got.stderr, "never started again") {
		t.Errorf("%+v", got)
	}
}

func TestPulumisFlagsAreFoundInEverySpelling(t *testing.T) {
	for arguments, want := range map[string]string{
		"-s a": "a", "--stack=a": "a", "-sa": "a", "-ys a": "a", "-yfs=a": "a", "-s a --stack b": "b", "-mso": "", "-y -- -s a": "",
		"up --diff -s a": "a", "--color never -s a": "a", "import -fresources.json": "", "-m -s a": "", "--refresh=false -s a": "a",
	} {
		if got := parsePulumiFlags(strings.Fields(arguments)).value("stack"); got != want {
			t.Errorf("%s: %q", arguments, got)
		}
	}
}
