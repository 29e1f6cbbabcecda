package lineage

import (
	"strings"
)

// Label is a [Stage] as spans name it.
type Label string

// The labels of the stages at which a value can part from the others.
const (
	InProgram Label = "program"
	InCheck   Label = "checked"
	InConfig  Label = "config"
	InState   Label = "stored state"
	InUpgrade Label = "prior state"
	InPlan    Label = "planned"
	InApply   Label = "applied"
)

var labels = [stageCount]Label{"old inputs", InProgram, InCheck, InConfig, "state before refresh", InState, InUpgrade, InPlan, InApply}

// Outline gives the path's shape at each stage that was seen. The stage partsAt is listed even if it was not.
func (n *Node) Outline(partsAt Label) string {
	var text strings.Builder
	text.Grow(192)
	for stage, label := range labels {
		shape := "not seen"
		if n.Of().saw(Stage(stage)) {
			shape = n.at(Stage(stage)).Shape()
		} else if label != partsAt {
			continue
		}
		if text.Len() > 0 {
			text.WriteString("; ")
		}
		text.WriteString(string(label))
		text.WriteString(": ")
		text.WriteString(shape)
	}
	return text.String()
}

// saw reports whether a stage was observed, and does not only repeat its neighbour.
func (r *Resource) saw(stage Stage) bool {
	value := r.Root.at(stage)
	switch stage {
	case Config:
		return value != nil && r.hasPlan
	case Unrefreshed:
		return value != nil && value != r.Root.Stored
	case Prior:
		return value != nil && value != r.Root.Stored && value != r.Root.Unrefreshed
	default:
		return value != nil
	}
}
