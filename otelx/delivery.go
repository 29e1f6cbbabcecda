package otelx

import (
	"context"
	"fmt"
	"sync"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/diffexplain/diffexplain/internal/output/otelenv"
)

const (
	// patience is how long a collector may leave a batch unanswered before a flush stops waiting for it.
	patience = time.Second
	// flushLimit bounds a flush to a collector that does answer. Pulumi kills a provider 5 s after asking it to stop.
	flushLimit = 4 * time.Second
	flushPoll  = 5 * time.Millisecond
)

// delivery is the batch processor, with a count of the spans that go in and of those that the collector takes.
type delivery struct {
	sdktrace.SpanProcessor
	exporter sdktrace.SpanExporter

	mutex            sync.Mutex
	ended, delivered int
	// waitingSince is when the oldest batch since the last success was sent. It is zero while all is well.
	waitingSince time.Time
	failed       bool
}

func (d *delivery) OnEnd(span sdktrace.ReadOnlySpan) {
	if !span.SpanContext().IsSampled() {
		return
	}
	d.mutex.Lock()
	d.ended++
	d.mutex.Unlock()
	d.SpanProcessor.OnEnd(span)
}

type watchedExporter struct{ *delivery }

// ExportSpans keeps errors from the SDK, which would log each one, with the endpoint, through a global handler.
func (e watchedExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	e.mutex.Lock()
	if e.waitingSince.IsZero() {
		e.waitingSince = time.Now()
	}
	e.mutex.Unlock()
	err := e.exporter.ExportSpans(ctx, spans)
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if err == nil {
		e.delivered += len(spans)
		e.waitingSince = time.Time{}
	}
	e.failed = e.failed || err != nil
	return nil
}

func (e watchedExporter) Shutdown(ctx context.Context) error { return e.exporter.Shutdown(ctx) }

func (d *delivery) stalled() bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return !d.waitingSince.IsZero() && time.Since(d.waitingSince) > patience
}

// flush waits for the queue to empty, for as long as the collector keeps answering. Its error is about the
// spans that had ended before it and have not arrived.
func (d *delivery) flush(caller context.Context) error {
	d.mutex.Lock()
	ended := d.ended
	d.mutex.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), flushLimit)
	done := make(chan struct{})
	// The batch in flight is not cancelled when the wait ends: Cancel also comes in the middle of a run.
	go func() {
		defer cancel()
		defer close(done)
		_ = d.ForceFlush(ctx)
	}()
	poll := time.NewTicker(flushPoll)
	defer poll.Stop()
	for {
		select {
		case <-done:
			return d.loss(ended)
		case <-poll.C:
			if d.stalled() || ctx.Err() != nil || caller.Err() != nil {
				return d.loss(ended)
			}
		}
	}
}

func (d *delivery) loss(ended int) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.delivered >= ended {
		return nil
	}
	_, endpoint := otelenv.Variable("ENDPOINT")
	_, protocol := otelenv.Variable("PROTOCOL")
	reason := "they came faster than the collector took them. Raise OTEL_BSP_MAX_QUEUE_SIZE"
	if d.failed || !d.waitingSince.IsZero() {
		reason = "the collector refused them or did not answer. Check " + endpoint + " and " + protocol +
			" (http/protobuf by default, usually port 4318; grpc is usually port 4317)"
	}
	return fmt.Errorf("%d of %d spans were not delivered: %s", ended-d.delivered, ended, reason)
}
