package record

import (
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
)

// Resource is one URN over the whole run.
type Resource struct {
	URN   string
	Calls []*Call
	// Declarations has those that were registered.
	Declarations []*Declaration
	// Steps has every step, from the event before it and the one after, or as it was worked out from state.
	Steps []*Step
	// Step is the last of them that updates, replaces or deletes it, or that changes an option. It may be nil.
	Step *Step

	// Creation is set if the run creates it and Deletion if it deletes it, other than to replace it.
	Creation, Deletion *Change
	// IsGone is set when a provider has deleted it, and HasBeenCreated when one has been sent a Create, if only in a preview.
	IsGone, HasBeenCreated bool
	// DeletesOldCopy is set when a step deletes a copy that a replacement has left, and IsDeletedFirst when that comes
	// before the new one is made.
	DeletesOldCopy, IsDeletedFirst bool
	// HasUnknownOutputs is set when a preview changes it.
	HasUnknownOutputs bool
	// IsRefreshed is set when it was read from the cloud, other than by a lookup or an import.
	IsRefreshed bool
	// IsReadSaved is set when an event shows that what a refresh or an import read has gone into state.
	IsReadSaved bool
	// IsWrapped is set when its provider explains it itself.
	IsWrapped bool

	// registrations has two for a remote component.
	registrations []*Registration
	pending       pendingCalls
	createdID     string
}

// Change is a resource that comes or goes.
type Change struct {
	// ID and Outputs are known only for one that goes. Provider and Parent are URNs, and are known only from a step.
	URN, ID, Provider, Parent string
	Operation                 *Operation
	Inputs, Outputs           Bag
	// IsComponent is set for a component or a provider that goes, which has nothing of its own in the cloud.
	IsComponent bool
	// IsPlanned is set when only a preview has the creation.
	IsPlanned bool
	isByStep  bool
}

// LastCall returns the resource's last call with a method, or nil.
func (r *Resource) LastCall(rpc string) *Call {
	for _, call := range slices.Backward(r.Calls) {
		if call.RPC == rpc {
			return call
		}
	}
	return nil
}

// LastAnswer is that of its last Diff, or nil.
func (r *Resource) LastAnswer() *lineage.Answer { return r.LastCall("Diff").Answer() }

// AnswerFrom is that of its first Diff at or after an entry, or nil. After a refresh's Read that is the refresh's own.
func (r *Resource) AnswerFrom(entry int) *lineage.Answer {
	for _, call := range r.Calls {
		if call.RPC == "Diff" && call.Entry >= entry {
			return call.Answer()
		}
	}
	return nil
}

// IsReplacedByAnswer reports whether its provider's last word is to replace it.
func (r *Resource) IsReplacedByAnswer() bool {
	answer := r.LastAnswer()
	return answer != nil && answer.Replaces
}

// IsReplacedBySettings reports whether a provider's DiffConfig has asked to replace it.
func (r *Resource) IsReplacedBySettings() bool {
	return slices.ContainsFunc(r.Calls, func(call *Call) bool { return call.RPC == "DiffConfig" && lineage.Replaces(call.DiffResponse()) })
}

// RestoresInPlace reports whether the provider has said that undoing what the refresh at an entry found replaces nothing.
func (r *Resource) RestoresInPlace(entry int) bool {
	ofRefresh := r.AnswerFrom(entry)
	return ofRefresh != nil && !ofRefresh.Replaces && !r.IsReplacedByAnswer()
}

// DeletesLeftover reports whether the old copy that is deleted is from an earlier run, which replaced the resource.
func (r *Resource) DeletesLeftover() bool {
	isReplacedNow := r.Step.Replaces() || r.HasBeenCreated || r.IsReplacedByAnswer()
	return r.DeletesOldCopy && !isReplacedNow
}

// IsRetained reports whether its old version stays in the cloud when it is deleted.
func (r *Resource) IsRetained() bool { return r.Step != nil && r.Step.Old.RetainOnDelete }

// WouldDeleteFirst reports whether a replacement would begin with the delete. The program's option, if it is set,
// overrules the provider.
func (r *Resource) WouldDeleteFirst(options *pulumirpc.RegisterResourceRequest) bool {
	if r.hasFixedAutoName() {
		return true
	}
	if options.GetDeleteBeforeReplace() || options.GetDeleteBeforeReplaceDefined() {
		return options.GetDeleteBeforeReplace()
	}
	return r.LastCall("Diff").DiffResponse().GetDeleteBeforeReplace()
}

