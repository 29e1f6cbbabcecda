// Package report writes and reads the JSON Lines report.
package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// Version is the format that this release writes, and the newest that it reads.
const Version = 1

// Line is one line of a report.
type Line struct {
	Version int    `json:"v"`
	Time    string `json:"time"`
	note.Note
	ProviderVersion string `json:"provider_version,omitempty"`
	// Against is the version that --against named, on a note of what that would do.
	Against string `json:"against,omitempty"`
	// Via is the resource through which a knock-on follows from its root.
	Via string `json:"via_urn,omitempty"`
	*finding.Place
	*Values
	// IsSecret says, where values are asked for, that this note's are hidden because they may be secret.
	IsSecret bool `json:"secret,omitempty"`
	// Reason is the user's own, on a line of an --accept file.
	Reason string `json:"reason,omitempty"`
	// Remarks are the parts of the message. A line has them only if one has a code, and is otherwise shown as it was written.
	Remarks []finding.Sentence `json:"remarks,omitempty"`
}

// Values is what only --values shows. A value that is not known is left out.
type Values struct {
	InnerPaths   []string        `json:"inner_paths,omitempty"`
	ProgramValue json.RawMessage `json:"program_value,omitempty"`
	StateValue   json.RawMessage `json:"state_value,omitempty"`
	// IsDefault is set when ProgramValue is a default that the provider put among the inputs.
	IsDefault bool `json:"-"`
	// FixTexts has the note's fixes with the exact text to write. A saved report does not keep them.
	FixTexts []string `json:"-"`
}

// NewLine stamps a note with the present time.
func NewLine(published *finding.Published) *Line {
	line := &Line{
		Version: Version, Time: time.Now().UTC().Format(time.RFC3339Nano), Note: published.Note,
		ProviderVersion: published.Finding.ProviderVersion, Against: published.Finding.Against,
	}
	if root := published.Finding.Root; root != nil {
		line.Via = root.Via
	}
	if slices.ContainsFunc(published.Sentences, func(s finding.Sentence) bool { return s.Code != "" }) {
		line.Remarks = published.Sentences
	}
	return line
}

// Where returns the line's place, which is empty if it has none.
func (l *Line) Where() finding.Place {
	if l.Place == nil {
		return finding.Place{}
	}
	return *l.Place
}

// Remark returns the text of the line's remark with a code, or "".
func (l *Line) Remark(code finding.Code) string {
	for _, remark := range l.Remarks {
		if remark.Code == code {
			return remark.Text
		}
	}
	return ""
}

// IsPlainEdit reports whether the line says only that the program was edited.
func (l *Line) IsPlainEdit() bool {
	return l.Cause == explain.InputChanged && l.Detail == "" && l.Role == note.RoleRoot && l.Certainty != note.Inferred && l.Fix == "" && l.Against == ""
}

// ComesBack reports whether applying is expected not to end what the line tells of.
func (l *Line) ComesBack() bool {
	return l.Recurs == note.RecursLikely || l.Recurs == note.RecursYes
}

// JSON returns the line with its line break.
func (l *Line) JSON() []byte {
	var value any = l
	// Every knock-on has the field, even one that follows from a whole resource.
	if l.Role == note.RoleKnockOn && l.CausedBy == "" {
		value = struct {
			*Line
			CausedBy string `json:"caused_by"`
		}{Line: l}
	}
	return append(plaintext.JSON(value), '\n')
}

// Log writes the line's fields as one event of a logger.
func (l *Line) Log(logger *zerolog.Logger) {
	// The line has just been written, so reading it cannot fail.
	fields := json.NewDecoder(bytes.NewReader(l.JSON()))
	_, _ = fields.Token()
	event := logger.Log()
	for fields.More() {
		var value json.RawMessage
		name, _ := fields.Token()
		_ = fields.Decode(&value)
		event.RawJSON(fmt.Sprint(name), value)
	}
	event.Send()
}

// ErrNoLine is the error for JSON that is something else than a report line.
var ErrNoLine = errors.New("it is not a report line; --format json writes those")

// Parse reads a line, ignoring fields that it does not know.
func Parse(data []byte) (Line, error) {
	var line Line
	err := json.Unmarshal(data, &line)
	if line.Version == 0 && line.Cause == "" {
		return line, ErrNoLine
	}
	if err != nil {
		// The decoder's own error may quote a value.
		return line, errors.New("a field of this report line has the wrong type")
	}
	return line, line.validate()
}

// validate refuses a line of a format that this release does not read.
func (l *Line) validate() error {
	if l.Version != Version {
		return fmt.Errorf("it has report format %d, and this release reads format %d", l.Version, Version)
	}
	return nil
}

// IsNamed takes a resource's name, its name in the notes, or its URN.
func (l *Line) IsNamed(name string) bool {
	return name == l.URN || name == urns.Name(l.URN) || (name != "" && name == l.Where().DisplayName)
}
