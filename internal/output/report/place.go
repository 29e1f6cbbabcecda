package report

import (
	"encoding/json"

	"github.com/rs/zerolog"
)

// Place is what the command knows of a note's resource, and a provider does not. The notes of one resource share one.
type Place struct {
	// DisplayName is set where the resource's own name would not tell it from another.
	DisplayName string `json:"display_name,omitempty"`
	// DeclaredAt is a file of the program, and a line.
	DeclaredAt string   `json:"declared_at,omitempty"`
	Caveats    []Caveat `json:"caveats,omitempty"`
}

// Caveat is a way in which a replacement or a delete is not the usual one.
type Caveat string

// The caveats.
const (
	Protected    Caveat = "protected"
	Retained     Caveat = "retained"
	DeletesFirst Caveat = "deletes-first"
)

// Where returns the line's place, which is empty if it has none.
func (l *Line) Where() Place {
	if l.Place == nil {
		return Place{}
	}
	return *l.Place
}

func (p Place) write(event *zerolog.Event) {
	if p.DisplayName != "" {
		text(event, "display_name", p.DisplayName)
	}
	if p.DeclaredAt != "" {
		text(event, "declared_at", p.DeclaredAt)
	}
	if len(p.Caveats) > 0 {
		caveats, _ := json.Marshal(p.Caveats) // Any strings can be written.
		event.RawJSON("caveats", caveats)
	}
}
