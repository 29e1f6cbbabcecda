// Package hostfilter keeps what a provider logs during an experiment from reaching the user.
//
// A provider logs through a concrete client that takes no interceptor, so the filter is a relay on loopback
// which passes every other engine call through unread.
package hostfilter

import (
	"net"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// maxMessageBytes is the limit that Pulumi sets on its own connections.
const maxMessageBytes = 400 << 20

// Filter drops the log messages about muted resources. The zero value mutes none, and a nil *Filter
// filters nothing.
type Filter struct {
	mutex sync.Mutex
	muted map[string]int
}

// Mute drops messages about the resource until unmute is called.
func (f *Filter) Mute(urn string) (unmute func()) {
	if f == nil {
		return func() {}
	}
	f.count(urn, 1)
	return func() { f.count(urn, -1) }
}

func (f *Filter) count(urn string, change int) int {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.muted == nil {
		f.muted = map[string]int{}
	}
	n := f.muted[urn] + change
	f.muted[urn] = n
	if n == 0 {
		delete(f.muted, urn)
	}
	return n
}

// Host returns the engine connection to give to the provider: one through the filter if that can be had.
func (f *Filter) Host(host *provider.HostClient) *provider.HostClient {
	if address, ok := f.relay(host); ok {
		if filtered, err := provider.NewHostClient(address); err == nil {
			return filtered
		}
	}
	return host
}

// Attach does the same for a provider that is told of its engine later.
func (f *Filter) Attach(request *pulumirpc.PluginAttach) *pulumirpc.PluginAttach {
	if f == nil {
		return request
	}
	host, _ := provider.NewHostClient(request.GetAddress()) // The provider reports a bad address itself.
	if address, ok := f.relay(host); ok {
		request = proto.CloneOf(request)
		request.Address = address
	}
	return request
}

// relay serves the engine's API at a new address, for the life of the process.
func (f *Filter) relay(host *provider.HostClient) (address string, ok bool) {
	if f == nil || host == nil {
		return "", false
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", false
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(maxMessageBytes), grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		return f.forward(host.EngineConn(), stream)
	}))
	go func() { _ = server.Serve(listener) }()
	return listener.Addr().String(), true
}

// forward relays one unary call. An Empty keeps the fields that it does not know, so it carries any message.
func (f *Filter) forward(engine grpc.ClientConnInterface, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	var request any = &emptypb.Empty{}
	if method == pulumirpc.Engine_Log_FullMethodName {
		request = &pulumirpc.LogRequest{}
	}
	if err := stream.RecvMsg(request); err != nil {
		return err
	}
	response := &emptypb.Empty{}
	if log, ok := request.(*pulumirpc.LogRequest); !ok || f.count(log.GetUrn(), 0) == 0 {
		headers, _ := metadata.FromIncomingContext(stream.Context())
		if err := engine.Invoke(metadata.NewOutgoingContext(stream.Context(), headers), method, request, response); err != nil {
			return err
		}
	}
	return stream.SendMsg(response)
}
