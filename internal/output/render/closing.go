package render

import (
	"fmt"
	"slices"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// IsWhole reports whether the run was recorded and read to its end.
func (d Document) IsWhole() bool { return d.Incomplete == "" && !d.Unfinished }

func (d Document) hasFailedCall() bool {
	return slices.ContainsFunc(d.Lines, func(line *report.Line) bool { return line.Effect == explain.EffectError })
}

// failure says that the run failed, or is empty.
func (d Document) failure() string {
	var text string
	switch {
	case d.Status != 0:
		text = fmt.Sprintf("The command failed with exit status %d, so it may not have reached every resource.", d.Status)
	case d.Unfinished:
		return "The log ends in the middle of the run, so it may not have every resource."
	case d.Failed || d.hasFailedCall():
		text = "This run had an error, so it may not have reached every resource."
	default:
		return ""
	}
	if !d.hasFailedCall() && d.Incomplete == "" {
		text += " See Pulumi's output for the reason."
	}
	return text
}

// UntoldFailure says that the run failed, if no note does.
func (d Document) UntoldFailure() string {
	if d.hasFailedCall() {
		return ""
	}
	return d.failure()
}

// opening is what is true of the run as a whole. The all-clear needs a whole run that did nothing we pass over.
func (d Document) opening() []string {
	failure := d.failure()
	switch {
	case failure != "":
		return []string{failure}
	case d.FollowsPreview && len(d.Lines) > 0:
		return []string{"New since the preview:"}
	case len(d.Lines) > 0 || d.Incomplete != "":
		return nil
	case d.FollowsPreview:
		return []string{"The update brought nothing new to explain."}
	case len(d.Accepted) > 0:
		return []string{"Nothing new to explain."}
	default:
		return []string{"Nothing to explain: no update, replacement, delete, drift or lost edit was found."}
	}
}

// closing is what the notes rest on, and what they leave out.
func (d Document) closing() (sentences []string) {
	switch {
	case d.CutInDoubt:
		sentences = append(sentences, "Some paths are cut before a map key, because only Pulumi's event log says whether it is secret.")
	case d.WithoutEvents && d.Incomplete == "":
		sentences = append(sentences, "There is no event log, so deletes, changed options, and Pulumi's own errors and replacements are not shown.")
	}
	if len(d.UnreadIgnores) > 0 {
		names := plaintext.List(d.UnreadIgnores, listed, plaintext.Line)
		sentences = append(sentences, "Updating "+names+" also sends the values in ignoreChanges, taken from state. "+
			"If they may have changed outside Pulumi, refresh first.")
	}
	sentences = append(sentences, d.Remarks...)
	for _, code := range []finding.Code{finding.ValuesWouldTell, finding.TryTwice} {
		if text := d.anyRemark(code); text != "" {
			sentences = append(sentences, text)
		}
	}
	if slices.ContainsFunc(d.Lines, wasTested) {
		sentences = append(sentences, `A fix is "tested" if the provider planned no diff with it. The test changed nothing.`)
	}
	if len(d.Lines) > 0 {
		sentences = append(sentences, d.Tips...)
	}
	if lacksPlans(d.Lines) {
		sentences = append(sentences, wrapHint)
	}
	return sentences
}

func wasTested(line *report.Line) bool {
	return slices.ContainsFunc(fixesOf(line), func(fix explain.Fix) bool { return fix.Tried })
}

// anyRemark returns the text of a remark that is the same on every note, or "".
func (d Document) anyRemark(code finding.Code) string {
	for _, line := range d.Lines {
		if text := line.Remark(code); text != "" {
			return text
		}
	}
	return ""
}

const wrapHint = "Some causes are not certain, because the provider does not show its plan. Its author can change that by building it with diffexplain."

func lacksPlans(lines []*report.Line) bool {
	return slices.ContainsFunc(lines, func(line *report.Line) bool {
		isUnexplainedDiff := line.Cause == explain.Unexplained && line.Effect != explain.EffectError
		unsure := line.Certainty == explain.Inferred || isUnexplainedDiff
		return unsure && !urns.IsDynamic(line.URN) && (line.Evidence == explain.EvidenceWire || line.Evidence == explain.EvidenceSchema)
	})
}
