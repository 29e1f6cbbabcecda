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
				note.ActionMatchState: "mind its type, and write {paths} " + finding.AsInState,
				note.ActionSet:        "give {paths} a value that Terraform's type holds: a whole number, or a quoted string if it takes one",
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
	return f.also("State means the same as your program, but not in the converted form.")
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
	f := converted(n, conversion).also("So it changes nothing.").recurring(note.RecursLikely).standingIf(!edited).inferredIf(unmapped)
	switch conversion {
	case evidence.Truncated, evidence.Precision:
		f.offering(note.ActionSet)
	case evidence.Deduplicated:
		f.offering(note.ActionRemove).needless = true
	case evidence.Dropped:
		f.advising("Check the property's name against the provider's documentation.")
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
		says = finding.Say("Your program gives a number with a fraction, and the conversion for Terraform cuts it to an integer.")
	case evidence.Precision:
		says = finding.Say("Your program gives %s for %s with more digits than Pulumi's numbers hold, so it is rounded.", from, to)
	case evidence.Deduplicated:
		says = finding.Say("Your program gives a list with this element twice, and Terraform holds it as a set, which keeps one.")
	case evidence.Dropped:
		says = finding.Say("Your program gives %s here, but the Terraform object has no such attribute, so it is dropped.", from)
	case evidence.Reshaped:
		says = finding.Say("Your program gives %s, and the provider's Transform makes %s of it for Terraform.", from, n.Config.Shape())
	default:
		says = finding.Say("Your program gives %s where Terraform takes %s, so it is converted.", from, to)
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
