package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// Drift is a value that a refresh read differently from what state had.
const Drift note.Cause = "drift"

func init() {
	define(Drift, unit{
		Definition: finding.Definition{
			Traits: finding.BlamesState | finding.FromOutside | finding.MayBeOutside,
			Phrases: finding.Phrases{
				note.ActionApply:      "to undo it, run `{command}`",
				note.ActionMatchState: "to keep the change, set {values}",
				note.ActionSet:        "to manage it, set {paths} in your program",
			},
		},
		partsAt: lineage.InState,
	})
	stateRead.add(atState, driftRead)
	valueChanges.add(atRefresh, driftInDiff)
	orderChanges.add(atRefresh, driftInDiff)
}

// whatDrifted is the first remark of plain drift. An output that lists drift under one heading needs only its code.
func whatDrifted(n *lineage.Node) finding.Remark {
	before, after := n.Unrefreshed, n.Stored
	if !n.IsRead() {
		before = n.Checked
	}
	remark := finding.Say("This was changed outside Pulumi.").WithCode(finding.ChangedOutside)
	switch {
	case n.Aspect == lineage.Order:
	case after.IsEmpty():
		remark = finding.Say("This was removed outside Pulumi.").WithCode(finding.RemovedOutside)
	case n.Leftover || before.IsEmpty():
		remark = finding.Say("This was added outside Pulumi.").WithCode(finding.AddedOutside)
	}
	return remark.AsOptional()
}

func driftRead(c *call, n *lineage.Node) *draft {
	before, after := n.Unrefreshed, n.Stored
	f := foundWith(Drift, whatDrifted(n))
	respelling := respelling(c, n)
	switch {
	case respelling != "":
		f.also("It is %s, but the provider treats that as a change.", respellings[respelling])
	case n.Leftover || (!n.Step.IsKey() && after == nil):
		f.adding(indexInState)
	case compareDocuments(c, f, before, after) == evidence.SecondAdds:
		f.alsoOptional("The document in the cloud has extra keys.").cloudHasMore = true
	}
	unset := n.Checked.IsNull()
	switch {
	case n.IsOutput():
		return f.also("It is an output, so no program can set it.").standingIf(true)
	case unset && setElsewhere(n) != "":
		return f.also("Your program sets it under %s.", setElsewhere(n)).offering(note.ActionApply)
	case unset && (n.Computed || n.Schema == nil), n.Checked.IsDefault():
		// Only the Diff that follows shows whether an up takes it back.
		return f.alsoOptional("Your program does not set it.").offering(note.ActionSet)
	case unset:
		f.alsoOptional("Your program does not set it.")
	}
	return f.offering(note.ActionApply).offeringState(n).unlessLongerName(n)
}

// setElsewhere names another top-level property in which the program has what state had, at the same place inside it.
// A provider may keep its own copy of a whole input. It returns "" if there is none.
func setElsewhere(n *lineage.Node) string {
	path, inputs := n.Path(), n.Of().Root.Checked
	if len(path) < 2 || !n.Computed || !n.Top().Checked.IsNull() || n.Unrefreshed.IsZero() {
		return ""
	}
	for _, key := range evidence.Keys(inputs) {
		if evidence.Same(inputs.Field(key).At(path[1:]), n.Unrefreshed, nil) {
			return key
		}
	}
	return ""
}

// unlessLongerName gives both explanations where the cloud has the program's value with a qualifier in front. Usually
// that is its full name for the same thing, as public.orders is for orders. But evil.example.com is not example.com, so
// it stays drift.
func (f *draft) unlessLongerName(n *lineage.Node) *draft {
	isQualified, _ := evidence.Extends(n.Stored, n.Checked)
	if !isQualified || !evidence.Same(n.Checked, n.Unrefreshed, n.Schema) {
		return f
	}
	f.Remarks = []finding.Remark{mayBeDrift("The cloud has your value with something in front of it. " +
		"That is probably its full name for the same thing, but it may be a change made outside Pulumi.")}
	f.Offers = []finding.Offer{{Action: note.ActionMatchState}, {Action: note.ActionApply}}
	f.ambiguous = true
	return f.inferredIf(true)
}

// driftInDiff explains the update that follows a refresh in the same run, or the refresh's own Diff where its Read
// could not tell. A Read that always returns another value than Create looks the same, so nobody is blamed.
func driftInDiff(d *diff, n *lineage.Node) *draft {
	isContentEdited := n.Aspect == lineage.Content && n.Edited()
	if n.OrderEdited || isContentEdited || !hasDrifted(d, n) {
		return nil
	}
	if n.Aspect == lineage.Content && !putsBack(n) {
		return nil
	}
	f := foundWith(Drift, whatDrifted(n)).withIndex(n)
	compareDocuments(d.call, f, n.Checked, n.Stored)
	f.cloudHasMore = d.documents.Holds(n.Stored, n.Checked) && !d.documents.Holds(n.Checked, n.Stored)
	f.offering(note.ActionApply).offeringState(n)
	if d.operation == note.OperationRefresh {
		f.alsoOptional("It may be only the order or the spelling that differs.")
		return f.unlessLongerName(n)
	}
	return f.offering(note.ActionIgnoreChanges).unlessLongerName(n)
}

func putsBack(n *lineage.Node) bool {
	fate := n.Fate()
	hasDefault := n.PlansDefault() || len(n.Traits().Defaults) > 0
	byDefault := fate == lineage.Filled && hasDefault && evidence.Equal(n.Planned, n.Unrefreshed, n.Schema)
	return fate == lineage.Written || fate == lineage.Dropped || byDefault
}

