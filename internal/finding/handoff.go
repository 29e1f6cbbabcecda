package finding

// HandoffFormat is raised whenever the JSON of a [Handoff] or its finding changes. The command passes over any other
// format, and then explains that provider's calls from outside.
const HandoffFormat = 4

// Handoff is what a wrapped provider tells the command about a resource. It is a line in the same log as the calls, and comes
// before the answer that it explains.
type Handoff struct {
	Format int `json:"handoff"`
	// URN is the resource that the wrap explains from this call on. Another version of its provider may lack the wrap.
	URN string `json:"resource"`
	// TFType is for the command's own findings, as it asks a wrapped provider for no mapping.
	TFType          string `json:"terraform_type,omitempty"`
	ProviderVersion string `json:"version,omitempty"`
	// Finding is nil on a line that only says that the resource has the wrap.
	Finding *Finding `json:"finding,omitempty"`
}
