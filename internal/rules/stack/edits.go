package stack

import (
	"maps"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

func init() { addRule(confirmEdits, findOwnEdits) }

// findOwnEdits runs when lookups, policies, transforms and other resources have taken what is theirs. What is left is the
// user's edit, unless a refresh or an import may have written the recorded value, or git shows that nothing was edited.
func findOwnEdits(s *Stack) {
	for d, findings := range s.byDeclaration(s.Findings) {
		for _, f := range findings {
			isNewValue := f.OwnCause() == provider.InputChanged && f.Has(finding.Edit) && f.Root == nil && f.Recurs == note.RecursNo
			switch {
			case !isNewValue || f.Has(finding.Imported) || f.Certainty == note.Inferred:
			case isProgramAsDeployed(d):
				provider.MarkUnedited(f)
			default:
				f.Support.IsEdit = true
			}
		}
	}
}

// isProgramAsDeployed reports whether the last up ran from the same commit, with no changed file and the same configuration.
func isProgramAsDeployed(d *record.Declaration) bool {
	history := d.Operation.History(d.URN)
	if history == nil || history.Commit == "" || !isSameConfig(history, d.Operation.Program.GetConfig()) {
		return false
	}
	return history.Commit == d.Operation.CleanCommit()
}

// isSameConfig cannot compare a secret or an object. Those are usually in a file, which git has compared.
func isSameConfig(history *evidence.History, now map[string]string) bool {
	return maps.EqualFunc(history.Config, now, func(recorded, given string) bool { return recorded == "" || recorded == given })
}
