package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// keepRules explain a path that does not change although something asks it to.
var keepRules = []rule{lostInConversion, keptDefault, ignoredDifference, keptByPlan, undoneByCheck}

func undoneByCheck(d *diff, l *lineage) *finding {
	if l.program.IsNull() || !d.rewritten(l) {
		return nil
	}
	return found(CheckRewrote, "While checking the inputs the provider replaces your program's value, and the result matches state.").standingIf(true)
}

func ignoredDifference(d *diff, l *lineage) *finding {
	// Not l.agrees: the Plugin Framework bridge copies state into the configuration at an ignored path.
	if len(d.ignore) == 0 || evidence.Same(l.checked, l.prior, l.schema) || l.checked.IsNull() && l.computed || l.checked.IsZero() && l.prior.IsZero() {
		return nil
	}
	if _, covered := d.ignored.Covering(l.path()); !covered {
		return nil
	}
	return found(Ignored, "State differs from the inputs here, and ignoreChanges hides that.").standingIf(true)
}

func keptByPlan(d *diff, l *lineage) *finding {
	if l.agrees() || l.checked.Kind() == evidence.Unknown || l.unplanned {
		return nil
	}
	// Inputs that an import has just written, or that Check supplied, are nobody's edit.
	edited := d.edited(l) && d.operation != OperationImport && !d.defaulted(l)
	traits := l.traits()
	switch {
	case l.checked.IsNull() && !edited, d.defaulted(l):
		return nil
	case l.checked.IsZero() && l.prior.IsZero():
		if !edited || l.checked.IsNull() || l.refreshed {
			return nil
		}
		return found(NullVsEmpty, "Your program now has "+emptiness(l.checked)+" here and state has "+emptiness(l.prior)+
			". The provider takes them for the same, so the edit does nothing.").inferredIf(d.plan == nil)
	case l.checked.IsEmpty() && l.computed, l.checked.IsNull() && l.schema == nil && !l.prior.IsNull():
		f := found(ComputedKept, "Your program no longer sets this, but the provider keeps the stored value instead of resetting it (Optional and Computed).")
		return f.inferredIf(l.schema == nil).recurring(RecursNo).standingIf(!edited).withFix("To change it, set it to the value that you want.", "")
	case !edited && (traits.WriteOnly || l.checked.Kind() == evidence.Asset || !d.schema.Is().Live() && l.prior.IsNull()):
		// Only the live schema says what is write-only.
		return nil
	case traits.StateFunc && !l.checked.IsNull():
		f := found(StateFunc, stateHoldsResult+" Your program's value gives the same result, so nothing changes.")
		return f.inferredIf(traits.Suppressor).standingIf(!edited || evidence.Same(l.old, l.stored, l.schema))
	}
	respelled := d.documents.Respelling(l.config, l.prior) != ""
	// A refresh copies state's spelling into the old inputs, which makes the program's own look new.
	edited = edited && (!respelled || !d.refreshMayExplain(l))
	plainlyDifferent := l.config.Kind() == l.prior.Kind() && (l.prior.Kind() == evidence.Number || l.prior.Kind() == evidence.Bool)
	leftOut := d.answer.changes && !d.answer.replaces && !respelled
	f := d.suppressed(l).withDocuments(d.documents.Compare(l.config, l.prior)).standingIf(!edited && !plainlyDifferent && !leftOut)
	if plainlyDifferent {
		f.recurs = RecursLikely
	}
	return f
}

func (d *diff) suppressed(l *lineage) *finding {
	const apply = "To apply it, replace the resource (`pulumi up --replace URN`), or change it outside Pulumi and refresh."
	f := found(DiffSuppressed, "Your program differs from state here, but the provider sees no change, so it applies nothing.")
	switch traits := l.traits(); {
	case traits.WriteOnly:
		f.message = "This is write-only: state never holds it, so the provider cannot see your edit."
		f.withFix("Change the property that triggers it, usually one whose name ends in Version, or replace the resource.", "")
	case d.documents.Respelling(l.config, l.prior) != "":
		f.message = "Your program spells this differently from state, and the provider treats the two as the same."
	case traits.Suppressor:
		f.also("A rule in the provider (DiffSuppressFunc) covers this property.").
			withFix("If the two values mean the same, nothing is wrong. "+apply, "Make the DiffSuppressFunc hide only equivalent values.")
	default:
		f.withFix("If the two values mean the same, nothing is wrong. "+apply,
			"Check the DiffSuppressFunc, CustomizeDiff, set hash or plan modifier that keeps the stored value.")
	}
	f.effect = EffectNone
	return f.inferredIf(d.plan == nil)
}
