package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

const stateHoldsResult = "State holds the result of a function that the provider applies to the input (StateFunc), not the input itself."

func upgradedState(d *diff, l *lineage) *finding {
	if d.plan == nil || l.stored.Kind() == evidence.Asset || l.stored.IsEmpty() && l.prior.IsEmpty() {
		return nil
	}
	intact := evidence.Survives(l.stored, l.prior, l.schema) && !l.stored.IsEmpty()
	wasRight := evidence.Survives(l.checked, l.stored, l.schema) && l.checked.IsEmpty() == l.stored.IsEmpty()
	if intact || !wasRight || l.agrees() || l.computed && l.checked.IsNull() {
		return nil
	}
	what := "changed it"
	if l.prior.IsEmpty() {
		what = "lost it"
	}
	f := found(StateUpgraded, "The stored state agrees with your program, but the provider's migration of that state "+what+".")
	return f.recurring(RecursNo).orIgnore().withFix(
		"Look in the provider's upgrade guide for a new unit, form or name, and write the value that way.",
		"Check the state upgrader or TransformFromState, and document the change.")
}

func reshapedState() *finding {
	f := found(StateUpgraded, "State holds a list here, where the provider now takes a single value. An update stores it in the new shape.")
	return f.recurring(RecursNo).doubted(true)
}

func transformedByStateFunc(d *diff, l *lineage) *finding {
	if !l.traits().StateFunc || l.checked.IsNull() || !l.agrees() || d.plan == nil {
		return nil
	}
	f := found(StateFunc, "Your program's value equals the stored one, but the provider transforms it before comparing. "+stateHoldsResult)
	return f.orIgnore().withFix("Give the original value, not the stored result.",
		"Make the StateFunc leave its own results alone, and have Read store the same form.")
}

// unsetByProgram explains a change to something that the program does not set.
func unsetByProgram(d *diff, l *lineage) *finding {
	if !l.checked.IsNull() {
		return nil
	}
	if d.plan == nil {
		return d.unsetOnWire(l)
	}
	// SDKv2 does not keep null and zero apart in the rest of an element or resource that changes anyway.
	blurred := d.schema.Origin == evidence.SDKv2 && l.prior.IsZero() && l.planned.IsZero()
	source := d.todaysDefault(l)
	switch {
	case l.planned.Kind() == evidence.Unknown:
		return recomputed()
	case source.Terraform && !l.planned.IsNull() && (!source.known || evidence.Alike(source.value, l.planned)):
		return d.appliedDefault(l, source).doubted(blurred)
	case l.computed && l.displaced:
		return recomputed()
	case l.prior.IsZero() && l.planned.IsZero() && l.prior.Kind() == evidence.Object && l.prior.Len() > 0 && !l.computed:
		return d.stateCause(l, extra(l), false)
	case blurred && (l.prior.IsNull() || l.planned.IsNull()):
		return blurredByChange()
	case l.prior.IsZero() && l.planned.IsNull():
		return nullVersusEmpty(l)
	case l.planned.IsZero() && !l.computed:
		return d.stateCause(l, extra(l), false)
	}
	if f := d.reachedByConfig(l.planned, l.prior); f != nil {
		return f
	}
	return plannedByProvider()
}

// unsetOnWire does the same from the answer alone, which shows a removal but not what else is planned.
func (d *diff) unsetOnWire(l *lineage) *finding {
	path := l.path()
	_, removed := d.answer.removed.Above(path)
	switch {
	case !d.hasOld:
		return nil
	case !removed && (l.computed || l.schema == nil && d.answer.all.Has(path)):
		return recomputed().inferredIf(true)
	case l.computed:
		return nil
	case l.prior.IsZero() && l.prior.Kind() != evidence.Object || l.prior.IsEmpty():
		return blurredByChange().inferredIf(true)
	default:
		return d.stateCause(l, extra(l), false)
	}
}

// setByProgram explains a change to something that the program sets as it did before.
func setByProgram(d *diff, l *lineage) *finding {
	if l.checked.IsNull() || l.checked.Kind() == evidence.Asset {
		return nil
	}
	wanted := l.config
	if d.plan != nil {
		overridden := l.planned.Kind() == evidence.Unknown || l.planned.IsEmpty() && !wanted.IsZero() ||
			wanted.IsScalar() && !evidence.Survives(wanted, l.planned, l.schema)
		switch {
		case l.traits().StateFunc:
			wanted = l.planned
		case l.agrees() || overridden:
			return found(PlanModified, "The provider's plan (CustomizeDiff or a plan modifier) puts something else in place of your program's value.").
				orIgnore().withFix("", "Leave a value that the program sets as it is in the plan.")
		}
	}
	var f *finding
	isBlock := wanted.Kind() == evidence.Object && l.traits().Type != evidence.MapType && (l.schema != nil || wanted.Len() > 0 || wanted.ListsDefaults())
	switch respelling := d.documents.Respelling(wanted, l.prior); {
	case respelling != "":
		f = normalized(respelling)
	case !isBlock && wanted.IsZero() && l.prior.IsZero() && (l.isField() || l.schema == nil || !wanted.IsScalar()):
		f = nullVersusEmpty(l)
	case !d.hasOld && (!isBlock || !wanted.IsZero()):
		return nil
	case l.prior.IsEmpty():
		f = omitted(l, isBlock)
	default:
		f = differing(l, d.documents.Compare(wanted, l.prior))
	}
	if l.traits().StateFunc {
		f.also(stateHoldsResult)
	}
	return d.stateCause(l, f, d.edited(l))
}

