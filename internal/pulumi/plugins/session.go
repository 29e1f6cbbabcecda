package plugins

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/tfschema"
	"github.com/diffexplain/diffexplain/internal/pulumi/planlog"
	"github.com/diffexplain/diffexplain/internal/pulumi/process"
	"github.com/diffexplain/diffexplain/internal/pulumi/recording"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
)

// cancelTimeout is how long a provider gets to stop its own children.
const cancelTimeout = time.Second

// Harmless has every call that a restarted provider can be sent. None of them is about the cloud's resources.
type Harmless interface {
	Handshake(context.Context, *pulumirpc.ProviderHandshakeRequest, ...grpc.CallOption) (*pulumirpc.ProviderHandshakeResponse, error)
	Parameterize(context.Context, *pulumirpc.ParameterizeRequest, ...grpc.CallOption) (*pulumirpc.ParameterizeResponse, error)
	GetMapping(context.Context, *pulumirpc.GetMappingRequest, ...grpc.CallOption) (*pulumirpc.GetMappingResponse, error)
	GetSchema(context.Context, *pulumirpc.GetSchemaRequest, ...grpc.CallOption) (*pulumirpc.GetSchemaResponse, error)
	CheckConfig(context.Context, *pulumirpc.CheckRequest, ...grpc.CallOption) (*pulumirpc.CheckResponse, error)
	DiffConfig(context.Context, *pulumirpc.DiffRequest, ...grpc.CallOption) (*pulumirpc.DiffResponse, error)
	Configure(context.Context, *pulumirpc.ConfigureRequest, ...grpc.CallOption) (*pulumirpc.ConfigureResponse, error)
	Check(context.Context, *pulumirpc.CheckRequest, ...grpc.CallOption) (*pulumirpc.CheckResponse, error)
	Diff(context.Context, *pulumirpc.DiffRequest, ...grpc.CallOption) (*pulumirpc.DiffResponse, error)
	Cancel(context.Context, *emptypb.Empty, ...grpc.CallOption) (*emptypb.Empty, error)
}

// Session is a provider's process, which is not yet configured.
type Session struct {
	Harmless
	// Schemas is nil for a provider that gives no mapping.
	Schemas evidence.Schemas
	Plans   planlog.Log
	// described is nil until it is needed.
	described *packageSchema
	// undo holds what Close does, last first.
	undo []func()
}

// Start starts a provider in a session of its own, with no terminal, and gets its mapping. ctx bounds only that.
func (p Program) Start(ctx context.Context, launch record.Launch) (*Session, error) {
	s := &Session{}
	address, stopEngine, err := serveEngine()
	if err == nil {
		s.undo = append(s.undo, stopEngine)
		err = s.connect(ctx, p, launch, address)
	}
	if err == nil {
		err = s.introduce(ctx, p, launch, address)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the process and its children, and removes their files.
func (s *Session) Close() {
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
	s.undo = nil
}

// environment is ours, less what would make the provider write down or send what it is asked.
func environment(folder, planLog string) []string {
	kept := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc([]string{"TF_LOG", "TF_ACC_LOG", "TF_TEMP_LOG", "OTEL_", "PULUMI_OTEL_", recording.LogVariable}, func(prefix string) bool {
			return strings.HasPrefix(variable, prefix)
		})
	})
	return append(kept, setup.ModeVariable+"=0", planlog.Variable+"="+planLog, "TMPDIR="+folder, "TMP="+folder, "TEMP="+folder)
}

func (s *Session) connect(ctx context.Context, p Program, launch record.Launch, engineAddress string) error {
	// The bridge writes assets to temporary files. The name is short because Terraform puts a socket there too.
	folder, err := os.MkdirTemp("", "diff-explain")
	if err != nil {
		return errors.New("the temporary folder has no room for its files")
	}
	s.undo = append(s.undo, func() { _ = os.RemoveAll(folder) })
	planLog, err := recording.Scratch(folder)
	if err != nil {
		return err
	}
	s.Plans.File = planLog.File
	s.undo = append(s.undo, func() { _ = planLog.Close() })

	command := exec.Command(p.Path, engineAddress)
	command.Dir = cmp.Or(launch.Program, p.Root)
	command.Env = environment(folder, planLog.Path)
	process.Detach(command)
	process.EndWithUs(command)
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	s.undo = append(s.undo, process.Reap(command, folder), func() {
		// A dynamic provider has a child of its own.
		_ = process.KillDetached(command)
		_ = command.Wait() // It reports the kill.
	})
	defer context.AfterFunc(ctx, func() { _ = output.Close() })()
	var port int
	lines := bufio.NewReader(output)
	if _, err := fmt.Fscanln(lines, &port); err != nil {
		return errors.New("it did not start")
	}
	go func() { _, _ = lines.WriteTo(io.Discard) }() // A full pipe would stop it.
	connection, err := grpc.NewClient(fmt.Sprint("127.0.0.1:", port), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(grpclog.MaxEntryBytes)))
	if err != nil {
		return err
	}
	s.Harmless = pulumirpc.NewResourceProviderClient(connection)
	s.undo = append(s.undo, func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
		defer cancel()
		_, _ = s.Cancel(ctx, &emptypb.Empty{})
		_ = connection.Close()
	})
	return nil
}

// introduce makes the calls that Pulumi makes before it configures a provider.
func (s *Session) introduce(ctx context.Context, p Program, launch record.Launch, engineAddress string) error {
	if launch.Folder != "" {
		// Most providers decline it.
		_, _ = s.Handshake(ctx, &pulumirpc.ProviderHandshakeRequest{
			EngineAddress: engineAddress, RootDirectory: &p.Root, ProgramDirectory: proto.String(filepath.Dir(p.Path)), ConfigureWithUrn: true,
		})
	}
	if launch.Parameters != "" {
		var parameters pulumirpc.ParameterizeRequest
		err := grpclog.Exactly([]byte(launch.Parameters), &parameters)
		if err == nil {
			_, err = s.Parameterize(ctx, &parameters)
		}
		if err != nil {
			return errors.New("it refused its parameters")
		}
	}
	response, err := s.GetMapping(ctx, &pulumirpc.GetMappingRequest{Key: "terraform"})
	code := status.Code(err)
	switch {
	case code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Canceled:
		return errors.New("it stopped before it answered")
	case len(response.GetData()) == 0:
		// A provider that is not bridged may also fail the call.
		return nil
	}
	mapped, err := tfschema.FromMapping(response.GetData())
	if err == nil {
		s.Plans.Take()
		s.Schemas = s.Plans.Refine(mapped)
	}
	return err
}
