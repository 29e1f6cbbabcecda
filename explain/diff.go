package explain

import (
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// diff is the explanation of one Diff call while it is worked out.
type diff struct {
	*subject
	root   stages
	answer *answer
	plan   *evidence.Plan
	// ignore holds the entries of ignoreChanges.
	ignore  []string
	ignored *evidence.PathSet

	hasOld bool
	// hasProgram is set when Check's request was kept. Otherwise the program is the new inputs less their defaults.
	hasProgram bool
	// sawRead is set when this process saw the refresh or import that wrote the old inputs.
	sawRead bool

	providerConfig *evidence.Value
	configChanges  *configChanges

	findings []*finding
	// suspects are the differences that seemed to play no part, for an experiment to try.
	suspects []*lineage
}

func (e *Explainer) diff(s *subject, request *pulumirpc.DiffRequest, response *pulumirpc.DiffResponse, err error) []*finding {
	past := e.memory.take(s.urn)
	s.loadSchema()
	if e.isSettled(s, request, response, past) {
		s.operation = OperationUpdate
		return nil
	}
	s.decoder.Secrets = past.secrets
	d := e.newDiff(s, request, past)
	if err != nil {
		return d.whyFailed(err)
	}
	d.answer = readAnswer(response)
	if s.decoder.TooLarge {
		if !d.answer.changes {
			return nil
		}
		return []*finding{tooLarge().on(nil, d.answer.effect(nil))}
	}
	d.explain(response)

	// Before deleting a resource first, the engine asks each dependent what unknown inputs would do to it.
	if past.check == nil && e.replaced.Load() && !d.answer.replaces && d.root.checked.ContainsUnknown() {
		for _, f := range d.findings {
			f.standing = true
		}
	}
	if d.answer.replaces {
		e.replaced.Store(true)
	}
	if s.operation == OperationRefresh {
		e.memory.put(past)
		return d.afterRefresh(past.read)
	}
	if d.answer.changes {
		if s.recorder.Rediff != nil {
			d.prove(request)
		}
		e.memory.put(record{urn: s.urn, secrets: s.decoder.Secrets, diffed: d.toSettle()})
	}
	d.markUnmatchedIgnores()
	return d.findings
}

// isSettled recognises, cheaply, a resource that plainly has nothing to explain.
func (e *Explainer) isSettled(s *subject, request *pulumirpc.DiffRequest, response *pulumirpc.DiffResponse, past record) bool {
	if s.standing || response.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE || past.read != nil || past.check == nil || past.check.program != nil {
		return false
	}
	d := &diff{subject: s, providerConfig: e.config.Load()}
	return evidence.Settled(request.GetNews(), request.GetOldInputs(), request.GetOlds(), s.schema, func(v *evidence.Value, schema *evidence.Schema) bool {
		return keptDefault(d, &lineage{stages: stages{checked: v}, schema: schema}) == nil
	})
}

// newDiff lines up what the request and the calls before it say about the resource.
func (e *Explainer) newDiff(s *subject, request *pulumirpc.DiffRequest, past record) *diff {
	s.operation = OperationUpdate
	checked, stored, old := s.decode(request.GetNews()), s.decode(request.GetOlds()), s.decode(request.GetOldInputs())
	d := &diff{subject: s, answer: &answer{}, providerConfig: e.config.Load(), configChanges: e.changes.Load()}
	d.root = stages{old: old, program: checked, checked: checked, config: checked, unrefreshed: stored, stored: stored, prior: stored}
	d.ignore, d.ignored = request.GetIgnoreChanges(), evidence.ParsePatterns(request.GetIgnoreChanges())
	if check := past.check; check != nil && check.program != nil && check.checked == evidence.Fingerprint(checked, nil) {
		d.hasProgram, d.root.program = true, check.program
		if old == nil {
			d.root.old = check.old
		}
	}
	d.sawRead = past.read != nil && past.read.result == evidence.Fingerprint(stored, nil)
	switch read := past.read; {
	case !d.sawRead:
	case read.operation == OperationImport:
		s.operation = OperationImport
	case past.check == nil:
		// The Diff of a refresh: its new inputs are the recorded ones, so nothing was edited.
		s.operation, d.root.old, d.root.unrefreshed = OperationRefresh, checked, read.state
	case read.inputs != nil:
		d.root.old, d.root.unrefreshed = read.inputs, read.state
	}
	d.hasOld = d.root.old != nil
	return d
}

// explain fills in the findings. A resource without a diff is first walked without the plan, which is costly
// to convert, and again with it only if that finds something to say.
func (d *diff) explain(response *pulumirpc.DiffResponse) {
	if response.GetChanges() == pulumirpc.DiffResponse_DIFF_UNKNOWN && len(d.answer.paths) == 0 && d.hasOld {
		d.answer.addDifferences(evidence.Differences(d.root.checked, d.root.old, d.schema))
	}
	if !d.answer.changes {
		if d.walkAll(); !slices.ContainsFunc(d.findings, d.wants) || d.recorder.Plan == nil {
			return
		}
	}
	if d.plan = d.loadPlan(); d.plan != nil {
		d.root.config, d.root.prior, d.root.planned = d.plan.Config, d.plan.Prior, d.plan.Planned
	} else if d.answer.changes && len(d.answer.paths) == 0 && d.hasOld {
		d.answer.addDifferences(evidence.Differences(d.root.checked, d.root.old, d.schema))
	}
	d.walkAll()
	if d.answer.changes {
		d.attribute()
	}
}

func (d *diff) walkAll() {
	d.findings, d.suspects = nil, nil
	d.walk(&lineage{stages: d.root, schema: d.schema})
}

func (d *diff) add(l *lineage, f *finding) {
	f.at, f.path = l, l.path()
	d.findings = append(d.findings, f)
}

// judge applies the rules to a lineage that cannot be split further.
func (d *diff) judge(l *lineage) {
	if d.changesAt(l) {
		d.add(l, d.whyChanged(l))
		return
	}
	if f := firstFinding(d, l, keepRules); f != nil {
		f.effect = EffectNone
		d.add(l, f)
	}
	if d.recorder.Rediff != nil && !l.duplicate && (d.edited(l) || !l.checked.IsNull() && !l.agrees()) {
		d.suspects = append(d.suspects, l)
	}
}

// changesAt reports whether the path takes part in the provider's diff.
func (d *diff) changesAt(l *lineage) bool {
	switch {
	case !d.answer.changes || l.duplicate:
		return false
	case l.unplanned:
		return l.checked.ContainsUnknown() || d.edited(l)
	case d.plan != nil:
		return !evidence.Equal(l.prior, l.planned, l.schema)
	case l.agrees() && !d.edited(l):
		return false
	case l.computed && l.checked.IsNull():
		return d.answer.all.HasAtOrBelow(l.path())
	default:
		return d.answer.all.Overlaps(l.path())
	}
}

// edited reports whether the new inputs differ from the recorded ones. A default that no longer applies is no edit.
func (d *diff) edited(l *lineage) bool {
	if !d.hasOld || l.checked.IsNull() && l.old.IsDefault() {
		return false
	}
	return !evidence.Equal(l.old, l.checked, l.schema)
}

// rule explains a lineage, or returns nil if its stage is not where the values part.
type rule func(*diff, *lineage) *finding

func firstFinding(d *diff, l *lineage, rules []rule) *finding {
	for _, rule := range rules {
		if f := rule(d, l); f != nil {
			return f
		}
	}
	return nil
}

// changeRules are in the order of the stages, so the earliest that accounts for a change names it.
var changeRules = []rule{
	unknownInput, keptDefault, defaultFromCheck, rewrittenByCheck, changedByConversion, editedInput,
	upgradedState, transformedByStateFunc, unsetByProgram, setByProgram,
}

func (d *diff) whyChanged(l *lineage) *finding {
	f := firstFinding(d, l, changeRules)
	if f == nil {
		f = d.unexplained(l)
	}
	// An answer that names only an enclosing path does not say that this part of it is to blame.
	if d.plan == nil && !d.edited(l) && !d.answer.all.HasAtOrBelow(l.path()) {
		f.inferredIf(true).doubted(true).doubted(l.checked.IsNull())
	}
	return f
}

// unexplained says what each stage held, for a lineage that no rule fits.
func (d *diff) unexplained(l *lineage) *finding {
	seen := "No rule explains this change. The new inputs have " + l.checked.Shape()
	switch {
	case !d.hasOld:
		seen += ", the recorded inputs are not known,"
	case d.edited(l):
		seen += ", the recorded inputs differ,"
	default:
		seen += ", as recorded,"
	}
	if l.agrees() {
		seen += " and state has the same."
	} else {
		seen += " and state differs: it has " + l.prior.Shape() + "."
	}
	if d.plan != nil {
		seen += " The provider plans " + l.planned.Shape() + "."
	}
	return found(Unexplained, seen)
}

// toSettle lists the roots that the coming Create or Update is expected to put right.
func (d *diff) toSettle() *diffRecord {
	settle := &diffRecord{}
	for _, f := range d.findings {
		switch {
		case !f.changes() || f.root != nil || len(f.path) == 0:
		case f.recurs == RecursNo || f.ambiguous:
			settle.edits = append(settle.edits, f.path)
		default:
			settle.faults = append(settle.faults, f.path)
		}
	}
	return settle
}

// whyFailed explains a Diff that returned an error.
func (d *diff) whyFailed(err error) []*finding {
	if f := d.conversionFailure(err, d.root.checked, d.root.stored); f != nil {
		return []*finding{f}
	}
	if interrupted(err) || d.decoder.TooLarge {
		return nil
	}
	d.walkAll()
	kept := slices.DeleteFunc(d.findings, func(f *finding) bool { return f.cause != DefaultKept })
	for _, f := range kept {
		f.effect = EffectError
		f.also("The provider's plan failed, perhaps because it no longer accepts the old value.").inferredIf(true)
		f.fix = "Set it in your program to a value that the provider accepts, and run `pulumi up` without a refresh."
	}
	return kept
}
