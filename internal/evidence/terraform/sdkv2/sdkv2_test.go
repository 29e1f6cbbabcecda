package sdkv2_test

import (
	"context"
	"testing"

	"github.com/diffexplain/diffexplain/internal/rules/provider"

	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/sdkv2"
)

// moved is a shim whose diffs no longer show what the decorator reads.
type moved struct {
	shim.ProviderWithRawStateSupport
}

func (moved) Diff(context.Context, string, shim.InstanceState, shim.ResourceConfig, shim.DiffOptions) (shim.InstanceDiff, error) {
	return struct{ shim.InstanceDiff }{}, nil
}

func TestAShimWithoutRawStateIsLeftAlone(t *testing.T) {
	inner := &struct{ shim.Provider }{}
	if got, decorated := sdkv2.Decorate(inner); decorated || got != shim.Provider(inner) {
		t.Errorf("decorated = %v", decorated)
	}
}

func TestMovedInternalsCostThePlanAndNotTheNote(t *testing.T) {
	recorder := &evidence.Recorder{}
	ctx, release := evidence.NewContext(t.Context(), recorder)
	defer release()
	decorated, _ := sdkv2.Decorate(moved{})
	if _, err := decorated.Diff(ctx, "thing", nil, nil, shim.DiffOptions{}); err != nil {
		t.Fatal(err)
	}
	size := func(n float64) *structpb.Struct {
		return &structpb.Struct{Fields: map[string]*structpb.Value{"size": structpb.NewNumberValue(n)}}
	}
	schema := &evidence.Schema{Traits: evidence.Traits{Origin: evidence.SDKv2}}
	if recorder.Plan == nil || recorder.Plan(schema) != nil {
		t.Fatal("the plan must be seen, and be unreadable: the wrap reports that")
	}
	findings := new(provider.Explainer).Explain(provider.Case{
		RPC: "Diff", Request: &pulumirpc.DiffRequest{Olds: size(1), OldInputs: size(1), News: size(2)},
		Response: &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME, Diffs: []string{"size"}},
		Schema:   schema, Plan: recorder.Plan,
	}, nil).Findings
	if len(findings) != 1 || findings[0].Cause != explain.InputChanged || findings[0].Evidence != explain.EvidenceSchema {
		t.Errorf("findings: %+v", findings)
	}
}
