package provider

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// offering adds fixes for the finding's own path, in the order that the rule prefers.
func (f *draft) offering(actions ...note.Action) *draft {
	for _, action := range actions {
		if f.Offer(action) != nil {
			continue
		}
		f.Offers = append(f.Offers, finding.Offer{Action: action, Departs: action == note.ActionSet})
	}
	return f
}

// offeringState offers to make the program agree with state, which may mean taking the value out.
func (f *draft) offeringState(n *lineage.Node) *draft {
	// A Read's indexes are state's, so an element that it lost cannot be named in the program.
	namable := !n.IsRead() || len(n.SharedPath()) == len(n.Path())
	if namable && n.State().IsEmpty() && !n.Checked.IsNull() {
		return f.offering(note.ActionRemove)
	}
	return f.offering(note.ActionMatchState)
}

// offeringRefresh runs the program, so that the plugin version that it asks for does the reading. A plain refresh
// runs the one that state records, which knows nothing of a new property.
func (f *draft) offeringRefresh() *draft {
	f.Offers = append(f.Offers, finding.Offer{Action: note.ActionRun, Command: []string{"refresh", "--run-program"}})
	return f
}

// offerer completes the offers of one call's findings with what only the call shows: their paths, their risks, and
// which of them cannot work. Choosing among them is left to package finding.
type offerer struct {
	*call
	exp      *experimenter
	replaced bool
	edits    evidence.PathSet
	// atFault holds the program's paths that an ignoreChanges entry may cover, and covering the answers of coversMore.
	atFault  evidence.PathSet
	covering map[string]bool
	// applying is the risk of `pulumi up`, which acts on every path of the resource.
	applying note.Risk
}

func newOfferer(c *call, exp *experimenter, findings []*draft) *offerer {
	a := &offerer{call: c, exp: exp, replaced: slices.ContainsFunc(findings, (*draft).Replaces), covering: map[string]bool{}}
	for _, f := range findings {
		if f.IsAsked() && f.Changes() && f.root == nil {
			a.edits.Add(f.Path)
		}
		if f.blamesValue() {
			a.atFault.Add(f.Path)
		}
	}
	if slices.ContainsFunc(findings, func(f *draft) bool { return f.Offer(note.ActionApply) != nil }) {
		a.applying = a.riskOfApplying(changing(findings))
	}
	return a
}

// blamesValue reports whether the finding is about what the program has at its path. An element that only state has
// may share its index with one of the program's, and a list in another order has nothing wrong with its elements.
func (f *draft) blamesValue() bool {
	return f.Changes() && f.root == nil && f.at != nil && !f.at.Leftover && f.at.Aspect == lineage.Content
}

func (a *offerer) riskOfApplying(findings []*draft) (risk note.Risk) {
	for _, f := range findings {
		n := f.at
		isLeftToProvider := n != nil && n.Computed && n.Checked.IsNull()
		isWritten := n != nil && f.root == nil && !f.Standing && !isLeftToProvider
		onlyCloudHasIt := isWritten && !f.Is(finding.IsEdit) && n.Checked.IsNull() && !n.State().IsEmpty()
		switch {
		case f.wouldReplace:
			return note.RiskReplaces
		case !isWritten:
		case a.mayReplace(f) && !a.RestoresInPlace:
			return note.RiskReplaces
		case f.cloudHasMore || onlyCloudHasIt:
			risk = note.RiskDeletes
		}
	}
	return risk
}

// mayReplace is false if the answer shows that the path changes in place. A refresh always says update, and shows nothing.
func (a *offerer) mayReplace(f *draft) bool {
	inPlace := f.Effect == note.EffectUpdate && a.RPC == "Diff" && a.operation != note.OperationRefresh
	if f.wouldReplace {
		return true
	}
	return !inPlace && f.at.MayReplace()
}

// complete returns a copy of the draft's finding, with its offers and circumstances filled in.
func (a *offerer) complete(f *draft) *finding.Finding {
	result := f.Clone()
	root := cmp.Or(f.root, f)
	result.Support.Repeats = root.Support.Repeats || (root.at != nil && root.at.WasLeftByUp())
	result.Circumstances.Replaced = a.replaced
	if len(f.Offers) == 0 {
		return result
	}
	result.Circumstances.MayBeAsked = f.ambiguous && !f.Is(finding.MeantToIgnore)
	result.Circumstances.MayReplace = a.mayReplace(f)
	result.Circumstances.Meant = !f.needless && !f.at.Checked.IsZero()
	a.weighDrift(f, result)
	for _, action := range a.futileFor(f) {
		result.Withdraw(action)
	}
	for i := range result.Offers {
		offer := &result.Offers[i]
		if offer.Path == nil {
			offer.Path = a.scope(f, offer.Action)
		}
		if offer.Action == note.ActionApply {
			offer.Risk = a.applying
		}
		offer.HoldsEdit = offer.Path != nil && a.edits.HasAtOrBelow(offer.Path)
		offer.CoversMore = offer.Action == note.ActionIgnoreChanges && a.coversMore(f.at.Of(), offer.Path)
	}
	return result
}

