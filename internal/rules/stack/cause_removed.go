package stack

import (
	"regexp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/record/history"
)

// Removed is a delete that is no rename.
const Removed note.Cause = "removed"

// pending is the detail for an old copy that a replacement has left.
const pending = "pending"

func init() {
	finding.Define(Removed, finding.Definition{})
	addRule(addDeletes, explainRemovals)
	addRule(addDeletes, explainOldCopies)
}

func explainRemovals(s *Stack) {
	dependents := map[*record.Operation]map[string][]string{}
	for _, resource := range s.Resources() {
		gone := resource.Deletion
		if gone == nil || s.renames().isRenamed[gone] {
			continue
		}
		if dependents[gone.Operation] == nil {
			dependents[gone.Operation] = dependentsIn(gone.Operation.State())
		}
		f := s.add(gone.URN, whyRemoved(s, resource))
		f.Operation = note.OperationDelete
		if s.renames().hasTwins[gone] && !resource.IsGone {
			f.Add(finding.Say("It may have been renamed, but several resources have the same inputs."))
			f.Advice = "If you renamed it, add its old name to the new resource's aliases option."
		}
		if names := s.namesOf(dependents[gone.Operation][gone.URN]); names != "" {
			f.Add(finding.Say("It was used by %s.", names))
		}
	}
}

func dependentsIn(state history.State) map[string][]string {
	dependents := map[string][]string{}
	for urn, recorded := range state {
		for _, dependency := range recorded.Dependencies {
			dependents[string(dependency)] = append(dependents[string(dependency)], urn)
		}
	}
	return dependents
}

func whyRemoved(s *Stack, resource *record.Resource) *finding.Finding {
	removed := func(format string, arguments ...any) *finding.Finding {
		return finding.New(Removed, note.EffectDelete, finding.Say(format, arguments...))
	}
	o := resource.Deletion.Operation
	ranNoProgram := o.Program == nil && !o.HasDeclarations()
	if ranNoProgram || o.Declaration(resource.URN) != nil {
		return removed("This operation deletes resources whatever your program says, as `pulumi destroy` does. It %s.", fateOf(resource, "the resource"))
	}
	if resource.IsGone {
		return removed("Your program no longer declares this, so Pulumi has deleted it.")
	}
	if unknown := unknownBehind(s, resource.Deletion); unknown != "" {
		f := removed("Your program does not declare this in the preview. "+
			"If it does so inside an `apply`, which has not run because %s has unknown outputs, the update keeps it. Otherwise the update deletes it and its data.", unknown)
		f.Certainty = note.Inferred
		return f
	}
	f := removed("Your program no longer declares this, so Pulumi %s.", fateOf(resource, "it"))
	if !onlyLeavesState(resource) {
		f.Advice = "To keep it in the cloud, put it back with the retainOnDelete option, run `pulumi up`, and then remove it."
	}
	return f
}

func onlyLeavesState(deleted *record.Resource) bool {
	return deleted.IsRetained() || deleted.Deletion.IsComponent
}

// fateOf says what Pulumi does to a resource that it deletes.
func fateOf(deleted *record.Resource, name string) string {
	if onlyLeavesState(deleted) {
		return "drops " + name + " from state"
	}
	return "deletes " + name + " and its data"
}

// inCallback matches the files in which the SDKs run the function given to an apply.
var inCallback = regexp.MustCompile(`[/\\]pulumi[/\\].*(output\.(js|ts|py)|internal[/\\]types\.go)`)

// unknownBehind names a resource whose unknown outputs may have kept the program from declaring another, or returns "".
// It is wrong where the program has really dropped a resource that depends on one that changes.
func unknownBehind(s *Stack, gone *record.Change) string {
	recorded := gone.Operation.State()[gone.URN]
	for _, dependency := range recorded.Dependencies {
		if s.Resource(string(dependency)).HasUnknownOutputs {
			return s.Names.Name(string(dependency))
		}
	}
	wasDeclaredInApply := slices.ContainsFunc(recorded.StackTrace, func(frame apitype.StackFrameV1) bool { return inCallback.MatchString(frame.SourcePosition) })
	if wasDeclaredInApply && s.HasUnknownOutputs {
		return "another resource"
	}
	return ""
}

// explainOldCopies tells of those that an earlier update replaced, and did not get to delete.
func explainOldCopies(s *Stack) {
	for _, resource := range s.Resources() {
		if !resource.DeletesLeftover() {
			continue
		}
		f := s.add(resource.URN, finding.New(Removed, note.EffectDelete,
			finding.Say("An earlier update replaced this resource but did not delete the old copy. This update deletes that copy and its data.")))
		f.Operation, f.Detail = note.OperationDelete, pending
	}
}
