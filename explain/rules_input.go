package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

func unknownInput(_ *diff, l *lineage) *finding {
	if l.checked.Kind() != evidence.Unknown {
		return nil
	}
	return found(InputUnknown, "The value comes from something that is not known until it is applied. "+
		"If it turns out the same as now, this change will not happen.").recurring(RecursNo)
}

// rewritten reports whether Check returned something other than the program's value, defaults and conversions aside.
func (d *diff) rewritten(l *lineage) bool {
	if !d.hasProgram {
		return false
	}
	if l.program.IsNull() {
		return !l.checked.IsEmpty() && !d.defaulted(l)
	}
	return !evidence.Survives(l.program, l.checked, l.schema)
}

func rewrittenByCheck(d *diff, l *lineage) *finding {
	if !d.rewritten(l) || !d.edited(l) || d.refreshMayExplain(l) {
		return nil
	}
	// The recorded input is what the callback made of the program last time, so an edit hides behind it.
	unedited := l.program.IsNull() || evidence.Same(l.old, l.program, l.schema)
	if !unedited && !evidence.Derives(l.old, l.program) {
		return nil
	}
	if f := d.reachedByConfig(l.checked, l.old); f != nil && l.program.IsNull() {
		return f
	}
	what := "replaces your program's value"
	switch {
	case l.program.IsNull():
		what = "sets this, which your program leaves unset"
	case l.checked.IsNull():
		what = "removes your program's value"
	}
	f := found(CheckRewrote, "While checking the inputs the provider "+what+
		". The result differs from what the last up or refresh recorded.")
	if l.program.IsNull() && !l.old.IsNull() {
		f.also("If you have just removed it from your program, that is why.")
	}
	return f.inferredIf(!unedited).orIgnore().
		withFix("If the new value is acceptable, apply it.", "Have the PreCheckCallback or Transform leave existing resources as they are.")
}

func editedInput(d *diff, l *lineage) *finding {
	if !d.edited(l) || d.refreshMayExplain(l) || d.plan != nil && l.agrees() {
		return nil
	}
	if d.operation == OperationImport && l.traits().Required && l.prior.IsEmpty() {
		return missingOnImport()
	}
	recorder := "the last up or refresh recorded"
	if d.operation == OperationImport {
		recorder = "the import read from the cloud"
	}
	var f *finding
	switch {
	case l.old.IsNull():
		f = found(InputChanged, "Your program sets this, and "+recorder+" no value for it.")
	case l.checked.IsNull():
		f = found(InputChanged, "Your program does not set this, and "+recorder+" a value for it.")
		if source := d.todaysDefault(l); source.Source != "" {
			f.also("It goes back to " + describe(source, l) + ".")
		}
	default:
		f = found(InputChanged, "Your program's value differs from what "+recorder+".").withDocuments(d.documents.Compare(l.checked, l.old))
	}
	if d.rewritten(l) {
		f.also("The provider also rewrites this input, so the difference may be its own.").inferredIf(true).ambiguous = true
	}
	if evidence.Conversion(l.program, l.config) == evidence.Truncated {
		f.also("Its fraction is cut off, as the provider takes an integer.")
	}
	if l.traits().StateFunc {
		f.also(stateHoldsResult)
	}
	return f.recurring(RecursNo)
}

// refreshMayExplain reports whether what looks like an edit could be a refresh that overwrote the old inputs.
// A refresh copies state over the inputs that exist, and adds none.
func (d *diff) refreshMayExplain(l *lineage) bool {
	switch {
	case !l.refreshed || l.checked.IsNull() || l.traits().StateFunc:
		return false
	case l.unrecorded:
		return true
	case l.old == nil:
		// A refresh that reads null for an attribute leaves that null in the inputs.
		return l.stored == nil
	case l.old.Kind() == evidence.Object || l.old.Kind() == evidence.List:
		return l.old.IsEmpty() == l.stored.IsEmpty()
	default:
		return evidence.Same(l.old, l.stored, l.schema)
	}
}

// withDocuments says how the program's JSON or YAML document lies to the other one.
func (f *finding) withDocuments(relation evidence.DocumentRelation) *finding {
	switch relation {
	case evidence.EqualDocuments:
		return f.also("As documents the two are equal: only their formatting differs.")
	case evidence.SecondAdds:
		return f.also("The stored document only adds to yours.")
	case evidence.FirstAdds:
		return f.also("Your document only adds to the stored one.")
	case evidence.DifferentDocuments:
		return f.also("The two documents differ in content, not only in formatting.")
	default:
		return f
	}
}
