package explain

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// usualOffers is how many most findings come to have.
const usualOffers = 3

// offering adds fixes for the finding's own path, in the order that the rule prefers.
func (f *finding) offering(actions ...Action) *finding {
	if f.offers == nil {
		f.offers = make([]offer, 0, usualOffers)
	}
	for _, action := range actions {
		if f.offerOf(action) != nil {
			continue
		}
		f.offers = append(f.offers, offer{action: action, departs: action == ActionSet})
	}
	return f
}

// offeringState offers to make the program agree with state, which may mean taking the value out.
func (f *finding) offeringState(n *lineage.Node) *finding {
	// A Read's indexes are state's, so an element that it lost cannot be named in the program.
	namable := !n.IsRead() || len(n.SharedPath()) == len(n.Path())
	if namable && n.State().IsEmpty() && !n.Checked.IsNull() {
		return f.offering(ActionRemove)
	}
	return f.offering(ActionMatchState)
}

// refreshCommand runs the program, so that the plugin version that it asks for does the reading. A plain refresh
// runs the one that state records, which knows nothing of a new property.
const refreshCommand = "pulumi refresh --run-program"

func (f *finding) offeringRefresh() *finding {
	f.offers = append(f.offers, offer{action: ActionRun, command: refreshCommand})
	return f
}

// offerOf returns the finding's offer of an action, or nil.
func (f *finding) offerOf(action Action) *offer {
	if i := slices.IndexFunc(f.offers, func(o offer) bool { return o.action == action }); i >= 0 {
		return &f.offers[i]
	}
	return nil
}

func (f *finding) withdraw(action Action) {
	f.offers = slices.DeleteFunc(slices.Clone(f.offers), func(o offer) bool { return o.action == action })
}

// adviser gives the findings of one call their fixes.
type adviser struct {
	*subject
	replaced bool
	edits    evidence.PathSet
	// atFault holds the program's paths that an ignoreChanges entry may cover, and covering the answers of coversMore.
	atFault  evidence.PathSet
	covering map[string]bool
	// isChoosingTrials is set when the offers are only to be tried, and not yet given.
	isChoosingTrials bool
	// applying is the risk of `pulumi up`, which acts on every path of the resource.
	applying Risk
	// scratch holds the offers of the finding that is being advised on.
	scratch []offer
}

func newAdviser(s *subject, findings []*finding) *adviser {
	a := &adviser{subject: s, replaced: slices.ContainsFunc(findings, replaces), covering: map[string]bool{}}
	if !slices.ContainsFunc(findings, func(f *finding) bool { return len(f.offers) > 0 }) {
		return a
	}
	for _, f := range findings {
		if (f.cause.has(isEdit) || f.asked) && f.changes() && f.root == nil {
			a.edits.Add(f.path)
		}
		if f.blamesValue() {
			a.atFault.Add(f.path)
		}
	}
	if slices.ContainsFunc(findings, func(f *finding) bool { return f.offerOf(ActionApply) != nil }) {
		a.applying = a.riskOfApplying(changing(findings))
	}
	return a
}

// blamesValue reports whether the finding is about what the program has at its path. An element that only state has
// may share its index with one of the program's, and a list in another order has nothing wrong with its elements.
func (f *finding) blamesValue() bool {
	return f.changes() && f.root == nil && f.at != nil && !f.at.Leftover && f.at.Aspect == lineage.Content
}

func (a *adviser) riskOfApplying(findings []*finding) (risk Risk) {
	for _, f := range findings {
		n := f.at
		switch {
		case f.wouldReplace:
			return RiskReplaces
		case n == nil || f.root != nil || f.standing || n.Computed && n.Checked.IsNull():
			// An up does not write these.
		case a.mayReplace(f) && !a.recorder.RestoresInPlace:
			return RiskReplaces
		case f.cloudHasMore || !f.cause.has(isEdit) && n.Checked.IsNull() && !n.State().IsEmpty():
			risk = RiskDeletes
		}
	}
	return risk
}

// mayReplace is false if the answer shows that the path changes in place. A refresh always says update, and shows nothing.
func (a *adviser) mayReplace(f *finding) bool {
	inPlace := f.effect == EffectUpdate && a.call.RPC == "Diff" && a.operation != OperationRefresh
	return f.wouldReplace || !inPlace && f.at.MayReplace()
}

