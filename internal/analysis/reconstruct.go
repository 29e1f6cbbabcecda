package analysis

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/history"
)

// The Automation API keeps a preview's events to itself, and so does a script that names its own event log. The steps
// of such a run are worked out from its calls and the state that it started from.

// lacksEvents reports whether a run's events may not be all. Runs at one time empty each other's file.
func (a *Analysis) lacksEvents(r *run) bool {
	isWhole := r.hasSteps && r.eventsEnded && !r.overlaps
	return r.hasProgram && !isWhole && a.runs.updateAfter(r) == nil
}

// LacksSteps reports whether neither events nor state have shown what the engine did in some run.
func (a *Analysis) LacksSteps() bool {
	all := a.runs.inOrder()
	sawNone := a.Seen.Events == 0 && !slices.ContainsFunc(all, func(r *run) bool { return r.hasSteps })
	return sawNone && a.Seen.Calls > 0 || slices.ContainsFunc(all, func(r *run) bool {
		// Events that were given with a saved log are checked as they are read.
		return a.lacksEvents(r) && (!r.hasSteps || a.options.Live && !r.isReconstructed)
	})
}

// startsFromItsState reports whether the state that was read has each resource that the run diffed. Two stacks may have
// the same resources, but the engine gives each provider a random ID: of those that state records, one must be the run's.
func (a *Analysis) startsFromItsState(r *run) bool {
	var recordsAny, sharesAny bool
	for urn, ids := range a.instances.ids {
		if recorded, has := r.state[urn]; has && !slices.Contains(ids, "") {
			recordsAny = true
			sharesAny = sharesAny || slices.Contains(ids, recorded.ID)
		}
	}
	undeclared := r.undeclared()
	for _, p := range r.passages {
		if p.diffed && !p.options.imports && !urns.IsProvider(p.urn) && r.state[p.urn].ID != p.id && undeclared[identity{token: urns.Type(p.urn), id: p.id}] == nil {
			return false
		}
	}
	return r.state != nil && (sharesAny || !recordsAny)
}

type identity struct{ token, id, name string }

// undeclared holds what the program does not declare under its recorded URN, as it may under an alias. Each stands
// under its type and ID, and again with its name.
type undeclared map[identity][]string

func (r *run) undeclared() undeclared {
	all := undeclared{}
	for _, urn := range slices.Sorted(maps.Keys(r.state)) {
		for _, name := range []string{"", urns.Name(urn)} {
			key := (identity{urns.Type(urn), r.state[urn].ID, name})
			if r.passages[urn] == nil {
				all[key] = append(all[key], urn)
			}
		}
	}
	return all
}

// former returns the URN that an aliased resource had, or "". A component has no ID, so among several of its type that is a guess.
func (all undeclared) former(p *passage, claimed map[string]bool) (urn string, isGuess bool) {
	for _, name := range []string{urns.Name(p.urn), ""} {
		key := identity{urns.Type(p.urn), p.id, name}
		for isGuess = len(all[key]) > 1; len(all[key]) > 0; all[key] = all[key][1:] {
			if !claimed[all[key][0]] {
				return all[key][0], isGuess
			}
		}
	}
	return "", false
}

func stepStateOf(r history.Resource) *stepState {
	return &stepState{
		Custom: r.Custom, Protect: r.Protect, RetainOnDelete: r.RetainOnDelete, Taint: r.Taint, External: r.External,
		ID: r.ID, Provider: r.Provider, Parent: r.Parent, InitErrors: r.InitErrors,
	}
}

