package integration

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.uber.org/goleak"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/lifecycle"
	"github.com/diffexplain/diffexplain/middleware"
)

func retainedBytes() int {
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return int(memory.HeapAlloc)
}

// TestScale is also run under the race detector. Each import leaves a record that nothing clears, and
// together they would hold several times the cap.
func TestScale(t *testing.T) {
	const resources, inFlight, statedCap = 10_000, 64, 64 << 20
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for _, k := range []kind{sdkKind, frameworkKind} {
		th := thing{fields: fields{"value": text(), "bulk": text()}, stores: values{"value": "Tcp"}, reads: values{"bulk": strings.Repeat("x", 32<<10)}}
		if k == frameworkKind {
			th.fields, th.attributes = nil, attributes{"value": optionalString, "bulk": optionalString}
		}
		var explained, next atomic.Int64
		server := th.server(muxedKind, silently("prove"), middleware.WithTracerProvider(sdktrace.NewTracerProvider()),
			middleware.WithNotes(func(notes []explain.Note) {
				if notes[0].Cause == explain.StateNormalized && notes[0].Certainty == explain.Proved {
					explained.Add(1)
				}
			}))
		must(server.Configure(t.Context(), &pulumirpc.ConfigureRequest{}))
		before, program := retainedBytes(), properties("value: tcp")
		var workers sync.WaitGroup
		for range inFlight {
			workers.Go(func() {
				for i := next.Add(1); i <= resources/2; i = next.Add(1) {
					r := lifecycle.New(server, labToken, fmt.Sprint("thing", i))
					if i%2 == 0 {
						must(0, r.Import(t.Context(), "thing"))
						continue
					}
					must(0, r.Up(t.Context(), program))
					must(r.Preview(t.Context(), program))
				}
			})
		}
		workers.Wait()
		retained := retainedBytes() - before
		t.Logf("%s: %d MiB retained", k, retained>>20)
		if retained > statedCap || explained.Load() != resources/4 {
			t.Errorf("%s: %d bytes retained, and %d diffs explained", k, retained, explained.Load())
		}
		runtime.KeepAlive(server)
	}
}
