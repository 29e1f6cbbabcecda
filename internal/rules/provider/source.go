package provider

import (
	"cmp"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// sourceOf returns nil unless the finding is a hook's doing, or has advice for the provider's author.
func sourceOf(c *call, f *draft) *note.Source {
	hook := cmp.Or(f.hook, units[f.Cause].hook)
	blames := f.hook != 0 || f.Is(finding.IsHooksDoing) || f.ProviderFix != ""
	isWriteOnly := f.at != nil && f.at.Traits().WriteOnly
	if hook == 0 || !blames || f.neighbour || isWriteOnly || c.Schema == nil || c.Schema.Locate == nil {
		return nil
	}
	if hook == evidence.CreateHook && c.operation == note.OperationUpdate {
		hook = evidence.UpdateHook
	}
	return (*note.Source)(c.Schema.Locate(hook, f.Path))
}

func (f *draft) causedIn(hook evidence.Hook) *draft {
	f.hook = hook
	return f
}

// outlineOf has no shapes for a finding that no lineage led to.
func outlineOf(f *draft) evidence.Outline {
	partsAt := cmp.Or(f.partsAt, units[f.Cause].partsAt)
	if f.at == nil {
		return evidence.Outline{PartsAt: string(partsAt)}
	}
	at := f.at
	if f.placed {
		at = at.Of().At(f.Path)
	}
	return evidence.Outline{Stages: at.Outline(partsAt), PartsAt: string(partsAt)}
}
