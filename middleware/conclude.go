package middleware

import (
	"cmp"
	"context"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/tracing"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// conclude explains a call that has ended, sends its notes, and ends its span. asker may be nil.
func (i *interceptor) conclude(ctx context.Context, span tracing.Span, call provider.Case, asker provider.Asker) {
	var result provider.Result
	i.guard("explaining a call", func() {
		call.Schema = i.schemaOf(urns.Of(call.Request))
		result = i.explainer.Explain(call, asker)
		identity := i.sinks.identity.Load()
		for _, f := range result.Findings {
			f.Provider, f.ProviderVersion = cmp.Or(identity.name, f.Provider), identity.version
		}
	})

	// If preparing them fails, nothing is printed.
	var printed []*finding.Published
	var forProvider []explain.Note
	if len(result.Findings) > 0 {
		i.guard("handing notes to the command", func() { i.sinks.handOff(result.Findings[0].URN, call.Schema, result.Findings) })
		i.guard("preparing notes", func() {
			findings := provider.WithCautions(result.Findings, call.Schema)
			if len(i.settings.OnNotes) > 0 {
				forProvider = finding.Notes(publish(findings, finding.Audience{}, span))
			}
			printed = publish(findings, i.audience(call.Schema), span)
		})
	}
	if len(printed) > 0 {
		i.guard("writing the report", func() { i.sinks.record(printed) })
		i.guard("sending a warning", func() { i.sinks.warn(ctx, finding.Notes(printed)) })
	}

	i.guard("ending a span", func() {
		outcome := tracing.Outcome{Err: call.Err, Operation: result.Operation, Notes: printed}
		if answer, isDiff := call.Response.(*pulumirpc.DiffResponse); isDiff && call.Err == nil && span.Recording() {
			outcome.Verdict = tracing.VerdictOf(answer)
		}
		span.End(outcome)
	})
	for _, receive := range i.settings.OnNotes {
		if len(forProvider) > 0 {
			i.guard("calling the notes function", func() { receive(slices.Clone(forProvider)) })
		}
	}
}

func publish(findings []*finding.Finding, audience finding.Audience, span tracing.Span) []*finding.Published {
	audience.TraceID = span.TraceID()
	return finding.Publish(findings, audience)
}

// audience is that of warnings, the report and spans. The wrap cannot see which maps the program made secret, so it
// cuts every path at its first map key unless it is asked for them. Without a schema any nested name may be one.
func (i *interceptor) audience(schema *evidence.Schema) finding.Audience {
	if i.mode.Keys {
		return finding.Audience{}
	}
	return finding.Audience{
		Secrets: func(string) *secrets.View { return &secrets.View{Marks: &secrets.Marks{}, Schema: schema, Doubt: true} },
		WhenCut: []finding.Remark{finding.Say("`PULUMI_DIFF_EXPLAIN=keys` shows map keys.").AsOptional()},
	}
}

// schemaOf returns nil for a provider that is not bridged, and for a call that is about no resource.
func (i *interceptor) schemaOf(urn string) *evidence.Schema {
	if i.settings.Schema == nil || urn == "" {
		return nil
	}
	return i.settings.Schema(urns.Type(urn))
}

// claim tells the command that a resource is explained here. A Create or an Update follows a call that has done so.
func (i *interceptor) claim(urn, rpc string) {
	if i.sinks.handoff != nil && rpc != "Create" && rpc != "Update" {
		i.sinks.handOff(urn, i.schemaOf(urn), nil)
	}
}