// fixesFor returns the fixes of a finding, whose note has all but its advice, or nil.
func (a *adviser) fixesFor(f *finding, note *Note) *[]Fix {
	offers := a.offersFor(f, note)
	if len(offers) == 0 {
		if f.offerOf(ActionApply) != nil && a.applying == RiskReplaces && !a.replaced {
			note.Fix = restoringMayReplace
		}
		return nil
	}
	fixes, own := make([]Fix, len(offers)), []string{note.Path}
	for i, o := range offers {
		fixes[i] = (Fix{Action: o.action, Command: o.command, Risk: o.risk, Tried: o.tried})
		switch {
		case o.path == nil:
		case slices.Equal(o.path, f.path):
			fixes[i].Paths = own
		default:
			fixes[i].Paths = []string{o.path.String()}
		}
	}
	return &fixes
}

// offersFor returns those of a finding's offers that may be given. The next call overwrites them.
func (a *adviser) offersFor(f *finding, note *Note) []offer {
	if len(f.offers) == 0 {
		return nil
	}
	c, n := circumstancesOf(note, a.replaced), f.at
	c.asked = c.asked || f.asked
	c.mayBeAsked = f.ambiguous && !f.cause.has(meantToIgnore)
	c.mayReplace = c.mayReplace || a.mayReplace(f)
	c.applying = a.applying
	c.meant = !f.needless && !n.Checked.IsZero()
	c.futile = a.futileFor(f)
	a.scratch = append(a.scratch[:0], f.offers...)
	for i := range a.scratch {
		o := &a.scratch[i]
		if o.path == nil {
			o.path = a.scope(f, *o)
		}
		o.holdsEdit = o.path != nil && a.edits.HasAtOrBelow(o.path)
		o.coversMore = o.action == ActionIgnoreChanges && a.coversMore(n.Of(), o.path)
	}
	return advise(a.scratch, c)
}

// coversMore reports whether ignoring a path would also hide the program's values that are not at fault.
func (a *adviser) coversMore(r *lineage.Resource, path evidence.Path) bool {
	// Thousands of findings may lie in one set.
	text := path.String()
	if _, isKnown := a.covering[text]; !isKnown {
		// An import that has not been checked yet has only the inputs that it read.
		a.covering[text] = evidence.SetsMoreThan(cmp.Or(r.Root.Checked, r.Root.Old), path, &a.atFault)
	}
	return a.covering[text]
}

// scope is the narrowest path at which an offer does what it says, or nil for one that takes no path.
func (a *adviser) scope(f *finding, o offer) evidence.Path {
	switch o.action {
	case ActionRemove:
		return f.path
	case ActionSet:
		if f.at.IsRead() {
			return f.at.SharedPath()
		}
		return f.path
	case ActionMatchState:
		return f.at.SharedPath()
	case ActionIgnoreChanges:
		return a.ignoreScope(f, o)
	default:
		return nil
	}
}

// ignoreScope names the whole of a set, whose elements have no fixed index. A mapping may not tell a set from a list.
// If the whole would cover too much there, the path through the index is offered, but only once it has been tried.
func (a *adviser) ignoreScope(f *finding, o offer) evidence.Path {
	whole := func(path evidence.Path) evidence.Path {
		// One entry does not hide that the count changes.
		if len(path) == len(f.path) && f.at.Resizes() {
			return path[:len(path)-1]
		}
		return path
	}
	path := whole(a.schema.OutermostUnindexed(f.path))
	if (o.tried || a.isChoosingTrials) && a.coversMore(f.at.Of(), path) {
		upToKnownSet, _ := a.schema.OutermostSet(f.path)
		return whole(upToKnownSet)
	}
	return path
}

func (a *adviser) futileFor(f *finding) (futile []Action) {
	n, traits, kind := f.at, f.at.Traits(), a.kind()
	// The engine only resets the input. To pass over state is up to the provider, and only the bridge is known to.
	if kind == notBridged {
		futile = append(futile, ActionIgnoreChanges)
	}
	// The engine puts the recorded input back at an ignored path, whatever the program has.
	if _, isIgnored := n.Of().Ignored.Covering(n.Path()); isIgnored {
		futile = append(futile, ActionMatchState, ActionRemove)
	}
	migrated := n.Stored.IsScalar() && n.Prior.IsScalar() && !n.IsRead() && !evidence.Survives(n.Stored, n.Prior, n.Schema)
	if n.HasStateFunc() || traits.Transform || traits.WriteOnly || migrated || n.IsOutput() {
		futile = append(futile, ActionMatchState)
	}
	if f.offerOf(ActionRemove) != nil && (traits.Required || len(traits.Defaults) > 0 || a.hiddenDefault(n) != no) {
		futile = append(futile, ActionRemove)
	}
	return futile
}

// hiddenDefault says whether a block has a default that only the live schema, or another Check, would show.
func (s *subject) hiddenDefault(n *lineage.Node) verdict {
	if s.kind() != sdkv2 || s.schema.Is().Live() || !n.Step.IsKey() || !n.Checked.ListsDefaults() {
		return no
	}
	return s.lab.hasDefault(n)
}
