package audit

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
)

// The integration tests audit real bridged resources. This server has only what a test gives it.
type server struct {
	pulumirpc.UnimplementedResourceProviderServer
	validate func(inputs) string
	defaults inputs
	// isEqual decides whether there is a change, which always replaces.
	isEqual func(state, checked inputs) bool
}

func (s server) Check(_ context.Context, request *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	checked := inputs{}
	maps.Copy(checked, s.defaults)
	maps.Copy(checked, request.GetNews().AsMap())
	response := &pulumirpc.CheckResponse{Inputs: wire(checked)}
	if s.validate != nil && s.validate(checked) != "" {
		response.Failures = []*pulumirpc.CheckFailure{{Reason: s.validate(checked)}}
	}
	return response, nil
}

func (server) Create(_ context.Context, request *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	if !request.GetPreview() {
		panic("the cloud is called")
	}
	return &pulumirpc.CreateResponse{Properties: request.GetProperties()}, nil
}

func (s server) Diff(_ context.Context, request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	state, checked := request.GetOlds().AsMap(), request.GetNews().AsMap()
	delete(state, evidence.MetaKey)
	if reflect.DeepEqual(state, checked) || (s.isEqual != nil && s.isEqual(state, checked)) {
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}, nil
	}
	return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME, Replaces: []string{"zone"}}, nil
}

func field(name string, t evidence.Type, children ...*evidence.Schema) *evidence.Schema {
	fields := &evidence.Fields{All: children, ByName: map[string]*evidence.Schema{}}
	for _, child := range children {
		fields.ByName[child.Name] = child
	}
	traits := evidence.Traits{Name: name, TerraformName: name, Type: t, Optional: true, Origin: evidence.SDKv2, Defaults: []evidence.Default{{}}}
	return &evidence.Schema{Traits: traits, Fields: func() *evidence.Fields { return fields }}
}

func TestRun(t *testing.T) {
	schema := field("", evidence.ObjectType,
		field("zone", evidence.StringType), field("size", evidence.IntType), field("enabled", evidence.BoolType),
		field("disk", evidence.ObjectType, field("label", evidence.StringType)))
	rejecting := func(isBad func(inputs) bool, reason string) func(inputs) string {
		return func(in inputs) string { return map[bool]string{true: reason}[isBad(in)] }
	}
	for name, c := range map[string]struct {
		server
		want string
	}{
		"healthy":     {},
		"a list":      {server{validate: rejecting(func(in inputs) bool { return !slices.Contains([]any{nil, "x", "y"}, in["zone"]) }, `zone must be one of ["x" "y"]`)}, ""},
		"a range":     {server{validate: rejecting(func(in inputs) bool { size, _ := in["size"].(float64); return size > 0 && size < 9000 }, "size must be at least 9000")}, ""},
		"a companion": {server{validate: rejecting(func(in inputs) bool { return in["zone"] != nil && in["size"] == nil }, "zone needs size")}, ""},
		"no value":    {server{validate: rejecting(func(in inputs) bool { return in["zone"] != nil }, "zone is bad")}, "zone: no valid inputs were found: zone is bad;"},
		"a panic":     {server{validate: func(inputs) string { panic("oops") }}, ": its Check panicked: oops;"},
		"a drop":      {server{isEqual: func(state, checked inputs) bool { return state["size"] != checked["size"] }}, "size diff-suppressed none;"},
		"synonyms": {server{
			validate: rejecting(func(in inputs) bool { return !slices.Contains([]any{nil, "x", "y", "z"}, in["zone"]) }, `zone must be one of ["x" "y" "z"]`),
			isEqual:  func(state, checked inputs) bool { return state["zone"] == "x" && checked["zone"] == "y" },
		}, ""},
		"a switch": {server{isEqual: func(state, checked inputs) bool {
			return state["size"] != checked["size"] && checked["enabled"] != true
		}}, ""},
		"defaults": {server{defaults: inputs{"zone": "a"}}, "zone default-applied replace;"},
	} {
		result := Run(t.Context(), Subject{
			ResourceType: evidence.ResourceType{Token: "cloud:index:Thing"}, Schema: schema,
			Listen: func(func([]note.Note)) pulumirpc.ResourceProviderServer { return c.server },
		})
		got := ""
		for _, n := range result.Notes {
			got += fmt.Sprintf("%s %s %s;", n.Path, n.Cause, n.Effect)
		}
		for _, skip := range result.Skipped {
			got += fmt.Sprintf("%s: %s;", skip.Path, skip.Reason)
		}
		if got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}
