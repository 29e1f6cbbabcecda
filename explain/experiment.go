package explain

import (
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// maxExperiments bounds the extra Diff calls for one resource.
const maxExperiments = 40

// maxLookups bounds the work of questions that earlier experiments answer, counted in remedies. It runs out only
// when thousands of knock-ons meet thousands of roots.
const maxLookups = 20_000_000

// remedy is the edit that puts one difference right.
type remedy struct {
	at      *lineage.Node
	finding *finding // nil for a suspect without one
	edit    evidence.Edit
	// inState is set when state is made to agree with the plan, because no input could agree with state.
	inState bool
}

// remedyFor returns nil for a difference that cannot be put right by editing a value. f may be nil.
func remedyFor(n *lineage.Node, f *finding) *remedy {
	how := byInput
	if f != nil {
		how = f.trial
	}
	if n.Checked.Kind() == evidence.Asset || n.Old.Kind() == evidence.Asset || how == noTrial {
		return nil
	}
	// State holds what a function made of the input, which is no input itself.
	transformed, seen := n.Traits().StateFunc || n.Traits().Transform, n.Of().HasPlan()
	if noInputAgrees := transformed && seen && (!n.Edited() || n.Agrees()); how == byState || noInputAgrees {
		if slices.Contains(n.StatePath(), evidence.Index(-1)) {
			return nil
		}
		return &remedy{at: n, finding: f, inState: true, edit: evidence.Edit{Path: n.StatePath(), Value: n.Promise()}}
	}
	r := &remedy{at: n, finding: f, edit: evidence.Edit{Path: n.Path(), Value: n.Prior, Insert: !n.Step.IsKey() && n.Checked == nil}}
	if n.Edited() && (!seen || transformed) {
		r.edit.Value = n.Old
	}
	return r
}

// outcome is what the provider answered in an experiment.
type outcome struct {
	changes, replaces bool
	changed           evidence.PathSet
	countByProperty   map[string]int
}

// choice has a 1 for each remedy that is applied. As a string it keys the outcomes.
type choice []byte

// laboratory runs a resource's experiments, each once.
type laboratory struct {
	diff     *diff
	request  *pulumirpc.DiffRequest
	remedies []*remedy
	outcomes map[string]*outcome
	runs     int
	lookups  int
	// exhausted is set once an experiment was refused for lack of budget.
	exhausted bool
}

// try diffs again with the chosen remedies applied. It returns nil if that cannot be done.
func (lab *laboratory) try(applied choice, ignore ...string) *outcome {
	if lab.lookups += len(applied); lab.lookups > maxLookups {
		lab.exhausted = true
		return nil
	}
	if known, tried := lab.outcomes[string(applied)]; tried && len(ignore) == 0 {
		return known
	}
	if lab.exhausted = lab.exhausted || lab.runs == maxExperiments; lab.exhausted {
		return nil
	}
	lab.runs++
	var inputs, state []evidence.Edit
	for i, r := range lab.remedies {
		if applied[i] == 1 && r.inState {
			state = append(state, r.edit)
		} else if applied[i] == 1 {
			inputs = append(inputs, r.edit)
		}
	}
	request := proto.CloneOf(lab.request)
	request.IgnoreChanges = append(request.IgnoreChanges, ignore...)
	if len(inputs) > 0 {
		request.News = evidence.Patch(request.GetNews(), inputs, lab.diff.schema, true)
	}
	if len(state) > 0 {
		request.Olds = evidence.Patch(request.GetOlds(), state, lab.diff.schema, false)
		// The delta describes the state as it was, and would undo the edit.
		delete(request.Olds.Fields, evidence.DeltaKey)
	}
	result := lab.run(request)
	if len(ignore) == 0 {
		lab.outcomes[string(applied)] = result
	}
	return result
}

func (lab *laboratory) run(request *pulumirpc.DiffRequest) *outcome {
	response, recorder, err := lab.diff.recorder.Rediff(request)
	if err != nil {
		lab.exhausted = interrupted(err)
		return nil
	}
	s := &subject{urn: lab.diff.urn, schema: lab.diff.schema, recorder: recorder, documents: lab.diff.documents}
	again := newDiff(s, request, record{})
	if again.Answer = lineage.ReadAnswer(response); again.Answer.Changes || response.GetChanges() == pulumirpc.DiffResponse_DIFF_UNKNOWN {
		again.explain(response)
	}
	return outcomeOf(again)
}

func outcomeOf(d *diff) *outcome {
	result := &outcome{changes: d.Answer.Changes, replaces: d.Answer.Replaces, countByProperty: map[string]int{}}
	for _, f := range changing(d.findings) {
		if !f.neighbour && len(f.path) > 0 {
			result.changed.Add(f.path)
			result.countByProperty[f.path.Top()]++
		}
	}
	return result
}

// allBut returns the choice that applies every remedy except the given ones.
func (lab *laboratory) allBut(left ...int) choice {
	applied := slices.Repeat(choice{1}, len(lab.remedies))
	for _, i := range left {
		applied[i] = 0
	}
	return applied
}

// only returns the choice that applies just the given remedies.
func (lab *laboratory) only(chosen ...int) choice {
	applied := make(choice, len(lab.remedies))
	for _, i := range chosen {
		applied[i] = 1
	}
	return applied
}

// smallestCause finds a smallest set of the candidates that, left unremedied, gives the symptom. All of
// them together must give it and none must not. Each member costs one binary search.
func (lab *laboratory) smallestCause(candidates []int, symptom func(*outcome) bool) (culprits []int, ok bool) {
	for len(candidates) > 0 {
		low, high := 0, len(candidates)
		for high-low > 1 {
			middle := (low + high) / 2
			result := lab.try(lab.allBut(slices.Concat(culprits, candidates[:middle])...))
			switch {
			case result == nil:
				return nil, false
			case symptom(result):
				high = middle
			default:
				low = middle
			}
		}
		culprits, candidates = append(culprits, candidates[high-1]), candidates[:high-1]
		result := lab.try(lab.allBut(culprits...))
		if result == nil || symptom(result) {
			return culprits, result != nil
		}
	}
	return nil, false
}

// offeredIgnores returns every ignoreChanges entry that the findings would be given, and withdraws the other offers of it.
func (d *diff) offeredIgnores() (entries []string) {
	adviser := newAdviser(d.subject, d.findings)
	for _, f := range changing(d.findings) {
		note := d.noteOf(f, "")
		offers := adviser.fixesFor(f, &note)
		if i := slices.IndexFunc(offers, func(o offer) bool { return o.Action == ActionIgnoreChanges }); i >= 0 {
			entries = append(entries, offers[i].Paths...)
		} else {
			f.withdraw(ActionIgnoreChanges)
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}
