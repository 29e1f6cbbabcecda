package provider

import (
	"context"
	"errors"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// maxExperiments bounds the experiments for one resource. Each is a Diff, a Check, or one of each.
const maxExperiments = 40

// keptForFixes is how many of those are left for the fixes, however many differences there are to tell apart.
const keptForFixes = 10

// shortage is the limit that stopped a resource's experiments, in words.
type shortage string

const (
	tooMany   shortage = "it reached the limit on tests for one resource"
	outOfTime shortage = "the time for tests ran out"
	cancelled shortage = "you cancelled, or the provider stopped answering"
)

// maxLookups bounds the work of questions that earlier experiments answer, counted in remedies. It runs out only
// when thousands of knock-ons meet thousands of roots.
const maxLookups = 20_000_000

// change is an edit to a resource's inputs or its state.
type change struct {
	evidence.Edit
	inState bool
}

// inputEdit and stateEdit return nil for a nil value, and for a path that has no place there.
func inputEdit(n *lineage.Node, value *evidence.Value) *change {
	if value == nil || n.Leftover {
		return nil
	}
	return &change{Edit: evidence.Edit{Path: n.Path(), Value: value}}
}

func stateEdit(n *lineage.Node, value *evidence.Value) *change {
	if value == nil || slices.Contains(n.StatePath(), evidence.Index(-1)) {
		return nil
	}
	return &change{evidence.Edit{Path: n.StatePath(), Value: value}, true}
}

// remedy is the change that puts one difference right. It is to state where no input could agree with state.
type remedy struct {
	change
	at    *lineage.Node
	draft *draft // nil for a suspect without one
	// otherwise holds the changes to try if this one leaves the difference.
	otherwise []change
}

// remedyFor returns nil for a difference that cannot be put right by editing a value. f may be nil.
func remedyFor(n *lineage.Node, f *draft) *remedy {
	how := byInput
	if f != nil {
		how = f.trial
	}
	if n.Checked.Kind() == evidence.Asset || n.Old.Kind() == evidence.Asset || how == noTrial {
		return nil
	}
	// State holds what a function made of the input, which is no input itself.
	isResult := n.HasStateFunc() || n.Traits().Transform
	seen := n.Of().HasOwnPlan()
	var changes []change
	noInputAgrees := isResult && seen && (!n.Edited() || n.Agrees())
	if how != byState && !noInputAgrees {
		if n.Edited() && (!seen || isResult) && !evidence.Equal(n.Old, n.Prior, nil) {
			changes = append(changes, change{Edit: undoing(n, n.Old)})
		}
		changes = append(changes, change{Edit: undoing(n, n.Prior)})
	}
	// An edit may be undone in vain, as when a default would give the same.
	isUnseen := n.Promise().IsNull() && n.Stored.IsNull()
	if (changes == nil || n.Edited()) && !isUnseen && !slices.Contains(n.StatePath(), evidence.Index(-1)) {
		changes = append(changes, change{evidence.Edit{Path: n.StatePath(), Value: n.Promise()}, true})
	}
	if changes == nil {
		return nil
	}
	return &remedy{changes[0], n, f, changes[1:]}
}

// remedyAll diffs with every difference put right, and takes another way for each remedy that does not help.
func (exp *experimenter) remedyAll() *outcome {
	for {
		remedied, retry := exp.try(exp.allBut()), false
		for _, r := range exp.remedies {
			if remedied != nil && len(r.otherwise) > 0 && remedied.changed.Overlaps(r.at.Path()) {
				r.change = r.otherwise[0]
				r.otherwise = r.otherwise[1:]
				retry = true
			}
		}
		if !retry {
			return remedied
		}
		exp.outcomes = nil
	}
}

// undoing is the edit that gives a path of the new inputs another stage's value.
func undoing(n *lineage.Node, value *evidence.Value) evidence.Edit {
	return evidence.Edit{Path: n.Path(), Value: value, Insert: !n.Step.IsKey() && n.Checked == nil}
}

// outcome is what the provider answered in an experiment.
type outcome struct {
	changes, replaces bool
	// rejected is set when Check refused the inputs, so that there was no Diff.
	rejected bool
	// changed holds the paths that were found to change. Without a plan that is partly guessed from the values, so
	// shown holds only what the provider itself has shown.
	changed, shown  *evidence.PathSet
	paths           []evidence.Path
	countByProperty map[string]int
}

// choice has a 1 for each remedy that is applied. As a string it keys the outcomes.
type choice []byte

// experiment is how one Diff departs from the real one.
type experiment struct {
	applied choice
	// changes are made besides the remedies, and win over those at or below their paths.
	changes []change
	ignore  []string
	// fromProgram makes the changes in the program and has them checked, where Check can be called.
	fromProgram bool
}

// experimenter runs a resource's experiments. A nil *experimenter can run none, and leaves every question open.
type experimenter struct {
	diff    *diff
	request *pulumirpc.DiffRequest
	asker   Asker
	// checker is nil where Check cannot be called again.
	checker Checker

	remedies []*remedy
	outcomes map[string]*outcome
	// defaults, needed and old hold what has been asked or decoded already.
	defaults map[uint64]verdict
	needed   map[*lineage.Node][]evidence.Edit
	old      *evidence.Value

	// runs may not pass budget, which is raised when the fixes have their turn.
	runs, budget int
	lookups      int
	// shortage is set once an experiment was refused, and isStopped while any further one would be.
	shortage  shortage
	isStopped bool
}

// newExperimenter returns nil if there is nobody to ask.
func newExperimenter(d *diff, request *pulumirpc.DiffRequest, asker Asker) *experimenter {
	if asker == nil {
		return nil
	}
	checker, _ := asker.(Checker)
	return &experimenter{diff: d, request: request, asker: asker, checker: checker, budget: maxExperiments - keptForFixes}
}

// try diffs again with the chosen remedies applied, once for each choice. It returns nil if that cannot be done.
func (exp *experimenter) try(applied choice) *outcome {
	exp.lookups += len(applied)
	if exp.lookups > maxLookups {
		exp.shortage = tooMany
		return nil
	}
	if exp.outcomes == nil {
		exp.outcomes = map[string]*outcome{string(exp.only()): outcomeOf(exp.diff)}
	}
	if _, tried := exp.outcomes[string(applied)]; !tried {
		exp.outcomes[string(applied)] = exp.run(experiment{applied: applied})
	}
	return exp.outcomes[string(applied)]
}

func (exp *experimenter) spend() bool {
	if !exp.isStopped && exp.runs >= exp.budget {
		exp.shortage, exp.isStopped = tooMany, true
	}
	if !exp.isStopped {
		exp.runs++
	}
	return !exp.isStopped
}

// spendTheRest makes available the experiments that were kept for the fixes.
func (exp *experimenter) spendTheRest() {
	exp.budget = maxExperiments
	if exp.shortage == tooMany {
		exp.isStopped = false
	}
}

// answered reports whether a call did, and notes when that is for lack of time.
func (exp *experimenter) answered(err error) bool {
	switch {
	case err == nil:
	case errors.Is(err, context.DeadlineExceeded) || status.Code(err) == codes.DeadlineExceeded:
		exp.shortage, exp.isStopped = outOfTime, true
	case interrupted(err):
		exp.shortage, exp.isStopped = cancelled, true
	}
	return err == nil
}

// run returns nil if the provider gave no answer.
func (exp *experimenter) run(e experiment) *outcome {
	if exp.overwrites(e) || !exp.spend() {
		return nil
	}
	var inputs, state []evidence.Edit
	for _, c := range exp.changesOf(e) {
		if c.inState {
			state = append(state, c.Edit)
		} else {
			inputs = append(inputs, c.Edit)
		}
	}
	d, request := exp.diff, proto.CloneOf(exp.request)
	request.IgnoreChanges = append(request.IgnoreChanges, e.ignore...)
	switch {
	case len(inputs) == 0:
	case e.fromProgram && exp.checker != nil:
		checked := exp.check(inputs)
		if checked == nil {
			return nil
		} else if len(checked.GetFailures()) > 0 {
			return &outcome{rejected: true}
		}
		request.News = checked.GetInputs()
	default:
		request.News = evidence.Patch(request.GetNews(), inputs, d.Schema, true)
	}
	if len(state) > 0 {
		request.Olds = evidence.Patch(request.GetOlds(), state, d.Schema, false)
		// The delta describes the state as it was, and would undo the edit.
		delete(request.Olds.Fields, evidence.DeltaKey)
	}
	return exp.ask(request)
}

// overwrites reports whether a remedy replaces a whole collection in which the experiment means to change something.
func (exp *experimenter) overwrites(e experiment) bool {
	if len(e.changes) == 0 {
		return false
	}
	remedied := &evidence.PathSet{}
	for _, c := range exp.changesOf(experiment{applied: e.applied}) {
		if !c.Insert {
			remedied.Add(c.Path)
		}
	}
	return slices.ContainsFunc(e.changes, func(c change) bool {
		length, isCovered := remedied.Above(c.Path)
		return isCovered && length < len(c.Path)
	})
}

func (exp *experimenter) changesOf(e experiment) []change {
	changes := slices.Clone(e.changes)
	for i, applied := range e.applied {
		if applied == 1 {
			changes = append(changes, exp.remedies[i].change)
		}
	}
	return changes
}

// check returns nil if the provider gave no answer.
func (exp *experimenter) check(edits []evidence.Edit) *pulumirpc.CheckResponse {
	response, err := exp.checker.Check(func(program *structpb.Struct) *structpb.Struct {
		return evidence.Patch(program, edits, exp.diff.Schema, true)
	})
	if !exp.answered(err) {
		return nil
	}
	return response
}

func (exp *experimenter) ask(request *pulumirpc.DiffRequest) *outcome {
	response, plan, err := exp.asker.Diff(request)
	if !exp.answered(err) {
		return nil
	}
	c := &call{Case: Case{Schema: exp.diff.Schema, Plan: plan}, urn: exp.diff.urn, documents: exp.diff.documents}
	again := newDiff(c, request, record{})
	again.Answer = lineage.ReadAnswer(response)
	if again.Answer.Changes || response.GetChanges() == pulumirpc.DiffResponse_DIFF_UNKNOWN {
		again.explain(response)
	}
	return outcomeOf(again)
}

func outcomeOf(d *diff) *outcome {
	result := &outcome{
		changes: d.Answer.Changes, replaces: d.Answer.Replaces, changed: &evidence.PathSet{}, shown: &d.Answer.All, countByProperty: map[string]int{},
	}
	for _, f := range changing(d.findings) {
		if !f.neighbour && len(f.Path) > 0 {
			result.changed.Add(f.Path)
			result.paths = append(result.paths, f.Path)
			result.countByProperty[f.Path.Top()]++
		}
	}
	if d.HasOwnPlan() {
		result.shown = result.changed
	}
	return result
}

// mayChange reports whether the provider shows a change at, above or below a path, or one that it does not place.
func (o *outcome) mayChange(path evidence.Path) bool {
	return o.changes && (o.shown.Overlaps(path) || !o.shown.HasAtOrBelow(nil))
}

// allBut returns the choice that applies every remedy except the given ones.
func (exp *experimenter) allBut(left ...int) choice {
	applied := slices.Repeat(choice{1}, len(exp.remedies))
	for _, i := range left {
		applied[i] = 0
	}
	return applied
}

// only returns the choice that applies just the given remedies.
func (exp *experimenter) only(chosen ...int) choice {
	applied := make(choice, len(exp.remedies))
	for _, i := range chosen {
		applied[i] = 1
	}
	return applied
}

// smallestCause finds a smallest set of the candidates that, left unremedied, gives the symptom. All of
// them together must give it and none must not. Each member costs one binary search.
func (exp *experimenter) smallestCause(candidates []int, symptom func(*outcome) bool) (culprits []int, ok bool) {
	for len(candidates) > 0 {
		low, high := 0, len(candidates)
		for high-low > 1 {
			middle := (low + high) / 2
			result := exp.try(exp.allBut(slices.Concat(culprits, candidates[:middle])...))
			switch {
			case result == nil:
				return nil, false
			case symptom(result):
				high = middle
			default:
				low = middle
			}
		}
		culprits = append(culprits, candidates[high-1])
		candidates = candidates[:high-1]
		result := exp.try(exp.allBut(culprits...))
		if result == nil || symptom(result) {
			return culprits, result != nil
		}
	}
	return nil, false
}
