package analysis

import (
	"cmp"
	"context"

	"github.com/blang/semver"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// provider is what a log says about one package.
type provider struct {
	version string
	// wrapped is set when the provider explains all its resources itself.
	wrapped   bool
	explainer *explain.Explainer
}

func (a *Analysis) provider(name string) *provider {
	if a.providers[name] == nil {
		a.providers[name] = &provider{explainer: a.newExplainer()}
	}
	return a.providers[name]
}

func (a *Analysis) newExplainer() *explain.Explainer {
	return explain.New(explain.Options{Standing: a.options.Standing})
}

func (a *Analysis) readCall(ctx context.Context, entry *grpclog.Entry) error {
	a.Seen.Calls++
	urn := entry.URN()
	if entry.Started() {
		a.calls.start(entry, urn)
		return nil
	}
	a.calls.end(entry, urn)
	rpc, _ := entry.ProviderRPC()
	a.instances.follow(rpc, entry)
	switch rpc {
	case "Create":
		a.readCreate(urn, entry)
	case "Delete":
		a.readDelete(urn, entry)
	case "Check", "CheckConfig":
		p := a.reach(urn)
		p.checks = p.checks + 1
		p.run.checks = p.run.checks || !urns.IsProvider(urn)
	case "Read":
		// An import's Read has no state to compare with.
		if len(entry.Fields()["properties"]) > len("{}") {
			a.refreshed[urn] = true
		}
	case "Configure":
		a.runs.noteConfigure(urn)
	case "GetPluginInfo":
		a.learnOfVersion(entry.Metadata.Name, entry.Answer().Text("version"))
	case "Parameterize":
		a.provider(entry.Answer().Text("name")).version = entry.Answer().Text("version")
	}
	a.timeline.add(entry, a.isWrapped(urn))
	if urn != "" {
		p := a.provider(urns.Package(urn))
		p.version = cmp.Or(p.version, a.versions[entry.Metadata.Name])
		a.tape.record(urn, entry)
		a.waiting.keep(urn, entry)
	}
	defer a.siblings.keep(entry)
	defer a.remember(entry)
	// Decoding is most of the work, and a wrapped provider has done it already.
	if urn != "" && a.isWrapped(urn) && len(entry.Errors) == 0 && !mayReject(entry) {
		return nil
	}
	return a.explainCall(ctx, &reading{}, entry)
}

// remember keeps what the engine's causes need of a call about a resource that has something to explain.
func (a *Analysis) remember(entry *grpclog.Entry) {
	rpc, _ := entry.ProviderRPC()
	known := a.resources[entry.URN()]
	switch {
	case known != nil && rpc == "Read" && known.hasKeys:
		known.read = entry
	case known != nil && rpc == "Diff":
		known.answer = a.copies.share(string(entry.Response))
		known.firstAnswer = cmp.Or(known.firstAnswer, known.answer)
	}
}

// learnOfVersion keeps the newest of a plugin's versions. During an upgrade Pulumi starts state's version too, and the
// log does not say which of them answers a call. For a downgrade this is the wrong one.
func (a *Analysis) learnOfVersion(plugin, version string) {
	kept, err := semver.ParseTolerant(a.versions[plugin])
	if other, _ := semver.ParseTolerant(version); err != nil || other.GT(kept) {
		a.versions[plugin] = version
	}
}

func (a *Analysis) recorderFor(urn string) *evidence.Recorder {
	return &evidence.Recorder{
		Schema:     a.schemasFor(urn),
		Upgrade:    a.instances.upgrades[a.instances.of[urn]],
		History:    func() *evidence.History { return a.historyOf(urn) },
		IsServedBy: func(provider string) bool { return a.instances.mayServe(provider, urn) },
	}
}

// observe explains a call. The lines are not yet kept.
func (a *Analysis) observe(ctx context.Context, explainer *explain.Explainer, call explain.Call, recorder *evidence.Recorder) (explain.Operation, []*report.Line) {
	var sightings []evidence.Sighting
	if a.options.Values {
		recorder.Sight = func(sighting evidence.Sighting) { sightings = append(sightings, sighting) }
	}
	var outlines []evidence.Outline
	if a.timeline != nil {
		recorder.Outline = func(outline evidence.Outline) { outlines = append(outlines, outline) }
	}
	ctx, release := evidence.NewContext(ctx, recorder)
	defer release()
	result := explainer.Observe(ctx, call)
	lines := make([]*report.Line, len(result.Notes))
	var stamp *report.Line
	for i, note := range result.Notes {
		// The notes of one call are about one resource, and of one time.
		if stamp == nil {
			stamp = report.NewLine(explain.Note{}, a.provider(urns.Package(note.URN)).version)
		}
		line := *stamp
		line.Note, lines[i] = note, &line
		if outlines != nil {
			line.Outline = &outlines[i]
		}
		lines[i].Entry = a.current
		if a.options.Values {
			a.values.sightings[lines[i]] = sighting{note.Path, sightings[i]}
		}
	}
	return result.Operation, lines
}

func (a *Analysis) explainCall(ctx context.Context, r *reading, entry *grpclog.Entry) error {
	call, err := entry.Call(&a.bags)
	if call == nil {
		return err
	}
	urn := urns.Of(call.Request)
	recorder := a.recorderFor(urn)
	if known := a.resources[urn]; known != nil && r.redone[urn] && call.RPC == "Read" {
		recorder.RestoresInPlace = known.restoresInPlace()
	}
	if check := r.precedingCheck(entry); check != nil && r.asked[urn] {
		r.consultation.Resume(recorder, check, entry)
	}
	operation, lines := a.observe(ctx, cmp.Or(r.explainer, a.provider(urns.Package(urn)).explainer), *call, recorder)
	a.timeline.setOperation(entry, operation)
	switch {
	case r.redone == nil:
	case !r.redone[urn]:
		return nil
	case a.isWrapped(urn):
		a.lendSightings(urn, lines)
		return nil
	}
	if operation == explain.OperationImport {
		a.hold(urn).wantsSchema = true
	}
	for _, line := range lines {
		line.Provider = cmp.Or(line.Provider, entry.Metadata.Name)
		if !a.isWrapped(urn) && urn != "" {
			a.add(line)
		} else if line.Effect == explain.EffectError {
			a.calls.failed = append(a.calls.failed, line)
		}
	}
	if isRejection(*call) {
		a.calls.failed = append(a.calls.failed, a.rejection(urn, *call, operation))
	}
	return nil
}

// readAnswer returns what a Diff answered, or nil if there was none or it left that to the engine.
func readAnswer(logged string) *lineage.Answer {
	var response pulumirpc.DiffResponse
	if grpclog.Exactly([]byte(logged), &response) != nil || response.GetChanges() == pulumirpc.DiffResponse_DIFF_UNKNOWN {
		return nil
	}
	answer := lineage.ReadAnswer(&response)
	return &answer
}
