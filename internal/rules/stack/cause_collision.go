package stack

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// Collision is a create and a delete that concern one object in the cloud.
const Collision note.Cause = "collision"

func init() {
	finding.Define(Collision, finding.Definition{Phrases: finding.Phrases{
		// Pulumi looks at aliases only for a resource whose own name is not in state.
		note.ActionAddAlias: "if it should keep the existing object, give it a resource name that the stack does not use yet, and add aliases: [{alias}]",
	}})
	addRule(findCollisions, explainCollisions)
}

const checkThatItExists = "Run `pulumi refresh` to see whether the object still exists."

// explainCollisions holds each object that goes against each resource that is created. A replacement is both.
func explainCollisions(s *Stack) {
	var olds, news []*record.Change
	byURN := finding.ByURN(s.Findings)
	for _, resource := range s.Resources() {
		if slices.ContainsFunc(byURN[resource.URN], (*finding.Finding).Replaces) {
			if old, fresh := sidesOfReplacement(s, resource); old != nil {
				olds, news = append(olds, old), append(news, fresh)
			}
		}
		if gone := resource.Deletion; gone != nil && !s.renames().isRenamed[gone] {
			olds = append(olds, gone)
		}
		if created := resource.Creation; created != nil && !s.renames().isRenamed[created] {
			news = append(news, created)
		}
	}
	if len(olds) == 0 {
		return
	}

	created := newcomersAmong(news)
	for _, old := range olds {
		for _, fresh := range created.naming(old, s.identityOf(old)) {
			// A create that has been made shows the truth.
			newID := s.LastDeclaration(fresh.URN).NewID
			switch {
			case !fresh.IsPlanned && newID != "" && newID != old.ID:
			case fresh.URN != old.URN:
				s.add(fresh.URN, collidesWithAnother(s, old, fresh))
			case !deletesFirst(s, old.URN) && !isRenewal(byURN[old.URN]):
				s.add(fresh.URN, collidesWithItself(s, fresh, byURN[fresh.URN]))
				for _, f := range byURN[fresh.URN] {
					// Restoring drift by that replacement would lose the object, which is more than its risk says.
					f.Withdraw(note.ActionApply)
				}
			}
		}
	}
}

// sidesOfReplacement returns nil for a replacement that creates or deletes nothing in the cloud, or that moves the
// resource to another provider.
func sidesOfReplacement(s *Stack, resource *record.Resource) (old, fresh *record.Change) {
	d := s.LastDeclaration(resource.URN)
	isOnlyCreated := d.Operation.State()[d.URN].PendingReplacement
	if d.HasNoProvider() || urns.IsProvider(d.URN) || d.IsLookup || d.Request.GetImportId() != "" || isOnlyCreated {
		return nil, nil
	}
	old = &record.Change{URN: d.URN, ID: d.ID, Operation: d.Operation, Provider: d.Provider(), Inputs: d.Recorded, Outputs: d.OldOutputs}
	fresh = &record.Change{URN: d.URN, Operation: d.Operation, Provider: d.Provider(), Inputs: d.Program, IsPlanned: !d.Operation.Deploys}
	if step := d.Step; step.Replaces() {
		if step.Old.External {
			return nil, nil
		}
		old.ID, old.Provider = cmp.Or(old.ID, step.Old.ID), urns.OfReference(step.Old.Provider)
		// These have the defaults, and a new automatic name.
		fresh.Inputs, fresh.Provider = step.New.Inputs, urns.OfReference(step.New.Provider)
	}
	return old, fresh
}

func deletesFirst(s *Stack, urn string) bool {
	resource := s.Resource(urn)
	return resource.IsDeletedFirst || resource.WouldDeleteFirst(s.LastDeclaration(urn).Request)
}

// isRenewal reports whether only the provider's own plan asks for a replacement, as for a certificate that expires. Such
// a provider makes a new object from the same inputs.
func isRenewal(findings []*finding.Finding) bool {
	roots := slices.DeleteFunc(slices.Clone(findings), func(f *finding.Finding) bool { return !isReplacingRoot(f) })
	return len(roots) > 0 && !slices.ContainsFunc(roots, func(f *finding.Finding) bool { return f.OwnCause() != provider.PlanModified })
}

// isReplacingRoot is also true of what follows from another resource.
func isReplacingRoot(f *finding.Finding) bool {
	return f.Replaces() && (f.Root == nil || f.Root.URN != "")
}

func collision(effect note.Effect, remarks ...finding.Remark) *finding.Finding {
	f := finding.New(Collision, effect, remarks...)
	f.Certainty = note.Inferred
	return f
}

// collidesWithItself takes the resource's other findings.
func collidesWithItself(s *Stack, fresh *record.Change, findings []*finding.Finding) *finding.Finding {
	f := collision(note.EffectReplace, finding.Say("The new resource has the same name in the cloud as the old one, and Pulumi creates it first. "+
		"Either the create fails, or deleting the old resource also deletes the new one."))
	d := s.LastDeclaration(fresh.URN)
	switch {
	case !fresh.IsPlanned && !d.Fails:
		f.Advice = checkThatItExists
	case d.Request.GetRetainOnDelete():
		f.Advice = "Give the new resource a different name in the cloud, because retainOnDelete keeps the old one."
	case isReplacedOnRequest(findings):
		f.Offers = []finding.Offer{{Action: note.ActionDeleteBeforeReplace, Risk: note.RiskReplaces}}
		f.Add(finding.Say("A different or automatic name avoids this."))
	default:
		// The option would turn an up that fails into one that deletes the resource.
		f.Advice = "Do not run the update yet. To avoid the replacement, fix the property that forces it. If you do want a new, empty resource, give it a different name in the cloud."
	}
	return f
}

// isReplacedOnRequest reports whether nothing but the user's own edits brings a replacement.
func isReplacedOnRequest(findings []*finding.Finding) bool {
	return !slices.ContainsFunc(findings, func(f *finding.Finding) bool {
		// An output that forces the replacement may follow from a root that does not.
		isOwnEdit := f.Support.IsEdit || provider.IsRemovedInput(f)
		mayBringIt := isReplacingRoot(f) || (changesByItself(f) && !slices.ContainsFunc(findings, isReplacingRoot))
		return mayBringIt && !isOwnEdit
	})
}

func collidesWithAnother(s *Stack, old, fresh *record.Change) *finding.Finding {
	other := s.Names.Name(old.URN)
	f := collision(note.EffectDelete, finding.Say("This gets the same name in the cloud as %s, which Pulumi deletes. "+
		"Either the create fails, or that delete also removes the new object.", other))
	f.OtherURN = old.URN
	if isReplacement := s.Resource(fresh.URN).Creation == nil; isReplacement {
		f.Effect = note.EffectReplace
	}
	switch {
	case !fresh.IsPlanned && !s.LastDeclaration(fresh.URN).Fails:
		f.Advice = checkThatItExists
	case s.Resource(old.URN).Deletion == old:
		offer := aliasFor(old, fresh.URN, riskOfAlias(s, old, fresh, true))
		if offer.AliasParts != nil {
			// The resource is to get a new name, so the old one is needed even if it is the same now.
			offer.AliasParts.Name = urns.Name(old.URN)
		}
		f.Offers = []finding.Offer{offer}
	default:
		f.Advice = "Keep each object under its current resource name, or make the two changes in separate updates."
	}
	return f
}
