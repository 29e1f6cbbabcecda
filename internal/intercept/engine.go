package intercept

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

	"github.com/diffexplain/diffexplain/internal/hostfilter"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// logTimeout is how long the engine may take over one warning before it counts as lost.
const logTimeout = 5 * time.Second

// engine is the connection over which warnings go.
type engine struct {
	host atomic.Pointer[provider.HostClient]
	lost atomic.Bool
	said sync.Map
	// filter stands between the provider and the engine under prove, and is otherwise nil.
	filter *hostfilter.Filter
}

func newEngine(host *provider.HostClient, prove bool) *engine {
	e := &engine{}
	e.host.Store(host)
	if prove {
		e.filter = &hostfilter.Filter{}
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

// mute drops what the provider logs about a resource, until the returned function is called.
func (e *engine) mute(urn string) (unmute func()) {
	if e.filter == nil {
		return func() {}
	}
	return e.filter.Mute(urn)
}

// warn sends a warning, to stderr if there never was an engine. It reports whether it could.
func (e *engine) warn(ctx context.Context, urn, text string) bool {
	host := e.host.Load()
	if host == nil {
		_, err := fmt.Fprintln(os.Stderr, strings.TrimSpace("warning: "+plaintext.Line(urn))+" "+text)
		return err == nil
	}
	if e.lost.Load() {
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logTimeout)
	defer cancel()
	sent := host.Log(ctx, diag.Warning, resource.URN(urn), text) == nil
	e.lost.CompareAndSwap(false, !sent)
	return sent
}

// sayOnce tells the user about a fault of ours, once for each topic.
func (e *engine) sayOnce(topic, message string) {
	if _, said := e.said.LoadOrStore(topic, true); said {
		return
	}
	// This runs while a panic is being contained, perhaps one from the connection itself.
	defer func() { _ = recover() }()
	if text := "diffexplain: " + plaintext.Line(message); !e.warn(context.Background(), "", text) {
		fmt.Fprintln(os.Stderr, text)
	}
}
