package tracing

import (
	"cmp"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/otelx"
)

// maxEvents stays below the SDK's limit of 128, past which it evicts the oldest: the roots.
const maxEvents = 100

// explain puts a call's notes on its span, roots first. outlines has one for each note.
func (s Span) explain(result explain.Result, outlines []evidence.Outline) {
	if !s.Recording() || result.Operation == "" {
		return
	}
	notes := result.Notes
	s.span.SetAttributes(otelx.OperationKey.String(string(result.Operation)))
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
	attributes := make([]attribute.KeyValue, 0, 32)
	for i := range notes[:min(len(notes), maxEvents)] {
		attributes = appendNote(attributes[:0], &notes[i], outlines[i])
		s.span.AddEvent(otelx.NoteEvent, now, trace.WithAttributes(attributes...))
	}
	// A timeline shows only names, and RPC spans all have the same, so a named child marks the rows to open.
	if i := slices.IndexFunc(notes, needsMarker); i >= 0 {
		s.Child(markerName(notes[i]), s.end.Add(-time.Microsecond)).Finish(false)
	}
}

// fieldKeys names each of [report.Fields].
var fieldKeys = func() (keys []attribute.Key) {
	for _, field := range report.Fields(&explain.Note{}) {
		keys = append(keys, attribute.Key(otelx.NotePrefix+field.Name))
	}
	return keys
}()

func appendNote(attributes []attribute.KeyValue, note *explain.Note, outline evidence.Outline) []attribute.KeyValue {
	add := func(key attribute.Key, value string) {
		if value != "" || key == otelx.NotePrefix+"path" {
			attributes = append(attributes, key.String(value))
		}
	}
	for i, field := range report.Fields(note) {
		add(fieldKeys[i], field.Value)
	}
	if note.Fixes != nil {
		add(otelx.NotePrefix+"fixes", string(report.FixesJSON(*note.Fixes)))
	}
	add(otelx.LineageKey, outline.Stages)
	add(otelx.PartsAtKey, outline.PartsAt)
	if source := note.Source; source != nil {
		attributes = append(attributes, semconv.CodeFunctionName(source.Function), semconv.CodeFilePath(source.File),
			semconv.CodeLineNumber(source.Line), otelx.NearestKey.Bool(source.Nearest))
	}
	return attributes
}

// needsMarker leaves out a note that says only that the call failed, as its span's status does.
func needsMarker(note explain.Note) bool {
	return !note.Standing && (note.Effect != explain.EffectError || note.Cause != explain.Unexplained)
}

func markerName(note explain.Note) string {
	what := string(note.Effect)
	if note.Effect == explain.EffectNone {
		what = "unchanged"
	}
	return plaintext.Line(what + " " + urns.Name(note.URN) + ": " + string(note.Cause))
}
