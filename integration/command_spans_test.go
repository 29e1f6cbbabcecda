package integration

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

func TestJaegerFindsAnUnwrappedProvidersNote(t *testing.T) {
	t.Parallel()
	jaeger := must(sandbox.StartJaeger(t.TempDir()))
	t.Cleanup(jaeger.Stop)
	stack, log := newExampleStack(t, bareExample()), filepath.Join(t.TempDir(), "log")
	stack.declareZeroSpeeds()
	stack.run("up")
	stack.Env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + jaeger.HTTP, "PULUMI_DEBUG_GRPC=" + log}
	live, _ := stack.explain("preview")
	saved := notesIn(string(must(stack.Command(explainCommand(), "log", "--trace", "--format=json", log).Output())))
	for _, id := range []string{live[0].TraceID, saved[0].TraceID} {
		counts := map[string]int{}
		for _, span := range search(t, jaeger, id).Spans {
			counts[strings.TrimPrefix(span.OperationName, rpcPrefix)]++
		}
		if id == "" || counts["Check"] != 1 || counts["Diff"] != 1 || counts["Configure"] != 1 || counts["update web: state-omitted"] != 1 {
			t.Errorf("the trace %s has %v", id, counts)
		}
	}
}

func TestAWrappedProvidersCallsAppearOnce(t *testing.T) {
	t.Parallel()
	r, stack := newReceiver(t), newLabStack(t, respelling(sdkKind))
	stack.declare("value: tcp", "")
	stack.run("up")
	stack.Env = append(stack.Env, r.env()...)
	stack.run("preview")
	alone, _ := r.take()
	stack.explainWith([]string{"--values"}, "preview")
	under, _ := r.take()
	for name := range merged(alone, under) {
		if len(under[name]) != len(alone[name]) || len(under["Diff"]) != 1 {
			t.Errorf("%d %s spans under the command, and %d without it", len(under[name]), name, len(alone[name]))
		}
	}
}

func TestADeadCollectorCostsTheCommandOneMessage(t *testing.T) {
	t.Parallel()
	d := respellingDeployment(t)
	d.Env = append(d.Env, "OTEL_EXPORTER_OTLP_ENDPOINT=http://"+must(sandbox.FreeAddresses(1))[0])
	notes, output := d.ask("-- " + previewCommand)
	if expectNotes(t, notes, []string{tested}); strings.Count(output, "pulumi-diff-explain: The spans were not all sent") != 1 || notes[0].TraceID != "" {
		t.Error(output)
	}
}
