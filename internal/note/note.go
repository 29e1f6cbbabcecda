// Package note has the published form of a finding. Package explain exports each of these names, so they are released
// API: scripts/api checks them too.
package note

// Note says why one property path changes, does not change, or fails. It names paths, types and shapes, and
// never a value. Its JSON form is a report line without the line's version and time.
type Note struct {
	Provider  string    `json:"provider"`
	Evidence  Evidence  `json:"evidence"`
	URN       string    `json:"urn"`
	RPC       string    `json:"rpc"`
	Operation Operation `json:"operation"`

	// Path is Pulumi's property path, and empty for the whole resource. TFPath is Terraform's, when known.
	Path   string `json:"path"`
	TFPath string `json:"tf_path"`
	// TFType is the Terraform resource type, when known.
	TFType string `json:"tf_type,omitempty"`

	Cause  Cause  `json:"cause"`
	Detail string `json:"detail"`

	// A knock-on follows from the root at the path CausedBy, in the resource CausedByURN if that is another.
	Role        Role   `json:"role"`
	CausedBy    string `json:"caused_by,omitempty"`
	CausedByURN string `json:"caused_by_urn,omitempty"`

	Effect    Effect    `json:"effect"`
	Certainty Certainty `json:"certainty"`
	Recurs    Recurs    `json:"recurs"`

	// Message says what happened, Fix what the user can do, and ProviderFix what the provider's author can do.
	Message     string `json:"message"`
	Fix         string `json:"fix"`
	ProviderFix string `json:"provider_fix"`
	// Fixes is what Fix is worded from, best first, or nil. Like notes share one list, which must not be changed.
	// It is a pointer so that a Note stays comparable.
	Fixes *[]Fix `json:"fixes,omitempty"`
	// Source is the function of the provider that the note blames, or nil. It is shared, and must not be changed.
	Source *Source `json:"source,omitempty"`

	// Standing marks a note that a healthy stack would get on every run. Such notes appear only on request.
	Standing bool   `json:"standing,omitempty"`
	TraceID  string `json:"trace_id,omitempty"`
}

// Cause is a stable code for why a path changes or does not. Each has a page in the manual.
type Cause string

// Evidence is the highest level of evidence behind a note.
type Evidence string

// The levels of evidence.
const (
	EvidenceWire   Evidence = "wire"
	EvidenceSchema Evidence = "schema"
	EvidencePlan   Evidence = "plan"
	EvidenceEngine Evidence = "engine"
)

// Operation is what Pulumi was doing with the resource.
type Operation string

// The operations.
const (
	OperationUpdate  Operation = "update"
	OperationCreate  Operation = "create"
	OperationRefresh Operation = "refresh"
	OperationImport  Operation = "import"
	OperationRead    Operation = "read"
	OperationConfig  Operation = "config"
	OperationDelete  Operation = "delete"
)

// Role tells a cause from its consequences.
type Role string

// The roles.
const (
	RoleRoot    Role = "root"
	RoleKnockOn Role = "knock-on"
)

// Effect is what a note's path does to the resource.
type Effect string

// The effects.
const (
	EffectUpdate  Effect = "update"
	EffectReplace Effect = "replace"
	EffectNone    Effect = "none"
	EffectError   Effect = "error"
	EffectDelete  Effect = "delete"
)

// Certainty is how well a note's cause is known.
type Certainty string

// The degrees of certainty.
const (
	Observed Certainty = "observed"
	Inferred Certainty = "inferred"
	Proved   Certainty = "proved"
)

// Recurs says whether a note will come back after applying.
type Recurs string

// The answers. RecursYes means that an apply was seen not to settle it.
const (
	RecursNo      Recurs = "no"
	RecursUnknown Recurs = "unknown"
	RecursLikely  Recurs = "likely"
	RecursYes     Recurs = "yes"
)
