package finding

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// commandOf returns the shell line of an offer that has one. It names the stack, as another may be selected.
func (p publisher) commandOf(f *Finding, offer Offer) string {
	arguments := offer.Command
	if offer.Action == note.ActionApply {
		arguments = []string{"up"}
		// A preview does not save its refresh, so a plain up would see nothing to restore.
		if f.Circumstances.IsUnsaved && f.Operation != note.OperationImport {
			arguments = append(arguments, "--refresh")
		}
		arguments = append(arguments, offer.Command...)
	}
	if arguments == nil {
		return ""
	}
	if readsConfig := arguments[0] != "state"; readsConfig && p.audience.ConfigFile != "" {
		arguments = slices.Concat(arguments, []string{"--config-file", p.audience.ConfigFile})
	}
	return plaintext.ShellLine(slices.Concat([]string{"pulumi"}, arguments, p.stackFlags(f.URN)))
}

func (p publisher) stackFlags(urn string) []string {
	if p.audience.StackFlags != nil {
		return p.audience.StackFlags(urn)
	}
	if name := urns.StackOf(urn).Name; name != "" {
		return []string{"--stack", name}
	}
	return nil
}
