package analysis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/blang/semver"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// Candidate is a version of a provider that the user thinks of adopting. Package may be empty.
type Candidate struct {
	Package string
	Version semver.Version
}

// Comparison counts the resources that a candidate was asked about, and those for which it would do otherwise.
type Comparison struct {
	Candidate
	Asked, Differing int
}

// Compare has a candidate check and diff each resource that the present version did. Call it after [Analysis.Reexplain].
func (a *Analysis) Compare(ctx context.Context, providers Providers, candidate Candidate) (Comparison, error) {
	c := comparing{Analysis: a, Comparison: Comparison{Candidate: candidate}, present: linesByURN(a.lines)}
	packages := map[string]bool{}
	order, resources := a.byInstance(func(urn string) bool {
		own := a.instances.serving(urn)
		wasChecked := own != nil && own.configure != nil && a.lastQuestion(urn) != nil
		if wasChecked {
			packages[urns.Package(urn)] = true
		}
		return wasChecked && (candidate.Package == "" || candidate.Package == urns.Package(urn))
	})
	names := slices.Sorted(maps.Keys(packages))
	switch {
	case len(order) == 0:
		return c.Comparison, fmt.Errorf("Pulumi had %s check no resource in this run", nameOr(candidate.Package, "the providers")) //nolint:staticcheck // Pulumi is a name.
	case candidate.Package == "" && len(names) > 1:
		return c.Comparison, fmt.Errorf("this run has the providers %s, so write NAME@VERSION", strings.Join(names, ", "))
	case candidate.Package == "":
		c.Package = names[0]
	}
	for _, own := range order {
		if err := c.compareInstance(ctx, providers, own, resources[own]); err != nil {
			return c.Comparison, err
		}
	}
	for urn, own := range a.tape.byURN {
		if own.broken && urns.Package(urn) == c.Package {
			return c.Comparison, fmt.Errorf("the calls about some resources did not fit in the %d MiB kept for that", tapeBytes>>20)
		}
	}
	return c.Comparison, nil
}

func nameOr(name, otherwise string) string {
	if name == "" {
		return otherwise
	}
	return "the provider " + name
}

// lastQuestion returns the last Diff that Pulumi sent with the program's inputs. For a resource that has none, such as
// a new one, it returns the last Check, or nil.
func (a *Analysis) lastQuestion(urn string) *grpclog.Entry {
	r := reading{checks: map[string]*grpclog.Entry{}}
	var check, diff *grpclog.Entry
	for _, entry := range a.tape.byURN[urn].entries {
		if r.precedingCheck(entry) != nil {
			diff = entry
		}
		check = cmp.Or(r.checks[urn], check)
	}
	return cmp.Or(diff, check)
}

type comparing struct {
	*Analysis
	Comparison
	present map[string][]*report.Line
}

// compareInstance tries an instance's settings first, as an upgrade does.
func (c *comparing) compareInstance(ctx context.Context, providers Providers, own *instance, resources []string) error {
	check, diff := c.settingsCalls(own.urn)
	consultation, calls, err := providers.ConsultOther(c.instances.describe(own), c.Version, check, diff)
	if err != nil {
		return err
	}
	counted := c.Comparison
	affectsAll := c.compareSettings(own.urn, calls)
	if consultation != nil {
		err = c.compareAll(ctx, consultation, resources)
	}
	if affectsAll {
		c.Asked = counted.Asked + len(resources)
		c.Differing = counted.Differing + len(resources)
	}
	return err
}

// settingsCalls returns a provider's last CheckConfig and the DiffConfig that followed it. Either may be nil.
func (a *Analysis) settingsCalls(urn string) (check, diff *grpclog.Entry) {
	if a.tape.byURN[urn] == nil {
		return nil, nil
	}
	for _, entry := range a.tape.byURN[urn].entries {
		switch rpc, _ := entry.ProviderRPC(); rpc {
		case "CheckConfig", "CheckConfig2":
			check, diff = entry, nil
		case "DiffConfig":
			diff = cmp.Or(diff, entry)
		}
	}
	return check, diff
}

