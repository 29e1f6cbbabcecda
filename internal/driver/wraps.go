package driver

import (
	"encoding/json"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// wraps is what providers with the wrap have handed to the command.
type wraps struct {
	// findings is by URN.
	findings map[string][]*finding.Finding
	// terraformTypes has the Terraform type of each Pulumi type.
	terraformTypes map[string]string
	// overturned has the resources that are explained from outside after all.
	overturned map[string]bool
}

func newWraps() wraps {
	return wraps{findings: map[string][]*finding.Finding{}, terraformTypes: map[string]string{}, overturned: map[string]bool{}}
}

// readHandoff passes over a line of any other format. That provider is then explained as if it had no wrap.
func (d *Driver) readHandoff(text []byte) {
	var handoff finding.Handoff
	if json.Unmarshal(text, &handoff) != nil || handoff.Format != finding.HandoffFormat {
		return
	}
	entry := d.Record.AddWrap(handoff.URN, handoff.ProviderVersion)
	if handoff.TFType != "" {
		d.wraps.terraformTypes[urns.Type(handoff.URN)] = handoff.TFType
	}
	if f := handoff.Finding; f != nil {
		f.Entry = entry
		d.wraps.findings[f.URN] = append(d.wraps.findings[f.URN], f)
	}
}

// isWrapped reports whether a resource's findings are its provider's own.
func (d *Driver) isWrapped(urn string) bool {
	return urn != "" && d.Record.Resource(urn).IsWrapped && !d.wraps.overturned[urn]
}

// reviewWraps brings in the history. Where no refresh or import has written a resource's recorded inputs, the wrap's
// findings stand, and lose their doubt. Otherwise they are dropped.
func (d *Driver) reviewWraps() {
	for urn, findings := range d.wraps.findings {
		if d.isOverturned(d.Record.Resource(urn), findings) {
			d.wraps.overturned[urn] = true
			delete(d.wraps.findings, urn)
		}
	}
}

func (d *Driver) isOverturned(resource *record.Resource, findings []*finding.Finding) bool {
	isOverwritten := map[*evidence.History]bool{}
	for _, f := range findings {
		history := d.historyBehind(f)
		if history == nil {
			continue
		}
		if _, isKnown := isOverwritten[history]; !isKnown {
			isOverwritten[history] = wasOverwritten(resource, history)
		}
		switch {
		case isOverwritten[history]:
			return true
		case history.Encrypted[f.Path.Top()]:
			// The history cannot be read there, so the doubt stays.
		case f.Has(finding.MayBeEdit):
			// What was taken for a respelling is an edit, and may have quite another cause.
			return true
		case f.Has(finding.MayBeNoEdit):
			f.Drop(finding.MayBeNoEdit)
			f.Recurs = note.RecursNo
		}
	}
	return false
}

// historyBehind returns the history if it bears on a wrap's finding, or nil.
func (d *Driver) historyBehind(f *finding.Finding) *evidence.History {
	if f.RPC != "Diff" || f.Operation != note.OperationUpdate {
		return nil
	}
	mayFollowRefresh := f.Recurs == note.RecursUnknown
	mayFollowImport := f.Replaces() && provider.IsPlainEdit(f)
	if !mayFollowRefresh && !mayFollowImport {
		return nil
	}
	history := d.Record.OperationAt(f.URN, f.Entry).History(f.URN)
	if history == nil || mayFollowRefresh || history.Imported {
		return history
	}
	return nil
}

// wasOverwritten reports whether a resource's old inputs may be other than the last up's.
func wasOverwritten(resource *record.Resource, history *evidence.History) bool {
	if history.Inputs == nil {
		return history.Imported
	}
	return !slices.ContainsFunc(resource.Calls, func(call *record.Call) bool {
		if call.RPC != "Diff" || call.OldInputs() == "" {
			return false
		}
		var decoder evidence.Decoder
		old := call.OldInputs().Struct()
		return evidence.Equal(decoder.Decode(old), decoder.Decode(history.Readable(history.Inputs, old)), nil)
	})
}

// lendValues gives a wrap's findings, which have no values, those behind our own findings on the same paths.
func lendValues(handed, own []*finding.Finding) {
	type place struct {
		rpc, path string
		operation note.Operation
		stays     bool
	}
	placeOf := func(f *finding.Finding) place {
		return place{f.RPC, f.Path.String(), f.Operation, f.Effect == note.EffectNone}
	}
	values := map[place][]evidence.Sighting{}
	for _, f := range own {
		values[placeOf(f)] = append(values[placeOf(f)], f.Values)
	}
	for _, f := range handed {
		if candidates := values[placeOf(f)]; len(candidates) == 1 {
			f.Values = candidates[0]
		}
	}
}
