package stack

import (
	"strings"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
)

// Renamed is a delete and a create that look like one resource.
const Renamed note.Cause = "renamed"

func init() {
	finding.Define(Renamed, finding.Definition{})
	addRule(addDeletes, explainRenames)
}

// explainRenames tells of each on the new resource, which is where the alias goes.
func explainRenames(s *Stack) {
	for _, p := range s.renames().pairs {
		f := s.add(p.fresh.URN, renamed(s, p))
		f.Operation = note.OperationDelete
	}
}

func renamed(s *Stack, p pair) *finding.Finding {
	old, fresh := p.old, p.fresh
	former := s.Names.Name(old.URN)
	fate := fateOf(s.Resource(old.URN), former)
	why := "they have the same type and inputs"
	if p.isOneObject {
		why = "both refer to one object in the cloud"
	}
	f := finding.New(Renamed, note.EffectDelete, finding.Say("This looks like %s %s, because %s.", former, whatIsNew(old.URN, fresh.URN), why))
	f.Certainty, f.OtherURN = note.Inferred, old.URN

	switch {
	case !fresh.IsPlanned:
		// Once state has the new URN, Pulumi looks no further for an alias.
		f.Add(finding.Say("Pulumi has already created the new resource, so an alias no longer helps. It %s.", fate))
		if p.isOneObject {
			f.Advice = checkThatItExists
		}
		return f
	case old.IsComponent:
		f.Add(finding.Say("Without an alias, Pulumi %s and creates a new one. An alias here also covers its children.", fate))
	case p.isOneObject:
		f.Add(finding.Say("Without an alias, either the update fails, or Pulumi %s, and you are left with neither.", fate))
	default:
		f.Add(finding.Say("Without an alias, Pulumi %s, and creates an empty resource.", fate))
	}
	f.Offers = []finding.Offer{aliasFor(old.Change, fresh.URN, riskOfAlias(s, old.Change, fresh.Change, p.isOneObject))}
	return f
}

func whatIsNew(old, fresh string) string {
	switch {
	case urns.Type(old) != urns.Type(fresh):
		return "with a new type"
	case pulumi.URN(old).QualifiedType() != pulumi.URN(fresh).QualifiedType():
		return "under a new parent"
	default:
		return "under a new name"
	}
}

// aliasFor gives the parts of the old URN that differ from another. A whole URN would work on only one stack.
func aliasFor(old *record.Change, urn string, risk note.Risk) finding.Offer {
	offer := finding.Offer{Action: note.ActionAddAlias, Alias: old.URN, AliasParts: &note.AliasParts{}, Risk: risk}
	if urns.Name(old.URN) != urns.Name(urn) {
		offer.AliasParts.Name = urns.Name(old.URN)
	}
	if urns.Type(old.URN) != urns.Type(urn) {
		offer.AliasParts.Type = urns.Type(old.URN)
	}
	parentTypes := func(urn string) string {
		return strings.TrimSuffix(string(pulumi.URN(urn).QualifiedType()), urns.Type(urn))
	}
	switch {
	case parentTypes(old.URN) == parentTypes(urn):
	case parentTypes(old.URN) == "":
		offer.AliasParts.NoParent = true
	case old.Parent != "":
		offer.AliasParts.Parent = old.Parent
	default:
		offer.AliasParts = nil
	}
	return offer
}

// destroyedURN is the resource that a finding replaces or deletes. For a rename that is the old one.
func destroyedURN(f *finding.Finding) string {
	if f.Cause == Renamed {
		return f.OtherURN
	}
	return f.URN
}

// riskOfAlias is empty only where the two resources are one object. Equal inputs do not show that: any two buckets
// with automatic names have them.
func riskOfAlias(s *Stack, old, fresh *record.Change, isOneObject bool) note.Risk {
	// These were not compared, and may force a replacement.
	hasHiddenInputs := fresh.Inputs.Value().ContainsUnknown() || old.Inputs.HasSecret() || fresh.Inputs.HasSecret()
	switch {
	case hasHiddenInputs || hasReplacingEdit(s, old, fresh, isOneObject):
		return note.RiskReplaces
	case isOneObject && isVersionOf(old, fresh):
		return ""
	default:
		return note.RiskTakesOver
	}
}

// hasReplacingEdit goes by the schema, as Pulumi sent no Diff. Resources that were matched by their ID may differ in any
// input, so there an edit counts unless the schema shows that it is made in place.
func hasReplacingEdit(s *Stack, old, fresh *record.Change, isOneObject bool) (replaces bool) {
	lineage.Differences(fresh.Inputs.Value(), old.Inputs.Value(), s.schemaOf(fresh.URN), func(n *lineage.Node) {
		isAutoNamed := n.Lead().IsDefault() && n.Base().IsDefault()
		mayReplace := n.IsForceNew() || (isOneObject && n.MayReplace())
		replaces = replaces || (mayReplace && !isAutoNamed)
	})
	return replaces
}
