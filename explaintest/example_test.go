package explaintest_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explaintest"
)

// firewall stores its protocol in upper case and never diffs its port.
type firewall struct {
	rpc.UnimplementedResourceProviderServer
}

func (firewall) Check(_ context.Context, r *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return &rpc.CheckResponse{Inputs: r.GetNews()}, nil
}

func (firewall) Create(_ context.Context, r *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	state := r.GetProperties().AsMap()
	state["protocol"] = strings.ToUpper(fmt.Sprint(state["protocol"]))
	properties, err := structpb.NewStruct(state)
	return &rpc.CreateResponse{Id: "rule", Properties: properties}, err
}

func (firewall) Diff(_ context.Context, r *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	if r.GetOlds().AsMap()["protocol"] == r.GetNews().AsMap()["protocol"] {
		return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE}, nil
	}
	return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_SOME, Diffs: []string{"protocol"}}, nil
}

func (firewall) Delete(context.Context, *rpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

func rule(protocol string, port int) resource.PropertyMap {
	return resource.NewPropertyMapFromMap(map[string]any{"protocol": protocol, "port": port})
}

// printer stands in for *testing.T, and prints a failure's first lines.
type printer struct{}

func (printer) Helper() {}

func (printer) Errorf(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	fmt.Println(strings.Join(lines[:min(3, len(lines))], "\n"))
}

var t printer

func ExampleAssertLife() {
	explaintest.AssertLife(context.Background(), t, explaintest.Resource{Server: firewall{}, Token: "net:index:Rule"},
		explaintest.Create(rule("TCP", 80)),
		explaintest.Edit(rule("TCP", 443)),
		explaintest.Refresh(),
	)
	// Output:
	// net:index:Rule: the provider does not see the edit
	// why this does not change
	//   port  [diff-suppressed] (no effect, not certain)
}

func ExampleAssertConverges() {
	explaintest.AssertConverges(t, firewall{}, "net:index:Rule", rule("tcp", 80))
	// Output:
	// net:index:Rule: a preview right after creating it is not clean
	// why this is updated on every run
	//   protocol  [state-normalized/case] (not certain)
}

func ExampleAssertEditSeen() {
	explaintest.AssertEditSeen(t, firewall{}, "net:index:Rule", rule("TCP", 80), rule("TCP", 443))
	// Output:
	// net:index:Rule: the provider does not see the edit
	// why this does not change
	//   port  [diff-suppressed] (no effect, not certain)
}

func ExampleAssertImports() {
	explaintest.AssertImports(t, firewall{}, "net:index:Rule", rule("TCP", 80))
	// Output:
	// net:index:Rule: the provider's Read failed: rpc error: code = Unimplemented desc = method Read not implemented
}

func ExampleNotes() {
	for _, note := range explaintest.Notes(t, firewall{}, "net:index:Rule", rule("tcp", 80), rule("tcp", 80)) {
		fmt.Println(note.Path, note.Cause, note.Detail)
	}
	// Output: protocol state-normalized case
}
