package analysis

import (
	"slices"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
	"github.com/diffexplain/diffexplain/internal/report"
)

// settleDrift corrects what a Read's note says of `pulumi up` by the Diff that followed, which the Read could not know.
func (a *Analysis) settleDrift() {
	answers := map[string]*lineage.Answer{}
	for i := range a.lines {
		line := &a.lines[i]
		if line.RPC != "Read" || line.Cause != explain.Drift || line.Fixes == nil {
			continue
		}
		if _, read := answers[line.URN]; !read {
			answers[line.URN] = a.resource(line.URN).readAnswer()
		}
		answer, fixes := answers[line.URN], slices.Clone(*line.Fixes)
		apply := slices.IndexFunc(fixes, func(fix explain.Fix) bool { return fix.Action == explain.ActionApply })
		if path := evidence.ParsePath(line.Path); answer == nil || apply < 0 || len(path) == 0 {
			continue
		} else if !answer.Changes || len(answer.Paths) > 0 && !answer.All.Overlaps(path[:1]) {
			line.Message += " The provider plans no change for it, so `pulumi up` leaves it."
			fixes = slices.Delete(fixes, apply, apply+1)
			// Create leaves a set's elements as the program spelled them, and the first refresh has the cloud's words.
			if _, inList := path.OutermostList(); inList && path[len(path)-1].IsKey() {
				line.Cause, line.Standing, fixes = explain.StateNormalized, true, nil
				line.Message = "The refresh read another value here, which the provider takes for the same as your program's."
			}
		}
		if line.Fix, line.Fixes = "", &fixes; len(fixes) == 0 {
			line.Fixes = nil
		}
	}
	a.lines = slices.DeleteFunc(a.lines, func(line report.Line) bool { return line.Standing && !a.options.Standing && line.RPC == "Read" })
}
