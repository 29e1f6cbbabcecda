package explain

import (
	"cmp"
	"fmt"
	"path"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Source is a function of the provider, and where it begins. Only the wrap can find one.
type Source struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	// Nearest is set where Go cannot tell which function acted, as for a composed CustomizeDiff or a constant default.
	// This is then the nearest one of the resource's own.
	Nearest bool `json:"nearest,omitempty"`
}

// String words the source as warnings do. It leaves out the folders above the package, which are the builder's.
func (s Source) String() string {
	text := fmt.Sprintf("%s:%d (%s)", path.Join(path.Base(path.Dir(s.File)), path.Base(s.File)), s.Line, path.Base(s.Function))
	if s.Nearest {
		text += ", the resource's nearest function: Go cannot tell which one acts"
	}
	return text
}

// sourceOf returns nil unless the finding is a hook's doing, or has advice for the provider's author.
func (s *subject) sourceOf(f *finding) *Source {
	hook := cmp.Or(f.hook, unitOf[f.cause].hook)
	blames := f.hook != 0 || f.cause.has(isHooksDoing) || f.providerFix != ""
	isWriteOnly := f.at != nil && f.at.Traits().WriteOnly
	if hook == 0 || !blames || f.neighbour || isWriteOnly || s.schema == nil || s.schema.Locate == nil {
		return nil
	}
	if hook == evidence.CreateHook && s.operation == OperationUpdate {
		hook = evidence.UpdateHook
	}
	return (*Source)(s.schema.Locate(hook, f.path))
}

func (f *finding) causedIn(hook evidence.Hook) *finding {
	f.hook = hook
	return f
}

// outlineOf has no shapes for a finding that no lineage led to.
func outlineOf(f *finding) evidence.Outline {
	partsAt := cmp.Or(f.partsAt, unitOf[f.cause].partsAt)
	if f.at == nil {
		return evidence.Outline{PartsAt: string(partsAt)}
	}
	at := f.at
	if f.placed {
		at = at.Of().At(f.path)
	}
	return evidence.Outline{Stages: at.Outline(partsAt), PartsAt: string(partsAt)}
}
