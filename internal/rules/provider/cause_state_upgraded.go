package provider

import (
	"cmp"
	"encoding/json"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// StateUpgraded is a value that a migration of the stored state altered.
const StateUpgraded note.Cause = "state-upgraded"

func init() {
	define(StateUpgraded, unit{
		Definition: finding.Definition{
			Traits: finding.BlamesState,
			Phrases: finding.Phrases{
				note.ActionSet: "look in the provider's upgrade guide for a new unit, format or name, and update {paths}",
			},
		},
		partsAt: lineage.InUpgrade,
		hook:    evidence.UpgradeHook,
	})
	valueChanges.add(atUpgrade, migrated)
	shapeChanges.add(atUpgrade, reshaped)
	callFails.add(atUpgrade, unrecoverable)
	stateRead.add(atUpgrade, migratedByRead)
}

// migrated needs the plan, without which the prior state is the stored one.
func migrated(_ *diff, n *lineage.Node) *draft {
	nothingToMigrate := n.Stored.IsEmpty() && n.Prior.IsEmpty()
	if nothingToMigrate || n.Stored.Kind() == evidence.Asset {
		return nil
	}
	intact := evidence.Survives(n.Stored, n.Prior, n.Schema) && !n.Stored.IsEmpty()
	wasRight := evidence.Survives(n.Checked, n.Stored, n.Schema) && n.Checked.IsEmpty() == n.Stored.IsEmpty()
	leftToProvider := n.Computed && n.Checked.IsNull()
	if intact || !wasRight || n.Agrees() || leftToProvider {
		return nil
	}
	what := "changed it"
	if n.Prior.IsEmpty() {
		what = "lost it"
	}
	f := found(StateUpgraded, "State matched your program, but the provider's state migration %s.", what)
	// Written that way the value equals the migrated one, so this does not depart from the cloud's.
	f.Offers = []finding.Offer{{Action: note.ActionSet}}
	return f.offering(note.ActionIgnoreChanges).blaming("Check the state upgrader or TransformFromState, and document the change.")
}

func reshaped(*diff, *lineage.Node) *draft {
	f := found(StateUpgraded, "State has a list, but the provider now takes a single value. One update stores it in the new form.")
	f.trial = noTrial
	return f.recurring(note.RecursNo).doubted(true)
}

func migratedByRead(c *call, n *lineage.Node) *draft {
	// In a set the migrated element and the one that was read may be paired by chance.
	_, inSet := c.Schema.OutermostSet(n.Path())
	if inSet || n.Aspect == lineage.Order || !evidence.Same(n.Prior, n.Stored, n.Schema) {
		return nil
	}
	f := found(StateUpgraded, "The provider's state migration changed this. Nothing changed in the cloud.")
	return f.recurring(note.RecursNo).standingIf(n.IsOutput() || n.Unrefreshed.IsNull())
}

// schemaVersion is that of Terraform's schema for which state was written, as both bridges record it.
func schemaVersion(state *structpb.Struct) string {
	var meta struct {
		Version string `json:"schema_version"`
	}
	_ = json.Unmarshal([]byte(state.GetFields()[evidence.MetaKey].GetStringValue()), &meta) // State without it has version 0.
	return cmp.Or(meta.Version, "0")
}

// admitMigration gives the other reading of what a refresh changed while it migrated state, which only the plan would show.
func admitMigration(findings []*draft) {
	for _, f := range findings {
		if f.Is(finding.FromOutside) {
			f.also("It may also come from the provider's state migration, which ran in this refresh.").inferredIf(true)
		}
	}
}

// unrecoverable explains state that no longer fits the bridge's own record of its shape.
func unrecoverable(c *call, _ *lineage.Node) *draft {
	if !strings.Contains(clipped(c.Err.Error()), "Failed to recover raw state") {
		return nil
	}
	f := found(StateUpgraded, "State no longer matches the bridge's record of its shape, %s. A state hook in the provider or a manual edit changed it.",
		evidence.DeltaKey)
	return f.with(note.EffectError).inferredIf(true).recurring(note.RecursLikely).
		advising("Go back to the earlier provider version, or remove that key from the resource's outputs with `pulumi stack export` and `pulumi stack import`.").
		blaming("Remove that key in TransformFromState when the shape of state changes.")
}
