package provider

import (
	"time"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

func init() { addRevision(forHistory, repeatsWithoutEdit) }

// repeatsWithoutEdit finds that a change which no input asks for comes back, where an up has already failed to end it.
func repeatsWithoutEdit(d *diff, f *draft) {
	isPlansDoing := f.Changes() && f.root == nil && f.Is(finding.Derived|finding.SaysNothing)
	if !isPlansDoing || f.Recurs != note.RecursUnknown || !d.isAsDeployed() || !d.outlastedLastUp(f.Replaces()) {
		return
	}
	f.also("The last update did not get rid of this diff.").MustRepeat(note.RecursLikely)
	for _, knockOn := range d.findings {
		if knockOn.root == f {
			knockOn.Recurs = f.Recurs
		}
	}
}

// isAsDeployed reports whether the inputs, state and the provider are all as the last up left them.
func (d *diff) isAsDeployed() bool {
	isKnown := d.history != nil && d.history.WasChanged != nil && d.Recorder == lineage.Up
	return isKnown && len(d.settingChanges()) == 0 && d.upgrade() == nil &&
		evidence.Equal(d.Root.Old, d.Root.Checked, d.Schema) && evidence.SameContent(d.Root.Unrefreshed, d.Root.Stored, d.Schema)
}

// outlastedLastUp reports whether the last up did to the resource what this one would. Time alone can bring a diff too,
// as when a certificate expires. So that up must have been recent, or have had no edit to apply either.
func (d *diff) outlastedLastUp(replaces bool) bool {
	if !d.history.WasChanged() {
		return false
	}
	isRecent := d.history.Age < time.Hour
	for earlier := range d.history.EarlierInputs {
		return isRecent || evidence.Survives(new(evidence.Decoder).Decode(earlier), d.Root.Old, d.Schema)
	}
	// The last up created it, as a replacement would. An update may store what the create did not.
	return isRecent && replaces
}

// wasNeverUpdated reports whether the history shows that the last up created the resource.
func (d *diff) wasNeverUpdated() bool {
	if d.history == nil || d.history.EarlierInputs == nil {
		return false
	}
	for range d.history.EarlierInputs {
		return false
	}
	return true
}

// hadEarlier reports whether an up before the last one recorded a value at a path.
func (d *diff) hadEarlier(path evidence.Path, value *evidence.Value) bool {
	if d.history == nil || d.history.EarlierInputs == nil {
		return false
	}
	for earlier := range d.history.EarlierInputs {
		if evidence.Same(new(evidence.Decoder).Decode(earlier).At(path), value, nil) {
			return true
		}
	}
	return false
}
