package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// ConversionChanged is a value that the conversion to Terraform's types altered.
const ConversionChanged note.Cause = "conversion-changed"

func init() {
	define(ConversionChanged, unit{
		Definition: finding.Definition{
			Phrases: finding.Phrases{
				note.ActionMatchState: "set {values}, with the same type",
				note.ActionSet:        "set {paths} to a whole number, or to a quoted string if it takes one",
			},
		},
		partsAt: lineage.InConfig,
	})
	valueChanges.add(atConversion, needsPlan(changedByConversion))
	valueStays.add(atConversion, lostInConversion)
}

// conversionOf names what conversion did to the program's value on its way to Terraform, if anything.
func conversionOf(n *lineage.Node) string {
	traits := n.Traits()
	switch {
	case n.Program.IsNull() || n.Program.Kind() == evidence.Unknown || n.Program.Kind() == evidence.Asset:
		return ""
	case n.Duplicate:
		return evidence.Deduplicated
	case n.Schema == nil && n.IsField() && n.Parent.Traits().Live():
		return evidence.Dropped
	case evidence.Conversion(n.Program, n.Prior) == evidence.Precision:
		return evidence.Precision
	}
	if conversion := evidence.Conversion(n.Program, n.Config); conversion != "" {
		return conversion
	}
	seemsString := traits.Type == evidence.AnyType && n.Prior.Kind() == evidence.String
	wantsString := traits.Type == evidence.StringType || seemsString
	switch {
	case wantsString && n.Program.IsScalar() && n.Program.Kind() != evidence.String:
		// The bridge leaves this last step to Terraform's type system.
		return evidence.Coerced
	case traits.Transform && !evidence.Survives(n.Checked, n.Config, n.Schema):
		return evidence.Reshaped
	default:
		return ""
	}
}

// changedByConversion finds a value that agreed with state until it was converted.
func changedByConversion(_ *diff, n *lineage.Node) *draft {
	conversion := conversionOf(n)
	agreedUntilTransformed := conversion == evidence.Reshaped && evidence.Same(n.Checked, n.Prior, n.Schema)
	agreed := evidence.Alike(n.Program, n.Prior) || agreedUntilTransformed
	if conversion == "" || !agreed || n.Agrees() {
		return nil
	}
	f := converted(n, conversion).repeating().offering(note.ActionMatchState, note.ActionIgnoreChanges)
	return f.also("The converted value does not match state.")
}

// lostInConversion finds an edit that conversion undoes.
func lostInConversion(d *diff, n *lineage.Node) *draft {
	conversion := conversionOf(n)
	// A mapping may lack what a hook consumes. SDKv2 refuses any other unknown name, and the Plugin Framework drops it.
	unmapped := conversion == "" && n.Schema == nil && n.IsField() && n.Parent.Schema != nil && !n.Program.IsNull() && n.Prior.IsNull() && !d.servesSDKv2()
	if unmapped {
		conversion = evidence.Dropped
	}
	undone := n.Agrees() || conversion == evidence.Dropped || n.Duplicate
	if conversion == "" || conversion == evidence.Coerced || !undone {
		return nil
	}
	// Check records the truncated number, so only a comparison with the program shows that edit.
	edited := n.Edited() || conversion == evidence.Truncated
	f := converted(n, conversion).also("Your edit has no effect.").recurring(note.RecursLikely).standingIf(!edited).inferredIf(unmapped)
	switch conversion {
	case evidence.Truncated, evidence.Precision:
		f.offering(note.ActionSet)
	case evidence.Deduplicated:
		f.offering(note.ActionRemove).needless = true
	case evidence.Dropped:
		f.advising("Check the property's name in the provider's documentation.")
	}
	return f
}

func converted(n *lineage.Node, conversion string) *draft {
	from := article(n.Program.Kind().String())
	to := article(n.Traits().Type.String())
	if n.Traits().Type == evidence.AnyType {
		to = article(n.Prior.Kind().String())
	}
	var says finding.Remark
	switch conversion {
	case evidence.Truncated:
		says = finding.Say("The provider takes a whole number here, so the fraction is cut off.")
	case evidence.Precision:
		says = finding.Say("Your program gives %s where the provider takes %s. It has too many digits for Pulumi, so it is rounded.", from, to)
	case evidence.Deduplicated:
		says = finding.Say("This element is in the list twice, but the provider keeps only one.")
	case evidence.Dropped:
		says = finding.Say("Your program gives %s here, but the provider has no such property and drops it.", from)
	case evidence.Reshaped:
		says = finding.Say("Your program gives %s, and the provider's Transform turns it into %s.", from, n.Config.Shape())
	default:
		says = finding.Say("Your program gives %s, which is converted to %s.", from, to)
	}
	f := foundWith(ConversionChanged, says).refined(conversion)
	switch conversion {
	case evidence.Precision:
		// No number that Pulumi can send has the digits.
		f.trial = noTrial
	case evidence.Reshaped:
		f.hook = evidence.TransformHook
	}
	return f
}
