package hostfilter_test

import (
	"context"
	"net"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/diffexplain/diffexplain/internal/wrap/hostfilter"
)

type engine struct {
	pulumirpc.UnimplementedEngineServer
	logged chan string
}

func (e engine) Log(_ context.Context, request *pulumirpc.LogRequest) (*emptypb.Empty, error) {
	e.logged <- request.GetMessage()
	return &emptypb.Empty{}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOnlyAMutedResourcesMessagesAreDropped(t *testing.T) {
	listener, server := must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer()
	logged := make(chan string, 10)
	pulumirpc.RegisterEngineServer(server, engine{logged: logged})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	filter := &hostfilter.Filter{}
	attached := filter.Attach(&pulumirpc.PluginAttach{Address: listener.Addr().String()})
	for name, host := range map[string]*provider.HostClient{
		"at the start": filter.Host(must(provider.NewHostClient(listener.Addr().String()))),
		"attached":     must(provider.NewHostClient(attached.GetAddress())),
	} {
		log := func(urn resource.URN, message string) { must(0, host.Log(t.Context(), diag.Warning, urn, message)) }
		unmuteFirst, unmuteSecond := filter.Mute("a"), filter.Mute("a")
		log("a", "muted twice")
		log("b", "another resource")
		unmuteFirst()
		log("a", "still muted")
		unmuteSecond()
		log("a", "afterwards")
		if got := []string{<-logged, <-logged}; !slices.Equal(got, []string{"another resource", "afterwards"}) {
			t.Errorf("%s: %q", name, got)
		}
	}
}
