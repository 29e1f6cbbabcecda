package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/render"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// change is what a note must share with a line of the --accept file to be accepted. It leaves out what may differ
// between two runs that do the same, such as the wording and the level of evidence.
type change struct {
	urn, path, detail, otherURN, against, caveats string
	cause                                         explain.Cause
	effect                                        explain.Effect
	isGuess                                       bool
}

func changeOf(line *report.Line) change {
	// For these causes an inferred note is about another step than an observed one: a resource that only seems to be
	// gone, for example. For any other it only means that the provider was not asked.
	certaintyMatters := line.Cause == explain.Removed || line.Cause == explain.OptionChanged
	return change{
		urn: line.URN, path: line.Path, detail: line.Detail, otherURN: line.CausedByURN, against: line.Against,
		caveats: fmt.Sprint(line.Where().Caveats), cause: line.Cause, effect: line.Effect,
		isGuess: certaintyMatters && line.Certainty == explain.Inferred,
	}
}

// acceptedNote is one line of the --accept file.
type acceptedNote struct {
	change
	lineNumber int
	reason     string
}

func readAccepted(input io.Reader) (accepted []acceptedNote, err error) {
	for entry, err := range grpclog.Entries(input) {
		if err != nil {
			return nil, err
		}
		line, err := report.Parse(entry.Text)
		if err != nil {
			return nil, &grpclog.Error{Line: entry.StartLine, Cause: err}
		}
		accepted = append(accepted, acceptedNote{changeOf(&line), entry.StartLine, strings.TrimSpace(line.Reason)})
	}
	return accepted, nil
}

// accept takes the accepted notes out of a document. It points out the lines that match nothing, as each would
// silently accept that change if it ever came back.
func accept(document *render.Document, accepted []acceptedNote) {
	reasons, isUsed := map[change]string{}, map[change]bool{}
	for _, note := range accepted {
		reasons[note.change] = cmp.Or(reasons[note.change], note.reason)
	}
	document.Lines = slices.DeleteFunc(document.Lines, func(line *report.Line) bool {
		own := changeOf(line)
		reason, isAccepted := reasons[own]
		if isAccepted {
			isUsed[own], line.Reason = true, reason
			document.Accepted = append(document.Accepted, line)
		}
		return isAccepted
	})
	if len(document.Accepted) > 0 {
		document.Remarks = append(document.Remarks, "The --accept file covers "+plaintext.Count(len(document.Accepted), "note")+".")
	}

	unused := slices.DeleteFunc(slices.Clone(accepted), func(note acceptedNote) bool { return isUsed[note.change] })
	if len(unused) > 0 {
		const mostNamed = 10
		lines := plaintext.List(unused, mostNamed, func(note acceptedNote) string {
			return "line " + strconv.Itoa(note.lineNumber) + " (" + urns.Name(note.urn) + ")"
		})
		document.Remarks = append(document.Remarks, "Nothing in this run matches "+lines+" of the --accept file. Remove what you no longer need.")
	}
}
