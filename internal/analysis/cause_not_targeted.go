package analysis

import (
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

const leftOut = "--target or --exclude leaves it out of this run."

func (a *Analysis) explainUntargeted(p *passage) {
	tell := func(path evidence.Path, message string) {
		line := a.pathNote(p, path, explain.NotTargeted, explain.EffectNone, message+leftOut)
		line.Fix = "To apply it, target this resource too, or run without those flags. Preview that first, as an edit may replace the resource."
		line.Recurs = explain.RecursUnknown
		a.add(line)
	}
	if !p.hasNoProvider() && p.id == "" && p.op != "create" {
		tell(nil, "This resource is new, and is not created: ")
	} else if p.op == "same" && p.bags().recorded != nil {
		a.editsOf(p, func(n *lineage.Node) {
			if p.hasNoProvider() || !mayBeChecksDoing(n) {
				tell(n.Path(), "Your program's value differs from the recorded one, but the resource is not updated: ")
			}
		})
	}
}

// mayBeChecksDoing reports whether Check, which made the recorded inputs, might have made that difference. It adds
// defaults and names, which only the SDKv2 bridge lists, and converts values.
func mayBeChecksDoing(n *lineage.Node) bool {
	if !n.Lead().IsNull() {
		return n.Aspect == lineage.Content && evidence.Survives(n.Lead(), n.Base(), n.Schema)
	}
	mayBeDefault := n.Step.IsKey() && !n.Parent.Base().ListsDefaults() && (n.IsTop() || n.IsField())
	return n.Base().IsEmpty() || n.Base().IsDefault() || mayBeDefault
}
