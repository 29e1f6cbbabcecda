package analysis

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// explainUnasked covers the resources about which Pulumi has called no provider.
func (a *Analysis) explainUnasked() {
	for _, r := range a.runs.inOrder() {
		mayHaveTargets := r.isUpdate()
		unknownSettings := a.unknownSettings(r)
		for _, p := range r.inOrder() {
			setting, lacksSetting := unknownSettings[providerURN(p.provider)]
			switch {
			case p.checks > 0 || p.isLookup || p.fails || urns.IsProvider(p.urn) || urns.IsStack(p.urn):
			case p.hasNoProvider() && (p.op == "update" || p.op == "replace"):
				a.explainArguments(p)
			case p.custom && lacksSetting && p.op != "same":
				if p.op == "update" || p.op == "" && p.id != "" {
					a.explainUnconfigured(p, setting)
				}
			case mayHaveTargets:
				a.explainUntargeted(p)
			}
		}
	}
}

// inOrder returns the passages of the resources that the program declared, as it did.
func (r *run) inOrder() []*passage {
	declared := slices.DeleteFunc(slices.Collect(maps.Values(r.passages)), func(p *passage) bool { return p.entry == 0 })
	slices.SortFunc(declared, func(x, y *passage) int { return x.entry - y.entry })
	return declared
}

// pathNote is an engine's note on one path of a passage.
func (a *Analysis) pathNote(p *passage, path evidence.Path, cause explain.Cause, effect explain.Effect, message string) *report.Line {
	line := a.engineNote(p.urn, cause, effect, message)
	line.Path = path.String()
	line.TFPath = a.schemaOf(p.urn).TerraformPath(path)
	line.Entry = p.entry
	return line
}

// editsOf visits the paths at which the program differs from inputs that events or state have recorded. Those mask
// their secrets, and the program has no hashes of its files, so it returns the paths that cannot be compared.
func (a *Analysis) editsOf(p *passage, visit func(*lineage.Node)) (unseen []evidence.Path) {
	bags := p.bags()
	recorded, masked := a.decodeMasked(firstBag(bags.recorded, []byte("{}")))
	program := a.decode(bags.program)
	mask := evidence.NewString(pulumisMask)
	if recorded == nil || program == nil {
		return nil
	}
	var entries []string
	_ = json.Unmarshal(p.options.ignoreChanges, &entries) // Most resources have none.
	ignored := evidence.ParsePatterns(entries)
	lineage.Differences(program, recorded, a.schemaOf(p.urn), func(n *lineage.Node) {
		_, isMasked := masked.Above(n.Path().WithoutIndexes())
		_, isIgnored := ignored.Covering(n.Path())
		switch {
		case isIgnored:
		case isMasked && !n.Lead().IsNull(), n.Lead().Kind() == evidence.Asset && n.Base().Kind() == evidence.Asset, a.search.Mentions(n.Base().Scalars(), []*evidence.Value{&mask}):
			unseen = append(unseen, n.Path())
		default:
			visit(n)
		}
	})
	return unseen
}

// explainArguments tells of a component whose arguments change. Pulumi compares those itself.
func (a *Analysis) explainArguments(p *passage) {
	effect, isTold := explain.EffectUpdate, false
	if p.op == "replace" {
		// What replaces it is an option, which gets its own note.
		effect = explain.EffectNone
	}
	unseen := a.editsOf(p, func(n *lineage.Node) {
		line := a.pathNote(p, n.Path(), explain.InputChanged, effect, "This argument differs from what the last up recorded. Pulumi records the new one, and calls no provider for it.")
		isTold = true
		if n.Lead().ContainsUnknown() {
			line.Cause = explain.InputUnknown
			line.Message = evidence.MayTurnOutSame.After("This argument comes from something that is not known until it is applied.")
		}
		a.add(line)
	})
	if isTold || p.op != "update" || len(unseen) == 0 {
		return
	}
	line := a.pathNote(p, unseen[0], explain.InputChanged, effect, "No argument that can be compared differs, and this one is a secret or a file.")
	line.Certainty = explain.Inferred
	if len(unseen) > 1 {
		line.Path = ""
		line.Message = "No argument that can be compared differs, so it is one of the secrets or files among them."
	}
	a.add(line)
}

// unknownSettings returns, for each provider that a preview could not configure, a setting that is not known.
func (a *Analysis) unknownSettings(r *run) map[string]string {
	settings := map[string]string{}
	for urn, p := range r.passages {
		if !urns.IsProvider(urn) {
			continue
		}
		inputs := a.decode(p.bags().program)
		for _, key := range slices.Backward(evidence.Keys(inputs)) {
			if inputs.Field(key).ContainsUnknown() {
				settings[urn] = evidence.Path{evidence.Key(key)}.String()
			}
		}
	}
	return settings
}

func (a *Analysis) explainUnconfigured(p *passage, setting string) {
	provider := providerURN(p.provider)
	line := a.pathNote(p, nil, explain.ProviderConfigChanged, explain.EffectUpdate, "Pulumi could not ask the provider "+urns.Name(provider)+", whose setting "+setting+
		" is not known yet. So it shows an update, and `pulumi up` may find no change.")
	line.Role = explain.RoleKnockOn
	line.CausedBy = setting
	line.CausedByURN = provider
	a.add(line)
}
