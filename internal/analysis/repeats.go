package analysis

import (
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// dropRepeats leaves one note for what the refresh's Diff, the preview and the update of one run all found.
func (a *Analysis) dropRepeats() {
	repeated := map[*report.Line]bool{}
	for _, lines := range linesByURN(a.lines) {
		for _, line := range repeatsAmong(lines) {
			repeated[line] = true
		}
	}
	a.lines = slices.DeleteFunc(a.lines, func(line *report.Line) bool { return repeated[line] })
}

// repeatsAmong takes the lines of one resource, or those that have none.
func repeatsAmong(lines []*report.Line) (repeats []*report.Line) {
	type finding struct {
		path  string
		cause explain.Cause
	}
	type telling struct {
		finding
		operation                 explain.Operation
		effect                    explain.Effect
		detail, provider, message string
	}
	inUpdate, seen := map[finding]bool{}, map[telling]bool{}
	for _, line := range lines {
		if line.Operation == explain.OperationUpdate {
			inUpdate[finding{line.Path, line.Cause}] = true
		}
	}
	for _, line := range lines {
		told := telling{finding: finding{line.Path, line.Cause}, operation: line.Operation, effect: line.Effect, detail: line.Detail}
		if line.URN == "" {
			told.provider, told.message = line.Provider, line.Message
		} else if strings.HasSuffix(line.Path, "]") {
			// An element that goes may have had the index of one that comes.
			told.message = line.Message
		}
		isRetold := line.RPC == "Diff" && line.Operation == explain.OperationRefresh && inUpdate[told.finding]
		if isRetold || seen[told] {
			repeats = append(repeats, line)
		} else {
			seen[told] = true
		}
	}
	return repeats
}
