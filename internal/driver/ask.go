package driver

import (
	"slices"
	"sync"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/pulumi/asking"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// inquiry is a later pass, over the resources of one provider instance.
type inquiry struct {
	// consultation is nil if the provider gives only its schemas.
	consultation *asking.Consultation
	// questions has the Diffs that the consultation is for.
	questions map[*record.Call]record.Question
}

// resume returns what the provider adds to a logged call. Either result may be nil, and so may the inquiry.
func (i *inquiry) resume(call *record.Call) (evidence.LazyPlan, provider.Asker) {
	if i == nil || i.consultation == nil {
		return nil, nil
	}
	question, isAsked := i.questions[call]
	if !isAsked {
		return nil, nil
	}
	return i.consultation.Resume(question)
}

// startEarly begins to start the provider of a resource that changes. Its findings will need the schema.
func (d *Driver) startEarly(call *record.Call) {
	live := d.options.Live
	if live == nil || !live.StartsEarly || call.RPC != "Diff" || !d.mayUseProvider(call.URN) {
		return
	}
	answer, instance := call.Answer(), d.Record.Providers.Serving(call.URN)
	if answer != nil && answer.Changes && canRestart(instance) {
		live.Providers.Expect(instance.Launch)
	}
}

func canRestart(instance *record.Instance) bool {
	return instance != nil && instance.Name != "" && instance.Name != record.EnginePackage
}

// mayUseProvider is false for a wrapped provider, whose findings lack only their values.
func (d *Driver) mayUseProvider(urn string) bool { return !d.isWrapped(urn) || d.options.Values }

// wantsSchema reports whether a schema could add to a resource's findings.
func (d *Driver) wantsSchema(resource *record.Resource) bool {
	urn := resource.URN
	if urn == "" || !d.mayUseProvider(urn) {
		return false
	}
	// A mapping adds nothing to a call that was cut short, and a provider that has just died is best left alone.
	hasFinding := slices.ContainsFunc(d.findingsOf(urn), func(f *finding.Finding) bool { return !provider.IsCutShort(f) })
	// The schema shows whether the alias for a rename would replace the resource.
	mayBeRenamed := resource.Creation != nil && d.deletesAny()
	return hasFinding || mayBeRenamed || d.explained[urn].isImport || d.wraps.overturned[urn]
}

// raisesQuestion reports whether an experiment could add to a resource's findings. Unless all are to be tested, it is
// false for a resource that is only edited in place.
func (d *Driver) raisesQuestion(urn string, testsAll bool) bool {
	// The provider does not know of replaceOnChanges, so its findings do not show such a replacement yet.
	mayReplace := len(d.Record.LastDeclaration(urn).Request.GetReplaceOnChanges()) > 0
	return d.wraps.overturned[urn] || slices.ContainsFunc(d.findingsOf(urn), func(f *finding.Finding) bool {
		isOfUpdate := f.RPC == "Diff" && f.Operation != note.OperationRefresh && f.Effect != note.EffectError
		return isOfUpdate && (testsAll || mayReplace || !provider.NeedsNoExperiment(f))
	})
}

// instanceGroup is the resources of one provider instance, which is nil if the log does not show it.
type instanceGroup struct {
	instance  *record.Instance
	resources []*record.Resource
}

func (d *Driver) byInstance(isWanted func(*record.Resource) bool) (groups []*instanceGroup) {
	groupOf := map[*record.Instance]*instanceGroup{}
	for _, resource := range d.Record.Resources() {
		if !isWanted(resource) {
			continue
		}
		instance := d.Record.Providers.Serving(resource.URN)
		if groupOf[instance] == nil {
			groupOf[instance] = &instanceGroup{instance: instance}
			groups = append(groups, groupOf[instance])
		}
		groupOf[instance].resources = append(groupOf[instance].resources, resource)
	}
	return groups
}

// ask explains anew the resources that have something to explain. It takes one instance at a time, since a stack may
// have dozens and each is a large process.
func (d *Driver) ask(providers *asking.Providers) {
	groups := d.byInstance(d.wantsSchema)
	for _, group := range groups {
		if canRestart(group.instance) {
			providers.Expect(group.instance.Launch)
		}
	}
	for _, group := range groups {
		d.askInstance(providers, group)
	}
}

func (d *Driver) askInstance(providers *asking.Providers, group *instanceGroup) {
	i := &inquiry{}
	if canRestart(group.instance) {
		d.schemas[group.instance] = providers.Schemas(group.instance)
		if types := d.typesWithUnstoredInputs(group); len(types) > 0 {
			providers.MarkWriteOnly(group.instance, types)
		}
		i.questions = d.questionsFor(providers, group)
	}
	if len(i.questions) > 0 {
		i.consultation = providers.Consult(group.instance)
	}
	if i.consultation != nil {
		defer i.consultation.Close()
	}
	hasNewEvidence := i.consultation != nil || d.schemas[group.instance] != nil
	if hasNewEvidence || d.options.Values {
		d.explainResources(group.resources, i)
	}
}

// typesWithUnstoredInputs returns the types with a finding on an input that an up has recorded and state does not have. Only
// for those is it worth reading the provider's whole schema, to learn whether the input is write-only.
func (d *Driver) typesWithUnstoredInputs(group *instanceGroup) (types []string) {
	for _, resource := range group.resources {
		diff := resource.LastCall("Diff")
		if diff == nil {
			continue
		}
		recorded, state := sync.OnceValue(diff.OldInputs().Value), sync.OnceValue(diff.State().Value)
		isUnstored := func(f *finding.Finding) bool {
			return state().At(f.Path).IsEmpty() && !recorded().At(f.Path).IsEmpty() && recorded().At(f.Path).IsScalar()
		}
		if slices.ContainsFunc(d.findingsOf(resource.URN), isUnstored) {
			types = append(types, urns.Type(resource.URN))
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

func (d *Driver) questionsFor(providers *asking.Providers, group *instanceGroup) map[*record.Call]record.Question {
	if group.instance.Configure == nil {
		return nil
	}
	questions := map[*record.Call]record.Question{}
	for _, resource := range group.resources {
		if !d.raisesQuestion(resource.URN, providers.AsksAll()) || !providers.MayAsk(group.instance, urns.Type(resource.URN)) {
			continue
		}
		for _, question := range resource.Questions() {
			if question.Diff != nil {
				questions[question.Diff] = question
			}
		}
	}
	return questions
}
