package integration

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

const (
	waitsInCreate  = "the create waits to be let go"
	diesInDiff     = "the provider dies in Diff"
	plansSlowly    = "every plan but the first hangs"
	driftingLabels = "a refresh finds other labels"
	// gateVariable names a folder in which a provider says where it is, and is told to go on.
	gateVariable = "LAB_GATE"
)

func gateFile(name string) string { return filepath.Join(os.Getenv(gateVariable), name) }

func touch(file string) { must(0, os.WriteFile(file, nil, 0o600)) }

func exists(file string) bool {
	_, err := os.Stat(file)
	return !errors.Is(err, fs.ErrNotExist)
}

// hangTimeout is when a test gives up. Whatever it waits for takes a moment, or for ever.
const hangTimeout = 2 * time.Minute

func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(hangTimeout); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

var harmCases = []labCase{
	{name: waitsInCreate, thing: thing{
		fields: fields{"note": text(), "large": with(text(), output)}, stores: values{"large": strings.Repeat("x", 300<<10)},
		called: func(operation string) error {
			if operation == "create" {
				touch(gateFile("creating"))
				eventually(func() bool { return exists(gateFile("go")) })
			}
			return nil
		},
	}},
	{name: driftingLabels, thing: thing{fields: fields{"labels": stringMap(), "note": text()}, reads: values{"labels": values{marker: "drifted"}}}},
	{name: diesInDiff, thing: onlyNote, later: func(th *thing) {
		th.customize = func(context.Context, *schema.ResourceDiff, any) error {
			return syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
	}},
	{name: plansSlowly, thing: onlyNote, later: func(th *thing) {
		th.customize = func(ctx context.Context, d *schema.ResourceDiff, _ any) error {
			// Only an experiment puts the old value back.
			if d.Get("note") == "a" {
				touch(gateFile("experimenting"))
				<-ctx.Done()
				return os.WriteFile(gateFile("stopped"), []byte(ctx.Err().Error()), 0o600)
			}
			return nil
		}
	}},
}

// transcript is a process's output, which may be read while it grows.
type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (t *transcript) Write(more []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.Write(more)
}

func (t *transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.String()
}

// deployment is a command that runs Pulumi, in a session of its own.
type deployment struct {
	labStack
	gate, temporary string
	command         *exec.Cmd
	output          transcript
}

func newDeployment(t *testing.T, l launch) *deployment {
	d := &deployment{gate: t.TempDir(), temporary: t.TempDir()}
	d.labStack = newLabStack(t, l, gateVariable+"="+d.gate, "TMPDIR="+d.temporary)
	d.declare("note: a", "")
	return d
}

const upCommand = "pulumi up --yes --skip-preview --non-interactive"

// start runs a shell line, in which $RUN is the command.
func (d *deployment) start(line string) {
	d.command = d.Command("bash", "-c", line)
	d.command.Env = append(d.command.Env, "RUN="+explainCommand()+" run")
	d.command.Stdout, d.command.Stderr, d.command.SysProcAttr = &d.output, &d.output, &syscall.SysProcAttr{Setsid: true}
	must(0, d.command.Start())
	d.t.Cleanup(func() { _ = syscall.Kill(-d.command.Process.Pid, syscall.SIGKILL) })
}

func (d *deployment) await(what string, condition func() bool) {
	d.t.Helper()
	if !eventually(condition) {
		d.t.Fatalf("still waiting for %s:\n%s", what, &d.output)
	}
}

func (d *deployment) awaitGate(name string) {
	d.t.Helper()
	d.await(name, func() bool { return exists(filepath.Join(d.gate, name)) })
}

func (d *deployment) awaitOutput(text string) {
	d.t.Helper()
	d.await(strconv.Quote(text), func() bool { return strings.Contains(d.output.String(), text) })
}

func (d *deployment) letGo() { touch(filepath.Join(d.gate, "go")) }

// wait returns the exit status, once every process that shares the output has ended.
func (d *deployment) wait() int {
	_ = d.command.Wait() // The status is returned.
	return d.command.ProcessState.ExitCode()
}

func (d *deployment) expectCreated() {
	d.t.Helper()
	state := string(must(d.Command("pulumi", "stack", "export").Output()))
	if !strings.Contains(state, `"id": "thing"`) || strings.Contains(state, "pending_operations") {
		d.t.Errorf("the resource is not in state:\n%.2000s", &d.output)
	}
	if left := must(filepath.Glob(d.temporary + "/*diff-explain*")); len(left) > 0 {
		d.t.Errorf("left behind: %v", left)
	}
}

// processes returns those of this deployment that run the given program.
func (d *deployment) processes(program string) (pids []int) {
	for _, folder := range must(filepath.Glob("/proc/[0-9]*")) {
		environment, _ := os.ReadFile(folder + "/environ")
		if executable, _ := os.Readlink(folder + "/exe"); executable == program && bytes.Contains(environment, []byte(d.gate)) {
			pids = append(pids, must(strconv.Atoi(filepath.Base(folder))))
		}
	}
	return pids
}

func (d *deployment) signal(s syscall.Signal) { must(0, syscall.Kill(d.command.Process.Pid, s)) }

func (d *deployment) signalGroup(s syscall.Signal) { must(0, syscall.Kill(-d.command.Process.Pid, s)) }

// signalAll signals every process that runs the command's program, helpers too.
func (d *deployment) signalAll(s syscall.Signal) {
	for _, pid := range d.processes(explainCommand()) {
		must(0, syscall.Kill(pid, s))
	}
}

const killed = -1

func TestPulumiFinishesWhateverBefallsRun(t *testing.T) {
	t.Parallel()
	const direct, scripted = "exec $RUN -- " + upCommand, "exec $RUN -- sh -c '" + upCommand + "; true'"
	inSmallFolder := func(fill string) string {
		return `exec unshare --map-root-user --mount bash -c 'mount -t tmpfs -o size=256k small "$TMPDIR" && { ` + fill + direct + `; }'`
	}
	for _, c := range []struct {
		name, line string
		// befall happens while the provider is in Create.
		befall func(*deployment)
		status int
		says   string
	}{
		{name: "a hang-up under nohup", line: "exec nohup $RUN -- " + upCommand, befall: func(d *deployment) {
			d.signal(syscall.SIGHUP)
			d.signalGroup(syscall.SIGHUP)
		}},
		{name: "an entry larger than the temporary folder", line: inSmallFolder(""), says: "Nothing to explain"},
		{name: "a temporary folder that is full from the start", line: inSmallFolder(`head -c 1M /dev/zero >"$TMPDIR/full"; `), says: "Nothing to explain"},
		{name: "no temporary folder", line: "TMPDIR=/missing " + direct, says: "Nothing to explain"},
		{name: "a limit on the size of files", line: "ulimit -f 512; " + direct, says: "ran without a recording"},
		{name: "a gate without a recording", line: "ulimit -f 512; exec $RUN --fail-on drift -- " + upCommand, status: 2, says: "--fail-on cannot pass"},
		{name: "the temporary folder is cleaned", line: direct, befall: func(d *deployment) {
			for _, name := range must(filepath.Glob(d.temporary + "/*")) {
				must(0, os.RemoveAll(name))
			}
		}},
		{name: "run is killed", line: direct, status: killed, befall: func(d *deployment) { d.signal(syscall.SIGKILL) }},
		{name: "run is killed around a script", line: scripted, status: killed, befall: func(d *deployment) { d.signal(syscall.SIGKILL) }},
		{name: "run and its helpers are killed", line: direct, status: killed, befall: func(d *deployment) { d.signalAll(syscall.SIGKILL) }},
		{name: "the script ends before Pulumi", line: scripted, status: 128 + 15, befall: func(d *deployment) { d.signal(syscall.SIGTERM) }},
		{name: "another PID namespace", line: "exec $RUN -- unshare --user --map-root-user --pid --fork --mount-proc " + upCommand, says: "Nothing to explain"},
		{
			// Nothing of ours is left to remove the log's folder, so the script does.
			name: "run and its helpers are killed around a script", line: "exec $RUN -- sh -c '" + upCommand + `; rm -r "${PULUMI_DEBUG_GRPC%/*}"'`,
			status: killed, befall: func(d *deployment) { d.signalAll(syscall.SIGKILL) },
		},
		{name: "run aborts", line: direct, befall: func(d *deployment) { d.signal(syscall.SIGABRT) }},
		{name: "run is stopped until Pulumi has ended", line: direct, befall: func(d *deployment) {
			d.signalAll(syscall.SIGSTOP)
			d.letGo()
			d.awaitOutput("2 created")
			d.signalAll(syscall.SIGCONT)
		}},
		{name: "the output goes away", line: `mkdir "$TMPDIR/out"; exec $RUN --output "$TMPDIR/out/notes" -- ` + upCommand, says: "could not be written",
			befall: func(d *deployment) { must(0, os.RemoveAll(d.temporary+"/out")) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			d := newDeployment(t, launch{Case: waitsInCreate, Kind: sdkKind, Bare: true})
			d.start(c.line)
			d.await("the create", func() bool {
				return exists(filepath.Join(d.gate, "creating")) || strings.Contains(d.output.String(), "pulumi-diff-explain:")
			})
			if c.befall != nil {
				c.befall(d)
				// Time for a signal to be passed on, if it wrongly is.
				time.Sleep(500 * time.Millisecond)
			}
			d.letGo()
			if status := d.wait(); status != c.status || !strings.Contains(d.output.String(), c.says) {
				t.Errorf("exit status %d:\n%.2000s", status, &d.output)
			}
			d.expectCreated()
			d.await("the helpers to end", func() bool { return len(d.processes(explainCommand())) == 0 })
		})
	}
}

func TestPulumiIsInterruptedOnce(t *testing.T) {
	t.Parallel()
	for name, interrupt := range map[string]func(*deployment){
		"the process": func(d *deployment) { d.signal(syscall.SIGINT) },
		"the group":   func(d *deployment) { d.signalGroup(syscall.SIGTERM) },
		"each process in turn": func(d *deployment) {
			pulumi := d.processes(must(filepath.EvalSymlinks(d.Command("pulumi").Path)))
			d.signalAll(syscall.SIGTERM)
			must(0, syscall.Kill(pulumi[0], syscall.SIGTERM))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDeployment(t, launch{Case: waitsInCreate, Kind: sdkKind, Bare: true})
			d.start("exec $RUN -- " + upCommand)
			d.awaitGate("creating")
			interrupt(d)
			d.awaitOutput("received; cancelling")
			time.Sleep(500 * time.Millisecond)
			d.letGo()
			if d.wait(); strings.Contains(d.output.String(), "terminating\n") || strings.Contains(d.output.String(), "Nothing to explain") {
				t.Errorf("%s", &d.output)
			}
			d.expectCreated()
		})
	}
}

