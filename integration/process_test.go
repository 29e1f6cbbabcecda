package integration

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

const (
	respellsOnSDK       = "the SDKv2 provider respells"
	respellsOnFramework = "the Plugin Framework provider respells"
	panics              = "the provider panics"
	failsToUpdate       = "the update fails"
	plainLabels         = "labels"
)

// processCases are the things that tests run as a process. They have no steps of their own.
var processCases = []labCase{
	{name: respellsOnSDK, thing: storing("Tcp")},
	{name: respellsOnFramework, thing: thing{attributes: attributes{"value": optionalString}, stores: values{"value": "Tcp"}}},
	{name: plainLabels, thing: thing{fields: fields{"labels": stringMap(), "note": text()}}},
	{name: markedSecrets, thing: secretThing},
	{name: panics, thing: onlyNote, later: func(th *thing) {
		th.customize = func(context.Context, *schema.ResourceDiff, any) error { panic("the provider's own bug") }
	}},
	{name: failsToUpdate, thing: onlyNote, later: func(th *thing) { th.called = func(string) error { return errQuota } }},
}

func respelling(k kind) launch {
	if k == frameworkKind {
		return launch{Case: respellsOnFramework, Kind: k}
	}
	return launch{Case: respellsOnSDK, Kind: k}
}

func (l launch) command(arguments ...string) *exec.Cmd {
	command := exec.Command(must(os.Executable()), arguments...)
	command.Env = append(sandbox.CleanEnvironment(), l.variable())
	return command
}

func TestEachKindThroughItsMain(t *testing.T) {
	t.Parallel()
	for _, k := range allKinds {
		t.Run(string(k), func(t *testing.T) {
			t.Parallel()
			stack := newLabStack(t, respelling(k))
			stack.declare("value: tcp", "")
			stack.run("up")
			result, want := stack.run("preview"), "value state-normalized/case update"
			if k == plainKind {
				want += " inferred"
			}
			if expectNotes(t, result.Notes, []string{want}); len(result.Warnings) != 1 {
				t.Errorf("warnings: %q", result.Warnings)
			}
			for _, off := range [][]string{{"PULUMI_DIFF_EXPLAIN=False"}, {"PULUMI_DIFF_EXPLAIN=", "PULUMI_DIFF_EXPLAIN_REPORT="}} {
				stack.Env = append(stack.Env, off...)
				if result := stack.run("preview"); result.Clean() || len(result.Warnings) > 0 || result.Report != "" {
					t.Errorf("with %v:\n%s", off, result.Output)
				}
			}
		})
	}
}

func TestFlagsAndExitStatusAreTheOriginals(t *testing.T) {
	t.Parallel()
	for _, k := range allKinds {
		for _, arguments := range [][]string{{"-version"}, {"-get-provider-info"}, {"--help"}, {"-no-such-flag"}, {"one", "two"}} {
			outcome := func(bare bool) string {
				l := respelling(k)
				l.Bare = bare
				command := l.command(arguments...)
				command.Env = append(command.Env, "PULUMI_DIFF_EXPLAIN=1")
				output, err := command.CombinedOutput()
				return fmt.Sprint(err, "\n", string(output))
			}
			if bare, wrapped := outcome(true), outcome(false); bare != wrapped {
				t.Errorf("%s %v\nbare: %s\nwrapped: %s", k, arguments, bare, wrapped)
			}
		}
	}
}

// fakeEngine takes a provider's log messages.
type fakeEngine struct {
	pulumirpc.UnimplementedEngineServer
	address  string
	mutex    sync.Mutex
	messages []string
}

func (e *fakeEngine) Log(_ context.Context, request *pulumirpc.LogRequest) (*emptypb.Empty, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if request.GetSeverity() >= pulumirpc.LogSeverity_WARNING {
		e.messages = append(e.messages, request.GetMessage())
	}
	return &emptypb.Empty{}, nil
}

func (e *fakeEngine) text() string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return strings.Join(e.messages, "\n")
}

