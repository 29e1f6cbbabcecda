package analysis

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/blang/semver"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// Schemas returns the schema for a type token, or nil.
type Schemas = func(token string) *evidence.Schema

// Providers starts a run's providers again. It tells the user of what goes wrong.
type Providers interface {
	// Expect says that a launch will be needed.
	Expect(Launch)
	// Schemas returns nil for a provider that gives none.
	Schemas(name string, launch Launch) Schemas
	// MayAsk reports whether an instance is to be asked about resources of a type.
	MayAsk(instance Instance, token string) bool
	// Consult returns nil for an instance that cannot be asked.
	Consult(Instance) Consultation
	// ConsultOther has another version check and diff an instance's settings, and returns those calls. Unless it
	// rejects them, it is then configured. check and diff are the logged calls, and either may be nil.
	ConsultOther(instance Instance, version semver.Version, check, diff *grpclog.Entry) (Consultation, []explain.Call, error)
}

// Consultation is a configured provider that takes questions about one resource after another.
type Consultation interface {
	// Resume sends a logged Diff again. If that gets the logged answer, it lets the recorder run experiments.
	Resume(recorder *evidence.Recorder, check, diff *grpclog.Entry)
	// Redo makes a logged Check and Diff anew, and likewise equips the recorder. diff may be nil. It returns nil if it
	// got no answer.
	Redo(recorder *evidence.Recorder, check, diff *grpclog.Entry) []explain.Call
	Schemas() Schemas
	Close()
}

// reading is one pass over calls. The first goes over the whole log, and each later one over an instance's resources.
type reading struct {
	// explainer is nil in the first, where each package has its own.
	explainer *explain.Explainer
	// asked holds the resources that the consultation is for.
	consultation Consultation
	asked        map[string]bool
	// checks holds each resource's Check while that is its latest call.
	checks map[string]*grpclog.Entry
	// redone holds the resources whose notes a later pass makes again.
	redone map[string]bool
}

// precedingCheck follows a resource's calls. For a Diff that Pulumi sent with the program's inputs, it returns their Check.
func (r *reading) precedingCheck(entry *grpclog.Entry) *grpclog.Entry {
	rpc, isProviders := entry.ProviderRPC()
	if r.checks == nil || !isProviders {
		return nil
	}
	check := r.checks[entry.URN()]
	succeeded := len(entry.Errors) == 0
	delete(r.checks, entry.URN())
	if rpc == "Check" && succeeded {
		r.checks[entry.URN()] = entry
	}
	if rpc != "Diff" || !succeeded {
		return nil
	}
	return check
}

// byInstance groups the resources that are whole on the tape. Those of no known instance are under nil.
func (a *Analysis) byInstance(wanted func(urn string) bool) (order []*instance, resources map[*instance][]string) {
	resources = map[*instance][]string{}
	for _, urn := range slices.Sorted(maps.Keys(a.tape.byURN)) {
		own := a.instances.serving(urn)
		if !a.tape.byURN[urn].broken && wanted(urn) {
			if resources[own] == nil {
				order = append(order, own)
			}
			resources[own] = append(resources[own], urn)
		}
	}
	return order, resources
}

