package explain

import (
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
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
	return "the type's zero value"
}

var respellings = map[string]string{
	evidence.JSON:       "the same JSON document, formatted differently",
	evidence.YAML:       "the same YAML document, formatted differently",
	evidence.Whitespace: "the same text with other spaces or line breaks",
	evidence.Case:       "the same text in other upper and lower case",
	evidence.Order:      "the same items in another order",
	evidence.Numeral:    "the same number, written differently",
}

const stateHoldsResult = "State holds the result of a function that the provider applies to the input (StateFunc), not the input itself."

// respelling names the way in which the two values that a walk compares say the same, or returns "".
func (s *subject) respelling(n *lineage.Node) string {
	if n.Aspect == lineage.Order {
		return evidence.Order
	}
	return s.documents.Respelling(n.Lead(), n.Base())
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
