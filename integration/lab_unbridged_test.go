package integration

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// unbridged is a native provider. It stores its inputs, and diffs them against state by top-level property.
type unbridged struct {
	pulumirpc.UnimplementedResourceProviderServer
	thing
}

func (*unbridged) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: labVersion}, nil
}

func (u *unbridged) GetSchema(context.Context, *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	return &pulumirpc.GetSchemaResponse{Schema: string(pulumiSchema(u.providerInfo(u.kind())))}, nil
}

func (u *unbridged) GetMapping(context.Context, *pulumirpc.GetMappingRequest) (*pulumirpc.GetMappingResponse, error) {
	if !u.mapsNamesOnly {
		return &pulumirpc.GetMappingResponse{}, nil
	}
	mapping := values{"name": "lab", "provider": values{}, "resources": values{"lab_thing": values{"tok": labToken}}}
	return &pulumirpc.GetMappingResponse{Provider: "lab", Data: must(json.Marshal(mapping))}, nil
}

func (u *unbridged) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	if u.configuring != nil {
		return &pulumirpc.ConfigureResponse{}, u.configuring()
	}
	return &pulumirpc.ConfigureResponse{}, nil
}

func (*unbridged) Attach(context.Context, *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

func (*unbridged) Check(_ context.Context, request *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: request.GetNews()}, nil
}

func (*unbridged) Diff(_ context.Context, request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	response := &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}
	olds, news := request.GetOlds().GetFields(), request.GetNews().GetFields()
	for _, key := range slices.Sorted(maps.Keys(merged(news, request.GetOldInputs().GetFields()))) {
		if !proto.Equal(olds[key], news[key]) && !slices.Contains(request.GetIgnoreChanges(), key) {
			response.Changes, response.Diffs = pulumirpc.DiffResponse_DIFF_SOME, append(response.Diffs, key)
		}
	}
	return response, nil
}

func (u *unbridged) state(operation string, from *structpb.Struct, overwrites ...values) (*structpb.Struct, error) {
	return must(structpb.NewStruct(merged(from.AsMap(), merged(overwrites...), values{"serial": 1}))), u.call(operation)
}

func (u *unbridged) Create(_ context.Context, request *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	state, err := u.state("create", request.GetProperties(), u.stores)
	return &pulumirpc.CreateResponse{Id: "thing", Properties: state}, err
}

func (u *unbridged) Update(_ context.Context, request *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	state, err := u.state("update", request.GetNews(), u.stores)
	return &pulumirpc.UpdateResponse{Properties: state}, err
}

func (u *unbridged) Read(_ context.Context, request *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	state, err := u.state("read", request.GetProperties(), u.stores, u.reads)
	return &pulumirpc.ReadResponse{Id: request.GetId(), Properties: state, Inputs: request.GetInputs()}, err
}

func (u *unbridged) Delete(context.Context, *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, u.call("delete")
}