// Reexplain explains the kept calls again, with the history, the schemas and the providers' answers that the first
// reading lacked. It takes one instance at a time, since a stack may have dozens and each is a large process.
func (a *Analysis) Reexplain(ctx context.Context, providers Providers) error {
	defer func() { slices.SortStableFunc(a.lines, func(x, y *report.Line) int { return x.Entry - y.Entry }) }()
	// The history alone may give a resource its first note, and with that a need of the provider.
	order, resources := a.byInstance(func(urn string) bool { return a.past.asked[urn] && !a.isWrapped(urn) && !a.wantsProvider(urn) })
	for _, own := range order {
		if err := a.replay(ctx, resources[own], nil, nil); err != nil {
			return err
		}
	}
	order, resources = a.byInstance(a.wantsProvider)
	isWanted := func(own *instance) bool {
		return own != nil && own.launch.Name != enginePackage && own.launch.Name != ""
	}
	for _, own := range order {
		if isWanted(own) {
			providers.Expect(a.instances.describe(own).Launch)
		}
	}
	for _, own := range order {
		var consultation Consultation
		asked := map[string]bool{}
		if isWanted(own) {
			described := a.instances.describe(own)
			own.schemas = providers.Schemas(described.Package, described.Launch)
			for _, urn := range resources[own] {
				if own.configure != nil && a.raisesQuestion(urn) && providers.MayAsk(described, urns.Type(urn)) {
					asked[urn] = true
				}
			}
			if len(asked) > 0 {
				consultation = providers.Consult(described)
			}
		}
		if consultation == nil && (own == nil || own.schemas == nil) && len(a.instances.upgrades) == 0 && !a.options.Values {
			// The first reading had all that there is, but for the history.
			resources[own] = slices.DeleteFunc(resources[own], func(urn string) bool { return !a.past.asked[urn] })
		}
		if err := a.replay(ctx, resources[own], consultation, asked); err != nil {
			return err
		}
	}
	return nil
}

// wantsProvider reports whether a schema could add to a resource's notes. A wrapped provider's lack only their values.
func (a *Analysis) wantsProvider(urn string) bool {
	r := a.resources[urn]
	return r != nil && r.wantsSchema && (!a.isWrapped(urn) || a.options.Values)
}

func (a *Analysis) raisesQuestion(urn string) bool {
	return a.wantsProvider(urn) && a.resources[urn].questionable
}

// replay explains resources again. It puts questions about those in asked to the consultation, if there is one, and closes it.
func (a *Analysis) replay(ctx context.Context, resources []string, consultation Consultation, asked map[string]bool) error {
	r := &reading{explainer: a.newExplainer(), checks: map[string]*grpclog.Entry{}, redone: map[string]bool{}}
	if consultation != nil {
		defer consultation.Close()
		r.consultation, r.asked = consultation, asked
	}
	for _, urn := range resources {
		r.redone[urn] = true
	}
	isRedone := func(line *report.Line) bool { return r.redone[line.URN] && !a.isWrapped(line.URN) }
	a.lines = slices.DeleteFunc(a.lines, isRedone)
	a.calls.failed = slices.DeleteFunc(a.calls.failed, isRedone)
	a.waiting = waiting{}
	for _, entry := range a.withSettings(resources) {
		if err := a.reread(ctx, r, entry); err != nil {
			return &grpclog.Error{Line: entry.StartLine, Cause: err}
		}
	}
	return nil
}

// withSettings returns the resources' entries in order, among those of their packages' providers.
func (a *Analysis) withSettings(resources []string) (entries []*grpclog.Entry) {
	wanted := map[string]bool{}
	for _, urn := range resources {
		wanted[urn], wanted[urns.Package(urn)] = true, true
	}
	for urn, own := range a.tape.byURN {
		if wanted[urn] || strings.Contains(urn, urns.ProviderPrefix) && urns.IsProvider(urn) && wanted[urns.Package(urn)] {
			entries = append(entries, own.entries...)
		}
	}
	slices.SortFunc(entries, func(x, y *grpclog.Entry) int { return x.Number - y.Number })
	return entries
}

func (a *Analysis) reread(ctx context.Context, r *reading, entry *grpclog.Entry) error {
	a.current = entry.Number
	defer func() { a.current = 0 }()
	if _, isProviders := entry.ProviderRPC(); isProviders {
		a.waiting.keep(entry.URN(), entry)
		defer a.remember(entry)
		return a.explainCall(ctx, r, entry)
	}
	// The engine's own notes on a resource that is not redone are there already.
	urn := entry.Answer().Text("urn")
	if !r.redone[urn] || a.isWrapped(urn) {
		return nil
	}
	return a.explainRegistration(urn, entry, a.waiting.take(urn))
}
