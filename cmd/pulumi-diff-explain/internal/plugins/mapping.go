package plugins

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/process"
	"github.com/diffexplain/diffexplain/internal/setup"
)

const (
	// mappingTimeout is several times what the largest providers take.
	mappingTimeout = 20 * time.Second
	// cancelTimeout is how long a provider gets to stop its own children.
	cancelTimeout = time.Second
)

// Mapping starts a provider without configuring it, and returns its mapping, or [ErrNotBridged].
func (p Program) Mapping(ctx context.Context, parameters *pulumirpc.ParameterizeRequest) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, mappingTimeout, fmt.Errorf("it did not answer in %s", mappingTimeout))
	defer cancel()
	mapping, err := p.ask(ctx, parameters)
	// The provider may hear of the deadline before our own timer does.
	if deadline, _ := ctx.Deadline(); err != nil && time.Until(deadline) < cancelTimeout {
		<-ctx.Done()
	}
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return mapping, err
}

func (p Program) ask(ctx context.Context, parameters *pulumirpc.ParameterizeRequest) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	command := exec.CommandContext(ctx, p.Path)
	command.Dir, command.Env = p.Dir, append(os.Environ(), setup.ModeVariable+"=0")
	process.Detach(command)
	process.EndWithUs(command)
	// A dynamic provider has a child of its own.
	command.Cancel = func() error { return process.KillDetached(command) }
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	defer func() {
		cancel()
		_ = command.Wait() // It reports the kill.
	}()
	// A child that escaped the kill may hold the pipe open.
	defer context.AfterFunc(ctx, func() { _ = output.Close() })()
	var port int
	if _, err := fmt.Fscanln(bufio.NewReader(output), &port); err != nil {
		return nil, errors.New("it did not start")
	}
	connection, err := grpc.NewClient(fmt.Sprint("127.0.0.1:", port), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(grpclog.MaxEntryBytes)))
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	client := pulumirpc.NewResourceProviderClient(connection)
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, cancelTimeout)
		defer cancel()
		_, _ = client.Cancel(ctx, &emptypb.Empty{})
	}()
	if parameters != nil {
		if _, err := client.Parameterize(ctx, parameters); err != nil {
			return nil, errors.New("it refused its parameters")
		}
	}
	response, err := client.GetMapping(ctx, &pulumirpc.GetMappingRequest{Key: "terraform"})
	switch {
	case status.Code(err) == codes.Unavailable:
		return nil, errors.New("it stopped before it answered")
	case len(response.GetData()) == 0:
		// A provider that is not bridged may also fail the call.
		return nil, ErrNotBridged
	default:
		return response.GetData(), nil
	}
}
