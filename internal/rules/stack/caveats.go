package stack

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
)

func init() { addRule(addCaveats, tellOfCaveats) }

var caveatRemarks = map[finding.Caveat]finding.Remark{
	finding.Protected:    finding.Say("The protect option blocks this, so the update fails."),
	finding.Retained:     finding.Say("The old resource stays in the cloud, because of retainOnDelete."),
	finding.ImportBlocks: finding.Say("The import option blocks this, so the update fails. Remove the option once the resource is imported."),
	finding.DeletesFirst: finding.Say("The old resource is deleted before the new one is created."),
}

// tellOfCaveats says how a replacement or a delete is unusual, on the resource's first finding that brings it.
func tellOfCaveats(s *Stack) {
	s.Caveats = map[string][]finding.Caveat{}
	for _, f := range s.Findings {
		if !f.Destroys() || urns.IsProvider(f.URN) || s.Caveats[f.URN] != nil {
			continue
		}
		if caveat := caveatOf(s, f); caveat != "" {
			s.Caveats[f.URN] = []finding.Caveat{caveat}
			f.Add(caveatRemarks[caveat].WithCode(finding.AboutCaveat))
		}
	}
}

// caveatOf goes by the engine's steps or, without them, by the program's options and the provider's answer. It returns
// the one that decides what happens, or "".
func caveatOf(s *Stack, f *finding.Finding) finding.Caveat {
	resource := s.Resource(destroyedURN(f))
	d := s.DeclarationAt(resource.URN, f.Entry)
	options, step := d.Request, resource.Step
	if isOfEarlierOperation := d.IsRegistered() && d != s.LastDeclaration(d.URN); isOfEarlierOperation {
		step = d.Step
	}
	isProtected, isRetained := options.GetProtect(), options.GetRetainOnDelete()
	deletesFirst := resource.IsDeletedFirst && !resource.DeletesLeftover()
	if step != nil {
		// One update may lift the protection and replace.
		isLifted := step.New != nil && !step.New.Protect
		isProtected = step.Old.Protect && !isLifted
		isRetained = step.Old.RetainOnDelete
	} else if f.Effect == note.EffectReplace {
		deletesFirst = resource.WouldDeleteFirst(options)
	}
	switch {
	case isProtected && isProtectInForce(s, resource.URN):
		return finding.Protected
	case isBlockedByImport(d, f):
		return finding.ImportBlocks
	case d.Operation.State()[resource.URN].PendingReplacement:
		// Nothing is left to delete.
		return ""
	case isRetained:
		return finding.Retained
	case deletesFirst:
		return finding.DeletesFirst
	default:
		return ""
	}
}

// isBlockedByImport is false where the option names another ID than state has. The engine then takes that resource in
// place of the present one, and asks for no Diff.
func isBlockedByImport(d *record.Declaration, f *finding.Finding) bool {
	isEnginesChoice := d.Step.Replaces() && d.Step.Op != apitype.OpImportReplacement
	return f.Replaces() && d.Request.GetImportId() != "" && (d.Diff != nil || isEnginesChoice)
}

// isProtectInForce reports whether Pulumi heeded the option protect. No log has the flag --ignore-protect, so this
// goes by the engine's refusal. Without events it goes by a preview that failed although its program did not.
func isProtectInForce(s *Stack, urn string) bool {
	o := s.LastOperation(urns.StackOf(urn))
	if o == nil {
		return false
	}
	seemsRefused := !o.EventsEnded && !o.Deploys && o.Succeeded && s.Failed
	return o.HeedsProtect || seemsRefused
}
