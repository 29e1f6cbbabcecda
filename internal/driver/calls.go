package driver

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
	"github.com/diffexplain/diffexplain/internal/rules/stack"
)

// explanation is what the provider rules make of one resource.
type explanation struct {
	findings []*finding.Finding
	// failures are given only for calls that turn out to have no other error. A wrapped provider tells of its own
	// failures, but not of its death.
	failures []*finding.Finding
	// isImport is set even if it has no finding, as those of an import need the schema.
	isImport bool
}

// pass is one reading of some resources' calls, in the order of the log.
type pass struct {
	*Driver
	// explainers is by package.
	explainers map[string]*provider.Explainer
	decoder    record.Decoder
	// results has the resources that it is about. It also reads their providers' own calls, for the settings.
	results map[string]*explanation
	// inquiry is nil in the first pass, which has only the log.
	inquiry *inquiry
}

func (d *Driver) newPass(resources []*record.Resource, inquiry *inquiry) *pass {
	p := &pass{Driver: d, explainers: map[string]*provider.Explainer{}, results: map[string]*explanation{}, inquiry: inquiry}
	for _, resource := range resources {
		p.results[resource.URN] = &explanation{}
	}
	return p
}

// explainResources puts a new explanation in the place of any that the resources have.
func (d *Driver) explainResources(resources []*record.Resource, inquiry *inquiry) {
	p := d.newPass(resources, inquiry)
	for _, call := range p.calls() {
		d.contain(func() { p.explainCall(call) })
	}
	for _, resource := range resources {
		result := p.results[resource.URN]
		if inquiry != nil && d.isWrapped(resource.URN) {
			lendValues(d.wraps.findings[resource.URN], result.findings)
			continue
		}
		d.contain(func() { result.findings = append(result.findings, d.ignoredEdits(resource)...) })
		d.explained[resource.URN] = result
	}
}

// calls returns those of the pass's resources, among those about their packages' providers.
func (p *pass) calls() []*record.Call {
	packages := map[string]bool{}
	for urn := range p.results {
		packages[urns.Package(urn)] = true
	}
	return slices.DeleteFunc(slices.Clone(p.Record.Calls), func(call *record.Call) bool {
		isSetting := urns.IsProvider(call.URN) && packages[urns.Package(call.URN)]
		return p.results[call.URN] == nil && !isSetting
	})
}

func (p *pass) explainer(urn string) *provider.Explainer {
	name := urns.Package(urn)
	if p.explainers[name] == nil {
		p.explainers[name] = &provider.Explainer{Options: provider.Options{Standing: p.options.Standing, Values: p.options.Values}}
	}
	return p.explainers[name]
}

func (p *pass) explainCall(call *record.Call) {
	// A later pass reads a wrapped provider's calls too, for their values.
	isExplainedByWrap := p.inquiry == nil && call.IsWrapped && p.isWrapped(call.URN)
	if isExplainedByWrap && call.Err == nil && !call.IsRejection() {
		return
	}
	given, isNeeded := p.caseOf(call)
	if !isNeeded {
		return
	}
	var asker provider.Asker
	given.Plan, asker = p.inquiry.resume(call)
	explained := p.explainer(call.URN).Explain(given, asker)
	p.operations[call] = explained.Operation

	result := p.results[call.URN]
	if result == nil {
		return
	}
	result.isImport = result.isImport || explained.Operation == note.OperationImport
	for _, f := range explained.Findings {
		p.stamp(f, call)
		if !isExplainedByWrap && call.URN != "" {
			result.findings = append(result.findings, f)
		} else if f.Effect == note.EffectError {
			result.failures = append(result.failures, f)
		}
	}
	if call.IsRejection() {
		f := provider.Rejection(explained.Operation == note.OperationImport && !given.InProgram)
		f.Subject = callSubject(call.URN, call.RPC, explained.Operation)
		p.stamp(f, call)
		result.failures = append(result.failures, f)
	}
}

// caseOf returns false for a call that succeeded and that no rule reads.
func (p *pass) caseOf(call *record.Call) (given provider.Case, isNeeded bool) {
	given = p.surroundings(call)
	given.RPC, given.Err = call.RPC, call.Err
	switch {
	case call.Err != nil:
		given.Request = p.decoder.Decode(call.Request)
	case call.RPC == "CheckConfig":
		// Of this call only the order matters.
		given.Request = &pulumirpc.CheckRequest{Urn: call.URN}
	case call.RPC == "Configure":
		given.Request = &pulumirpc.ConfigureRequest{Urn: &call.URN, Args: call.Settings().Struct()}
	case call.IsPreview():
		// No rule reads the properties of a preview's Create or Update.
		given.Request = call.Request.Fields
	case slices.Contains([]string{"Check", "Diff", "DiffConfig", "Read", "Create", "Update", "Delete"}, call.RPC):
		given.Request, given.Response = p.decoder.Decode(call.Request), p.decoder.Decode(call.Response)
	default:
		return given, false
	}
	return given, true
}

