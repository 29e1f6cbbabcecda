// Package report writes and reads the JSON Lines report.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// Version is the format that this release writes, and the newest that it reads.
const Version = 1

// Line is one line of a report.
type Line struct {
	Version         int    `json:"v"`
	Time            string `json:"time"`
	ProviderVersion string `json:"provider_version,omitempty"`
	explain.Note
	// Against is the version that --against named, on a note of what that would do.
	Against string `json:"against,omitempty"`
	*Values
	*Place
	// Via is the resource through which a knock-on follows from its root.
	Via string `json:"via_urn,omitempty"`
	// Entry is the number of the log's entry that the note is about, or 0. It is never written.
	Entry int `json:"-"`
	// Outline is for spans alone, and may be nil.
	Outline *evidence.Outline `json:"-"`
}

// Values is what only --values shows. A value that is not known is left out.
type Values struct {
	InnerPaths   []string        `json:"inner_paths,omitempty"`
	ProgramValue json.RawMessage `json:"program_value,omitempty"`
	StateValue   json.RawMessage `json:"state_value,omitempty"`
}

// NewLine stamps a note with the present time.
func NewLine(note explain.Note, providerVersion string) *Line {
	return &Line{Version: Version, Time: time.Now().UTC().Format(time.RFC3339Nano), ProviderVersion: providerVersion, Note: note}
}

// IsPlainEdit reports whether the line says only that the program was edited.
func (l *Line) IsPlainEdit() bool {
	return l.Cause == explain.InputChanged && l.Detail == "" && l.Role == explain.RoleRoot && l.Certainty != explain.Inferred && l.Fix == "" && l.Against == ""
}

// ComesBack reports whether applying is expected not to end what the line tells of.
func (l *Line) ComesBack() bool {
	return l.Recurs == explain.RecursLikely || l.Recurs == explain.RecursYes
}

// Field is a note's field under its name in the report and on spans.
type Field struct {
	Name, Value string
	// Optional fields are left out of a report line when empty.
	Optional bool
}

// Fields lists a note's text fields.
func Fields(n *explain.Note) [19]Field {
	return [...]Field{
		{"provider", n.Provider, false}, {"evidence", string(n.Evidence), false}, {"urn", n.URN, false},
		{"rpc", n.RPC, false}, {"operation", string(n.Operation), false}, {"path", n.Path, false},
		{"tf_path", n.TFPath, false}, {"tf_type", n.TFType, true}, {"cause", string(n.Cause), false}, {"detail", n.Detail, false},
		{"role", string(n.Role), false}, {"caused_by", n.CausedBy, n.Role != explain.RoleKnockOn},
		{"caused_by_urn", n.CausedByURN, true}, {"effect", string(n.Effect), false},
		{"certainty", string(n.Certainty), false}, {"recurs", string(n.Recurs), false},
		{"message", n.Message, false}, {"fix", n.Fix, false}, {"provider_fix", n.ProviderFix, false},
	}
}

// Write logs the line as one event, and so in one write.
func (l *Line) Write(logger *zerolog.Logger) {
	event := logger.Log().Int("v", l.Version)
	text(event, "time", l.Time)
	for _, field := range Fields(&l.Note) {
		if field.Value != "" || !field.Optional {
			text(event, field.Name, field.Value)
		}
	}
	if l.Fixes != nil {
		event.RawJSON("fixes", FixesJSON(*l.Fixes))
	}
	if l.Source != nil {
		event.Dict("source", sourceFields(l.Source))
	}
	if l.Standing {
		event.Bool("standing", true)
	}
	if l.ProviderVersion != "" {
		text(event, "provider_version", l.ProviderVersion)
	}
	if l.TraceID != "" {
		text(event, "trace_id", l.TraceID)
	}
	if l.Against != "" {
		text(event, "against", l.Against)
	}
	if l.Via != "" {
		text(event, "via_urn", l.Via)
	}
	l.Where().write(event)
	l.Values.write(event)
	event.Send()
}

func sourceFields(source *explain.Source) *zerolog.Event {
	fields := zerolog.Dict()
	text(fields, "function", source.Function)
	text(fields, "file", source.File)
	fields.Int("line", source.Line)
	if source.Nearest {
		fields.Bool("nearest", true)
	}
	return fields
}

func (v *Values) write(event *zerolog.Event) {
	if v == nil {
		return
	}
	if len(v.InnerPaths) > 0 {
		paths, _ := json.Marshal(v.InnerPaths) // Any strings can be written.
		event.RawJSON("inner_paths", plaintext.VisibleJSON(paths))
	}
	if v.ProgramValue != nil {
		event.RawJSON("program_value", plaintext.VisibleJSON(v.ProgramValue))
	}
	if v.StateValue != nil {
		event.RawJSON("state_value", plaintext.VisibleJSON(v.StateValue))
	}
}

// FixesJSON is the field fixes, in the report and on spans.
func FixesJSON(fixes []explain.Fix) []byte {
	list := append(make([]byte, 0, 256), '[')
	member := func(name, value string) {
		if value != "" {
			list = plaintext.AppendJSON(append(list, `,"`+name+`":`...), value)
		}
	}
	for i, fix := range fixes {
		if i > 0 {
			list = append(list, ',')
		}
		list = plaintext.AppendJSON(append(list, `{"action":`...), string(fix.Action))
		separator := `,"paths":[`
		for _, path := range fix.Paths {
			list = plaintext.AppendJSON(append(list, separator...), path)
			separator = ","
		}
		if len(fix.Paths) > 0 {
			list = append(list, ']')
		}
		member("command", fix.Command)
		member("alias", fix.Alias)
		if fix.Tried {
			list = append(list, `,"tried":true`...)
		}
		member("risk", string(fix.Risk))
		list = append(list, '}')
	}
	return append(list, ']')
}

// text adds a field. zerolog escapes only what JSON requires, which leaves in the characters that end a line for
// some readers, turn text round, or steer a terminal.
func text(event *zerolog.Event, name, value string) {
	if plaintext.IsVisible(value) {
		event.Str(name, value)
	} else {
		event.RawJSON(name, plaintext.AppendJSON(nil, value))
	}
}

// Parse reads a line, ignoring fields that it does not know.
func Parse(data []byte) (Line, error) {
	var line Line
	if err := json.Unmarshal(data, &line); err != nil {
		return line, errors.New("it is not a report line")
	}
	return line, line.Validate()
}

// Validate refuses a line of a format that this release does not read.
func (l *Line) Validate() error {
	if l.Version != Version {
		return fmt.Errorf("it has report format %d, and this release reads format %d", l.Version, Version)
	}
	return nil
}
