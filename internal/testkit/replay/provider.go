package replay

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// Answer is one call to a provider.
type Answer struct {
	// Version is that of the provider that answered, if the stack has several installed.
	Version string `json:",omitempty"`
	Method  string
	// Request is left out where any request gets this answer.
	Request  json.RawMessage `json:",omitempty"`
	Response json.RawMessage `json:",omitempty"`
	// Code and Error are those of a call that failed.
	Code  codes.Code `json:",omitempty"`
	Error string     `json:",omitempty"`
}

// isQuestion is false for the calls that only start and stop a provider. Their requests have ports and paths in them.
func isQuestion(method string) bool {
	return method == "Check" || method == "Diff" || method == "CheckConfig" || method == "DiffConfig"
}

// ReadAnswers reads the file that [Record] wrote, which does not exist if no provider was started.
func ReadAnswers(file string) (answers []Answer, err error) {
	input, err := os.Open(file)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer input.Close()
	for decoder := json.NewDecoder(input); decoder.More(); {
		var answer Answer
		if err := decoder.Decode(&answer); err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

// Record acts as a provider's process. It starts the real one, passes each call on to it, and appends the answer to a file.
func Record(provider *exec.Cmd, version, file string) error {
	connection, err := start(provider)
	if err != nil {
		return err
	}
	output, err := os.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return serve(func(ctx context.Context, method string, request, response proto.Message) error {
		failure := connection.Invoke(ctx, "/"+pulumirpc.ResourceProvider_ServiceDesc.ServiceName+"/"+method, request, response)
		answer := Answer{Version: version, Method: method, Code: status.Code(failure), Error: status.Convert(failure).Message()}
		answer.Response, _ = protojson.Marshal(response) // It has just been decoded.
		if isQuestion(method) {
			answer.Request, _ = protojson.Marshal(request)
		}
		if err := json.NewEncoder(output).Encode(answer); err != nil {
			return err
		}
		return failure
	})
}

func start(provider *exec.Cmd) (*grpc.ClientConn, error) {
	output, err := provider.StdoutPipe()
	if err == nil {
		err = provider.Start()
	}
	if err != nil {
		return nil, err
	}
	var port int
	lines := bufio.NewReader(output)
	if _, err := fmt.Fscanln(lines, &port); err != nil {
		return nil, err
	}
	go func() { _, _ = lines.WriteTo(io.Discard) }() // A full pipe would stop it.
	return grpc.NewClient(fmt.Sprint("127.0.0.1:", port), grpc.WithTransportCredentials(insecure.NewCredentials()))
}

// unrecordedFile is where [Play] lists the questions that it has no answer to, in the stack's folder.
const unrecordedFile = "unrecorded"

// Play acts as a provider's process, with the answers that are recorded for the version that it was started as.
func Play(answers []Answer, stack string) error {
	_, version, _ := strings.Cut(filepath.Base(filepath.Dir(os.Args[0])), versionFolderPrefix)
	return serve(func(_ context.Context, method string, request, response proto.Message) error {
		for _, answer := range answers {
			if answer.Version != version || answer.Method != method {
				continue
			}
			if isQuestion(method) && !isRequest(answer.Request, request) {
				continue
			}
			if answer.Code != codes.OK {
				return status.Error(answer.Code, answer.Error)
			}
			return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(answer.Response, response)
		}
		// The command takes a provider's error for an answer, so the test must learn of this in another way.
		text := method + " " + protojson.Format(request)
		return errors.Join(errors.New("this call is not recorded"), os.WriteFile(filepath.Join(stack, unrecordedFile), []byte(text), 0o600))
	})
}

func isRequest(recorded json.RawMessage, request proto.Message) bool {
	decoded := request.ProtoReflect().New().Interface()
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(recorded, decoded) == nil && proto.Equal(decoded, request)
}

// serve prints a port on loopback, as a plugin does, and has answer fill in the response to each call until it is killed.
func serve(answer func(ctx context.Context, method string, request, response proto.Message) error) error {
	methods := pulumirpc.File_pulumi_provider_proto.Services().ByName("ResourceProvider").Methods()
	intercept := func(ctx context.Context, request any, info *grpc.UnaryServerInfo, _ grpc.UnaryHandler) (any, error) {
		method := path.Base(info.FullMethod)
		responseType, err := protoregistry.GlobalTypes.FindMessageByName(methods.ByName(protoreflect.Name(method)).Output().FullName())
		if err != nil {
			return nil, err
		}
		response := responseType.New().Interface()
		return response, answer(ctx, method, request.(proto.Message), response)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := grpc.NewServer(grpc.UnaryInterceptor(intercept))
	pulumirpc.RegisterResourceProviderServer(server, pulumirpc.UnimplementedResourceProviderServer{})
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	return server.Serve(listener)
}
