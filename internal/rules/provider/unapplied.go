package provider

import (
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// These conditions are shared by the rules for a path that stays as it is although its inputs differ from state.

// asksAnew reports whether the user has just edited a path that is held back. Inputs that an import has just written,
// or that Check supplied, are nobody's edit.
func asksAnew(n *lineage.Node) bool {
	return n.HeldBack() && n.Edited() && n.RecordedBy() != lineage.Import && !n.Defaulted()
}

// asks reports whether the program, newly or still, asks for something other than what the provider keeps.
func asks(n *lineage.Node) bool {
	if !n.HeldBack() || n.Defaulted() || bothZero(n) {
		return false
	}
	return !n.Checked.IsNull() || asksAnew(n)
}

func bothZero(n *lineage.Node) bool { return n.Checked.IsZero() && n.Prior.IsZero() }

// neverInState reports whether state is not expected to hold the input, and no edit of it is lost. Only the live schema
// says what is write-only, so without it any input that state lacks may be. A refresh drops such a value from the old inputs.
func neverInState(n *lineage.Node) bool {
	seemsWriteOnly := !n.Of().Schema.Is().Live() && n.Prior.IsNull() && n.Step.IsKey()
	mayBeWriteOnly := n.Traits().WriteOnly || seemsWriteOnly
	if mayBeWriteOnly {
		return !asksAnew(n) || isSentWithUpdate(n) || n.MayBeRefresh()
	}
	return !asksAnew(n) && n.Checked.Kind() == evidence.Asset
}

// isSentWithUpdate reports whether a write-only value reaches the cloud. One with a version does so only when that
// changes. Any other is taken to go with every update, which a provider need not do.
func isSentWithUpdate(n *lineage.Node) bool {
	answer, version := &n.Of().Answer, versionOf(n)
	if version == "" || answer.Replaces {
		return answer.Changes
	}
	return answer.Changes && !evidence.Same(n.Parent.Checked.Field(version), n.Parent.Prior.Field(version), nil)
}

// versionOf names the property beside a write-only one that makes the provider send it, or returns "". By Terraform's
// convention the first is NAME_wo, and the second NAME_wo_version or NAME_wo_revision.
func versionOf(n *lineage.Node) string {
	name := n.Step.Key
	isNamedSo := strings.HasSuffix(name, "Wo") || strings.HasSuffix(n.Traits().TerraformName, "_wo")
	seemsWriteOnly := isNamedSo && n.Prior.IsEmpty()
	isWriteOnly := n.Traits().WriteOnly || seemsWriteOnly
	if !isWriteOnly || n.Parent.Traits().Type == evidence.MapType {
		return ""
	}
	for _, suffix := range []string{"version", "revision"} {
		field := n.Parent.Schema.Properties().ByTerraform[n.Traits().TerraformName+"_"+suffix]
		if field != nil {
			return field.Name
		}
		// Below the top, a name without a schema may be the key of a secret map, and must not be printed.
		sibling := name + strings.ToUpper(suffix[:1]) + suffix[1:]
		if n.IsTop() && n.Parent.Checked.Field(sibling) != nil {
			return sibling
		}
	}
	return ""
}