func TestTheLogIsConsumedWhileItGrows(t *testing.T) {
	t.Parallel()
	d := newDeployment(t, launch{Case: waitsInCreate, Kind: sdkKind, Bare: true})
	d.declare("note: "+marker, "")
	d.start(`exec $RUN -- sh -c 'echo "$PULUMI_DEBUG_GRPC" >"$LAB_GATE/name"; exec ` + upCommand + `'`)
	d.awaitGate("creating")
	name := strings.TrimSpace(string(must(os.ReadFile(filepath.Join(d.gate, "name")))))
	d.await("the log to be consumed", func() bool {
		log := must(os.ReadFile(name))
		return len(log) > 0 && !bytes.Contains(log, []byte(marker))
	})
	d.letGo()
	d.wait()
}

func TestCtrlCStopsProving(t *testing.T) {
	t.Parallel()
	d := newDeployment(t, launch{Case: plansSlowly, Kind: sdkKind})
	d.run("up")
	d.declare("note: b", "")
	d.Env = append(d.Env, launch{Case: plansSlowly, Kind: sdkKind, Later: true}.variable(), "PULUMI_DIFF_EXPLAIN=prove")
	d.start("exec pulumi preview --non-interactive")
	d.awaitGate("experimenting")
	d.signal(syscall.SIGINT)
	d.wait()
	if why, _ := os.ReadFile(filepath.Join(d.gate, "stopped")); string(why) != context.Canceled.Error() {
		t.Errorf("the experiment ended with %q:\n%s", why, &d.output)
	}
}

