// Package spanids lets a span's ID be given out before the span is started.
package spanids

import (
	"context"
	"encoding/binary"
	"math/rand/v2"

	"go.opentelemetry.io/otel/trace"
)

// New returns a random ID, which is never the invalid zero.
func New() (id trace.SpanID) {
	binary.BigEndian.PutUint64(id[:], max(rand.Uint64(), 1))
	return id
}

type reservedKey struct{}

// Reserve returns a context in which a tracer with a [Generator] starts a span with this ID.
func Reserve(parent context.Context, id trace.SpanID) context.Context {
	return context.WithValue(parent, reservedKey{}, id)
}

// Generator is an ID generator for OpenTelemetry's SDK.
type Generator struct{}

// NewSpanID returns the ID that is reserved, or a random one.
func (Generator) NewSpanID(ctx context.Context, _ trace.TraceID) trace.SpanID {
	if id, isReserved := ctx.Value(reservedKey{}).(trace.SpanID); isReserved {
		return id
	}
	return New()
}

// NewIDs returns random IDs for the root of a trace.
func (Generator) NewIDs(context.Context) (trace.TraceID, trace.SpanID) {
	high, low := New(), New()
	return trace.TraceID(append(high[:], low[:]...)), New()
}
