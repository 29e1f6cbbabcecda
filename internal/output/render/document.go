// Package render writes a run's notes for a terminal, as report lines, or as Markdown.
package render

import (
	"io"

	"github.com/diffexplain/diffexplain/internal/output/report"
)

// Document is all that is written.
type Document struct {
	// Lines has roots first.
	Lines []*report.Line
	// Incomplete says why the notes may not be all, or is empty.
	Incomplete string
	// Status is Pulumi's exit status, where that is known, and Failed is set when its logs show an error.
	Status int
	Failed bool
	// Unfinished is set when the log ends with calls still open.
	Unfinished bool
	// WithoutEvents is set for a log that lacks the engine's steps, and CutInDoubt if a path is shorter for that.
	WithoutEvents, CutInDoubt bool
	// WithoutRefresh is set when Pulumi compared a stack's resources with state, and read none of them from the cloud.
	WithoutRefresh bool
	// UnreadIgnores names the resources whose update would send ignored values that no refresh has read.
	UnreadIgnores []string
	// Accepted holds the notes that --accept has taken out, with their reasons.
	Accepted []*report.Line
	// FollowsPreview is set for an update whose preview has been explained. Lines then has only what is new.
	FollowsPreview bool
	// Tips are for a reader who has notes to act on.
	Tips []string
	// Remarks are sentences for the end.
	Remarks []string
}

// JSON writes report lines.
func JSON(output io.Writer, document Document) {
	for _, line := range document.Lines {
		_, _ = output.Write(line.JSON()) // The caller gives a buffer.
	}
}