// stateCause completes a finding that blames state with what is known of how state came to be that way.
func (d *diff) stateCause(l *lineage, f *finding, looksEdited bool) *finding {
	f.orIgnore().inferredIf(d.plan == nil)
	switch {
	case looksEdited:
		f.also("Or you have just edited it: a refresh overwrote the recorded inputs, so the two look alike.")
	case !d.hasOld:
		f.also("Or you have just edited it: the recorded inputs are not known.")
	case !evidence.Same(l.unrefreshed, l.stored, l.schema):
		if f.also("The refresh in this run read it that way.").cause != StateNormalized {
			f.recurs = RecursUnknown
		}
		return f
	default:
		return f
	}
	f.ambiguous = true
	return f.inferredIf(true).recurring(RecursUnknown)
}

var respellings = map[string]string{
	evidence.JSON:       "the same JSON document, formatted differently",
	evidence.YAML:       "the same YAML document, formatted differently",
	evidence.Whitespace: "the same text with other spaces or line breaks",
	evidence.Case:       "the same text in other upper and lower case",
	evidence.Order:      "the same items in another order",
	evidence.Numeral:    "the same number, written differently",
}

func normalized(respelling string) *finding {
	f := found(StateNormalized, "State holds "+respellings[respelling]+", and the provider takes that for a change.")
	providerFix := "Treat the two forms as equal, with a DiffSuppressFunc or a type with semantic equality."
	if respelling == evidence.Order {
		providerFix = "Make it a set, or have Read keep the program's order."
	}
	return f.refined(respelling).recurring(RecursLikely).
		withFix("Write it exactly as state has it (`pulumi preview --diff` shows that).", providerFix)
}

func nullVersusEmpty(l *lineage) *finding {
	if l.checked.IsNull() && l.prior.IsNull() {
		return found(NullVsEmpty, "Neither your program nor state has a value here, and the provider plans "+emptiness(l.planned)+".").
			withFix("", "Have Create, Update and Read store what the plan has.")
	}
	f := found(NullVsEmpty, "Your program has "+emptiness(l.checked)+" here and state has "+emptiness(l.prior)+", and the provider tells the two apart.")
	fix := "Leave it out of your program."
	if !l.prior.IsNull() {
		fix = "Set it to " + emptiness(l.prior) + " in your program."
	}
	return f.recurring(RecursLikely).orIgnore().withFix(fix, "Have Create, Update and Read store null or empty as the program gave it.")
}

func emptiness(v *evidence.Value) string {
	if v.IsEmpty() {
		return v.Shape()
	}
	return "the type's zero value"
}

func omitted(l *lineage, isBlock bool) *finding {
	f := found(StateOmitted, "Your program sets this, but the provider did not store it.").recurring(RecursLikely)
	if isBlock && l.checked.IsZero() {
		f.message = "Your program sets this block, but the provider did not store it."
		return f.withFix("Leave the block out, since all its fields are empty or zero.",
			"Have Read write the block back when its fields are empty or zero.")
	}
	return f.withFix("If the cloud does not support it, leave it out.",
		"Have Create, Update and Read store it, or keep the prior value when the API does not return it.")
}

func extra(l *lineage) *finding {
	f := found(StateExtra, "State holds this although your program does not set it, so the provider plans to remove it.")
	providerFix := "If the cloud adds it, have Read leave it out."
	if l.isField() {
		providerFix = "If the cloud fills it in, mark it Computed as well as Optional."
	}
	return f.withFix("If it should stay, add it to your program as state has it (`pulumi preview --diff` shows that).", providerFix)
}

func differing(l *lineage, relation evidence.DocumentRelation) *finding {
	f := found(StateDiffers, "State holds another value than your program: the cloud rewrote it, or a refresh picked up a change made outside Pulumi.")
	f.withFix("Apply once to undo an outside change. If the diff comes back, write the value as state has it.",
		"If the API rewrites the value, suppress the difference or keep the program's form in Read.")
	if relation == evidence.SecondAdds {
		f.recurs, f.fix = RecursLikely, "Add the extra entries to your document, and format it as state has it (`pulumi preview --diff` shows that)."
	}
	if l.displaced && l.parent.parent.traits().Type == evidence.SetType {
		f.also("This one field makes it a different element of the set.")
	}
	return f.withDocuments(relation)
}

func recomputed() *finding {
	f := found(ComputedUnknown, "The provider fills this in, and works it out again whenever the resource changes.")
	f.follows = true
	return f.doubted(true).withFix("", "If an update keeps the value, say so in the plan, with UseStateForUnknown or in CustomizeDiff.")
}

func blurredByChange() *finding {
	f := found(NullVsEmpty, "When a resource changes, the provider's plan swaps null and empty in parts that stay as they are.")
	f.follows = true
	return f.doubted(true)
}

func plannedByProvider() *finding {
	return found(PlanModified, "Your program does not set this. The provider's own plan (CustomizeDiff or a plan modifier) changes it.").
		withFix("", "Change it in the plan only when something that it depends on changes.")
}
