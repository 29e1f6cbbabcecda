package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// unit is what this package needs to know of a cause, apart from its rules.
type unit struct {
	finding.Definition
	// partsAt is the stage at which the value parts from the others, and hook the provider's code that acts there.
	partsAt lineage.Label
	hook    evidence.Hook
	// probe, if set, asks the provider what a Diff's finding with this cause has left open.
	probe func(*experimenter, *draft)
	// inDynamicProvider, if set, is the one advice where the provider is the user's own code.
	inDynamicProvider string
}

var units = map[note.Cause]unit{}

// define makes a cause known. Its file calls this from init, and then adds its rules to their occasions.
func define(cause note.Cause, u unit) {
	units[cause] = u
	finding.Define(cause, u.Definition)
}

// The occasions: what can have happened at a path.
var (
	// In a Diff: the value, the order of a list or the shape changes, or it stays as it is.
	valueChanges, valueStays occasion[*diff]
	orderChanges, orderStays occasion[*diff]
	shapeChanges             occasion[*diff]
	// planFails is any path of a Diff that returned an error, and callFails the whole resource in any call that did.
	planFails occasion[*diff]
	callFails occasion[*call]
	// In a refresh: Read changed state, or only the recorded inputs.
	stateRead, inputRead occasion[*call]
	// In an import: any property of what was read, any of the inputs that failed Check, and one that a failure names.
	imported, importFails, importRejected occasion[*importCheck]
	// applied is a path at which Create or Update stored something other than it was to.
	applied occasion[*write]
)

// stage is where on its way a value parts from what it is compared with. The earliest stage whose rule fits names the
// cause. Two rules for one occasion may share a stage only if they never both fit.
type stage uint8

const (
	// atProgram is the program's own value, whatever became of it.
	atProgram stage = iota
	// atRefresh is a change in the cloud that this run has read.
	atRefresh
	// atOldDefault is a default that Check kept from the last run, and atDefault one that it applies now.
	atOldDefault
	atDefault
	// atSetting is a provider's setting that Check copies.
	atSetting
	// atCheck is anything else that Check changed, and atConversion what Terraform's types did.
	atCheck
	atConversion
	// atImport is a value that an import did not read.
	atImport
	// atEdit is a difference from the recorded inputs. Later stages may assume that the user made none.
	atEdit
	// atUpgrade is a migration of state, and atStateFunc a function that the provider applies to the input.
	atUpgrade
	atStateFunc
	// atPlannedRespelling is a value that the plan fills in, and that state has in another form.
	atPlannedRespelling
	// atPlannedDefault is a default, and atPlannedSetting a provider's setting, that only the plan fills in.
	atPlannedDefault
	atPlannedSetting
	// atPlan is anything else that the plan decides.
	atPlan
	// atSpelling is a value that state has in another form, and atEmptiness null against empty.
	atSpelling
	atEmptiness
	// atTransform is a value that equals state's once a function has been applied.
	atTransform
	// atState is any other difference from state.
	atState
	// atValidation is a value that is as the cloud has it, and that the provider rejects.
	atValidation
	atLast
)

// rule returns nil if its cause is not the one at this path. It may assume that no rule of an earlier stage fits.
type rule[Call any] func(Call, *lineage.Node) *draft

// occasion has the rules for one thing that can happen at a path, by stage.
type occasion[Call any] [atLast + 1][]rule[Call]

func (o *occasion[Call]) add(at stage, find rule[Call]) { o[at] = append(o[at], find) }

// judge returns the finding of the first rule that fits, or nil.
func (o *occasion[Call]) judge(c Call, n *lineage.Node) *draft {
	for stage := range o {
		for _, find := range o[stage] {
			if f := find(c, n); f != nil {
				return f.about(n)
			}
		}
	}
	return nil
}

// needsPlan makes a rule's finding an inference when Terraform's plan was not seen.
func needsPlan[Call any](find rule[Call]) rule[Call] {
	return func(c Call, n *lineage.Node) *draft {
		f := find(c, n)
		if f == nil {
			return nil
		}
		return f.inferredIf(!n.Of().HasPlan())
	}
}

// A revision may change a Diff's finding of any cause, once its effect and its root are known. The turns have this order.
type turn uint8

const (
	// completing is for a cause's own findings, before another cause can take them over.
	completing turn = iota
	forUpgrade
	// forIgnoreChanges keeps all that has been said, and puts its own reason in front.
	forIgnoreChanges
	// forImport takes over only what is still an edit.
	forImport
	// forHistory comes last, as it changes no cause.
	forHistory
)

var revisions [forHistory + 1][]func(*diff, *draft)

func addRevision(when turn, revise func(*diff, *draft)) {
	revisions[when] = append(revisions[when], revise)
}
