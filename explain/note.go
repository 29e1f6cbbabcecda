package explain

import "github.com/diffexplain/diffexplain/internal/note"

// Note says why one property path changes, does not change, or fails. It names paths, types and shapes, and
// never a value. Its JSON form is a report line without the line's version and time.
type Note = note.Note

// Evidence is the highest level of evidence behind a note.
type Evidence = note.Evidence

// The levels of evidence.
const (
	EvidenceWire   = note.EvidenceWire   // requests and responses
	EvidenceSchema = note.EvidenceSchema // and the Terraform schema
	EvidencePlan   = note.EvidencePlan   // and Terraform's configuration, prior state and planned state
	EvidenceEngine = note.EvidenceEngine // resource options, dependencies and the engine's steps
)

// Operation is what Pulumi was doing with the resource.
type Operation = note.Operation

// The operations.
const (
	OperationUpdate  = note.OperationUpdate
	OperationCreate  = note.OperationCreate
	OperationRefresh = note.OperationRefresh
	OperationImport  = note.OperationImport
	OperationRead    = note.OperationRead
	OperationConfig  = note.OperationConfig
	OperationDelete  = note.OperationDelete
)

// Role tells a cause from its consequences.
type Role = note.Role

// The roles.
const (
	RoleRoot    = note.RoleRoot
	RoleKnockOn = note.RoleKnockOn
)

// Effect is what a note's path does to the resource.
type Effect = note.Effect

// The effects.
const (
	EffectUpdate  = note.EffectUpdate
	EffectReplace = note.EffectReplace
	EffectNone    = note.EffectNone
	EffectError   = note.EffectError
	EffectDelete  = note.EffectDelete
)

// Certainty is how well a note's cause is known.
type Certainty = note.Certainty

// The degrees of certainty.
const (
	Observed = note.Observed // seen at that stage
	Inferred = note.Inferred // the best reading of the evidence
	Proved   = note.Proved   // confirmed by another plan
)

// Recurs says whether a note will come back after applying.
type Recurs = note.Recurs

// The answers. RecursYes means that an apply was seen not to settle it.
const (
	RecursNo      = note.RecursNo
	RecursUnknown = note.RecursUnknown
	RecursLikely  = note.RecursLikely
	RecursYes     = note.RecursYes
)

// Source is a function of the provider, and where it begins. Only the wrap can find one.
type Source = note.Source