func TestAStalledReportHoldsNoCall(t *testing.T) {
	t.Parallel()
	d := newDeployment(t, launch{Case: plainLabels, Kind: sdkKind})
	d.declare("labels: {a: b}", "")
	d.run("up")
	d.declare("labels: {"+strings.Join(numbered(300, func(key string) string { return key + ": x" }), ", ")+"}", "")
	fifo := filepath.Join(d.gate, "report")
	must(0, syscall.Mkfifo(fifo, 0o600))
	defer must(os.OpenFile(fifo, os.O_RDWR, 0)).Close()
	d.Env = append(d.Env, "PULUMI_DIFF_EXPLAIN_REPORT="+fifo)
	d.start("exec pulumi preview --non-interactive")
	d.awaitOutput("1 to update")
	if status, output := d.wait(), d.output.String(); status != 0 || !strings.Contains(output, "Notes are not being accepted by PULUMI_DIFF_EXPLAIN_REPORT") {
		t.Errorf("exit status %d:\n%s", status, output)
	}
}

func TestAMalformedSettingIsNamedAndNotShown(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{
		"OTEL_EXPORTER_OTLP_HEADERS=Authorization: Bearer " + marker, "OTEL_EXPORTER_OTLP_TRACES_HEADERS=a=%zz" + marker,
		"OTEL_EXPORTER_OTLP_ENDPOINT=http://user:%zz" + marker + "@127.0.0.1", "OTEL_EXPORTER_OTLP_CERTIFICATE=-----BEGIN " + marker,
	} {
		var stderr transcript
		command := respelling(sdkKind).command()
		command.Env, command.Stderr = append(command.Env, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://127.0.0.1:1", variable), &stderr
		must(connectTo(t, startByHand(t, command)).Check(t.Context(), &pulumirpc.CheckRequest{Urn: "urn:pulumi:test::test::" + labToken + "::thing"}))
		name, _, _ := strings.Cut(variable, "=")
		eventually(func() bool { return stderr.String() != "" })
		if text := stderr.String(); !strings.Contains(text, name+" must be") || len(leaks(text)) > 0 {
			t.Errorf("%s: %s", name, text)
		}
	}
}

func TestAFailedRunGetsNoAllClear(t *testing.T) {
	t.Parallel()
	expect := func(stack labStack, want []string, says string, arguments ...string) {
		t.Helper()
		for _, format := range []string{"text", "markdown"} {
			text := strings.Join(strings.Fields(stack.explainAs(format, arguments...).notes), " ")
			if strings.Contains(text, "Nothing to explain") || !strings.Contains(text, says) {
				t.Errorf("%v as %s:\n%s", arguments, format, text)
			}
		}
		if want != nil {
			notes, _ := stack.explain(arguments...)
			expectNotes(t, notes, want)
		}
	}
	for _, bare := range []bool{true, false} {
		stack := newLabStack(t, launch{Case: diesInDiff, Kind: sdkKind, Bare: bare})
		stack.declare("note: a", "")
		stack.run("up")
		if bare {
			expect(stack, nil, "[removed]", "destroy", "--preview-only")
			stack.declare("note: '${missing}'", "")
			expect(stack, nil, "failed with exit status", "preview")
		}
		stack.declare("note: b", "")
		stack.Env = append(stack.Env, launch{Case: diesInDiff, Kind: sdkKind, Bare: bare, Later: true}.variable())
		expect(stack, []string{"unexplained/unavailable error"}, "during its Diff call", "preview")
	}
}

func TestTheKeysOfASecretMapAreCut(t *testing.T) {
	t.Parallel()
	secret := func(entries string) string { return "labels: {'fn::secret': {" + entries + "}}" }
	namesakes := func(first, second string) string {
		return fmt.Sprintf(`resources:
  a: {type: '%[1]s'}
  b: {type: '%[1]s', options: {parent: '${a}'}}
  first: {type: '%[1]s', name: twin, properties: {%[2]s}, options: {parent: '${a}'}}
  second: {type: '%[1]s', name: twin, properties: {%[3]s}, options: {parent: '${b}', dependsOn: ['${first}']}}
`, labToken, first, second)
	}
	single := func(program string) string {
		return "resources:\n  thing: {type: '" + labToken + "', properties: {" + program + "}}\n"
	}
	for _, c := range []struct {
		name, before, after, operation string
		want                           []string
	}{
		{
			name: "namesakes under two parents", operation: "preview",
			before: namesakes(secret(marker+": a"), "note: {'fn::secret': a}, labels: {open: a}"),
			after:  namesakes(secret(marker+": b"), "note: {'fn::secret': a}, labels: {open: b}"),
			want:   []string{"labels input-changed update", "labels.open input-changed update"},
		},
		{
			name: "a map that was secret and is now plain", operation: "preview",
			before: single(secret(marker + ": a")), after: single("labels: {open: a}, note: {'fn::secret': a}"),
		},
		{
			name: "a key that ends in a backslash", operation: "preview", want: []string{"labels input-changed update"},
			before: single(secret(`'` + marker + `\': a`)), after: single(secret(`'` + marker + `\': b`)),
		},
		{name: "a refresh", operation: "refresh --preview-only", before: single(secret(marker + ": a")), want: []string{"labels drift update"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			stack := newLabStack(t, launch{Case: driftingLabels, Kind: sdkKind, Bare: true})
			must(0, stack.SetProgram(c.before))
			stack.run("up")
			if c.after != "" {
				must(0, stack.SetProgram(c.after))
			}
			arguments, log := strings.Fields(c.operation), filepath.Join(t.TempDir(), "log")
			// Pulumi itself may fail on a key, after the provider has answered.
			_ = stack.Command("env", slices.Concat([]string{"PULUMI_DEBUG_GRPC=" + log, "pulumi"}, arguments)...).Run()
			// A script has no event log, and nor has a saved log.
			for _, command := range [][]string{
				slices.Concat([]string{"run", "--format=json", "--output=notes", "--", "pulumi"}, arguments),
				slices.Concat([]string{"run", "--format=json", "--output=notes", "--", "env", "pulumi"}, arguments),
				{"log", "--format=json", "--output=notes", log},
			} {
				output, _ := stack.Command(explainCommand(), command...).CombinedOutput()
				report := string(must(os.ReadFile(filepath.Join(stack.Dir, "notes"))))
				if len(leaks(report)) > 0 || !strings.Contains(report, `"path":"labels"`) {
					t.Errorf("%v:\n%s\n%s", command, report, output)
				}
				if c.want != nil {
					expectNotes(t, notesIn(strings.ReplaceAll(report, `"proved"`, `"observed"`)), c.want)
				}
			}
		})
	}
}
