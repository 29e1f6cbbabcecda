package record

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/history"
)

// The Automation API keeps a preview's events to itself, and so does a script that names its own event log. The steps
// of such an operation are worked out from its calls and the state that it started from.

// lacksEvents reports whether an operation's events may not be all. Operations at one time empty each other's file.
func (o *Operation) lacksEvents() bool {
	isWhole := o.hasSteps && o.EventsEnded && !o.overlaps
	return o.Program != nil && !isWhole && o.Update() == nil
}

// LacksSteps reports whether neither events nor state have shown what the engine did in some operation.
func (r *Record) LacksSteps() bool {
	all := r.Operations()
	sawAny := r.Events > 0 || slices.ContainsFunc(all, func(o *Operation) bool { return o.hasSteps })
	if !sawAny && r.CallEntries > 0 {
		return true
	}
	return slices.ContainsFunc(all, func(o *Operation) bool {
		// Events that were given with a saved log are checked as they are read.
		isMadeUpFor := o.isReconstructed || !r.isLive
		hasEnough := o.hasSteps && isMadeUpFor
		return o.lacksEvents() && !hasEnough
	})
}

type identity struct{ token, id, name string }

// undeclared holds what the program does not declare under its recorded URN, as it may under an alias. Each stands
// under its type and ID, and again with its name.
type undeclared map[identity][]string

func undeclaredIn(o *Operation, state history.State) undeclared {
	all := undeclared{}
	for _, urn := range slices.Sorted(maps.Keys(state)) {
		if o.declarations[urn] != nil {
			continue
		}
		for _, name := range []string{"", urns.Name(urn)} {
			key := identity{urns.Type(urn), string(state[urn].ID), name}
			all[key] = append(all[key], urn)
		}
	}
	return all
}

// reconstruction works out one operation's steps.
type reconstruction struct {
	record     *Record
	operation  *Operation
	state      history.State
	undeclared undeclared
	// claimed has the resources in state that a declaration stands for, and aliased the declarations that have or inherit an alias.
	claimed, aliased map[string]bool
	unknownSettings  map[string]evidence.Path
	hasTargets       bool
}

func (r *Record) reconstructSteps(o *Operation) {
	c := &reconstruction{
		record: r, operation: o, state: o.State(), undeclared: undeclaredIn(o, o.State()),
		claimed: map[string]bool{}, aliased: map[string]bool{}, unknownSettings: o.UnknownSettings(),
	}
	// Only a resource that was passed over shows that the operation has targets.
	c.hasTargets = slices.ContainsFunc(o.Declarations(), func(d *Declaration) bool {
		return d.Checks == 0 && !d.HasNoProvider() && !d.IsLookup && !urns.IsProvider(d.URN) && !c.isUnconfigured(d)
	})
	for _, d := range o.Declarations() {
		old, isAmbiguous := c.recorded(d)
		if hasEvent := d.Op != ""; !hasEvent {
			r.takeStep(o, c.stepOf(d, old, isAmbiguous), !o.Deploys)
		}
	}
	o.hasSteps, o.isReconstructed = true, true
	// A program that failed may not have got to declare the rest.
	if o.Succeeded && o.IsUpdate() {
		c.findDeletes()
	}
}

func (c *reconstruction) isUnconfigured(d *Declaration) bool {
	return c.unknownSettings[d.Provider()] != nil
}

// recorded claims what state has for a declaration, under its URN or one that it had, and returns nil if that is nothing.
// A component has no ID, so among several of its type the one that it had is ambiguous.
func (c *reconstruction) recorded(d *Declaration) (old *history.Resource, isAmbiguous bool) {
	hasAliases := len(d.Request.GetAliases())+len(d.Request.GetAliasURNs()) > 0
	c.aliased[d.URN] = hasAliases || c.aliased[d.Request.GetParent()]
	mayBeRenamed := d.Request.GetCustom() || c.aliased[d.URN]
	isUnaskedRename := d.Checks == 0 && mayBeRenamed

	urn := d.URN
	if _, exists := c.state[urn]; !exists {
		if d.Diff == nil && !isUnaskedRename {
			return nil, false
		}
		urn, isAmbiguous = c.formerURN(d)
	}
	recorded, exists := c.state[urn]
	if !exists {
		return nil, false
	}
	c.claimed[urn] = true
	return &recorded, isAmbiguous
}

