package stack

import (
	"slices"
	"strings"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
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
		f := s.add(p.fresh.URN, renamed(s, p.old, p.fresh))
		f.Operation = note.OperationDelete
	}
}

func renamed(s *Stack, old, fresh *candidate) *finding.Finding {
	how := "under a new name"
	if pulumi.URN(old.URN).QualifiedType() != pulumi.URN(fresh.URN).QualifiedType() {
		how = "under a new parent"
	}
	former := s.Names.Name(old.URN)
	fate := fateOf(s.Resource(old.URN), former)
	f := finding.New(Renamed, note.EffectDelete, finding.Say("This is %s %s: the two have one type and the same inputs.", former, how))
	f.Certainty, f.OtherURN = note.Inferred, old.URN
	switch {
	case !fresh.IsPlanned:
		// Once state has the new URN, Pulumi looks no further for an alias.
		f.Add(finding.Say("Pulumi took them for two, and has created this one, so an alias no longer helps. It %s.", fate))
		return f
	case old.IsComponent:
		f.Add(finding.Say("Pulumi takes them for two, so it %s, and creates this one. Its alias is passed on to the resources under it.", fate))
	default:
		f.Add(finding.Say("Pulumi takes them for two, so it %s, and creates this one empty.", fate))
	}
	f.Offers = []finding.Offer{{Action: note.ActionAddAlias, Alias: old.URN, Risk: riskOfAlias(old, fresh)}}
	return f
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
func riskOfAlias(old, fresh *candidate) note.Risk {
	// Such a string is most likely an automatic name, of whatever pattern.
	isOwnPartOfID := func(text string) bool {
		return text != "" && strings.Contains(old.ID, text) && !slices.Contains(fresh.supplied, text)
	}
	switch {
	case len(fresh.unknown) > 0 || old.Inputs.HasSecret() || fresh.Inputs.HasSecret():
		// These were not compared, and may force a replacement.
		return note.RiskReplaces
	case old.isNamedByInputs() && !slices.ContainsFunc(old.supplied, isOwnPartOfID):
		return ""
	default:
		return note.RiskTakesOver
	}
}

// isNamedByInputs reports whether the ID is made of inputs that the program chose, or is an address that ends in one, as
// a URL or an ARN does. It is false for an ID that the service assigned, even if the resource has a name of its own.
func (c *candidate) isNamedByInputs() bool {
	const separators, partsInAddress = "/:,|", 3
	partsOf := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	}
	parts := partsOf(c.ID)
	var chosenParts []string
	for _, text := range c.chosen {
		own := partsOf(text)
		chosenParts = append(chosenParts, own...)
		start := len(parts) - len(own)
		if len(own) > 0 && start >= partsInAddress && slices.Equal(parts[start:], own) {
			return true
		}
	}
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return !slices.Contains(chosenParts, part) })
}
