package tracing

import (
	"cmp"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/otelx"
)

// maxEvents stays below the SDK's limit of 128, past which it evicts the oldest: the roots.
const maxEvents = 100

// explain puts a call's notes on its span, roots first.
func (s Span) explain(operation note.Operation, notes []*finding.Published) {
	if !s.Recording() || operation == "" {
		return
	}
	s.span.SetAttributes(otelx.OperationKey.String(string(operation)))
	if len(notes) == 0 {
		return
	}
	s.span.SetAttributes(otelx.NotesKey.Int(len(notes)))
	if len(notes) > maxEvents {
		s.span.SetAttributes(otelx.NotesOmittedKey.Int(len(notes) - maxEvents))
	}
	// Jaeger rounds to microseconds, and warns of a child that takes no time or seems to outlast its parent.
	s.end = cmp.Or(s.end, time.Now()).Add(-3 * time.Microsecond)
	now := trace.WithTimestamp(s.end)
	for _, published := range notes[:min(len(notes), maxEvents)] {
		s.span.AddEvent(otelx.NoteEvent, now, trace.WithAttributes(attributesOfNote(published)...))
	}
	// A timeline shows only names, and RPC spans all have the same, so a named child marks the rows to open.
	if i := slices.IndexFunc(notes, needsMarker); i >= 0 {
		s.Child(markerName(notes[i]), s.end.Add(-time.Microsecond)).Finish(false)
	}
}

// attributesOfNote names a note's fields as the report does. It leaves out those that are empty, apart from the path.
func attributesOfNote(n *finding.Published) []attribute.KeyValue {
	field := func(name, value string) attribute.KeyValue { return attribute.String(otelx.NotePrefix+name, value) }
	attributes := []attribute.KeyValue{
		field("provider", n.Provider), field("evidence", string(n.Evidence)), field("urn", n.URN),
		field("rpc", n.RPC), field("operation", string(n.Operation)),
		field("path", n.Path), field("tf_path", n.TFPath), field("tf_type", n.TFType),
		field("cause", string(n.Cause)), field("detail", n.Detail),
		field("role", string(n.Role)), field("caused_by", n.CausedBy), field("caused_by_urn", n.CausedByURN),
		field("effect", string(n.Effect)), field("certainty", string(n.Certainty)), field("recurs", string(n.Recurs)),
		field("message", n.Message), field("fix", n.Fix), field("provider_fix", n.ProviderFix),
	}
	if n.Fixes != nil {
		attributes = append(attributes, field("fixes", string(plaintext.JSON(*n.Fixes))))
	}
	outline := n.Finding.Outline
	attributes = append(attributes, otelx.LineageKey.String(outline.Stages), otelx.PartsAtKey.String(outline.PartsAt))
	attributes = slices.DeleteFunc(attributes, func(a attribute.KeyValue) bool {
		return a.Value.AsString() == "" && a.Key != otelx.NotePrefix+"path"
	})
	if source := n.Source; source != nil {
		attributes = append(attributes, semconv.CodeFunctionName(source.Function), semconv.CodeFilePath(source.File),
			semconv.CodeLineNumber(source.Line), otelx.NearestKey.Bool(source.Nearest))
	}
	return attributes
}

// needsMarker leaves out a note that says only that the call failed, as its span's status does.
func needsMarker(n *finding.Published) bool {
	return !n.Standing && (n.Effect != explain.EffectError || n.Cause != explain.Unexplained)
}

func markerName(n *finding.Published) string {
	what := string(n.Effect)
	if n.Effect == explain.EffectNone {
		what = "unchanged"
	}
	return plaintext.Line(what + " " + urns.Name(n.URN) + ": " + string(n.Cause))
}