// formerURN returns the URN that an aliased resource had, or "". It prefers one with the same name.
func (c *reconstruction) formerURN(d *Declaration) (urn string, isAmbiguous bool) {
	for _, name := range []string{urns.Name(d.URN), ""} {
		key := identity{urns.Type(d.URN), d.ID, name}
		isAmbiguous = len(c.undeclared[key]) > 1
		for ; len(c.undeclared[key]) > 0; c.undeclared[key] = c.undeclared[key][1:] {
			if candidate := c.undeclared[key][0]; !c.claimed[candidate] {
				return candidate, isAmbiguous
			}
		}
	}
	return "", false
}

func newStep(op apitype.OpType, urn string) *Step {
	return &Step{StepEventMetadata: apitype.StepEventMetadata{Op: op, URN: urn}, IsFromState: true}
}

func stepStateOf(r history.Resource) *StepState {
	return &StepState{Inputs: r.Inputs, Outputs: r.Outputs, StepEventStateMetadata: apitype.StepEventStateMetadata{
		Custom: r.Custom, Protect: r.Protect, RetainOnDelete: r.RetainOnDelete, Taint: r.Taint, External: r.External,
		ID: string(r.ID), Provider: r.Provider, Parent: string(r.Parent), InitErrors: r.InitErrors,
	}}
}

// stepOf takes nil for a resource that state does not have.
func (c *reconstruction) stepOf(d *Declaration, old *history.Resource, isAmbiguous bool) *Step {
	step := newStep(apitype.OpCreate, d.URN)
	step.New = &StepState{Inputs: d.Program, StepEventStateMetadata: apitype.StepEventStateMetadata{
		Custom: d.Request.GetCustom(), Protect: d.Request.GetProtect(), RetainOnDelete: d.Request.GetRetainOnDelete(),
		External: d.IsLookup, Provider: d.Request.GetProvider(), Parent: d.Request.GetParent(),
	}}
	if creation := c.record.Resource(d.URN).Creation; creation != nil && creation.Operation == c.operation {
		step.New.Inputs = cmp.Or(creation.Inputs, d.Program)
	}
	isPassedOver := d.Checks == 0 && d.Request.GetCustom() && !c.isUnconfigured(d)
	switch {
	case isAmbiguous && !d.Request.GetCustom():
		// Its arguments might be held against another's.
		step.Op = apitype.OpSame
	case old != nil:
		step.Old = stepStateOf(*old)
		step.New.Provider = cmp.Or(step.New.Provider, c.defaultProviderOf(old))
		c.decide(step, d, old)
	case d.IsLookup || d.Request.GetImportId() != "":
		step.Op = apitype.OpRead
	case isPassedOver:
		step.Op = apitype.OpSame
	}
	return step
}

// defaultProviderOf returns the reference that a resource which names no provider has after the operation. One that is
// replaced has no new ID in any call.
func (c *reconstruction) defaultProviderOf(old *history.Resource) string {
	provider := urns.OfReference(old.Provider)
	isReplaced := slices.ContainsFunc(c.record.Resource(provider).Calls, func(call *Call) bool { return lineage.Replaces(call.DiffResponse()) })
	if isReplaced {
		return provider + "::"
	}
	return old.Provider
}

