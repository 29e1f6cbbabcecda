package otelx

import "go.opentelemetry.io/otel/attribute"

// Scope is the instrumentation scope of every span that diffexplain makes.
const Scope = "github.com/diffexplain/diffexplain"

// NoteEvent names the event that carries one note. Each of its attributes is NotePrefix and a report field's name.
const (
	NoteEvent  = "pulumi.diff.note"
	NotePrefix = "pulumi.diff."
)

// The attributes of an RPC's span, besides those of the RPC semantic conventions.
const (
	// URNKey is the resource's URN, and TypeKey and NameKey are its parts.
	URNKey  attribute.Key = "pulumi.urn"
	TypeKey attribute.Key = "pulumi.type"
	NameKey attribute.Key = "pulumi.name"
	// OperationKey is update, create, refresh, import, read or config.
	OperationKey attribute.Key = "pulumi.diff.operation"
	// VerdictKey is a Diff's answer: none, update, replace, or unknown when it leaves that to the engine.
	VerdictKey attribute.Key = "pulumi.diff.verdict"
	// ReplacesKey says whether a Diff's answer replaces the resource.
	ReplacesKey attribute.Key = "pulumi.diff.replaces"
	// NotesKey counts the call's notes if it has any, and NotesOmittedKey those of them that have no event.
	NotesKey        attribute.Key = "pulumi.diff.notes"
	NotesOmittedKey attribute.Key = "pulumi.diff.notes_omitted"
)

// The attributes of a note's event that are no field of the report. Its source is in the code.* attributes of the
// semantic conventions.
const (
	// LineageKey has the path's shape at each stage, and PartsAtKey the stage at which it parts from the others.
	LineageKey attribute.Key = "pulumi.diff.lineage"
	PartsAtKey attribute.Key = "pulumi.diff.parts_at"
	// NearestKey is true where the source only stands in for a function that Go cannot tell.
	NearestKey attribute.Key = "pulumi.diff.source_nearest"
)
