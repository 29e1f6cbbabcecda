package explain

import (
	"cmp"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// diff is the explanation of one Diff call while it is worked out.
type diff struct {
	*subject
	*lineage.Resource

	findings []*finding
	// suspects are the differences that seemed to play no part, for an experiment to try.
	suspects []*lineage.Node
}

func (e *Explainer) diff(s *subject, request *pulumirpc.DiffRequest, response *pulumirpc.DiffResponse) []*finding {
	past := e.memory.take(s.urn)
	s.loadSchema()
	s.operation = OperationUpdate
	if s.isSettled(request, response, past) {
		return nil
	}
	s.decoder.Secrets = past.secrets
	d := newDiff(s, request, past)
	if s.call.Err != nil {
		return d.whyFailed()
	}
	d.Answer = lineage.ReadAnswer(response)
	if s.decoder.TooLarge {
		if !d.Answer.Changes {
			return nil
		}
		return listOf(tooLarge().on(nil, effectOf(&d.Answer, nil)))
	}
	d.recall(request)
	if s.recorder.Rediff != nil && s.operation != OperationRefresh {
		s.lab = &laboratory{diff: d, request: request}
	}
	d.explain(response)

	// Before deleting a resource first, the engine asks each dependent what unknown inputs would do to it.
	isProbe := past.check == nil && e.seesRun.Load() && !d.Answer.Replaces && d.Root.Checked.ContainsUnknown()
	if isProbe {
		for _, f := range d.findings {
			f.standing = true
		}
	}
	if d.Answer.Replaces {
		e.seesRun.Store(true)
	}
	if s.operation == OperationRefresh {
		e.memory.put(past)
		return d.afterRefresh(past.read)
	}
	if d.Answer.Changes {
		s.lab.findRoots()
		e.memory.put(record{urn: s.urn, secrets: s.decoder.Secrets, diffed: toSettle(d.findings)})
	}
	d.revise()
	s.lab.test()
	return s.forDynamicProvider(d.findings)
}

// isSettled recognises, cheaply, a resource that plainly has nothing to explain.
func (s *subject) isSettled(request *pulumirpc.DiffRequest, response *pulumirpc.DiffResponse, past record) bool {
	onlyGotDefaults := past.check != nil && past.check.program == nil
	if s.standing || response.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE || past.read != nil || !onlyGotDefaults {
		return false
	}
	return evidence.Settled(request.GetNews(), request.GetOldInputs(), request.GetOlds(), s.schema, func(v *evidence.Value, schema *evidence.Schema) bool {
		_, outdated := s.outdatedDefault(v, schema.Is())
		return !outdated
	})
}

// newDiff lines up what the request and the calls before it say about the resource.
func newDiff(s *subject, request *pulumirpc.DiffRequest, past record) *diff {
	checked := s.decode(request.GetNews())
	stored := s.decode(request.GetOlds())
	old := checked
	if !evidence.Identical(request.GetNews(), request.GetOldInputs()) {
		old = s.decode(request.GetOldInputs())
	}
	s.ignoreEntries = request.GetIgnoreChanges()
	r := &lineage.Resource{
		Root:   lineage.Stages{Old: old, Program: checked, Checked: checked, Config: checked, Unrefreshed: stored, Stored: stored, Prior: stored},
		Schema: s.schema, Ignored: evidence.ParsePatterns(s.ignoreEntries),
	}
	check := past.check
	if check != nil && check.program != nil && check.checked == evidence.Fingerprint(checked, nil) {
		r.HasProgram = true
		r.Root.Program = check.program
		r.Root.Old = cmp.Or(old, check.old)
		s.oldFiles = check.old
	}
	sawRead := past.read != nil && past.read.result == evidence.Fingerprint(stored, nil)
	if sawRead {
		s.drifted = evidence.NewPathSet(past.read.drifted...)
	}
	read := past.read
	switch {
	case !sawRead:
	case read.operation == OperationImport:
		s.operation, r.Recorder = OperationImport, lineage.Import
	case past.check == nil:
		// The Diff of a refresh: its new inputs are the recorded ones, so nothing was edited.
		s.operation = OperationRefresh
		r.Root.Old = checked
		r.Root.Unrefreshed = read.state
	case read.inputs != nil:
		r.Root.Old, r.Root.Unrefreshed = read.inputs, read.state
	}
	return &diff{subject: s, Resource: r}
}

// recall asks the stack's history, where that is to be had and could matter, what wrote the old inputs. If a refresh
// did, those of the last up take their place.
func (d *diff) recall(request *pulumirpc.DiffRequest) {
	if d.recorder.History == nil || d.operation != OperationUpdate || !d.HasOld() || !d.Answer.Changes && evidence.Equal(d.Root.Old, d.Root.Checked, d.schema) {
		return
	}
	history := d.recorder.History()
	if history == nil {
		return
	}
	d.MayHaveLeft = history.MayHaveLeft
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
		if !slices.ContainsFunc(d.findings, d.wants) || d.recorder.Plan == nil {
			return
		}
		d.findings, d.suspects = nil, nil
	}
	d.Complete(d.loadPlan())
	d.suspectUnreturned()
	d.Walk(d.visit)
	if d.Answer.Changes {
		d.findings = attribute(d.subject, d.Resource, d.findings)
	}
}

