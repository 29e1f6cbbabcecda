package record

import (
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
)

// Declaration is a resource as one operation's program declared it, and what that operation did with it.
type Declaration struct {
	Operation *Operation
	URN       string
	// Registration is empty if the program did not get that far. For a lookup it has only what a lookup has.
	Registration
	// ID is the one that the resource had, if a Diff shows that, and NewID the one that it has now, if that is known.
	ID, NewID string
	// IsLookup is set for a resource that the program only reads, such as a reference to another stack.
	IsLookup bool
	// Fails is set when the engine told the program that it could not deploy the resource.
	Fails bool
	// Op is that of its step, where that is known. Every kind of replacement is [apitype.OpReplace].
	Op apitype.OpType

	// Step is set if it updates or replaces the resource, or changes an option.
	Step *Step
	// Checks counts the provider's Checks. The engine makes a second one for a replacement.
	Checks int
	// Check is the last that compared with old inputs, Diff the one after it, and Read that of a refresh. Each may be nil.
	Check, Diff, Read *Call

	Remediations []Remediation
	// Recorded is the inputs that state had, and OldOutputs its outputs before any refresh.
	Recorded, OldOutputs Bag
}

// Registration is one RegisterResource call that has ended, as the resource's transforms left it.
type Registration struct {
	Entry int
	// Request has the resource's options.
	Request *pulumirpc.RegisterResourceRequest
	// Program is the inputs, and Outputs what the program got back.
	Program, Outputs Bag
	// Transform is nil if none ran.
	Transform *Transform
	// stackTrace is as the log has it. It is most of a registration, and only a resource with a note needs it read.
	stackTrace Bag
}

// Frames returns the call that declared the resource, and then its callers. It leaves out the SDK's own constructors.
func (r Registration) Frames() []*pulumirpc.SourcePosition {
	trace := &pulumirpc.StackTrace{}
	_ = protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal([]byte(r.stackTrace), trace) // Some languages send none.
	var callers []*pulumirpc.SourcePosition
	for _, frame := range trace.GetFrames() {
		callers = append(callers, frame.GetPc())
	}
	call := r.Request.GetSourcePosition()
	own := slices.IndexFunc(callers, func(frame *pulumirpc.SourcePosition) bool { return proto.Equal(frame, call) })
	return append([]*pulumirpc.SourcePosition{call}, callers[own+1:]...)
}

// IsRegistered reports whether the program has got an answer about the resource.
func (d *Declaration) IsRegistered() bool { return d.Entry > 0 }

// EnginePackage is that of the resources which the engine serves itself.
const EnginePackage = "pulumi"

// HasNoProvider is true of a component, and of what the engine itself serves.
func (d *Declaration) HasNoProvider() bool {
	return !d.Request.GetCustom() || urns.Package(d.URN) == EnginePackage
}

// Provider is the URN of the provider that the program named, or "".
func (d *Declaration) Provider() string { return urns.OfReference(d.Request.GetProvider()) }

// NamedIn returns the resources in the option deletedWith or replaceWith. Replacing one of them replaces this one.
func (d *Declaration) NamedIn(option string) []string {
	switch option {
	case "deletedWith":
		return []string{d.Request.GetDeletedWith()}
	case "replaceWith":
		return d.Request.GetReplaceWith()
	default:
		return nil
	}
}

// Unchecked is the inputs that went to Check: the program's, less what ignoreChanges took back.
func (d *Declaration) Unchecked() Bag {
	if d.Check != nil {
		return d.Check.Inputs()
	}
	return d.Program
}

// Checked is the inputs that went to Diff, or else the program's.
func (d *Declaration) Checked() Bag {
	if d.Diff != nil {
		return cmp.Or(d.Diff.Inputs(), d.Program)
	}
	return d.Program
}

// HasDrifted reports whether a refresh has just changed its state.
func (d *Declaration) HasDrifted() bool {
	return d.Read != nil && d.Read.State() != d.Read.ReturnedState()
}

// IsUnchanged reports whether its provider was asked, and saw nothing to do.
func (d *Declaration) IsUnchanged() bool {
	if d.Diff == nil || d.Checks != 1 {
		return false
	}
	if answer := d.Diff.Answer(); answer != nil {
		return !answer.Changes
	}
	// The engine then compares the inputs.
	return d.Diff.Inputs() == d.Diff.OldInputs()
}

// PulumisMask is what Pulumi puts in the place of a secret that it finds in a string.
const PulumisMask = "[secret]"

// Edits returns the paths at which the program differs from inputs that events or state have recorded. Those mask
// their secrets, and the program has no hashes of its files, so it also returns the paths that cannot be compared.
func (d *Declaration) Edits(schema *evidence.Schema) (edits []*lineage.Node, unseen []evidence.Path) {
	recorded, secrets := d.Recorded.OrEmpty().ValueAndSecrets()
	program := d.Program.Value()
	if recorded == nil || program == nil {
		return nil, nil
	}
	masked := evidence.NewPathSet(secrets...)
	ignored := evidence.ParsePatterns(d.Request.GetIgnoreChanges())
	mask := evidence.NewString(PulumisMask)
	var search evidence.Search
	lineage.Differences(program, recorded, schema, func(n *lineage.Node) {
		if _, isIgnored := ignored.Covering(n.Path()); isIgnored {
			return
		}
		_, isMasked := masked.Above(n.Path().WithoutIndexes())
		isKeptSecret := isMasked && !n.Lead().IsNull()
		areFiles := n.Lead().Kind() == evidence.Asset && n.Base().Kind() == evidence.Asset
		if isKeptSecret || areFiles || search.Mentions(n.Base().Scalars(), []*evidence.Value{&mask}) {
			unseen = append(unseen, n.Path())
		} else {
			edits = append(edits, n)
		}
	})
	return edits, unseen
}

// UnknownSettings returns, for each provider that a preview could not configure, a setting that is not known.
func (o *Operation) UnknownSettings() map[string]evidence.Path {
	settings := map[string]evidence.Path{}
	for urn, d := range o.declarations {
		if !urns.IsProvider(urn) {
			continue
		}
		inputs := d.Program.Value()
		keys := evidence.Keys(inputs)
		if i := slices.IndexFunc(keys, func(key string) bool { return inputs.Field(key).ContainsUnknown() }); i >= 0 {
			settings[urn] = evidence.Path{evidence.Key(keys[i])}
		}
	}
	return settings
}

// DeclarationAt returns the declaration that an entry about a resource is part of, or an empty one. Entry 0 gives the last.
func (r *Record) DeclarationAt(urn string, entry int) *Declaration {
	if o := r.OperationAt(urn, entry); o != nil && o.declarations[urn] != nil {
		return o.declarations[urn]
	}
	return &Declaration{Operation: &Operation{}, URN: urn}
}

// LastDeclaration returns an empty one for a resource that no program reached.
func (r *Record) LastDeclaration(urn string) *Declaration { return r.DeclarationAt(urn, 0) }
