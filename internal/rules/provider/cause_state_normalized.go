package provider

import (
	"cmp"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// StateNormalized is a value that state spells differently.
const StateNormalized note.Cause = "state-normalized"

func init() {
	define(StateNormalized, unit{
		Definition: finding.Definition{Traits: finding.BlamesState},
		partsAt:    lineage.InState,
		hook:       evidence.ReadHook,
	})
	valueChanges.add(atSpelling, needsPlan(respelledInState))
	valueChanges.add(atPlannedRespelling, respelledSetting)
	orderChanges.add(atSpelling, needsPlan(reorderedInState))
	stateRead.add(atSpelling, respelledByRead)
	inputRead.add(atSpelling, respelledInput)
}

func respelledInState(d *diff, n *lineage.Node) *draft {
	if n.Fate() != lineage.Written {
		return nil
	}
	respelling := d.documents.Respelling(n.Wanted(), n.Prior)
	mayHaveDrifted := n.JustRead() && !evidence.IsCosmetic(respelling)
	if respelling == "" || mayHaveDrifted {
		return nil
	}
	f := blameState(d, n, normalized(d.call, respelling))
	if n.Checked.Kind() == evidence.Object {
		// It would cover the map's other entries too.
		f.Withdraw(note.ActionIgnoreChanges)
	}
	return f
}

// respelledSetting finds a value that the plan takes from one of the provider's settings, and that state spells differently.
func respelledSetting(d *diff, n *lineage.Node) *draft {
	planned := cmp.Or(n.Planned, n.FreshValue())
	respelling := d.documents.Respelling(planned, n.Prior)
	if !n.Checked.IsNull() || respelling == "" || len(d.settingChanges()) > 0 {
		return nil
	}
	for _, setting := range evidence.Keys(d.providerConfig) {
		if evidence.Equal(d.providerConfig.Field(setting), planned, nil) {
			f := normalized(d.call, respelling).also("The value comes from the provider's %s setting.", setting)
			f.trial = byState
			return blameState(d, n, f.also("Writing that setting the way state has it fixes this for every resource."))
		}
	}
	return nil
}

func reorderedInState(d *diff, n *lineage.Node) *draft {
	return blameState(d, n, normalized(d.call, evidence.Order))
}

func normalized(c *call, respelling string) *draft {
	f := found(StateNormalized, "State has %s, but the provider treats that as a change.", respellings[respelling])
	providerFix := c.terms("Treat the two forms as equal, with a DiffSuppressFunc.", "Give it a type with semantic equality.", "Treat the two forms as equal.")
	if respelling == evidence.Order {
		providerFix = "Compare it as a set, or keep the program's order in Read."
	}
	return f.refined(respelling).recurring(note.RecursLikely).offering(note.ActionMatchState).blaming(providerFix)
}

// respelledByRead cannot know that two spellings mean the same: only the schema or the provider can say so. Where
// the provider may forgive the new one, the Diff that follows decides.
func respelledByRead(c *call, n *lineage.Node) *draft {
	respelling, traits := respelling(c, n), n.Traits()
	mayForgive := !traits.Live() || traits.Suppressor || traits.StateFunc
	if n.Aspect == lineage.Order && traits.IsOrdered() {
		mayForgive = traits.Suppressor
	}
	forgiven := mayForgive || n.IsOutput() || n.Top().Checked.IsNull()
	if respelling == "" && mayForgive && !n.Checked.IsNull() && mayMeanSame(c, n.Unrefreshed, n.Stored) {
		f := found(StateNormalized, "The refresh read a longer form of the same value, which the provider may treat as equal.").standingIf(true)
		f.mayBeDrift = true
		return f
	}
	mayMatter := !forgiven && !evidence.IsCosmetic(respelling)
	if respelling == "" || mayMatter {
		return nil
	}
	f := found(StateNormalized, "The refresh read %s.", respellings[respelling])
	f.mayBeDrift = !evidence.IsCosmetic(respelling)
	if !forgiven {
		f.causedIn(evidence.ReadHook)
	}
	return f.refined(respelling).standingIf(forgiven)
}

func respelledInput(c *call, n *lineage.Node) *draft {
	respelling := respelling(c, n)
	if respelling == "" {
		return nil
	}
	return overwritten(StateNormalized, respellings[respelling]).refined(respelling)
}

// reclassifyAsForgiven is for what a refresh took for drift, and the provider then for no change.
func reclassifyAsForgiven(f *finding.Finding) {
	f.Reclassify(StateNormalized, finding.Say("The refresh read a different value, but the provider treats it as equal to yours."))
	f.Standing = true
}