// weighDrift says how likely it is that state's value was changed outside Pulumi, and whether state holds it yet.
func (a *offerer) weighDrift(f *draft, result *finding.Finding) {
	n, c := f.at, &result.Circumstances
	isImported := followsImport(a.call, n)
	isRefreshed := n.JustRead() && f.Offer(note.ActionApply) != nil && !f.Is(finding.IsHooksDoing)
	isUnaccounted := (f.Is(finding.MayBeOutside) && !result.Support.Repeats) || (f.Has(finding.MayBeDrift) && !result.ComesBack())
	c.IsDrift = !f.ambiguous && !isImported && (f.Is(finding.FromOutside) || isRefreshed)
	c.MayBeDrift = c.IsDrift || (isUnaccounted && !isImported) || f.isIgnoredDrift
	c.IsUnsaved = a.followsRead && (isImported || n.JustRead())
}

// coversMore reports whether ignoring a path would also hide the program's values that are not at fault.
func (a *offerer) coversMore(r *lineage.Resource, path evidence.Path) bool {
	// Thousands of findings may lie in one set.
	text := path.String()
	if _, isKnown := a.covering[text]; !isKnown {
		// An import that has not been checked yet has only the inputs that it read.
		a.covering[text] = evidence.SetsMoreThan(cmp.Or(r.Root.Checked, r.Root.Old), path, &a.atFault)
	}
	return a.covering[text]
}

// scope is the narrowest path at which an offer does what it says, or nil for one that takes no path.
func (a *offerer) scope(f *draft, action note.Action) evidence.Path {
	switch action {
	case note.ActionRemove:
		return f.Path
	case note.ActionSet:
		if f.at.IsRead() {
			return f.at.SharedPath()
		}
		return f.Path
	case note.ActionMatchState:
		return f.at.SharedPath()
	case note.ActionIgnoreChanges:
		scopes := a.ignoreScopes(f)
		return scopes[len(scopes)-1]
	default:
		return nil
	}
}

// ignoreScopes returns the paths at which ignoreChanges may hide a finding, narrowest first. Only the last is sure
// enough to offer untested. None reaches into what is known to be a set, whose elements have no fixed index.
func (a *offerer) ignoreScopes(f *draft) []evidence.Path {
	// SDKv2 diffs the count as well, so one entry may not hide that it comes or goes.
	withCount := func(path evidence.Path) evidence.Path {
		if len(path) == len(f.Path) && f.at.Resizes() {
			return path[:len(path)-1]
		}
		return path
	}
	own, _ := a.Schema.OutermostSet(f.Path)
	scopes := []evidence.Path{own, withCount(own), withCount(a.Schema.OutermostUnindexed(f.Path))}
	if f.at.Leftover {
		// The index is not the program's, so it would hide another element.
		scopes = scopes[1:]
	}
	return slices.CompactFunc(scopes, slices.Equal)
}

// futileFor returns the actions that cannot work at the finding's path.
func (a *offerer) futileFor(f *draft) (futile []note.Action) {
	n, traits, kind := f.at, f.at.Traits(), a.kind()
	// The engine only resets the input. To pass over state is up to the provider, and only the bridge is known to.
	if kind == notBridged {
		futile = append(futile, note.ActionIgnoreChanges)
	}
	// The engine puts the recorded input back at an ignored path, whatever the program has.
	if _, isIgnored := n.Of().Ignored.Covering(n.Path()); isIgnored {
		futile = append(futile, note.ActionMatchState, note.ActionRemove)
	}
	migrated := n.Stored.IsScalar() && n.Prior.IsScalar() && !n.IsRead() && !evidence.Survives(n.Stored, n.Prior, n.Schema)
	if n.HasStateFunc() || traits.Transform || traits.WriteOnly || migrated || n.IsOutput() {
		futile = append(futile, note.ActionMatchState)
	}
	if f.Offer(note.ActionRemove) != nil && (traits.Required || len(traits.Defaults) > 0 || hiddenDefault(a.call, a.exp, n) != no) {
		futile = append(futile, note.ActionRemove)
	}
	return futile
}

// hiddenDefault says whether a block has a default that only the live schema, or another Check, would show.
func hiddenDefault(c *call, exp *experimenter, n *lineage.Node) verdict {
	if c.kind() != sdkv2 || c.Schema.Is().Live() || !n.Step.IsKey() || !n.Checked.ListsDefaults() {
		return no
	}
	return exp.hasDefault(n)
}
