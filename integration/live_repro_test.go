//go:build live

package integration

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// expectReports runs repro for each permanent diff and dropped edit of a step. Without -all it does so once for each cause.
func (p *play) expectReports(step liveStep, command []string, run liveRun) {
	for _, name := range slices.Sorted(maps.Keys(run.notesOn)) {
		for _, note := range run.notesOn[name] {
			isDropped := note.Cause == explain.DiffSuppressed && note.RPC == "Diff" && note.Operation == explain.OperationUpdate
			kind := fmt.Sprint("repro ", note.Cause)
			if *everyCase {
				kind = fmt.Sprint(kind, name, note.Path)
			}
			// A conflict between two resources is not the provider's bug.
			isPermanent := isRootOfUpdate(note) && comesBack(note) && note.Cause != explain.SharedOwnership
			if (isPermanent || isDropped) && !p.followedKinds[kind] {
				p.followedKinds[kind] = true
				p.expectReport(step.Name+", "+name, note, p.stack.repro([]string{note.URN, "--path", note.Path}, command...), run.steps[name][0].Old)
			}
		}
	}
}

func (p *play) expectReport(title string, note explain.Note, report bugReport, old *apitype.StepEventStateMetadata) {
	title = fmt.Sprint(title, ", ", summary(note))
	if _, reason, isRefused := strings.Cut(report.messages, "nothing was written, because "); isRefused {
		p.t.Logf("%s: repro refuses: %s", title, reason)
		if !strings.Contains(reason, " the real value of") {
			p.t.Errorf("%s: repro names no path: %s", title, reason)
		}
		return
	}
	p.t.Logf("%s: repro writes a case:\n%s", title, report.issue)
	if report.status != 0 || !strings.Contains(report.issue, "["+string(note.Cause)) {
		p.t.Errorf("%s: %s", title, report)
	}
	// Only a text with a digit or punctuation in it cannot be one of the provider's own words.
	eachText(values{"id": old.ID, "inputs": old.Inputs, "outputs": old.Outputs}, func(text string) {
		if len(text) >= 8 && strings.ContainsAny(text, "0123456789:/") && report.reveals(text) {
			p.t.Errorf("%s: the report has %q:\n%s", title, text, report)
		}
	})
}

func eachText(value any, visit func(string)) {
	switch value := value.(type) {
	case string:
		visit(value)
	case []any:
		for _, element := range value {
			eachText(element, visit)
		}
	case values:
		for key, field := range value {
			if !evidence.IsReserved(key) {
				eachText(field, visit)
			}
		}
	}
}