func (d *diff) visit(n *lineage.Node) {
	var f *finding
	suspect := false
	changes := n.Changes()
	switch {
	case n.Aspect == lineage.Shape:
		f = d.judge(shapeChanges, n)
	case n.Aspect == lineage.Order:
		f = d.whyReordered(n, changes)
	case changes:
		// It is dropped as a mere guess if another finding accounts for its property.
		f = d.whyChanged(n)
		suspect = d.lab != nil && n.OnlyEnclosed() && !n.Computed
	default:
		f = d.judge(valueStays, n)
		if f != nil {
			f.effect = EffectNone
		}
		suspect = d.lab != nil && isSuspect(n)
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
func (s *subject) whyChanged(n *lineage.Node) *finding {
	f := s.judge(valueChanges, n)
	if n.OnlyEnclosed() {
		f.inferredIf(true).doubted(true).doubted(n.Checked.IsNull())
	}
	return f
}

func (s *subject) whyReordered(n *lineage.Node, changes bool) *finding {
	// Without a schema the list may be a set, whose order means nothing.
	mayBeSet := !n.Traits().IsOrdered()
	if mayBeSet && changes {
		// The answer may be about another difference in the list.
		ordered := s.lab.isOrdered(n)
		mayBeSet, changes = ordered != yes, ordered != no
	}
	switch {
	case !changes && mayBeSet:
		return nil
	case !changes:
		return s.judge(orderStays, n)
	}
	f := s.judge(orderChanges, n)
	if mayBeSet {
		f.certainty, f.doubt = Inferred, lastResort
	}
	return f
}

// revise lets each cause look at the finished findings.
func (d *diff) revise() {
	for _, revise := range revisers {
		for _, f := range d.findings {
			revise(d.subject, f)
		}
	}
}

// whyFailed explains a Diff that returned an error.
func (d *diff) whyFailed() (findings []*finding) {
	if f := d.judge(callFails, d.At(nil)); f != nil || interrupted(d.call.Err) || d.decoder.TooLarge {
		return listOf(f)
	}
	d.Walk(func(n *lineage.Node) {
		if n.Aspect == lineage.Content {
			findings = append(findings, listOf(d.judge(planFails, n))...)
		}
	})
	return findings
}

// afterRefresh keeps, of the Diff that follows a Read, the changes that the Read has not reported. That
// Diff compares the fresh state with the recorded inputs, and the engine draws its answer backwards.
func (d *diff) afterRefresh(read *readRecord) []*finding {
	reported := &evidence.PathSet{}
	for _, path := range read.reported {
		reported.Add(path.WithoutIndexes())
	}
	isReported := func(f *finding) bool { return f != nil && reported.Overlaps(f.path.WithoutIndexes()) }
	findings := slices.DeleteFunc(changing(d.findings), func(f *finding) bool {
		sideEffect := len(read.reported) > 0 && !d.Answer.All.Overlaps(f.path)
		return sideEffect || isReported(f)
	})
	for _, f := range findings {
		f.wouldReplace = d.Answer.Replaces
		f.effect = EffectUpdate
		f.standing = f.standing || isReported(f.root)
		if f.root == nil && !f.cause.has(fromOutside) {
			f.also("A refresh shows this the other way round, as a change from your inputs to state.")
		}
	}
	return append(findings, slices.DeleteFunc(d.findings, func(f *finding) bool { return !f.completesRead })...)
}
