package explain

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// Cause is a stable code for why a path changes or does not. Each has a page in the manual.
type Cause string

// units has every cause, in the order of the stages that a value passes through.
var units = []*unit{
	&inputChanged,
	&inputUnknown,
	&inputVolatile,
	&transformed,
	&notTargeted,
	&defaultApplied,
	&defaultKept,
	&checkRewrote,
	&conversionChanged,
	&conversionFailed,
	&stateNormalized,
	&stateOmitted,
	&stateExtra,
	&stateDiffers,
	&nullVsEmpty,
	&stateUpgraded,
	&stateFunc,
	&planModified,
	&computedUnknown,
	&providerConfigChanged,
	&providerUpgraded,
	&diffSuppressed,
	&computedKept,
	&ignored,
	&ignoreUnmatched,
	&drift,
	&importConflict,
	&importInvalid,
	&importMissing,
	&applyInconsistent,
	&optionChanged,
	&replaceOnChanges,
	&dependencyChanged,
	&sharedOwnership,
	&renamed,
	&removed,
	&unexplained,
}

// Causes returns every cause, in the order of the stages that a value passes through.
func Causes() []Cause {
	causes := make([]Cause, len(units))
	for i, u := range units {
		causes[i] = u.cause
	}
	return causes
}

// unit is all that is particular to one cause.
type unit struct {
	cause   Cause
	traits  trait
	rules   []rule
	phrases phrases
	// partsAt is the stage at which the value parts from the others, and hook the provider's code that acts there.
	partsAt lineage.Label
	hook    evidence.Hook
	// revise, if set, may rewrite a Diff's finding of any cause, once its effect and its root are known.
	revise func(*subject, *finding)
	// probe, if set, asks the provider what a Diff's finding with this cause has left open.
	probe func(*laboratory, *finding)
	// headline, if set, opens a warning whose first note has this cause.
	headline string
	// inDynamicProvider, if set, is the one advice where the provider is the user's own code.
	inDynamicProvider string
	// whenCut, if set, takes the place of a message's first sentence where the path is cut short at a secret.
	whenCut string
}

// trait is what attribution, proof, advice and rendering need to know of a cause.
type trait uint16

const (
	// isEdit is a change that the program asks for. Other paths may be copies of it, and no fix may undo it.
	isEdit trait = 1 << iota
	// blamesState is a diff that the program's standing still does not explain.
	blamesState
	// byPlan is the provider's own doing in its plan, so any other root is a likelier start for a knock-on.
	byPlan
	// copies marks a value that the provider may have copied from an edit.
	copies
	// follows marks a cause that a knock-on can have in its own right, and not only by standing next to its root.
	follows
	// derived is a change that no edit of its own path can put right, and derivedIfUnset one where the program has no value.
	derived
	derivedIfUnset
	// stirsOutputs is an edit that the Plugin Framework takes back only after it has marked the outputs unknown.
	stirsOutputs
	// fromOutside is a change that was made in the cloud, and mayBeOutside one that might have been.
	fromOutside
	mayBeOutside
	// fromElsewhere is a change that another resource, or one of the provider's settings, brings.
	fromElsewhere
	// meantToIgnore is a diff that the user has already tried to hide.
	meantToIgnore
	// wrapsDetail makes a replacement of a change whose own cause is in the detail.
	wrapsDetail
	// isHooksDoing is a cause whose hook is worth naming even where the provider is not at fault.
	isHooksDoing
	// saysNothing is no cause at all, so nothing can prove it.
	saysNothing
)

// has reports whether the cause has any of the traits. One from a later release has none.
func (c Cause) has(traits trait) bool { return unitOf[c].traits&traits != 0 }

// rule finds one way in which a cause shows.
type rule struct {
	on occasion
	at stage
	// find returns nil if this is not the cause. It may assume that no rule of an earlier stage fits.
	find func(*subject, *lineage.Node) *finding
	// needsPlan makes the finding an inference when Terraform's plan was not seen.
	needsPlan bool
}

// occasion is what has happened at a path.
type occasion uint8

const (
	// In a Diff: the value, the order of a list or the shape changes, or it stays as it is.
	valueChanges occasion = iota
	valueStays
	orderChanges
	orderStays
	shapeChanges
	// planFails is any path of a Diff that returned an error, and callFails the whole resource in any call that did.
	planFails
	callFails
	// In a refresh: Read changed state, or only the recorded inputs.
	stateRead
	inputRead
	// In an import: any property of what was read, any of the inputs that failed Check, and one that a failure names.
	imported
	importFails
	importRejected
	// applied is a path at which Create or Update stored something other than it was to.
	applied
	occasionCount
)

// stage is where on its way a value parts from what it is compared with. The earliest stage that accounts for a
// path names its cause; within a stage, the order of [units] decides.
type stage uint8

const (
	atProgram stage = iota
	atOldDefault
	atDefault
	atCheck
	atConversion
	atEdit
	atUpgrade
	atPlannedDefault
	atPlan
	atSpelling
	atTransform
	atState
	atLast
)

var (
	unitOf   = map[Cause]unit{}
	rulesOn  [occasionCount][]rule
	revisers []func(*subject, *finding)
)

// The rules use these tables, so the tables cannot be set from them where they are declared.
func init() {
	for _, u := range units {
		unitOf[u.cause] = *u
		if u.revise != nil {
			revisers = append(revisers, u.revise)
		}
		for _, r := range u.rules {
			rulesOn[r.on] = append(rulesOn[r.on], r)
		}
	}
	for _, rules := range rulesOn {
		slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(a.at, b.at) })
	}
}

// judge returns the finding of the first rule that fits, or nil.
func (s *subject) judge(on occasion, n *lineage.Node) *finding {
	for _, r := range rulesOn[on] {
		if f := r.find(s, n); f != nil {
			f.at = n
			if !f.placed {
				f.path = n.Path()
			}
			return f.inferredIf(r.needsPlan && !n.Of().HasPlan())
		}
	}
	return nil
}
