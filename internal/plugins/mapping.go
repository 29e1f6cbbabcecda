// Package plugins asks an installed provider for its Terraform mapping. It starts only a program that is
// already on the machine, where `pulumi package get-mapping` would look a name up in the registry and install it.
package plugins

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"
	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/intercept"
	"github.com/diffexplain/diffexplain/internal/process"
)

const mappingTimeout = time.Minute

// Find looks where Pulumi does, in its order: the project's plugins, PATH, and the installed plugins.
func Find(project, name, version string) (string, error) {
	program := "pulumi-resource-" + name
	home, _ := os.UserHomeDir() // Without one, only the last place is missed.
	home = cmp.Or(os.Getenv("PULUMI_HOME"), filepath.Join(home, ".pulumi"))
	installed := filepath.Join(home, "plugins", "resource-"+name+"-v"+strings.TrimPrefix(version, "v"), program)
	for _, candidate := range append(projectPlugins(project, name, program), program, installed) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", errors.New("its program was not found")
}

// projectPlugins reads plugins.providers from the nearest Pulumi.yaml at or above folder.
func projectPlugins(folder, name, program string) []string {
	text, err := os.ReadFile(filepath.Join(folder, "Pulumi.yaml"))
	if parent := filepath.Dir(folder); err != nil && parent != folder {
		return projectPlugins(parent, name, program)
	}
	var project struct {
		Plugins struct {
			Providers []struct{ Name, Path string }
		}
	}
	_ = yaml.Unmarshal(text, &project) // Pulumi has already reported a broken file.
	for _, provider := range project.Plugins.Providers {
		if provider.Name == name && filepath.IsAbs(provider.Path) {
			return []string{filepath.Join(provider.Path, program)}
		} else if provider.Name == name {
			return []string{filepath.Join(folder, provider.Path, program)}
		}
	}
	return nil
}

// Mapping starts a provider without configuring it, and returns its mapping. That is empty if it is not bridged.
func Mapping(ctx context.Context, program, project string, parameters *pulumirpc.ParameterizeRequest) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, mappingTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, program)
	command.Dir, command.Env = project, append(os.Environ(), intercept.ModeVariable+"=0")
	process.Detach(command)
	// A dynamic provider has a child of its own.
	command.Cancel = func() error { return process.Signal(command, os.Kill) }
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
	defer func() { _, _ = client.Cancel(ctx, &emptypb.Empty{}) }()
	if parameters != nil {
		if _, err := client.Parameterize(ctx, parameters); err != nil {
			return nil, errors.New("it refused its parameters")
		}
	}
	// A provider that is not bridged may fail the call, which is the same as having no mapping.
	response, _ := client.GetMapping(ctx, &pulumirpc.GetMappingRequest{Key: "terraform"})
	return response.GetData(), nil
}