// hasFixedAutoName reports whether the stack's autonaming would give a replacement the name that the resource has. The
// engine then deletes first, whatever the program says.
func (r *Resource) hasFixedAutoName() bool {
	check, diff := r.LastCall("Check"), r.LastCall("Diff")
	if check == nil {
		return false
	}
	naming := fieldsOf[*pulumirpc.CheckRequest](check.Request).GetAutonaming()
	if naming == nil {
		return false
	}
	if naming.GetMode() == pulumirpc.CheckRequest_AutonamingOptions_DISABLE || naming.GetProposedName() == urns.Name(r.URN) {
		return true
	}
	// A pattern with a random part would not give an old input again.
	proposed := evidence.NewString(naming.GetProposedName())
	return diff != nil && slices.ContainsFunc(diff.OldInputs().Value().Scalars(), func(old *evidence.Value) bool { return evidence.Equal(old, &proposed, nil) })
}

// PreviewOf returns the preview's Update or Create that followed a Diff, or nil. An update's own Diff has none, so it
// gets that of the same question in the update's preview.
func (r *Resource) PreviewOf(diff *Call) *Call {
	isSameQuestion := false
	for _, call := range r.Calls {
		switch {
		case call.RPC == "Diff":
			isSameQuestion = call.Inputs() == diff.Inputs() && call.State() == diff.State()
		case isSameQuestion && call.IsPreview() && call.Err == nil:
			return call
		}
	}
	return nil
}

// Question is a Check with the program's inputs, and the Diff that followed it. A new resource has no Diff.
type Question struct{ Check, Diff *Call }

// Questions returns those that the provider answered, in order. The Diff of a refresh is none, as no Check comes before it.
func (r *Resource) Questions() (questions []Question) {
	for i, call := range r.Calls {
		if call.RPC != "Check" || call.Err != nil {
			continue
		}
		question := Question{Check: call}
		if i+1 < len(r.Calls) && r.Calls[i+1].RPC == "Diff" && r.Calls[i+1].Err == nil {
			question.Diff = r.Calls[i+1]
		}
		questions = append(questions, question)
	}
	return questions
}

func (r *Record) readCreate(call *Call) {
	resource := r.resource(call.URN)
	resource.HasBeenCreated = true
	resource.createdID = fieldsOf[*pulumirpc.CreateResponse](call.Response).GetId()
	switch {
	case resource.Deletion != nil:
		// The delete was the first half of a replacement.
		resource.Deletion, resource.IsGone = nil, false
	case resource.LastCall("Diff") == nil:
		resource.Creation = &Change{URN: call.URN, Operation: r.OperationAt(call.URN, call.Entry), Inputs: call.Inputs(), IsPlanned: call.IsPreview()}
	}
}

func (r *Record) readDelete(call *Call) {
	resource, stack := r.resource(call.URN), urns.StackOf(call.URN)
	during := r.LastOperation(stack)
	// A replacement may fail between its delete and its create, so the create need not show.
	isOldCopy := resource.HasBeenCreated && resource.createdID != call.ID()
	isReplaced := isOldCopy || resource.IsReplacedByAnswer() || during.replacesByDeleting(call.URN)
	if isReplaced || call.Err != nil {
		return
	}
	if during == nil || during.cannotDelete(call.URN) {
		during = r.beginOperation(stack)
	}
	during.Deploys = true
	resource.IsGone = true
	resource.Creation = nil
	resource.Deletion = &Change{URN: call.URN, ID: call.ID(), Operation: during, Inputs: call.OldInputs(), Outputs: call.State()}
	r.Names.Learn(call.URN, "")
}

// cannotDelete shows that a destroy has begun. A preview deletes nothing, and no update what its program declares.
func (o *Operation) cannotDelete(urn string) bool {
	if o.Program == nil {
		return false
	}
	return !o.Deploys || o.declarations[urn] != nil
}

// replacesByDeleting reports whether a Delete is part of a replacement in this update, which may be nil. The engine
// sends no Diff for a replacement that it chooses itself, and the new resource may get the old one's ID. But it has
// checked the resource, which a destroy never does.
func (o *Operation) replacesByDeleting(urn string) bool {
	isUnderWay := o != nil && o.Program != nil && o.Deploys && !o.isFollowed
	return isUnderWay && o.declarations[urn] != nil && o.declarations[urn].Checks > 0
}
