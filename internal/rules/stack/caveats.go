package stack

import (
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

func init() { addRule(addCaveats, tellOfCaveats) }

var caveatRemarks = map[finding.Caveat]finding.Remark{
	finding.Protected:    finding.Say("The option protect blocks this, so the update fails here."),
	finding.Retained:     finding.Say("The old resource stays in the cloud, unmanaged, because of retainOnDelete."),
	finding.DeletesFirst: finding.Say("The old resource is deleted first, so for a while there is none."),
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
	case isRetained:
		return finding.Retained
	case deletesFirst:
		return finding.DeletesFirst
	default:
		return ""
	}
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
