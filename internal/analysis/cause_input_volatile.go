package analysis

import (
	"cmp"
	"context"
	"io"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// changesByItself reports whether a note is a root of what an update does.
func changesByItself(line *report.Line) bool {
	changes := line.Effect == explain.EffectUpdate || line.Effect == explain.EffectReplace
	return changes && line.Role == explain.RoleRoot && line.Operation != explain.OperationRefresh
}

// HasInputsToCompare reports whether a second preview could show anything.
func (a *Analysis) HasInputsToCompare() bool {
	for _, all := range a.runs {
		for _, p := range all[len(all)-1].passages {
			if bags := p.bags(); !p.isQuiet && bags.recorded != nil && bags.unchecked != nil {
				return true
			}
		}
	}
	return false
}

// ReadSecondPreview reads the log of the same preview made once more, for its inputs alone. It reports whether that
// ran to its end.
func (a *Analysis) ReadSecondPreview(ctx context.Context, input io.Reader) (isWhole bool, err error) {
	second := New(Options{})
	for entry, err := range grpclog.Entries(input) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return false, err
		}
		rpc, _ := entry.ProviderRPC()
		switch {
		case entry.Method == pulumirpc.LanguageRuntime_Run_FullMethodName:
			isWhole = entry.Answered() && second.readProgramRun(entry) == nil && !second.Seen.Failed
		case entry.Method == pulumirpc.ResourceMonitor_RegisterResource_FullMethodName && !entry.Answered():
			second.transforms.learn(entry)
		case entry.Method == pulumirpc.ResourceMonitor_RegisterResource_FullMethodName:
			second.transforms.apply(entry.Fields())
			a.passageAt(entry.Answer().Text("urn"), 0).seeAgain(entry.Fields()["object"])
		case rpc == "Check" && entry.Answered():
			a.passageAt(entry.URN(), 0).seeAgain(entry.Fields()["news"])
		default:
			second.transforms.read(entry)
		}
	}
	return isWhole, nil
}

// seeAgain keeps the first inputs that it is given: Check's, if there is one.
func (p *passage) seeAgain(inputs []byte) {
	if p.bags().unchecked != nil {
		p.again = firstBag(p.again, inputs)
	}
}

// otherInputs returns what another run of the same program gave the resource, or nil. Only inside one Pulumi command
// is it sure to be the same program.
func (a *Analysis) otherInputs(p *passage) (inputs *evidence.Value, isSure bool) {
	if p.again != nil {
		return a.decode(p.again), true
	}
	all := a.runs[p.run.stack]
	i := slices.Index(all, p.run)
	if i < 1 || a.runs.updateAfter(all[i-1]) != p.run || all[i-1].config != p.run.config || all[i-1].passages[p.urn] == nil {
		return nil, false
	}
	earlier := all[i-1].passages[p.urn]
	unchecked := earlier.bags().unchecked
	if unchecked != nil || !earlier.isQuiet || !a.options.IsOneCommand {
		return a.decode(unchecked), a.options.IsOneCommand
	}
	return a.decode(p.bags().recorded), true
}

// volatility is where two runs gave a resource different known values.
type volatility struct {
	now, other, old, state *evidence.Value
	// inLists has the paths without their indexes.
	paths, inLists, reordered evidence.PathSet
}

func (v *volatility) has(path evidence.Path) bool {
	isElement := !path[len(path)-1].IsKey()
	return v.paths.Overlaps(path) || v.reordered.Has(path) || isElement && v.inLists.Overlaps(path.WithoutIndexes())
}

