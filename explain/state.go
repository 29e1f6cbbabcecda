package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// blameState completes a finding that blames state with what is known of how state came to be that way.
// Where that is open, the provider is not blamed.
func (s *subject) blameState(n *lineage.Node, f *finding) *finding {
	looksEdited := n.OrderEdited
	if n.Aspect == lineage.Content && !n.Checked.IsNull() {
		looksEdited = n.Edited()
		if n.HasStateFunc() {
			f.also(stateHoldsResult)
		}
	}
	f.offering(ActionIgnoreChanges)
	switch {
	case n.RecordedBy() == lineage.Import:
		return f.also("The import read it that way.")
	case looksEdited:
		f.also(string(evidence.MayBeEdit))
	case !n.Of().HasOld():
		f.also("Or you have just edited it: the recorded inputs are not known.")
	case n.JustRead():
		return s.broughtByRefresh(f)
	case s.isPermanent(n):
		return f.also("The last up stored it that way.").recurring(RecursLikely)
	default:
		return f
	}
	f.ambiguous, f.providerFix = true, ""
	return f.inferredIf(true).recurring(RecursUnknown)
}

// isPermanent reports whether the last up left state as it is, under the provider as it is now.
func (s *subject) isPermanent(n *lineage.Node) bool {
	return n.AsApplied() && len(s.settingChanges()) == 0 && s.upgrade() == nil
}

// broughtByRefresh completes a finding on a value that was not in state when the last up ended. A mere respelling
// most likely comes back with every refresh. Of anything else that is not known.
func (s *subject) broughtByRefresh(f *finding) *finding {
	refresh := "The refresh in this run"
	if s.refreshedEarlier {
		refresh = "A refresh since the last up"
	}
	if mayMatter := f.detail == evidence.Case || f.detail == evidence.Trailing; mayMatter {
		return f.also(refresh + " read it that way: the cloud always reports it so, or it was changed outside Pulumi.").inferredIf(true)
	} else if !f.cause.has(mayBeOutside) {
		return f.also(refresh + " read it that way.")
	}
	f.providerFix = ""
	return f.also(refresh + " read it that way: it was changed outside Pulumi, or the cloud always reports it so.").recurring(RecursUnknown)
}

// rewritesState reports whether the plan writes an input over state, and enough is known to blame state for that.
// Without the recorded inputs it is as likely an edit, unless it is a block that says nothing.
func rewritesState(n *lineage.Node) bool {
	if n.Fate() != lineage.Written {
		return false
	}
	return n.Of().HasOld() || n.IsBlock() && n.Wanted().IsZero()
}

// admitOwnWord adds a reading to the strings that differ in just the same way in several elements. A set's hash can
// take two words for one, and only a plan shows that.
func admitOwnWord(findings []*finding) {
	type difference struct {
		storedValue
		wanted uint64
	}
	alike := map[difference][]*finding{}
	for _, f := range findings {
		n := f.at
		if !f.cause.has(mayBeOutside) || n == nil || n.Of().HasPlan() || !n.Step.IsKey() || n.Base().Kind() != evidence.String || n.Lead().IsEmpty() {
			continue
		}
		key := difference{storedAt(n, n.Base()), evidence.Fingerprint(n.Lead(), n.Schema)}
		alike[key] = append(alike[key], f)
	}
	// Thousands of findings may have one message, and can share the longer one.
	longer := map[string]string{}
	for _, group := range alike {
		for _, f := range group {
			if len(group) == 1 || f.at.Traits().Live() && !f.at.Displaced {
				continue
			}
			if longer[f.message] == "" {
				longer[f.message] = f.message + " Or that is only the cloud's own word for the same: several elements differ in just this way."
			}
			f.inferredIf(true).message = longer[f.message]
		}
	}
}
