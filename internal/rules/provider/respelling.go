package provider

import (
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
)

func article(noun string) string {
	if strings.ContainsAny(noun[:1], "aeiou") {
		return "an " + noun
	}
	return "a " + noun
}

func emptiness(v *evidence.Value) string {
	if v.IsEmpty() {
		return v.Shape()
	}
	return "zero or false"
}

var respellings = map[string]string{
	evidence.JSON:       "the same JSON document, formatted differently",
	evidence.YAML:       "the same YAML document, formatted differently",
	evidence.Whitespace: "the same text with different spaces or line breaks",
	evidence.Case:       "the same text in a different case",
	evidence.Order:      "the same items in a different order",
	evidence.Numeral:    "the same number, written differently",
	evidence.Trailing:   "the same text except for a final dot or slash",
	evidence.Time:       "the same time, written differently",
	evidence.Duration:   "the same duration, written differently",
	evidence.Quantity:   "the same amount in a different unit",
}

const stateHoldsResult = "The provider stores a transformed form of this input, such as a hash (StateFunc)."

// respelling names the way in which the two values that a walk compares say the same, or returns "".
func respelling(c *call, n *lineage.Node) string {
	if n.Aspect == lineage.Order {
		return evidence.Order
	}
	return c.documents.Respelling(n.Lead(), n.Base())
}

// mayMeanSame reports whether the cloud's value looks like its own form of the given one: rearranged, with keys
// added, or an ARN for an ID.
func mayMeanSame(c *call, given, clouds *evidence.Value) bool {
	return c.documents.Rearranged(given, clouds) || c.documents.Holds(clouds, given) || evidence.Qualifies(clouds, given) || evidence.Qualifies(given, clouds)
}

// compareDocuments relates two values as JSON or YAML, and has the finding keep them if they differ.
func compareDocuments(c *call, f *draft, a, b *evidence.Value) evidence.DocumentRelation {
	relation := c.documents.Compare(a, b)
	if relation != evidence.NotDocuments && relation != evidence.EqualDocuments {
		f.documents = [...]*evidence.Value{a, b}
	}
	return relation
}

// withDocuments says how the program's JSON or YAML document lies to the other one.
func (f *draft) withDocuments(relation evidence.DocumentRelation) *draft {
	switch relation {
	case evidence.EqualDocuments:
		return f.alsoOptional("Only the document's formatting differs.")
	case evidence.SecondAdds:
		return f.alsoOptional("The stored document has everything in yours, and more.")
	case evidence.FirstAdds:
		return f.alsoOptional("Your document only adds to the stored one.")
	case evidence.DifferentDocuments:
		return f.alsoOptional("The documents differ in content, not only in formatting.")
	default:
		return f
	}
}

var indexInState = finding.Say("The index is the element's position in state.").AsOptional()

// withIndex says whose index an element has, if that is not the program's.
func (f *draft) withIndex(n *lineage.Node) *draft {
	switch {
	case n.Former:
		return f.adding(finding.Say("The index is the position that it had.").WithCode(finding.FormerIndex).AsOptional())
	case n.Leftover:
		return f.adding(indexInState)
	default:
		return f
	}
}

// withExtension says so if one of the program's and state's values is the other with more to it.
func (f *draft) withExtension(wanted, stored *evidence.Value) *draft {
	for _, c := range []struct {
		long, short *evidence.Value
		start, end  finding.Remark
	}{
		{stored, wanted, finding.Say("The value in state ends with yours."), finding.Say("The value in state starts with yours.")},
		{wanted, stored, finding.Say("Your value ends with the one in state."), finding.Say("Your value starts with the one in state.")},
	} {
		if addsBefore, addsAfter := evidence.Extends(c.long, c.short); addsBefore {
			return f.adding(c.start)
		} else if addsAfter {
			return f.adding(c.end)
		}
	}
	return f
}
