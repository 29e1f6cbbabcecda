package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// blameState completes a finding that blames state with what is known of how state came to be that way.
// Where that is open, the provider is not blamed.
func blameState(d *diff, n *lineage.Node, f *draft) *draft {
	looksEdited := n.OrderEdited
	if n.Aspect == lineage.Content && !n.Checked.IsNull() {
		looksEdited = n.Edited()
		if n.HasStateFunc() {
			f.also(stateHoldsResult)
		}
	}
	f.offering(note.ActionIgnoreChanges)
	switch {
	case n.RecordedBy() == lineage.Import:
		return f.also("The import read it that way.")
	case looksEdited:
		f.Add(finding.Say("Or you have just edited it. After a refresh the two cases look the same.").WithCode(finding.MayBeEdit))
	case !n.Of().HasOld():
		f.also("Or you have just edited it. The inputs of the last update are not known.")
	case n.JustRead():
		return broughtByRefresh(d, f)
	case isPermanent(d.call, n):
		return f.adding(storedByUpdate).recurring(note.RecursLikely)
	default:
		return f
	}
	f.ambiguous, f.ProviderFix = true, ""
	return f.inferredIf(true).recurring(note.RecursUnknown)
}

var storedByUpdate = finding.Say("The last update stored it that way.").WithCode(finding.StoredByUpdate).AsOptional()

// isPermanent reports whether the last up left state as it is, under the provider as it is now.
func isPermanent(c *call, n *lineage.Node) bool {
	return n.AsApplied() && len(c.settingChanges()) == 0 && c.upgrade() == nil
}

// broughtByRefresh completes a finding on a value that was not in state when the last up ended. A mere respelling
// most likely comes back with every refresh. Of anything else that is not known.
func broughtByRefresh(d *diff, f *draft) *draft {
	refresh := "The refresh in this run"
	if d.refreshedEarlier {
		refresh = "A refresh since the last update"
	}
	if mayMatter := f.Detail == evidence.Case || f.Detail == evidence.Trailing; mayMatter {
		return f.adding(mayBeDrift("%s read it that way. Either the cloud always returns it so, or it was changed outside Pulumi.", refresh)).inferredIf(true)
	}
	if !f.Is(finding.MayBeOutside) {
		// Nobody changes only the layout of a value, so Read does.
		f.Support.Repeats = evidence.IsCosmetic(f.Detail)
		return f.also("%s read it that way.", refresh)
	}
	f.ProviderFix = ""
	return f.adding(mayBeDrift("%s read that value. Either it was changed outside Pulumi, or the cloud sets it by itself.", refresh)).recurring(note.RecursUnknown)
}

func mayBeDrift(format string, arguments ...any) finding.Remark {
	return finding.Say(format, arguments...).WithCode(finding.MayBeDrift)
}

// rewritesState reports whether the plan writes an input over state, and enough is known to blame state for that.
// Without the recorded inputs it is as likely an edit, unless it is a block that says nothing.
func rewritesState(n *lineage.Node) bool {
	if n.Fate() != lineage.Written {
		return false
	}
	isEmptyBlock := n.IsBlock() && n.Wanted().IsZero()
	return n.Of().HasOld() || isEmptyBlock
}

// admitOwnWord adds a reading to the strings that differ in just the same way in several elements. A set's hash can
// take two words for one, and only a plan shows that.
func admitOwnWord(findings []*draft) {
	type difference struct {
		storedValue
		wanted uint64
	}
	alike := map[difference][]*draft{}
	for _, f := range findings {
		n := f.at
		if !f.Is(finding.MayBeOutside) || n == nil || n.Of().HasPlan() || !n.Step.IsKey() || n.Base().Kind() != evidence.String || n.Lead().IsEmpty() {
			continue
		}
		key := difference{storedAt(n, n.Base()), evidence.Fingerprint(n.Lead(), n.Schema)}
		alike[key] = append(alike[key], f)
	}
	for _, group := range alike {
		for _, f := range group {
			isKnownExactly := f.at.Traits().Live() && !f.at.Displaced
			if len(group) > 1 && !isKnownExactly {
				f.inferredIf(true).Add(finding.Say("It may also be the cloud's name for the same value, because several elements differ in the same way.").WithCode(finding.MayBeOwnWord))
			}
		}
	}
}
