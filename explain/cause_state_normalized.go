package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// StateNormalized is a value that state spells differently.
const StateNormalized Cause = "state-normalized"

var stateNormalized = unit{
	cause:   StateNormalized,
	traits:  blamesState,
	partsAt: lineage.InState,
	hook:    evidence.ReadHook,
	rules: []rule{
		{on: valueChanges, at: atSpelling, find: respelledInState, needsPlan: true},
		{on: orderChanges, at: atSpelling, find: reorderedInState, needsPlan: true},
		{on: stateRead, at: atSpelling, find: respelledByRead},
		{on: inputRead, at: atSpelling, find: respelledInput},
	},
}

func respelledInState(s *subject, n *lineage.Node) *finding {
	if n.Fate() != lineage.Written {
		return nil
	}
	respelling := s.documents.Respelling(n.Wanted(), n.Prior)
	if respelling == "" || n.JustRead() && !evidence.IsCosmetic(respelling) {
		return nil
	}
	return s.blameState(n, s.normalized(respelling))
}

func reorderedInState(s *subject, n *lineage.Node) *finding {
	return s.blameState(n, s.normalized(evidence.Order))
}

func (s *subject) normalized(respelling string) *finding {
	f := found(StateNormalized, "State holds "+respellings[respelling]+", and the provider takes that for a change.")
	providerFix := s.terms("Treat the two forms as equal, with a DiffSuppressFunc.", "Give it a type with semantic equality.", "Treat the two forms as equal.")
	if respelling == evidence.Order {
		providerFix = "Compare it as a set, or have Read keep the program's order."
	}
	return f.refined(respelling).recurring(RecursLikely).offering(ActionMatchState).blaming(providerFix)
}

// respelledByRead cannot know that two spellings mean the same: only the schema or the provider can say so. Where
// the provider may forgive the new one, the Diff that follows decides.
func respelledByRead(s *subject, n *lineage.Node) *finding {
	respelling, traits := s.respelling(n), n.Traits()
	mayForgive := !traits.Live() || traits.Suppressor || traits.StateFunc
	if n.Aspect == lineage.Order && traits.IsOrdered() {
		mayForgive = traits.Suppressor
	}
	forgiven := mayForgive || n.IsOutput() || n.Top().Checked.IsNull()
	if respelling == "" && mayForgive && !n.Checked.IsNull() && s.mayMeanSame(n.Unrefreshed, n.Stored) {
		f := found(StateNormalized, "The refresh read the same with more to it, which the provider may take for equal.").standingIf(true)
		f.mayBeDrift = true
		return f
	}
	if respelling == "" || !forgiven && !evidence.IsCosmetic(respelling) {
		return nil
	}
	f := found(StateNormalized, "The refresh read "+respellings[respelling]+".")
	f.mayBeDrift = !evidence.IsCosmetic(respelling)
	if !forgiven {
		f.causedIn(evidence.ReadHook)
	}
	return f.refined(respelling).standingIf(forgiven)
}

func respelledInput(s *subject, n *lineage.Node) *finding {
	respelling := s.respelling(n)
	if respelling == "" {
		return nil
	}
	return overwritten(StateNormalized, respellings[respelling]).refined(respelling)
}
