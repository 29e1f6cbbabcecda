package provider

import (
	"cmp"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// diff is a Diff call while it is explained.
type diff struct {
	*call
	*lineage.Resource
	// exp is nil unless the provider can be asked.
	exp *experimenter

	findings []*draft
	// suspects are the differences that seemed to play no part, for an experiment to try.
	suspects []*lineage.Node

	// oldFiles is the old inputs as Check got them, with the paths of their assets. It may be nil.
	oldFiles *evidence.Value
	// ignoreEntries is ignoreChanges as written, and meantIgnores the same spelled loosely, once it is needed.
	ignoreEntries []string
	meantIgnores  *evidence.PathSet
	// drifted holds the paths, without indexes, at which the Read before it found the cloud changed, or may have.
	drifted *evidence.PathSet
	// history is nil if it does not tell, or was not needed.
	history *evidence.History
	// refreshedEarlier is set when the history shows a refresh between the last up and this run.
	refreshedEarlier bool
}

// diff also returns what has run the experiments, or nil.
func (e *Explainer) diff(c *call, request *pulumirpc.DiffRequest, response *pulumirpc.DiffResponse, asker Asker) ([]*draft, *experimenter) {
	past := e.memory.take(c.urn)
	c.operation = note.OperationUpdate
	if isSettled(c, request, response, past) {
		return nil, nil
	}
	c.decoder.Secrets = past.secrets
	d := newDiff(c, request, past)
	if c.Err != nil {
		return d.whyFailed(), nil
	}
	d.Answer = lineage.ReadAnswer(response)
	if c.decoder.TooLarge {
		if !d.Answer.Changes {
			return nil, nil
		}
		return listOf(tooLarge().on(nil, effectOf(&d.Answer, nil))), nil
	}

	d.recall(request)
	if c.operation != note.OperationRefresh {
		d.exp = newExperimenter(d, request, asker)
	}
	d.explain(response)
	// Before deleting a resource first, the engine asks each dependent what unknown inputs would do to it.
	isHypothetical := past.check == nil && e.seesRun.Load() && !d.Answer.Replaces && d.Root.Checked.ContainsUnknown()
	if isHypothetical {
		for _, f := range d.findings {
			f.Standing = true
		}
	}
	if d.Answer.Replaces {
		e.seesRun.Store(true)
	}
	if c.operation == note.OperationRefresh {
		e.memory.put(past)
		return d.afterRefresh(past.read), nil
	}

	if d.Answer.Changes {
		d.exp.findRoots()
	}
	d.revise()
	d.exp.test()
	if d.Answer.Changes {
		e.memory.put(record{urn: c.urn, secrets: c.decoder.Secrets, diffed: toSettle(d.findings)})
	}
	return forDynamicProvider(c, d.findings), d.exp
}

// isSettled recognises, cheaply, a resource that plainly has nothing to explain.
func isSettled(c *call, request *pulumirpc.DiffRequest, response *pulumirpc.DiffResponse, past record) bool {
	onlyGotDefaults := past.check != nil && past.check.program == nil
	if c.options.Standing || response.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE || past.read != nil || !onlyGotDefaults {
		return false
	}
	return evidence.Settled(request.GetNews(), request.GetOldInputs(), request.GetOlds(), c.Schema, func(v *evidence.Value, schema *evidence.Schema) bool {
		_, outdated := outdatedDefault(c, v, schema.Is())
		return !outdated
	})
}

// newDiff lines up what the request and the calls before it say about the resource.
func newDiff(c *call, request *pulumirpc.DiffRequest, past record) *diff {
	d := &diff{call: c}
	checked := d.decode(request.GetNews())
	stored := d.decode(request.GetOlds())
	old := checked
	if !evidence.Identical(request.GetNews(), request.GetOldInputs()) {
		old = d.decode(request.GetOldInputs())
	}
	d.ignoreEntries = request.GetIgnoreChanges()
	r := &lineage.Resource{
		Root:   lineage.Stages{Old: old, Program: checked, Checked: checked, Config: checked, Unrefreshed: stored, Stored: stored, Prior: stored},
		Schema: c.Schema, Ignored: evidence.ParsePatterns(d.ignoreEntries),
	}
	check := past.check
	if check != nil && check.program != nil && check.checked == evidence.Fingerprint(checked, nil) {
		r.HasProgram = true
		r.Root.Program = check.program
		r.Root.Old = cmp.Or(old, check.old)
		d.oldFiles = check.old
	}
	sawRead := past.read != nil && past.read.result == evidence.Fingerprint(stored, nil)
	if sawRead {
		d.followsRead = true
		d.drifted = evidence.NewPathSet(past.read.drifted...)
	}
	read := past.read
	switch {
	case !sawRead:
	case read.operation == note.OperationImport:
		d.operation, r.Recorder = note.OperationImport, lineage.Import
	case past.check == nil:
		// The Diff of a refresh: its new inputs are the recorded ones, so nothing was edited.
		d.operation = note.OperationRefresh
		r.Root.Old = checked
		r.Root.Unrefreshed = read.state
	case read.inputs != nil:
		r.Root.Old, r.Root.Unrefreshed = read.inputs, read.state
	}
	d.Resource = r
	return d
}

// recall asks the stack's history, where that is to be had and could matter, what wrote the old inputs. If a refresh
// did, those of the last up take their place.
func (d *diff) recall(request *pulumirpc.DiffRequest) {
	if d.History == nil || d.operation != note.OperationUpdate || !d.HasOld() {
		return
	}
	if !d.Answer.Changes && evidence.Equal(d.Root.Old, d.Root.Checked, d.Schema) {
		return
	}
	history := d.History()
	if history == nil {
		return
	}
	d.history, d.MayHaveLeft = history, history.MayHaveLeft
	switch {
	case history.Imported:
		d.Recorder = lineage.Import
	case history.Inputs == nil:
		d.Recorder = lineage.Up
	default:
		old := d.decode(history.Readable(history.Inputs, request.GetOldInputs()))
		state := d.decode(history.Readable(history.State, request.GetOlds()))
		if !d.decoder.TooLarge {
			d.Recorder = lineage.Up
			d.Unsure = history.Encrypted
			d.Root.Old = old
			d.Root.Unrefreshed = state
			d.refreshedEarlier = true
		}
	}
}

// explain fills in the findings. A resource without a diff is first walked without the plan, which is costly
// to convert, and again with it only if that finds something to say.
func (d *diff) explain(response *pulumirpc.DiffResponse) {
	if response.GetChanges() == pulumirpc.DiffResponse_DIFF_UNKNOWN {
		d.AnswerFromInputs()
	}
	if !d.Answer.Changes {
		d.Walk(d.visit)
		if !slices.ContainsFunc(d.findings, d.wants) || d.Plan == nil {
			return
		}
		d.findings, d.suspects = nil, nil
	}
	d.Complete(d.findPlan())
	d.suspectUnreturned()
	d.Walk(d.visit)
	if d.Answer.Changes {
		attribute(d)
	}
}

// findPlan falls back on what the preview's own Update planned. A Create's plan knows nothing of the present state, and
// shows only the defaults. Both take a bridged provider, as any other may answer a preview with whatever it likes.
func (d *diff) findPlan() *evidence.Plan {
	if plan := d.loadPlan(); plan != nil || d.Preview == nil || !d.Answer.Changes || d.kind() == notBridged {
		return plan
	}
	answered := d.Preview()
	if answered == nil {
		return nil
	}
	planned := d.decode(answered)
	switch {
	case d.decoder.TooLarge:
		return nil
	case d.Answer.Replaces:
		d.Fresh = planned
		return nil
	default:
		d.level = note.EvidencePlan
		return &evidence.Plan{Config: d.Root.Checked, Prior: d.Root.Stored, Planned: planned, Legacy: d.servesSDKv2(), IsFromPreview: true}
	}
}

func (d *diff) visit(n *lineage.Node) {
	var f *draft
	suspect := false
	changes := n.Changes()
	switch {
	case n.Aspect == lineage.Shape:
		f = shapeChanges.judge(d, n)
	case n.Aspect == lineage.Order:
		f = whyReordered(d, n, changes)
	case changes:
		// It is dropped as a mere guess if another finding accounts for its property.
		f = whyChanged(d, n)
		suspect = d.exp != nil && n.OnlyEnclosed() && !n.Computed
	default:
		f = valueStays.judge(d, n)
		if f != nil {
			f.Effect = note.EffectNone
		}
		suspect = d.exp != nil && isSuspect(n)
	}
	if suspect {
		d.suspects = append(d.suspects, n)
	}
	if f != nil {
		d.findings = append(d.findings, f)
	}
}

func isSuspect(n *lineage.Node) bool {
	differs := !n.Checked.IsNull() && !n.Agrees()
	return !n.Duplicate && (differs || n.Edited())
}

// whyChanged always has a finding, if only that no rule fits.
func whyChanged(d *diff, n *lineage.Node) *draft {
	f := valueChanges.judge(d, n)
	if n.OnlyEnclosed() {
		f.inferredIf(true).doubted(true).doubted(n.Checked.IsNull() && !n.JustRead())
	}
	return f
}

func whyReordered(d *diff, n *lineage.Node, changes bool) *draft {
	// Without a schema the list may be a set, whose order means nothing.
	mayBeSet := !n.Traits().IsOrdered()
	if mayBeSet && changes {
		// The answer may be about another difference in the list.
		ordered := d.exp.isOrdered(n)
		mayBeSet, changes = ordered != yes, ordered != no
	}
	switch {
	case !changes && mayBeSet:
		return nil
	case !changes:
		return orderStays.judge(d, n)
	}
	f := orderChanges.judge(d, n)
	if mayBeSet {
		f.Certainty, f.doubt = note.Inferred, lastResort
	}
	return f
}

// revise lets each cause look at the finished findings.
func (d *diff) revise() {
	for _, revise := range slices.Concat(revisions[:]...) {
		for _, f := range d.findings {
			revise(d, f)
		}
	}
}

// whyFailed explains a Diff that returned an error.
func (d *diff) whyFailed() (findings []*draft) {
	if f := callFails.judge(d.call, d.At(nil)); f != nil || interrupted(d.Err) || d.decoder.TooLarge {
		return listOf(f)
	}
	d.Walk(func(n *lineage.Node) {
		if n.Aspect == lineage.Content {
			findings = append(findings, listOf(planFails.judge(d, n))...)
		}
	})
	return findings
}

// afterRefresh keeps, of the Diff that follows a Read, the changes that the Read has not reported. That
// Diff compares the fresh state with the recorded inputs, and the engine draws its answer backwards.
func (d *diff) afterRefresh(read *readRecord) []*draft {
	reported := &evidence.PathSet{}
	for _, path := range read.reported {
		reported.Add(path.WithoutIndexes())
	}
	isReported := func(f *draft) bool { return f != nil && reported.Overlaps(f.Path.WithoutIndexes()) }
	findings := slices.DeleteFunc(changing(d.findings), func(f *draft) bool {
		sideEffect := len(read.reported) > 0 && !d.Answer.All.Overlaps(f.Path)
		return sideEffect || isReported(f)
	})
	for _, f := range findings {
		f.wouldReplace = d.Answer.Replaces
		f.Effect = note.EffectUpdate
		f.Standing = f.Standing || isReported(f.root)
		if f.root == nil && !f.Is(finding.FromOutside) {
			f.also("A refresh shows this the other way round, as a change from your inputs to state.")
		}
	}
	return append(findings, slices.DeleteFunc(d.findings, func(f *draft) bool { return !f.completesRead })...)
}
