package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// conversionOf names what conversion did to the program's value on its way to Terraform, if anything.
func (d *diff) conversionOf(l *lineage) string {
	traits := l.traits()
	switch {
	case l.program.IsNull() || l.program.Kind() == evidence.Unknown || l.program.Kind() == evidence.Asset:
		return ""
	case l.duplicate:
		return evidence.Deduplicated
	case l.schema == nil && l.isField() && l.parent.traits().Live():
		return evidence.Dropped
	case evidence.Conversion(l.program, l.prior) == evidence.Precision:
		return evidence.Precision
	}
	if conversion := evidence.Conversion(l.program, l.config); conversion != "" {
		return conversion
	}
	switch wantsString := traits.Type == evidence.StringType || traits.Type == evidence.AnyType && l.prior.Kind() == evidence.String; {
	case wantsString && l.program.IsScalar() && l.program.Kind() != evidence.String:
		// The bridge leaves this last step to Terraform's type system.
		return evidence.Coerced
	case traits.Transform && !evidence.Survives(l.checked, l.config, l.schema):
		return evidence.Reshaped
	default:
		return ""
	}
}

// changedByConversion finds a value that agreed with state until it was converted.
func changedByConversion(d *diff, l *lineage) *finding {
	conversion := d.conversionOf(l)
	agreed := evidence.Alike(l.program, l.prior) || conversion == evidence.Reshaped && evidence.Same(l.checked, l.prior, l.schema)
	if conversion == "" || !agreed || l.agrees() {
		return nil
	}
	f := converted(l, conversion).inferredIf(d.plan == nil).recurring(RecursLikely).orIgnore()
	return f.also("State means the same as your program, but not in the converted form.")
}

// lostInConversion finds an edit that conversion undoes.
func lostInConversion(d *diff, l *lineage) *finding {
	conversion := d.conversionOf(l)
	if conversion == "" || conversion == evidence.Coerced || !l.agrees() && conversion != evidence.Dropped && !l.duplicate {
		return nil
	}
	// Check records the truncated number, so only a comparison with the program shows that edit.
	edited := d.edited(l) || conversion == evidence.Truncated
	return converted(l, conversion).also("So it changes nothing.").recurring(RecursLikely).standingIf(!edited)
}

func converted(l *lineage, conversion string) *finding {
	from, to := article(l.program.Kind().String()), article(l.traits().Type.String())
	if l.traits().Type == evidence.AnyType {
		to = article(l.prior.Kind().String())
	}
	var message, fix string
	switch conversion {
	case evidence.Truncated:
		message = "Your program gives a number with a fraction, and the conversion for Terraform cuts it to an integer."
		fix = "Give a whole number, or a quoted string if the property holds text."
	case evidence.Precision:
		message = "Your program gives " + from + " for " + to + " with more digits than Pulumi's numbers hold, so it is rounded."
		fix = "Give it as a quoted string, if the provider accepts one."
	case evidence.Deduplicated:
		message = "Your program gives a list with this element twice, and Terraform holds it as a set, which keeps one."
		fix = "Remove the duplicate."
	case evidence.Dropped:
		message = "Your program gives " + from + " here, but the Terraform object has no such attribute, so it is dropped."
		fix = "Check the property's name, or remove it."
	case evidence.Reshaped:
		message = "Your program gives " + from + ", and the provider's Transform makes " + l.config.Shape() + " of it for Terraform."
	default:
		message = "Your program gives " + from + " where Terraform takes " + to + ", so it is converted."
		fix = "Write it as " + to + ", exactly as state has it (`pulumi preview --diff` shows that)."
	}
	return found(ConversionChanged, message).refined(conversion).withFix(fix, "")
}
