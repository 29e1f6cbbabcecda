// Package finding has the one form in which rules say what they found, and [Publish], which turns that into notes.
//
// Until it is published a finding is data: its paths are whole, its fixes are only offers, and its message is a list of
// remarks. Rules may add, reclassify and link findings. Nothing changes a note afterwards.
package finding

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
)

// Finding says why one path of a resource changes, does not change, or fails. A wrapped provider hands its findings to
// the command as JSON: see [HandoffFormat].
type Finding struct {
	Subject
	// Path is empty for the whole resource. It may have the keys of a secret map.
	Path evidence.Path
	// Hidden has the paths, among those that the finding names, whose last key the provider's call showed to be secret.
	Hidden []evidence.Path
	// TFPath is Terraform's spelling of [Finding.OpenPath], if that is known.
	TFPath string

	Cause  note.Cause
	Detail string
	Effect note.Effect
	// Certainty is observed or inferred, and Recurs what the rule expects. The note's own go by Support as well.
	Certainty note.Certainty
	Recurs    note.Recurs
	Support   Support
	// Standing marks what a healthy stack would get on every run.
	Standing bool

	// Root is what a knock-on follows from. It is nil for a finding that is a root itself.
	Root *Root
	// OtherURN is a second resource that a root is about, such as the old one of a rename.
	OtherURN string

	// Remarks become the message. The first says what happened.
	Remarks []Remark

	// Offers are the fixes that rules propose. The rules of advice choose among them by the Circumstances.
	Offers        []Offer
	Circumstances Circumstances
	// Advice is what the user can do if no offer is given.
	Advice string

	// ProviderFix is what the provider's author can do, and Source the function that is to blame, or nil.
	ProviderFix string
	Source      *note.Source

	// Against is the version that --against named, on a finding of what that version would do.
	Against string `json:"-"`
	// Values are for --values, and Outline is for spans. Neither is handed off.
	Values  evidence.Sighting `json:"-"`
	Outline evidence.Outline  `json:"-"`
}

// Subject is the resource and the call that a finding is about.
type Subject struct {
	// URN is empty for a call that is about no resource.
	URN             string
	Provider        string
	ProviderVersion string
	TFType          string
	RPC             string
	Operation       note.Operation
	Evidence        note.Evidence
	// Entry is the number of the log's entry that showed it. It is 0 in the wrap, and for what no one entry shows.
	Entry int `json:"-"`
}

// Root names what a knock-on follows from.
type Root struct {
	Path evidence.Path
	// URN is empty if the root is in the same resource. Via is the knock-on's nearest link in a chain of resources.
	URN, Via string
}

// New returns a finding that was observed, and that is not expected to come back.
func New(cause note.Cause, effect note.Effect, remarks ...Remark) *Finding {
	return &Finding{Cause: cause, Effect: effect, Certainty: note.Observed, Recurs: note.RecursNo, Remarks: remarks}
}

// Reclassify gives the finding another cause. What was said and offered for the old one goes. Its path, effect and root stay.
func (f *Finding) Reclassify(cause note.Cause, remarks ...Remark) {
	f.Cause, f.Detail = cause, ""
	f.Remarks = remarks
	f.Offers, f.Advice = nil, ""
	f.ProviderFix, f.Source = "", nil
}

// Changes reports whether the finding updates or replaces its resource.
func (f *Finding) Changes() bool {
	return f.Effect == note.EffectUpdate || f.Effect == note.EffectReplace
}

// Replaces reports whether the finding replaces its resource.
func (f *Finding) Replaces() bool { return f.Effect == note.EffectReplace }

// Destroys reports whether the finding replaces or deletes its resource.
func (f *Finding) Destroys() bool { return f.Replaces() || f.Effect == note.EffectDelete }

// RootURN is the other resource that a knock-on follows from, or "".
func (f *Finding) RootURN() string {
	if f.Root == nil {
		return ""
	}
	return f.Root.URN
}

// OpenPath is the path without the keys that the provider's call showed to be secret. The command may know of more.
func (f *Finding) OpenPath() evidence.Path {
	return withoutHidden(f.Path, evidence.NewPathSet(f.Hidden...))
}

// NamedPaths returns the paths in its own resource that the finding's note would print.
func (f *Finding) NamedPaths() []evidence.Path {
	paths := []evidence.Path{f.Path}
	if f.Root != nil && f.Root.URN == "" {
		paths = append(paths, f.Root.Path)
	}
	for _, offer := range f.Offers {
		if offer.Path != nil {
			paths = append(paths, offer.Path)
		}
	}
	return paths
}

// Clone returns a copy that rules can change without changing f.
func (f *Finding) Clone() *Finding {
	clone := *f
	clone.Remarks = slices.Clone(f.Remarks)
	clone.Offers = slices.Clone(f.Offers)
	return &clone
}

// ByURN groups findings by their resource, and keeps their order.
func ByURN(findings []*Finding) map[string][]*Finding {
	byURN := map[string][]*Finding{}
	for _, f := range findings {
		byURN[f.URN] = append(byURN[f.URN], f)
	}
	return byURN
}