// compareSettings notes a candidate that rejects the settings, or that replaces the provider where the present
// version does not. It reports whether it found either.
func (c *comparing) compareSettings(urn string, calls []explain.Call) (found bool) {
	version := c.Version.String()
	isReplacedNow := slices.ContainsFunc(c.present[urn], func(line *report.Line) bool { return line.Effect == explain.EffectReplace })
	for _, call := range calls {
		var line *report.Line
		answer, _ := call.Response.(*pulumirpc.DiffResponse)
		switch {
		case call.Err != nil || isRejection(call):
			line = c.rejection(urn, call, explain.OperationConfig)
			line.Message = "Version " + version + " rejects this provider's settings, so the upgrade would fail. Look for renamed or newly required settings in its upgrade guide."
		case lineage.Replaces(answer) && !isReplacedNow:
			line = c.engineNote(urn, explain.ProviderConfigChanged, explain.EffectReplace, "Version "+version+" would replace this provider, and with it every resource that uses the provider.")
			line.RPC = call.RPC
			line.Operation = explain.OperationConfig
			line.Evidence = explain.EvidenceWire
		default:
			continue
		}
		line.Against, line.ProviderVersion = version, version
		c.trials, found = append(c.trials, line), true
	}
	return found
}

// compareAll closes the consultation.
func (c *comparing) compareAll(ctx context.Context, consultation Consultation, resources []string) error {
	defer consultation.Close()
	r := &reading{explainer: c.newExplainer(), checks: map[string]*grpclog.Entry{}, redone: map[string]bool{}}
	last := map[*grpclog.Entry]bool{}
	for _, urn := range resources {
		last[c.lastQuestion(urn)] = true
	}
	for _, entry := range c.withSettings(resources) {
		if !last[entry] {
			if err := c.reread(ctx, r, entry); err != nil {
				return err
			}
			continue
		}
		recorder, urn := c.recorderFor(entry.URN()), entry.URN()
		recorder.Schema = consultation.Schemas()
		recorder.Upgrade = &evidence.Upgrade{From: c.provider(c.Package).version, To: c.Version.String(), Trial: true}
		check, diff := r.precedingCheck(entry), entry
		if check == nil {
			check, diff = entry, nil
		}
		calls := consultation.Redo(recorder, check, diff)
		if calls == nil {
			return fmt.Errorf("it stopped answering at %s", urns.Name(urn))
		}
		var lines []*report.Line
		for _, call := range calls {
			operation, own := c.observe(ctx, r.explainer, call, recorder)
			lines = append(lines, own...)
			if isRejection(call) {
				lines = append(lines, c.rejection(urn, call, operation))
			}
		}
		c.compare(urn, lines)
	}
	return nil
}

func isChange(line *report.Line) bool {
	return line.RPC == "Diff" && line.Operation != explain.OperationRefresh && !line.Standing && line.Effect != explain.EffectNone
}

// changedPaths holds where a Diff's notes show a change, and where one that forces replacement.
type changedPaths struct{ all, forcing evidence.PathSet }

func pathsChangedIn(lines []*report.Line) (changed changedPaths) {
	for _, line := range lines {
		path := evidence.ParsePath(line.Path).WithoutIndexes()
		if isChange(line) {
			changed.all.Add(path)
			if line.Effect == explain.EffectReplace {
				changed.forcing.Add(path)
			}
		}
	}
	return changed
}

func (p *changedPaths) has(line *report.Line) bool {
	path := evidence.ParsePath(line.Path).WithoutIndexes()
	return p.all.Overlaps(path) && (line.Effect != explain.EffectReplace || p.forcing.Overlaps(path))
}

// compare keeps the candidate's notes that the present version lacks, and marks the present ones that it lacks.
func (c *comparing) compare(urn string, lines []*report.Line) {
	now := pathsChangedIn(c.present[urn])
	then := pathsChangedIn(lines)
	version := c.Version.String()
	fails, differs := false, false
	for _, line := range lines {
		isError := line.Effect == explain.EffectError
		if !isError && (!isChange(line) || now.has(line)) {
			continue
		}
		if line.Detail == "rejected" {
			line.Message = "Version " + version + " rejects these inputs, which the present version accepts."
		} else if isError {
			line.Message += " That is what version " + version + " would do."
		}
		line.Against = version
		line.ProviderVersion = version
		line.Entry = 0
		c.resource(urn).hasKeys = c.resource(urn).hasKeys || isNested(line.Path)
		c.trials = append(c.trials, line)
		fails = fails || isError
		differs = true
	}
	for _, line := range c.present[urn] {
		if fails || !isChange(line) || then.has(line) {
			continue
		}
		outcome := evidence.WouldNotDiffer
		differs = true
		if then.all.Overlaps(evidence.ParsePath(line.Path).WithoutIndexes()) {
			outcome = evidence.WouldUpdateInPlace
		}
		line.Message = outcome.After(line.Message + " Version " + version)
	}
	c.Asked++
	if differs {
		c.Differing++
	}
}
