package analysis

import (
	"slices"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// settleDrift corrects what a Read's note says of `pulumi up` by the Diffs that followed, which the Read could not know.
func (a *Analysis) settleDrift() {
	answers := map[string][2]*lineage.Answer{}
	for _, line := range a.lines {
		if line.RPC != "Read" || line.Cause != explain.Drift || line.Fixes == nil {
			continue
		}
		if _, read := answers[line.URN]; !read {
			answers[line.URN] = [...]*lineage.Answer{readAnswer(a.resource(line.URN).firstAnswer), readAnswer(a.resource(line.URN).answer)}
		}
		path := evidence.ParsePath(line.Path)
		first := answers[line.URN][0]
		last := answers[line.URN][1]
		if !offers(line, explain.ActionApply) || !leaves(last, path) {
			continue
		}
		line.Message += " The provider plans no change for it, so `pulumi up` leaves it."
		withdraw(line, explain.ActionApply)
		// Create leaves a set's elements as the program spelled them, and the first refresh has the cloud's words.
		_, inList := path.OutermostList()
		if inList && leaves(first, path) && a.schemaOf(line.URN).At(path).Is().Type == evidence.StringType {
			line.Cause = explain.StateNormalized
			line.Standing = true
			line.Fixes = nil
			line.Message = "The refresh read another value here, which the provider takes for the same as the recorded input."
		}
	}
	a.lines = slices.DeleteFunc(a.lines, func(line *report.Line) bool { return line.Standing && !a.options.Standing && line.RPC == "Read" })
}

// leaves reports whether an answer, which may be nil, is known to have no change in a path's top-level property.
func leaves(answer *lineage.Answer, path evidence.Path) bool {
	return answer != nil && len(path) > 0 && (!answer.Changes || len(answer.Paths) > 0 && !answer.All.Overlaps(path[:1]))
}
