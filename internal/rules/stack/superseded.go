package stack

import (
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

func init() { addRule(dropSuperseded, dropWhatAnUpdateOvertook) }

// dropWhatAnUpdateOvertook leaves out what a preview foresaw for a resource that its update then reached.
func dropWhatAnUpdateOvertook(s *Stack) {
	s.drop(func(f *finding.Finding) bool {
		preview := s.OperationAt(f.URN, f.Entry)
		if preview == nil || preview.Update() == nil || f.Operation == note.OperationRefresh {
			return false
		}
		inUpdate := preview.Update().Declaration(f.URN)
		if inUpdate == nil {
			return false
		}
		isLeftOutByTargets := inUpdate.Checks == 0 && s.declarationOf(f).Checks > 0
		return !isLeftOutByTargets
	})
}
