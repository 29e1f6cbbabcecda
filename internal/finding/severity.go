package finding

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/note"
)

// severities has the effects from the mildest to the gravest.
var severities = []note.Effect{note.EffectNone, note.EffectUpdate, note.EffectReplace, note.EffectDelete, note.EffectError}

// Severity is greater for a graver effect.
func Severity(effect note.Effect) int { return slices.Index(severities, effect) }

// Rank is lower for what is told first: roots before knock-ons, then what is new before what is standing, and then the
// gravest effect.
func Rank(isKnockOn, isStanding bool, effect note.Effect) int {
	rank := len(severities) - Severity(effect)
	if isStanding {
		rank += len(severities)
	}
	if isKnockOn {
		rank += 2 * len(severities)
	}
	return rank
}

func (f *Finding) rank() int { return Rank(f.Root != nil, f.Standing, f.Effect) }
