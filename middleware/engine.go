package middleware

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// logTimeout is how long the engine may take over one warning before it counts as lost.
const logTimeout = 5 * time.Second

// engine is the connection over which warnings go.
type engine struct {
	host atomic.Pointer[provider.HostClient]
	lost atomic.Bool
	said sync.Map
	// outbox takes warnings, and stderr what the engine cannot be told.
	outbox, stderr outbox
}

func newEngine(host *provider.HostClient) *engine {
	e := &engine{}
	e.host.Store(host)
	e.stderr.onTrouble = func() {}
	e.outbox.onTrouble = func() {
		e.printOnce("engine", "Pulumi is not accepting warnings, so some notes may be late or missing.")
	}
	return e
}

// attach connects anew, since a provider started by hand has no engine at first, and a muxed one closes the old.
func (e *engine) attach(address string) {
	if host, err := provider.NewHostClient(address); err == nil {
		e.host.Store(host)
		e.lost.Store(false)
	}
}

// warn sends a warning, or calls onFailure.
func (e *engine) warn(ctx context.Context, urn, text string, onFailure func()) {
	e.outbox.send(len(text), func() {
		if !e.log(context.WithoutCancel(ctx), urn, text) {
			onFailure()
		}
	})
}

// log writes to stderr if there never was an engine. It reports whether it could write.
func (e *engine) log(ctx context.Context, urn, text string) (sent bool) {
	host := e.host.Load()
	if host == nil {
		_, err := fmt.Fprintln(os.Stderr, strings.TrimSpace("warning: "+plaintext.Line(urn))+" "+text)
		return err == nil
	}
	if e.lost.Load() {
		return false
	}
	// A host that was never connected panics.
	defer func() {
		_ = recover()
		e.lost.CompareAndSwap(false, !sent)
	}()
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	return host.Log(ctx, diag.Warning, resource.URN(urn), text) == nil
}

// sayOnce tells the user about a fault of ours, once for each topic.
func (e *engine) sayOnce(topic, message string) {
	if text, first := e.firstTime(topic, message); first {
		e.warn(context.Background(), "", text, func() { e.print(text) })
	}
}

// printOnce is sayOnce for a fault of the engine connection itself.
func (e *engine) printOnce(topic, message string) {
	if text, first := e.firstTime(topic, message); first {
		e.print(text)
	}
}

func (e *engine) firstTime(topic, message string) (text string, first bool) {
	if _, said := e.said.LoadOrStore(topic, true); said {
		return "", false
	}
	return "diffexplain: " + plaintext.Line(message), true
}

func (e *engine) print(text string) {
	e.stderr.send(len(text), func() { fmt.Fprintln(os.Stderr, text) })
}

// guard contains a panic of ours. Its value may hold anything, so only the stage is named.
func (e *engine) guard(stage string, run func()) {
	defer func() {
		if recover() != nil {
			e.sayOnce("panic", "An internal error occurred while "+stage+", so some notes or spans are missing. The deployment is not affected.")
		}
	}()
	run()
}
