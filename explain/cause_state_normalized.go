package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// StateNormalized is a value that state spells differently.
const StateNormalized Cause = "state-normalized"

var stateNormalized = unit{
	cause:  StateNormalized,
	traits: blamesState,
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
	if respelling == "" {
		return nil
	}
	return blameState(n, s.normalized(respelling))
}

func reorderedInState(s *subject, n *lineage.Node) *finding {
	return blameState(n, s.normalized(evidence.Order))
}

func (s *subject) normalized(respelling string) *finding {
	f := found(StateNormalized, "State holds "+respellings[respelling]+", and the provider takes that for a change.")
	providerFix := s.terms("Treat the two forms as equal, with a DiffSuppressFunc.", "Give it a type with semantic equality.", "Treat the two forms as equal.")
	if respelling == evidence.Order {
		providerFix = "Compare it as a set, or have Read keep the program's order."
	}
	return f.refined(respelling).recurring(RecursLikely).offering(ActionMatchState).blaming(providerFix)
}

func respelledByRead(s *subject, n *lineage.Node) *finding {
	respelling, traits := s.respelling(n), n.Traits()
	if respelling == "" {
		return nil
	}
	// Only the live schema shows that nothing will forgive a new spelling, so that it becomes a diff.
	forgiven := !traits.Live() || traits.Suppressor || traits.StateFunc || n.Top().Checked.IsNull()
	f := found(StateNormalized, "The refresh read "+respellings[respelling]+". That is not a change in the cloud.")
	return f.refined(respelling).standingIf(n.IsOutput() || forgiven)
}

func respelledInput(s *subject, n *lineage.Node) *finding {
	respelling := s.respelling(n)
	if respelling == "" {
		return nil
	}
	return overwritten(StateNormalized, respellings[respelling]).refined(respelling)
}
