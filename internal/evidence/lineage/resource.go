// Package lineage lines up a resource's values at every stage that they pass through, path by path. It says what
// holds at each path, and knows no causes.
//
// What is known varies: a log has no plan, and an old engine sends no old inputs. That is dealt with here. A fact
// that cannot be seen is worked out from what can, or is false.
package lineage

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Stages holds one path's value at each stage:
//
//	Old ┄┄ Program ──Check──▶ Checked ──▶ Config ──┐
//	                                               ├─▶ Planned ──apply──▶ Applied
//	Unrefreshed ──Read──▶ Stored ──upgrade──▶ Prior ┘
//
// In a Diff, a stage before Planned that was not observed repeats its neighbour.
type Stages struct {
	Old, Program, Checked, Config, Unrefreshed, Stored, Prior, Planned, Applied *evidence.Value
}

// Stage names one of the [Stages].
type Stage uint8

// The stages.
const (
	Old Stage = iota
	Program
	Checked
	Config
	Unrefreshed
	Stored
	Prior
	Planned
	Applied
	stageCount
)

func (s *Stages) all() [stageCount]**evidence.Value {
	return [...]**evidence.Value{&s.Old, &s.Program, &s.Checked, &s.Config, &s.Unrefreshed, &s.Stored, &s.Prior, &s.Planned, &s.Applied}
}

func (s *Stages) at(stage Stage) *evidence.Value { return *s.all()[stage] }

// Recorder is the operation that wrote the old inputs.
type Recorder uint8

// The recorders.
const (
	// UpOrRefresh is all that a provider can know. A refresh copies state over the inputs, and leaves no sign.
	UpOrRefresh Recorder = iota
	Up
	Import
)

// Resource is what one call shows of a resource.
type Resource struct {
	Root   Stages
	Schema *evidence.Schema
	// Answer is a Diff's. For any other call it is empty.
	Answer Answer
	// Ignored holds the entries of ignoreChanges.
	Ignored *evidence.PathSet
	// Replaces holds the paths that Terraform's plan says force a replacement, with a set's element as AnyIndex.
	Replaces []evidence.Path

	// HasProgram is set when Check's request was kept. Otherwise the program is the new inputs less their defaults.
	HasProgram bool
	// Recorder is what wrote the old inputs, but for the top-level properties in Unsure.
	Recorder Recorder
	Unsure   map[string]bool
	// MayHaveLeft is that of [evidence.History].
	MayHaveLeft func(evidence.Path) bool

	// Fresh is the state that a preview's Create planned for the resource's replacement, or nil. It shows the defaults.
	Fresh *evidence.Value

	hasPlan bool
	// isPlanFromPreview is that of [evidence.Plan].
	isPlanFromPreview bool
	// legacyPlan is set for a plan that SDKv2 made.
	legacyPlan bool
}

// HasOld reports whether the recorded inputs are known.
func (r *Resource) HasOld() bool { return r.Root.Old != nil }

// HasPlan reports whether Terraform's plan was seen. Without it, what changes is read from the answer.
func (r *Resource) HasPlan() bool { return r.hasPlan }

// HasOwnPlan reports whether the plan is the one behind this very Diff, so that another Diff would have one too.
func (r *Resource) HasOwnPlan() bool { return r.hasPlan && !r.isPlanFromPreview }

// Complete adds Terraform's plan, if there is one. Without one, an answer that names no paths gets them as the
// engine would find them, from the inputs.
func (r *Resource) Complete(plan *evidence.Plan) {
	r.hasPlan = plan != nil
	if r.hasPlan {
		r.Root.Config = plan.Config
		r.Root.Prior = plan.Prior
		r.Root.Planned = plan.Planned
		r.Replaces = plan.Replaces
		r.isPlanFromPreview = plan.IsFromPreview
		r.legacyPlan = plan.Legacy || r.Schema.Is().Origin == evidence.SDKv2
	} else if r.Answer.Changes {
		r.AnswerFromInputs()
	}
}

// Promised is the stage that says best what a Create or Update was to store.
func (r *Resource) Promised() Stage {
	if r.hasPlan {
		return Planned
	}
	return Checked
}

// AnswerFromInputs fills in an answer that names no paths with those at which the inputs changed.
func (r *Resource) AnswerFromInputs() {
	if len(r.Answer.Paths) == 0 && r.HasOld() {
		Differences(r.Root.Checked, r.Root.Old, r.Schema, func(n *Node) { r.Answer.Add(n.Path(), false) })
	}
}

// At returns the node at a path, taking each index as it stands in every stage.
func (r *Resource) At(path evidence.Path) *Node {
	n := &Node{Stages: r.Root, Schema: r.Schema, walk: &walk{Resource: r, lead: Checked, base: Prior}}
	for _, step := range path {
		child := n.child(step)
		from := n.all()
		for i, stage := range child.all() {
			*stage = (*from[i]).At(evidence.Path{step})
		}
		n = child
	}
	return n
}