func (a *Analysis) reconstructSteps(r *run) {
	undeclared := r.undeclared()
	claimed := map[string]bool{}
	aliased := map[string]bool{}
	unknownSettings := a.unknownSettings(r)
	gravest := gravestOf(a.lines)
	// Only a resource that was passed over shows that the run has targets.
	hasTargets := slices.ContainsFunc(r.inOrder(), func(p *passage) bool {
		return p.checks == 0 && !p.hasNoProvider() && !p.isLookup && !urns.IsProvider(p.urn) && unknownSettings[providerURN(p.provider)] == ""
	})
	for _, p := range r.inOrder() {
		old, exists := r.state[p.urn]
		isGuess := false
		aliased[p.urn] = p.options.hasAliases || aliased[p.parent]
		if !exists && (p.diffed || p.checks == 0 && (p.custom || aliased[p.urn])) {
			var urn string
			urn, isGuess = undeclared.former(p, claimed)
			old, exists = r.state[urn]
		}
		claimed[old.URN] = true
		if p.op != "" {
			continue
		}
		s := &step{Op: "create", URN: p.urn, New: &stepState{
			Custom: p.custom, Protect: p.options.protect, RetainOnDelete: p.options.retain, External: p.isLookup, Provider: cmp.Or(p.provider, old.Provider), Parent: p.parent,
		}}
		switch {
		case isGuess && !p.custom:
			// Its arguments might be held against another's.
			s.Op = "same"
		case exists:
			s.Old = stepStateOf(old)
			// A default provider that is replaced has no new ID in any call.
			provider := gravest[providerURN(old.Provider)]
			if provider != nil && provider.Effect == explain.EffectReplace && p.provider == "" {
				s.New.Provider = providerURN(old.Provider) + "::"
			}
			a.markStep(p.urn, old.Inputs, old.Outputs)
			a.decideStep(s, p, old, hasTargets, unknownSettings[providerURN(p.provider)] != "")
		case p.isLookup || p.options.imports:
			s.Op = "read"
		case p.checks == 0 && p.custom && unknownSettings[providerURN(p.provider)] == "":
			s.Op = "same"
		}
		a.takeStep(r, s, [2]json.RawMessage{old.Inputs, old.Outputs}, firstBag(a.turnover.inputsOf(p.urn), p.bags().program), !r.deploys)
	}
	r.hasSteps, r.isReconstructed = true, true
	for _, urn := range slices.Sorted(maps.Keys(r.state)) {
		old := r.state[urn]
		isGone := !claimed[urn] && !old.Delete && !old.External && !isImplicit(urn)
		switch {
		case !r.succeeded || !r.isUpdate():
		case (old.HasOldCopy || old.Delete) && !hasTargets:
			a.turnover.outdated[urn] = old.Custom && !urns.IsProvider(urn)
		case isGone && hasTargets && a.turnover.deleted[urn] == nil && !r.deploys:
			line := a.engineNote(urn, explain.NotTargeted, explain.EffectNone, "Your program no longer declares this. Pulumi deletes it only if --target or --exclude takes it in, which cannot be seen here.")
			line.Certainty = explain.Inferred
			line.Recurs = explain.RecursUnknown
			r.hasSteps = false
			a.add(line)
		case isGone && !hasTargets:
			a.takeStep(r, &step{Op: "delete", URN: urn, Old: stepStateOf(old)}, [2]json.RawMessage{old.Inputs, old.Outputs}, nil, !r.deploys)
		}
	}
}

// decideStep goes by the engine's order of calls. It checks a resource again to replace it, and does not diff one that
// it has chosen to replace by itself.
func (a *Analysis) decideStep(s *step, p *passage, old history.Resource, hasTargets, isUnconfigured bool) {
	known := a.resources[p.urn]
	switch {
	case p.isLookup:
		s.Op = "read"
		if !old.External && old.ID != p.id {
			s.Op = "replace"
		}
	case p.hasNoProvider():
		s.Op, p.open().recorded = "same", old.Inputs
		a.editsOf(p, func(*lineage.Node) {
			if !hasTargets {
				s.Op = "update"
			}
		})
	case urns.IsProvider(p.urn):
		s.Op = "same"
	case isUnconfigured:
		s.Op = "update"
		if s.Old.Provider != s.New.Provider {
			s.Op, s.Keys = "replace", []string{"provider"}
		}
	case p.checks == 0:
		s.Op, s.New = "same", s.Old
	case p.checks > 1 || !p.diffed:
		s.Op, s.Keys = "replace", a.reasonsWithoutDiff(s, p, old)
		a.resource(p.urn).deletedFirst = a.resource(p.urn).deletesFirst(p.options)
	case len(old.InitErrors) > 0 || known != nil && readAnswer(known.answer) != nil && readAnswer(known.answer).Changes:
		s.Op = "update"
	default:
		s.Op = "same"
	}
}

// reasonsWithoutDiff gives the keys that the step's event would have.
func (a *Analysis) reasonsWithoutDiff(s *step, p *passage, old history.Resource) []string {
	inBag := func(value json.RawMessage) *evidence.Value {
		return a.decode(slices.Concat([]byte(`{"":`), value, []byte("}")))
	}
	isTriggered := p.options.trigger != nil && old.ReplacementTrigger != nil && !evidence.Equal(inBag(p.options.trigger), inBag(old.ReplacementTrigger), nil)
	if p.diffed || isTriggered || old.PendingReplacement {
		return nil
	}
	for _, option := range []string{"replaceWith", "deletedWith"} {
		if slices.ContainsFunc(p.options.replacedWith[option], func(urn string) bool { return a.passageAt(urn, p.entry).op == "replace" }) {
			return []string{option}
		}
	}
	if s.Old.Provider != s.New.Provider {
		return []string{"provider"}
	}
	return []string{"id"}
}
