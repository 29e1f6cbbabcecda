package stack

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

func init() {
	addRule(addUnasked, explainComponents)
	addRule(addUnasked, explainUnconfigured)
}

// isUnasked reports whether the engine decided about a resource without a provider.
func isUnasked(d *record.Declaration) bool {
	return d.Checks == 0 && !d.IsLookup && !d.Fails && !urns.IsProvider(d.URN) && !urns.IsStack(d.URN)
}

func isChangedComponent(d *record.Declaration) bool {
	changes := d.Op == apitype.OpUpdate || d.Op == apitype.OpReplace
	return changes && d.HasNoProvider()
}

// lacksSetting takes the result of [record.Operation.UnknownSettings].
func lacksSetting(d *record.Declaration, unknownSettings map[string]evidence.Path) bool {
	return d.Request.GetCustom() && unknownSettings[d.Provider()] != nil && d.Op != apitype.OpSame
}

func explainComponents(s *Stack) {
	for _, d := range s.declarations() {
		if isUnasked(d) && isChangedComponent(d) {
			explainArguments(s, d)
		}
	}
}

func explainArguments(s *Stack, d *record.Declaration) {
	effect := note.EffectUpdate
	if d.Op == apitype.OpReplace {
		// What replaces it is an option, which gets its own finding.
		effect = note.EffectNone
	}
	edits, unseen := d.Edits(s.schemaOf(d.URN))
	for _, edit := range edits {
		if edit.Lead().ContainsUnknown() {
			s.addAt(d, edit.Path(), provider.UnknownArgument(effect))
		} else {
			s.addAt(d, edit.Path(), provider.ChangedArgument(effect))
		}
	}
	if len(edits) == 0 && len(unseen) > 0 && d.Op == apitype.OpUpdate {
		f := provider.ChangedHiddenArgument(unseen)
		s.addAt(d, f.Path, f)
	}
}

// explainUnconfigured covers the resources whose provider a preview could not configure.
func explainUnconfigured(s *Stack) {
	for _, o := range s.Operations() {
		unknownSettings := o.UnknownSettings()
		for _, d := range o.Declarations() {
			// Without a step, an ID shows that the resource exists.
			seemsToUpdate := d.Op == "" && d.ID != ""
			updates := d.Op == apitype.OpUpdate || seemsToUpdate
			if updates && isUnasked(d) && !isChangedComponent(d) && lacksSetting(d, unknownSettings) {
				s.addAt(d, nil, provider.Unconfigured(d.Provider(), unknownSettings[d.Provider()]))
			}
		}
	}
}
