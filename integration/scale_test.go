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
	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
	"github.com/diffexplain/diffexplain/middleware"
)

func retainedBytes() int {
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return int(memory.HeapAlloc)
}

const (
	scaleResources = 10_000
	inFlight       = 64
)

// retainedBy imports half of the resources, creates and previews the rest, and returns the memory that stays in use.
func retainedBy(t *testing.T, server pulumirpc.ResourceProviderServer) int {
	must(server.Configure(t.Context(), &pulumirpc.ConfigureRequest{}))
	before, program := retainedBytes(), properties("value: tcp")
	var workers sync.WaitGroup
	var next atomic.Int64
	for range inFlight {
		workers.Go(func() {
			for i := next.Add(1); i <= scaleResources; i = next.Add(1) {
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
	defer runtime.KeepAlive(server)
	return retainedBytes() - before
}

// TestScale/sdkv2 is also run under the race detector. Each import leaves a record that nothing clears, and
// together they would hold more than twice the cap.
func TestScale(t *testing.T) {
	const statedCap = 64 << 20
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	stores, reads := values{"value": "Tcp"}, values{"bulk": strings.Repeat("x", 16<<10)}
	for mode, th := range map[string]thing{
		"prove": {fields: fields{"value": text(), "bulk": text()}, stores: stores, reads: reads},
		"1":     {attributes: attributes{"value": optionalString, "bulk": optionalString}, stores: stores, reads: reads},
	} {
		t.Run(string(th.kind()), func(t *testing.T) {
			var explained atomic.Int64
			ours := retainedBy(t, th.server(muxedKind, silently(mode), middleware.WithTracerProvider(sdktrace.NewTracerProvider()),
				middleware.WithNotes(func(notes []explain.Note) {
					if notes[0].Cause == explain.StateNormalized {
						explained.Add(1)
					}
				})))
			// The Plugin Framework itself keeps something of every call.
			if th.kind() == frameworkKind {
				ours -= retainedBy(t, th.server(muxedKind))
			}
			if t.Logf("%d MiB retained", ours>>20); ours > statedCap || explained.Load() != scaleResources/2 {
				t.Errorf("%d bytes retained, and %d diffs explained", ours, explained.Load())
			}
		})
	}
}