// surroundings is what the rest of the record says of a call.
func (d *Driver) surroundings(call *record.Call) provider.Case {
	given := provider.Case{Schema: d.schemaOf(call.URN)}
	switch call.RPC {
	case "Diff":
		given.History = func() *evidence.History { return d.Record.OperationAt(call.URN, call.Entry).History(call.URN) }
		given.Preview = func() *structpb.Struct { return d.Record.Resource(call.URN).PreviewOf(call).ReturnedState().Struct() }
		given.Upgrade = d.Record.Providers.UpgradeOf(call.URN)
		given.OtherInstances = d.Record.Providers.NotServing(call.URN)
	case "Check":
		given.InProgram = d.Record.DeclarationAt(call.URN, call.Entry).Operation.Program != nil
	case "Read":
		given.RestoresInPlace = d.Record.Resource(call.URN).RestoresInPlace(call.Entry)
	}
	return given
}

// stamp says which call of the log a finding is from.
func (d *Driver) stamp(f *finding.Finding, call *record.Call) {
	f.Entry = call.Entry
	f.ProviderVersion = d.Record.Providers.Version(f.Provider)
	f.Provider = cmp.Or(f.Provider, call.Plugin)
}

// callSubject is that of a finding for which a call's request and response are all the evidence.
func callSubject(urn, rpc string, operation note.Operation) finding.Subject {
	return finding.Subject{URN: urn, Provider: urns.Package(urn), RPC: rpc, Operation: operation, Evidence: note.EvidenceWire}
}

// ignoredEdits finds the edits that the engine took back before Check. No provider sees those, with the wrap or without.
func (d *Driver) ignoredEdits(resource *record.Resource) (findings []*finding.Finding) {
	schema := d.schemaOf(resource.URN)
	for _, declared := range resource.Declarations {
		entries := declared.Request.GetIgnoreChanges()
		if declared.Check == nil || len(entries) == 0 {
			continue
		}
		takenBack := provider.TakenBack{
			Program: declared.Program.Value(), Kept: declared.Unchecked().Value(), Entries: evidence.ParsePatterns(entries), Schema: schema,
			Earlier: sync.OnceValue(func() []*evidence.Value { return earlierInputs(declared) }),
		}
		if takenBack.Program == nil || takenBack.Kept == nil {
			continue
		}
		for _, f := range provider.IgnoredEdits(takenBack) {
			if d.options.Standing || !f.Standing {
				f.Subject = stack.EngineSubject(d.Record, resource.URN, declared.Entry)
				f.TFPath = schema.TerraformPath(f.Path)
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// earlierInputs returns the recorded inputs from before this run's refresh, and those of the last few ups.
func earlierInputs(declared *record.Declaration) (earlier []*evidence.Value) {
	if declared.Read != nil {
		earlier = append(earlier, declared.Read.Inputs().Value())
	}
	history := declared.Operation.History(declared.URN)
	if history == nil {
		return earlier
	}
	if history.Inputs != nil {
		earlier = append(earlier, new(evidence.Decoder).Decode(history.Inputs))
	}
	if history.EarlierInputs != nil {
		for inputs := range history.EarlierInputs {
			earlier = append(earlier, new(evidence.Decoder).Decode(inputs))
		}
	}
	return earlier
}

// findingsOf returns a resource's findings so far, the wrap's and our own.
func (d *Driver) findingsOf(urn string) []*finding.Finding {
	if d.explained[urn] == nil {
		return d.wraps.findings[urn]
	}
	return slices.Concat(d.wraps.findings[urn], d.explained[urn].findings)
}

// findings returns those of all resources, in the order of the log.
func (d *Driver) findings() (all []*finding.Finding) {
	for _, resource := range d.Record.Resources() {
		findings := d.findingsOf(resource.URN)
		all = append(all, findings...)
		for _, failure := range d.explained[resource.URN].failures {
			if !slices.ContainsFunc(findings, func(f *finding.Finding) bool { return tellsOf(f, failure) }) {
				all = append(all, failure)
			}
		}
	}
	slices.SortStableFunc(all, func(x, y *finding.Finding) int { return x.Entry - y.Entry })
	return all
}

// tellsOf reports whether a finding of the same resource already says that a call failed. Calls about no resource are
// told apart only by what is said of them, such as the name of a function.
func tellsOf(f, failure *finding.Finding) bool {
	if f.Effect != failure.Effect || f.RPC != failure.RPC {
		return false
	}
	return f.URN != "" || reflect.DeepEqual(f.Remarks, failure.Remarks)
}
