package render

import (
	"fmt"
	"slices"

	"github.com/diffexplain/diffexplain/explain"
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
		text += " No failed call to a provider was seen; Pulumi's own output has the reason."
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
	case len(d.Lines) > 0 || d.Incomplete != "":
		return nil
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
		sentences = append(sentences, "Some paths stop short of a key, as no event from Pulumi shows whether it is secret.")
	case d.WithoutEvents && d.Incomplete == "":
		sentences = append(sentences, "There is no event log, so the engine's own errors, replacements, changed options and planned deletes go unseen.")
	}
	if len(d.UnreadIgnores) > 0 {
		names := plaintext.List(d.UnreadIgnores, listed, plaintext.Line)
		sentences = append(sentences, "An update of "+names+" also sends the values under ignoreChanges as state has them. "+
			"If those are changed outside Pulumi, refresh first.")
	}
	sentences = append(sentences, d.Remarks...)
	if text := d.remarkOnAnEdit(finding.ValuesWouldTell); text != "" {
		sentences = append(sentences, "For an edited JSON or YAML string, "+text)
	}
	if text := d.remarkOnAnEdit(finding.TryTwice); text != "" {
		sentences = append(sentences, text)
	}
	if lacksPlans(d.Lines) {
		sentences = append(sentences, wrapHint)
	}
	return sentences
}

// remarkOnAnEdit returns a remark for which a plain edit's one line has no room, or "".
func (d Document) remarkOnAnEdit(code finding.Code) string {
	for _, line := range d.Lines {
		if text := line.Remark(code); text != "" && line.IsPlainEdit() {
			return text
		}
	}
	return ""
}
