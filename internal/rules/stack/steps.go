package stack

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

func init() {
	addRule(accountForSteps, explainSteps)
	addRule(followEffects, overruleIgnoredEdits)
	addRule(followEffects, linkToSettings)
}

// explainSteps keeps the promise that every step which changes an existing resource has a note.
func explainSteps(s *Stack) {
	if s.Events > 0 {
		s.drop(provider.IsUnplacedMove)
	}
	gravest := gravestOf(s.Findings)
	for _, resource := range s.Resources() {
		step := resource.Step
		if step == nil || step.New == nil {
			continue
		}
		given := describeStep(s, step)
		for _, f := range provider.RecordedOptions(given) {
			s.add(step.URN, f)
		}
		cause := gravest[step.URN]
		isReplacedByProvider := cause != nil && cause.Replaces()
		isPending, isSure := awaitsItsCreate(s, step, isReplacedByProvider)
		switch {
		case step.Op == apitype.OpSame || urns.IsImplicit(step.URN):
		case isPending:
			s.add(step.URN, provider.AlreadyDeleted(isSure))
		case step.Replaces() && !isReplacedByProvider:
			s.add(step.URN, whyEngineReplaces(given, gravest))
		case !step.Replaces() && len(step.Old.InitErrors) > 0:
			s.add(step.URN, provider.Retried())
		case cause == nil:
			s.add(step.URN, provider.UnaskedUpdate())
		}
	}
}

// awaitsItsCreate reports whether a replacement's delete was done by an earlier update. Only state says so. Without it, what
// tells is a Diff that asked for no replacement: the engine makes none when an option or a flag asks for one.
func awaitsItsCreate(s *Stack, step *record.Step, isReplacedByProvider bool) (isPending, isSure bool) {
	if !step.Replaces() {
		return false, false
	}
	d := s.LastDeclaration(step.URN)
	if recorded, isKnown := d.Operation.State()[step.URN]; isKnown {
		return recorded.PendingReplacement, true
	}
	return d.Diff != nil && !isReplacedByProvider && len(step.Keys) == 0 && !step.Old.Taint && !step.Old.External, false
}

func describeStep(s *Stack, step *record.Step) provider.Step {
	d := s.LastDeclaration(step.URN)
	described := provider.Step{
		URN: step.URN, Op: step.Op, Keys: step.Keys, IsGuess: step.IsGuess, Registration: d.Request,
		Old: &step.Old.StepEventStateMetadata, New: &step.New.StepEventStateMetadata,
	}
	if len(step.Keys) == 0 {
		return described
	}
	for _, urn := range d.NamedIn(step.Keys[0]) {
		if s.Resource(urn).Step.Replaces() {
			described.ReplacedWith.URN, described.ReplacedWith.Name = urn, s.Names.Name(urn)
		}
	}
	return described
}

func whyEngineReplaces(step provider.Step, gravest map[string]*finding.Finding) *finding.Finding {
	if f := provider.ReplacedByOption(step); f != nil {
		return f
	}
	// A provider that is replaced keeps its URN, and gets a new ID.
	providerURN := urns.OfReference(step.New.Provider)
	hasNewID := urns.OfReference(step.Old.Provider) == providerURN && step.Old.Provider != step.New.Provider
	if setting := gravest[providerURN]; hasNewID && setting != nil && setting.Replaces() {
		return provider.ReplacedWithProvider(setting)
	}
	return provider.ReplacedByEngine(step)
}

// overruleIgnoredEdits drops the ignored edits of a resource that is replaced. The engine makes the new one from the
// program's own inputs, so they are applied.
func overruleIgnoredEdits(s *Stack) {
	gravest := gravestOf(s.Findings)
	told := map[string]bool{}
	s.drop(func(f *finding.Finding) bool {
		worst := gravest[f.URN]
		isApplied := provider.IsIgnoredEdit(f) && worst != nil && worst.Replaces()
		if isApplied && !told[f.URN] {
			told[f.URN] = true
			worst.Add(provider.AppliesIgnoredEdits)
		}
		return isApplied
	})
}

// linkToSettings makes each path that a provider's setting has reached a knock-on of that provider.
func linkToSettings(s *Stack) {
	byPackage := map[string][]*finding.Finding{}
	for _, f := range s.Findings {
		if provider.IsChangedSetting(f) {
			byPackage[urns.Package(f.URN)] = append(byPackage[urns.Package(f.URN)], f)
		}
	}
	for _, f := range s.Findings {
		isOfOtherInstance := func(setting *finding.Finding) bool { return !s.Providers.MayServe(setting.URN, f.URN) }
		provider.LinkToSetting(f, slices.DeleteFunc(slices.Clone(byPackage[urns.Package(f.URN)]), isOfOtherInstance))
	}
}