func serveGRPC(t testing.TB, register func(*grpc.Server)) string {
	listener, server := must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer()
	register(server)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func newFakeEngine(t testing.TB) *fakeEngine {
	engine := &fakeEngine{}
	engine.address = serveGRPC(t, func(server *grpc.Server) { pulumirpc.RegisterEngineServer(server, engine) })
	return engine
}

// startByHand starts a provider with no engine, as a debugger does, and returns its port.
func startByHand(t testing.TB, command *exec.Cmd) (port int) {
	output := must(command.StdoutPipe())
	must(0, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	must(fmt.Fscanln(bufio.NewReader(output), &port))
	return port
}

func connectTo(t testing.TB, port int) pulumirpc.ResourceProviderClient {
	connection := must(grpc.NewClient(fmt.Sprint("127.0.0.1:", port), grpc.WithTransportCredentials(insecure.NewCredentials())))
	t.Cleanup(func() { _ = connection.Close() })
	return pulumirpc.NewResourceProviderClient(connection)
}

func TestAttachMode(t *testing.T) {
	t.Parallel()
	for _, k := range allKinds {
		t.Run(string(k), func(t *testing.T) {
			t.Parallel()
			command := respelling(k).command()
			command.Env = append(command.Env, "PULUMI_DIFF_EXPLAIN=prove")
			port, engine := startByHand(t, command), newFakeEngine(t)
			client := connectTo(t, port)
			must(client.Attach(t.Context(), &pulumirpc.PluginAttach{Address: engine.address}))
			must(client.Configure(t.Context(), &pulumirpc.ConfigureRequest{}))
			must(client.Diff(t.Context(), &pulumirpc.DiffRequest{
				Id: "thing", Urn: "urn:pulumi:test::test::" + labToken + "::thing",
				Olds: properties("id: thing, value: Tcp"), OldInputs: properties("value: tcp"), News: properties("value: tcp"),
			}))
			if !strings.Contains(engine.text(), "[state-normalized/case] (confirmed)") {
				t.Errorf("the engine got %q", engine.text())
			}
		})
	}
}

func TestExperimentsAddNoWarningsOfTheProviders(t *testing.T) {
	t.Parallel()
	const name = "prove finds the edit behind a plan modifier"
	stack := newLabStack(t, launch{Case: name, Kind: muxedKind})
	stack.declare(firstVersion, "")
	stack.run("up")
	stack.declare(secondVersion, "")
	count := func(mode string) int {
		stack.Env = append(stack.Env, "PULUMI_DIFF_EXPLAIN="+mode)
		return strings.Count(strings.Join(stack.run("preview").Warnings, "\n"), "a new generation")
	}
	if without, with := count("0"), count("prove"); without == 0 || with != without {
		t.Errorf("the provider's own warning came %d times without prove and %d times with it", without, with)
	}
}

func TestAReplacedProviderIsExplained(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: plainLabels, Kind: sdkKind})
	stack.declare("note: a", "")
	must(stack.Command("pulumi", "config", "set", "lab:region", "east").Output())
	stack.run("up")
	must(stack.Command("pulumi", "config", "set", "lab:region", "west").Output())
	notes, _ := stack.explain("preview")
	expectNotes(t, notes, []string{"region provider-config-changed replace", "provider-config-changed replace <region"}, "Its provider default is replaced")
}

func TestFaultsCostOneMessage(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, respelling(sdkKind))
	must(0, stack.SetProgram(fmt.Sprintf("resources:\n  a: {type: '%[1]s', properties: {value: tcp}}\n  b: {type: '%[1]s', properties: {value: tcp}}\n", labToken)))
	stack.run("up")
	sound := stack.Env
	for variable, want := range map[string]string{
		"PULUMI_DIFF_EXPLAIN_REPORT=" + stack.Dir + "/missing/report": "no such file or directory",
		"PULUMI_DIFF_EXPLAIN_REPORT=/dev/full":                        "no space left on device",
		"PULUMI_DIFF_EXPLAIN=verbose":                                 `unknown word "verbose". Valid words are`,
		"OTEL_EXPORTER_OTLP_ENDPOINT=127.0.0.1":                       "OTEL_EXPORTER_OTLP_ENDPOINT must be a URL",
	} {
		stack.Env = slices.Concat(sound, []string{variable})
		result := stack.run("preview")
		if all := strings.Join(result.Warnings, "\n"); len(result.Warnings) != 3 || strings.Count(all, want) != 1 {
			t.Errorf("%s should add one message to the two explanations:\n%s", variable, all)
		}
	}
}