func goneFromCloud() *draft {
	return foundWith(Drift, finding.Say("Deleted outside Pulumi. After a refresh, `pulumi up` creates it again.").WithCode(finding.Deleted)).
		recurring(note.RecursNo)
}

// linkCopies makes drift in what the provider fills in a knock-on of the same value's drift in an input. An up that
// puts the input back changes both. Anything but a string is equal by chance too often, unless the names agree too.
func linkCopies(findings []*draft) {
	isFilledIn := func(f *draft) bool { return f.at.Computed && f.at.Checked.IsNull() }
	drifted := func(f *draft) *evidence.Value {
		if f.at.Stored.IsEmpty() {
			return f.at.Unrefreshed
		}
		return f.at.Stored
	}
	inputs := map[uint64]*draft{}
	for _, f := range findings {
		if f.Is(finding.FromOutside) && !f.Standing && !isFilledIn(f) {
			inputs[evidence.Fingerprint(drifted(f), nil)] = f
		}
	}
	for _, f := range findings {
		if !f.Is(finding.FromOutside) || !isFilledIn(f) {
			continue
		}
		root := inputs[evidence.Fingerprint(drifted(f), nil)]
		if root == nil {
			continue
		}
		isNamedAfterIt := namesake(f.Path.Top(), map[string]*draft{root.Path.Top(): root}) != nil
		if drifted(f).Kind() == evidence.String || isNamedAfterIt {
			f.followFrom(root).inferredIf(true).saying("The provider copies this from the value that was changed.")
		}
	}
}

// SettleDrift corrects what a Read's finding says of `pulumi up` by the Diffs that followed, which the Read could not
// know. ofRefresh answers the refresh's own Diff and last the last one. Either may be nil, and so may schema.
func SettleDrift(f *finding.Finding, ofRefresh, last *lineage.Answer, schema *evidence.Schema) {
	isAboutAnInput := f.Advises(note.ActionApply)
	isSettable := isAboutAnInput || f.Advises(note.ActionSet)
	if f.RPC != "Read" || f.Cause != Drift || !last.Leaves(f.Path) || !isSettable {
		return
	}
	f.Add(finding.Say("`pulumi up` does not undo this."))
	// There is no diff, so the change stays without an edit. An edit could even fail validation.
	for _, action := range []note.Action{note.ActionApply, note.ActionMatchState, note.ActionRemove} {
		f.Withdraw(action)
	}
	// Create leaves a set's elements as the program spelled them, and the first refresh has the cloud's words.
	_, inList := f.Path.OutermostList()
	if isAboutAnInput && inList && ofRefresh.Leaves(f.Path) && schema.At(f.Path).Is().Type == evidence.StringType {
		reclassifyAsForgiven(f)
	}
}

// ForgiveOwnWords takes the findings of one resource. A Read cannot tell drift from the cloud's own word for a field of a
// set's elements. Where the update's Diff has proved other drift in that set, and has nothing on the field, it is no drift.
func ForgiveOwnWords(findings []*finding.Finding) {
	isProved, isInDiff := map[string]bool{}, map[string]bool{}
	for _, f := range findings {
		if f.RPC == "Diff" && f.Operation == note.OperationUpdate && f.Root == nil && f.Changes() {
			isProved[f.Path.Top()] = isProved[f.Path.Top()] || (f.Cause == Drift && f.IsProved())
			isInDiff[f.Path.WithoutIndexes().String()] = true
		}
	}
	for _, f := range findings {
		if f.RPC == "Read" && f.Has(finding.MayBeOwnWord) && isProved[f.Path.Top()] && !isInDiff[f.Path.WithoutIndexes().String()] {
			reclassifyAsForgiven(f)
		}
	}
}

// ShareFixes takes the findings of one resource. It gives a Read's drift the fixes of the update's finding on the same
// path, which rest on a plan and may be tested. The two would otherwise disagree.
func ShareFixes(findings []*finding.Finding) {
	isOfUpdate := func(f *finding.Finding) bool { return f.RPC == "Diff" && f.Operation == note.OperationUpdate }
	byPath, byField := map[string]*finding.Finding{}, map[string]*finding.Finding{}
	for _, f := range findings {
		if isOfUpdate(f) && f.OwnCause() == Drift && f.Root == nil {
			byPath[f.Path.String()], byField[f.Path.WithoutIndexes().String()] = f, f
		}
	}
	for _, f := range findings {
		planned := byPath[f.Path.String()]
		// A Read has state's indexes. An element that the update leaves alone has lost this offer, and gets no other's fixes.
		if planned == nil && f.Offer(note.ActionApply) != nil {
			planned = byField[f.Path.WithoutIndexes().String()]
		}
		if f.RPC == "Read" && f.Cause == Drift && f.Root == nil && planned != nil {
			f.Offers, f.Circumstances, f.Advice = planned.Advised(), planned.Circumstances, planned.Advice
			f.Circumstances.IsRestoredByReplacing = planned.Replaces()
		}
	}
}

// MarkRestored is for drift that the same run has already undone.
func MarkRestored(f *finding.Finding) {
	if f.Circumstances.IsDrift && f.Offer(note.ActionApply) != nil {
		f.Offers, f.Advice = nil, "None is needed. This update has put your program's value back."
	}
}
