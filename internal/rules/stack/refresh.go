package stack

import (
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

func init() { addRule(settleRefreshes, settleReads) }

// settleReads gives the findings of a refresh's Read what only the calls after it show.
func settleReads(s *Stack) {
	s.Findings = provider.FoldIgnoredDrift(s.Findings)
	for _, f := range s.Findings {
		if f.RPC == "Read" {
			resource := s.Resource(f.URN)
			provider.SettleDrift(f, resource.AnswerFrom(f.Entry), resource.LastAnswer(), s.schemaOf(f.URN))
		}
	}
	s.dropUnwantedStanding()
}