// explainVolatile renames the changes that the program would make again. It reports whether it had two runs to compare.
func (a *Analysis) explainVolatile(p *passage, lines []*report.Line, origins map[*report.Line]origin) (compared bool) {
	other, isSure := a.otherInputs(p)
	if other == nil {
		return false
	}
	bags, dependencies := p.bags(), dependenciesOf(p)
	v := volatility{now: a.decode(bags.unchecked), other: other, old: a.decode(bags.recorded), state: a.decode(bags.before)}
	lineage.Differences(v.now, other, a.schemaOf(p.urn), func(n *lineage.Node) {
		// In a preview an output that is not known yet may also be missing.
		mayBeUnknown := (n.Lead().IsNull() || n.Base().IsNull()) && len(dependencies[n.Path().Top()].URNs) > 0
		switch {
		case mayBeUnknown || n.Lead().ContainsUnknown() || n.Base().ContainsUnknown():
		case n.Aspect == lineage.Order:
			v.reordered.Add(n.Path())
		default:
			v.paths.Add(n.Path())
			v.inLists.Add(n.Path().WithoutIndexes())
		}
	})
	p.varies = v.paths.HasAtOrBelow(nil) || v.reordered.HasAtOrBelow(nil)
	recurs := map[string]explain.Recurs{}
	for _, line := range lines {
		path := evidence.ParsePath(line.Path)
		if !changesByItself(line) || len(path) == 0 || !v.has(path) {
			continue
		}
		// An update may change an output that its preview knew. Two previews differ in one only if its own resource does.
		if from, hasOrigin := origins[line]; hasOrigin && (p.again == nil || from.varies) {
			continue
		}
		// A script may edit the program between two runs, and a value that was as recorded says nothing of a default.
		wasSettled := evidence.Equal(other.At(path), v.old.At(path), nil)
		if wasSettled && (!isSure || line.Cause != explain.InputChanged) {
			continue
		}
		delete(origins, line)
		a.tellOfVolatility(line, &v, path)
		if isSure {
			line.Recurs = explain.RecursYes
		} else {
			line.Recurs = explain.RecursLikely
			line.Certainty = explain.Inferred
		}
		recurs[line.Path] = line.Recurs
	}
	for _, line := range lines {
		if line.Role == explain.RoleKnockOn && line.CausedByURN == "" {
			line.Recurs = cmp.Or(recurs[line.CausedBy], line.Recurs)
		}
	}
	return true
}

func (a *Analysis) tellOfVolatility(line *report.Line, v *volatility, path evidence.Path) {
	now := v.now.At(path)
	other := v.other.At(path)
	documents := a.allowance.ForCall()
	message := "Two runs of your program gave this two values, as a timestamp or a random value does, so it changes on every run."
	respelling := documents.Respelling(now, other)
	switch {
	case now.Kind() == evidence.Asset:
		message = "Two runs of your program gave this file two hashes, so it changes on every run. A zip or tar file that is made again differs in its files' times."
	case respelling == evidence.JSON || respelling == evidence.YAML || respelling == evidence.Order || v.reordered.Has(path):
		message = "Two runs of your program gave this the same content in two orders or spellings, so it keeps changing. Sort the keys or items."
	}
	if evidence.NotInPlace.In(line.Message) {
		message = evidence.NotInPlace.After(message)
	}
	if list, inList := path.OutermostList(); inList {
		path = list
	} else if comesAndGoes := now.IsNull() || other.IsNull(); comesAndGoes {
		path = path[:max(1, len(path)-1)]
	}
	var fixes []explain.Fix
	stored := v.state.At(path)
	if !stored.IsNull() && now.Kind() != evidence.Asset && evidence.Survives(v.old.At(path), stored, nil) {
		fixes = append(fixes, explain.Fix{Action: explain.ActionMatchState, Paths: []string{path.String()}})
	}
	isBridged := line.Evidence == explain.EvidenceSchema || line.Evidence == explain.EvidencePlan
	if isBridged && !evidence.SetsMoreThan(v.now, path, &v.paths) {
		fixes = append(fixes, explain.Fix{Action: explain.ActionIgnoreChanges, Paths: []string{path.String()}})
	}
	line.Cause = explain.InputVolatile
	line.Detail = ""
	line.Evidence = explain.EvidenceEngine
	line.Message = message
	line.ProviderFix = ""
	line.Certainty = explain.Observed
	line.Fix = "Give it a value that stays the same from run to run."
	line.Fixes = nil
	if fixes != nil {
		line.Fixes = &fixes
	}
}

// suggestTwice is for a replacement that one run cannot tell from a value that never settles.
func suggestTwice(lines []*report.Line, origins map[*report.Line]origin) {
	forcing := slices.DeleteFunc(slices.Clone(lines), func(line *report.Line) bool { return !changesByItself(line) || line.Effect != explain.EffectReplace })
	if len(forcing) == 1 && forcing[0].IsPlainEdit() && origins[forcing[0]].passage == nil {
		forcing[0].Message = evidence.TryTwice.After(forcing[0].Message)
	}
}