// decide goes by the engine's order of calls. It checks a resource again to replace it, and does not diff one that
// it has chosen to replace by itself.
func (c *reconstruction) decide(step *Step, d *Declaration, old *history.Resource) {
	step.Op = apitype.OpSame
	answer := d.Diff.Answer()
	switch {
	case d.IsLookup && !old.External && string(old.ID) != d.ID:
		step.Op = apitype.OpReplace
	case d.IsLookup:
		step.Op = apitype.OpRead
	case d.HasNoProvider():
		d.Recorded = old.Inputs
		if edits, _ := d.Edits(nil); len(edits) > 0 && !c.hasTargets {
			step.Op = apitype.OpUpdate
		}
	case urns.IsProvider(d.URN):
	case c.isUnconfigured(d) && step.Old.Provider != step.New.Provider:
		step.Op, step.Keys = apitype.OpReplace, []string{"provider"}
	case c.isUnconfigured(d):
		step.Op = apitype.OpUpdate
	case d.Checks == 0:
		step.New = step.Old
	case d.Checks > 1 || d.Diff == nil:
		step.Op = apitype.OpReplace
		c.findReason(step, d, old)
		resource := c.record.resource(d.URN)
		resource.IsDeletedFirst = resource.WouldDeleteFirst(d.Request)
	case len(old.InitErrors) > 0, answer != nil && answer.Changes:
		step.Op = apitype.OpUpdate
	}
}

// findReason gives a replacement the keys that its event would have.
func (c *reconstruction) findReason(step *Step, d *Declaration, old *history.Resource) {
	if d.Diff != nil || isTriggered(d, old) || old.PendingReplacement {
		return
	}
	for _, option := range []string{"replaceWith", "deletedWith"} {
		isReplaced := func(urn string) bool { return c.record.DeclarationAt(urn, d.Entry).Op == apitype.OpReplace }
		if slices.ContainsFunc(d.NamedIn(option), isReplaced) {
			step.Keys = []string{option}
			return
		}
	}
	if step.Old.Provider != step.New.Provider {
		step.Keys = []string{"provider"}
		return
	}
	// No log has the flag --replace, for which the engine gives this key.
	step.Keys, step.IsGuess = []string{"id"}, true
}

func isTriggered(d *Declaration, old *history.Resource) bool {
	recorded, err := structpb.NewValue(old.ReplacementTrigger)
	if d.Request.GetReplacementTrigger() == nil || old.ReplacementTrigger == nil || err != nil {
		return false
	}
	decode := func(trigger *structpb.Value) *evidence.Value {
		return new(evidence.Decoder).Decode(&structpb.Struct{Fields: map[string]*structpb.Value{"": trigger}})
	}
	return !evidence.Equal(decode(d.Request.GetReplacementTrigger()), decode(recorded), nil)
}

// findDeletes needs no guess: Pulumi deletes what state has and a finished program did not declare, unless there are targets.
func (c *reconstruction) findDeletes() {
	o := c.operation
	for _, urn := range slices.Sorted(maps.Keys(c.state)) {
		old, resource := c.state[urn], c.record.resource(urn)
		hasOldCopy := old.HasOldCopy || old.Delete
		// A view is its owner's to delete.
		isEngines := !old.External && old.ViewOf == "" && !urns.IsImplicit(urn)
		// An update's state is that of the operation before it, and `pulumi state delete` may have dropped the resource since.
		lacksItsDelete := o.Deploys && old.Custom && !old.RetainOnDelete && !urns.IsProvider(urn) && resource.LastCall("Delete") == nil && !c.record.Failed
		isUndeclared := !c.claimed[urn] && !old.Delete && isEngines && !lacksItsDelete
		switch {
		case hasOldCopy && !c.hasTargets:
			resource.DeletesOldCopy = old.Custom && !urns.IsProvider(urn)
		case isUndeclared && !c.hasTargets:
			step := newStep(apitype.OpDelete, urn)
			step.Old = stepStateOf(old)
			c.record.takeStep(o, step, !o.Deploys)
		case isUndeclared && !o.Deploys && resource.Deletion == nil:
			o.MayDelete = append(o.MayDelete, urn)
			o.hasSteps = false
		}
	}
}
