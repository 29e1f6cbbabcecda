package stack

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

func init() {
	addRule(settleRefreshes, settleReads)
	addRule(confirmEdits, settleFixes)
}

// settleFixes fits the fixes for drift to how the run has left the stack.
func settleFixes(s *Stack) {
	for urn, findings := range finding.ByURN(s.Findings) {
		provider.ShareFixes(findings)
		isRestored := s.wasUpdated(urn)
		for _, f := range findings {
			if s.Resource(urn).IsReadSaved {
				f.Circumstances.IsUnsaved = false
			}
			if isRestored {
				provider.MarkRestored(f)
			}
		}
	}
}

// settleReads gives the findings of a refresh's Read what only the calls after it show.
func settleReads(s *Stack) {
	s.Findings = provider.FoldIgnoredDrift(s.Findings)
	for _, f := range s.Findings {
		if f.RPC == "Read" {
			resource := s.Resource(f.URN)
			provider.SettleDrift(f, resource.AnswerFrom(f.Entry), resource.LastAnswer(), s.schemaOf(f.URN))
		}
	}
	for _, findings := range finding.ByURN(s.Findings) {
		provider.ForgiveOwnWords(findings)
	}
	s.dropUnwantedStanding()
	s.drop(func(f *finding.Finding) bool { return isOutdatedByProgram(s, f) })
}

// isOutdatedByProgram reports whether a refresh's Diff has blamed recorded inputs that the program no longer has, or that
// the update's own Diff explains anyway.
func isOutdatedByProgram(s *Stack, f *finding.Finding) bool {
	isOfRefresh := f.RPC == "Diff" && f.Operation == note.OperationRefresh && !f.Is(finding.FromOutside)
	return isOfRefresh && s.declarationOf(f).Diff.Answer().Leaves(f.Path)
}

// wasUpdated is true if this run has really updated or replaced a resource.
func (s *Stack) wasUpdated(urn string) bool {
	d := s.LastDeclaration(urn)
	return d.Operation.Deploys && !d.Fails && (d.Op == apitype.OpUpdate || d.Op == apitype.OpReplace)
}
