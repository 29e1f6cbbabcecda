package integration

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// A copy of the test program under this name is a language host, which declares things through Pulumi's Go SDK.
// The YAML host is so slow on large programs that it would hide what anything else costs.
const labLanguage = "pulumi-language-lab"

// declaration is some things of a lab program.
type declaration struct {
	// Type is the lab's own, unless it is given.
	Type          string
	Count         int
	Properties    values
	IgnoreChanges []string
	// DependsOnAll gives each thing a label from the note of every thing before it.
	DependsOnAll bool
	// InApply declares each thing once the ID of the one before it is known.
	InApply bool
	// Edition, if set, is the whole program.
	Edition *edition
}

func (s labStack) declareInGo(program ...declaration) {
	if host := filepath.Join(s.Dir, "plugins", labLanguage); !exists(host) {
		must(0, os.Symlink(must(os.Executable()), host))
	}
	provider, _, _ := strings.Cut(cmp.Or(program[0].Type, labToken), ":")
	project := "name: demo\nruntime: lab\nplugins: {providers: [{name: " + provider + ", path: plugins}], languages: [{name: lab, path: plugins}]}\n"
	must(0, os.WriteFile(filepath.Join(s.Dir, "Pulumi.yaml"), []byte(project), 0o600))
	must(0, os.WriteFile(filepath.Join(s.Dir, "program.json"), must(json.Marshal(program)), 0o600))
}

type languageHost struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
}

func serveLanguage() {
	listener, server := must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, languageHost{})
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	must(0, server.Serve(listener))
}

func (languageHost) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: labVersion}, nil
}

func (languageHost) GetRequiredPackages(context.Context, *pulumirpc.GetRequiredPackagesRequest) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

func (languageHost) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	var program []declaration
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(request.GetPwd(), "program.json"))), &program))
	run := must(pulumi.NewContext(ctx, pulumi.RunInfo{
		Organization: request.GetOrganization(), Project: request.GetProject(), Stack: request.GetStack(), DryRun: request.GetDryRun(), MonitorAddr: request.GetMonitorAddress(),
	}))
	defer run.Close()
	if e := program[0].Edition; e != nil {
		return &pulumirpc.RunResponse{}, pulumi.RunWithContext(run, e.run)
	}
	return &pulumirpc.RunResponse{}, pulumi.RunWithContext(run, func(run *pulumi.Context) error {
		var last pulumi.CustomResource
		notes := pulumi.Map{}
		for _, d := range program {
			for range d.Count {
				var thing struct {
					pulumi.CustomResourceState
					Note pulumi.AnyOutput `pulumi:"note"`
				}
				name, properties := fmt.Sprint("r", len(notes)), pulumi.ToMap(d.Properties)
				if d.DependsOnAll {
					properties["labels"] = merged(notes)
				}
				register := func(pulumi.ID) (string, error) {
					return name, run.RegisterResource(cmp.Or(d.Type, labToken), name, properties, &thing, pulumi.IgnoreChanges(d.IgnoreChanges))
				}
				if d.InApply {
					run.Export(name, last.ID().ApplyT(register))
					notes[name] = pulumi.String("")
					continue
				}
				must(register(""))
				notes[name], last = thing.Note, &thing
			}
		}
		return nil
	})
}
